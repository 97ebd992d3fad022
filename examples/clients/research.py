#!/usr/bin/env python3
"""A research loop of your own: any OpenAI-compatible model, with Lectern's tools.

    OPENAI_API_KEY=... MODEL=gpt-5-mini research.py "What does the Team plan cost at example.com?"
"""

import json
import os
import sys
import urllib.error
import urllib.request
from typing import Any

LECTERN = os.environ.get("LECTERN_URL", "http://127.0.0.1:8080")
PROVIDER = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1")
MAX_TURNS = 10


def send(url: str, key: str, body: Any = None) -> Any:
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ.get(key, '')}"}
    data = None if body is None else json.dumps(body).encode()
    with urllib.request.urlopen(urllib.request.Request(url, data, headers)) as response:
        return json.load(response)


def run_tool(function: dict[str, str]) -> str:
    try:
        return json.dumps(send(f"{LECTERN}/tools/{function['name']}", "LECTERN_KEY", json.loads(function["arguments"])))
    except urllib.error.HTTPError as refusal:
        # It says what to try next, so the model should see it.
        return str(json.load(refusal)["message"])


def research(question: str) -> str:
    offered = send(f"{LECTERN}/tools?format=openai", "LECTERN_KEY")
    tools = [tool for tool in offered if tool["function"]["name"] in ("read_webpage", "search_web")]
    messages = [{"role": "user", "content": question}]
    for _ in range(MAX_TURNS):
        request = {"model": os.environ["MODEL"], "messages": messages, "tools": tools}
        reply = send(f"{PROVIDER}/chat/completions", "OPENAI_API_KEY", request)["choices"][0]["message"]
        if not reply.get("tool_calls"):
            return str(reply["content"])
        messages.append(reply)
        for call in reply["tool_calls"]:
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": run_tool(call["function"])})
    return "The model ran out of turns."


if __name__ == "__main__":
    print(research(sys.argv[1]))
