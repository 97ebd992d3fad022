#!/usr/bin/env python3
"""Times and sizes the browser tools beside Playwright MCP and agent-browser, on the same pages in one run.

Install the peers anywhere outside the project:
    npm install --prefix PEERS @playwright/mcp@0.0.88 agent-browser@0.41.2 gpt-tokenizer@4.1.2
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Any, Protocol

# Under /usr/share, each with the name of a link to click.
PAGES = {
    "doc/python3.11/html/index.html": "Tutorial",
    "doc/python3.11/html/library/json.html": "next",
    "doc/python3.11/html/library/index.html": "Introduction",
    "doc/python3.11/html/tutorial/controlflow.html": "next",
    "doc/postgresql-doc-15/html/datatype-numeric.html": "Next",
    "doc/postgresql-doc-15/html/functions-math.html": "Up",
    "doc/postgresql-doc-15/html/sql-commands.html": "ABORT",
    "doc/valgrind/html/quick-start.html": "Next",
}
CONTROLS = {"link", "button", "textbox", "searchbox", "checkbox", "radio", "combobox", "tab", "menuitem"}
LINE = re.compile(r""" *- '?(\w+)(?: "((?:[^"\\]|\\.)*)")?(?: \[[^\]]*\])*'?(?::(?: (.*))?)?""")
COUNT = """const { encode } = require("gpt-tokenizer/encoding/o200k_base");
console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map((text) => encode(text).length)));"""
QUIET = {"DO_NOT_TRACK": "1", "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


class Mcp:
    """A server on standard input and output."""

    def __init__(self, command: list[str], folder: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=folder, env=os.environ | QUIET)
        self.last_id = 0
        client = {"name": "bench", "version": "1"}
        self.ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, Any]) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def ask(self, method: str, params: dict[str, Any]) -> Any:
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        messages = map(json.loads, self.process.stdout or [])
        return next(it for it in messages if it.get("id") == self.last_id and "method" not in it)["result"]

    def call(self, tool: str, **arguments: str) -> str:
        result = self.ask("tools/call", {"name": f"browser_{tool}", "arguments": arguments})
        if result.get("isError"):
            raise RuntimeError(result["content"][0]["text"])
        return str(result["content"][0]["text"])

    def tool_list(self) -> str:
        """What a client hands on to its model."""
        tools = self.ask("tools/list", {})["tools"]
        kept = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in tools]
        return json.dumps(kept, separators=(",", ":"))

    def close(self) -> None:
        self.process.communicate(timeout=30)


class Driver(Protocol):
    """Each step ends when the whole snapshot of the resulting page is at hand."""

    def navigate(self, url: str) -> str: ...
    def click(self, ref: str) -> str: ...
    def tool_list(self) -> str: ...
    def close(self) -> None: ...


class Lectern(Mcp):
    def whole(self, text: str) -> str:
        parts = [text]
        while cursor := re.search(r"with cursor: ([\w-]+)", parts[-1].rpartition("\n")[2]):
            parts.append(self.call("snapshot", cursor=cursor[1]))
        return "\n".join(parts)

    def navigate(self, url: str) -> str:
        return self.whole(self.call("navigate", url=url))

    def click(self, ref: str) -> str:
        return self.whole(self.call("click", ref=ref))


class Playwright(Mcp):
    def __init__(self, command: list[str], folder: str) -> None:
        super().__init__(command, folder)
        self.folder = Path(folder)

    def whole(self, text: str) -> str:
        saved = re.search(r"\[Snapshot\]\((.+)\)", text)
        return (self.folder / saved[1]).read_text() if saved else text

    def navigate(self, url: str) -> str:
        return self.whole(self.call("navigate", url=url))

    def click(self, ref: str) -> str:
        return self.whole(self.call("click", target=ref))


class AgentBrowser:
    def __init__(self, peers: Path, chrome: str, folder: str) -> None:
        # Its native program, without the cost of the Node launcher.
        machine = {"x86_64": "x64", "aarch64": "arm64"}.get(os.uname().machine, os.uname().machine)
        self.program = peers / f"node_modules/agent-browser/bin/agent-browser-{sys.platform}-{machine}"
        self.folder = folder
        own = {"EXECUTABLE_PATH": chrome, "SOCKET_DIR": folder, "IDLE_TIMEOUT_MS": "120000"}
        if os.geteuid() == 0:
            own["ARGS"] = "--no-sandbox"
        self.env = os.environ | QUIET | {f"AGENT_BROWSER_{name}": value for name, value in own.items()}

    def run(self, *words: str) -> str:
        return subprocess.run([self.program, *words], env=self.env, capture_output=True, text=True, check=True).stdout

    def navigate(self, url: str) -> str:
        return self.run("batch", "--bail", f"open {url}", "snapshot")

    def click(self, ref: str) -> str:
        return self.run("batch", "--bail", f"click @{ref}", "snapshot")

    def tool_list(self) -> str:
        server = Mcp([str(self.program), "mcp"], self.folder)
        tools = server.tool_list()
        server.close()
        return tools

    def close(self) -> None:
        self.run("close")


def letters(text: str) -> str:
    return re.sub(r"\\[nt]|[\W_]", "", text).casefold()


def parse(snapshot: str) -> list[tuple[str, str, str]]:
    """The role, name and text of each line."""
    matches = filter(None, map(LINE.fullmatch, snapshot.splitlines()))
    return [(it[1], letters(it[2] or ""), letters(it[3] or "")) for it in matches]


def lost(ours: str, theirs: str) -> list[str]:
    """The controls and texts of Playwright's snapshot that ours lacks, comparing letters and digits."""
    own, other = parse(ours), parse(theirs)
    stream = "".join(name + text for _, name, text in own)
    # The label of a table or a note is neither a control nor text on the page.
    texts = [it for role, name, text in other for it in (name * (role not in ("table", "note")), text)]
    texts = [it for it in texts if it not in stream]
    controls = Counter(role for role, _, _ in other if role in CONTROLS) - Counter(role for role, _, _ in own)
    return [*(f"{count} of role {role}" for role, count in controls.items()), *texts]


def ref_of(snapshot: str, link: str) -> str:
    refs = re.findall(rf'link "{re.escape(link)}".*?ref=(\w+)', snapshot)
    # Playwright leaves the name of a link to the image inside it.
    refs += re.findall(rf'link \[ref=(\w+).*\n.*\n *- img "{re.escape(link)}"', snapshot)
    if not refs:
        raise RuntimeError(f"no link {link!r} in:\n{snapshot[:2000]}")
    return str(refs[0])


def tokens(peers: Path, texts: list[str]) -> list[int]:
    counted = subprocess.check_output(["node", "-e", COUNT], cwd=peers, input=json.dumps(texts), text=True)
    return list(json.loads(counted))


def measure(drivers: dict[str, Driver], base: str, rounds: int) -> tuple[dict[Any, list[float]], dict[Any, str]]:
    """Takes turns, so that a change in the machine's load falls on all alike."""
    times: dict[Any, list[float]] = {}
    snapshots = {}
    for driver in drivers.values():
        driver.navigate(f"{base}/doc/python3.11/html/about.html")
    for page, link in [*PAGES.items()] * rounds:
        for name, driver in drivers.items():
            started = time.perf_counter()
            snapshots[name, page] = driver.navigate(f"{base}/{page}")
            times.setdefault((name, page, "navigate"), []).append(time.perf_counter() - started)
            ref, started = ref_of(snapshots[name, page], link), time.perf_counter()
            result = driver.click(ref)
            times.setdefault((name, page, "click"), []).append(time.perf_counter() - started)
            if parse(result)[:200] == parse(snapshots[name, page])[:200] or not parse(result):
                print(f"{name} did not show the next page after its click on {page}", file=sys.stderr)
    return times, snapshots


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path, help="the lectern binary")
    parser.add_argument("peers", type=Path, help="the folder that holds their node_modules")
    parser.add_argument("--chrome", default=shutil.which("chromium-headless-shell") or shutil.which("chromium"))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder to write the snapshots to")
    args = parser.parse_args()
    peers = args.peers.resolve()

    site = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory="/usr/share"))
    threading.Thread(target=site.serve_forever, daemon=True).start()
    # With a search provider named, every tool but browser_evaluate is on the list. It is never asked.
    base = f"http://127.0.0.1:{site.server_port}"
    ours = [str(args.program.resolve()), "mcp", "--allow-private", "127.0.0.1", "--search-url", base]
    theirs = ["node", str(peers / "node_modules/@playwright/mcp/cli.js"), "--headless", "--isolated"]
    theirs += ["--executable-path", args.chrome, *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    with TemporaryDirectory() as folder, ExitStack() as stack:
        drivers: dict[str, Driver] = {
            "Lectern": Lectern([*ours, "--chrome", args.chrome], folder),
            "Playwright MCP": Playwright(theirs, folder),
            "agent-browser": AgentBrowser(peers, args.chrome, folder),
        }
        for driver in drivers.values():
            stack.callback(driver.close)
        times, snapshots = measure(drivers, base, args.rounds)
        lists = tokens(peers, [driver.tool_list() for driver in drivers.values()])
    sizes = dict(zip(snapshots, tokens(peers, list(snapshots.values())), strict=True))

    print("| Mean of the pages | Navigate, ms | Click, ms | Snapshot, tokens | Tool list, tokens |\n|---|---|---|---|---|")
    for name, listed in zip(drivers, lists, strict=True):
        go, click = (mean(median(times[name, page, step]) for page in PAGES) * 1000 for step in ("navigate", "click"))
        print(f"| {name} | {go:.0f} | {click:.0f} | {mean(sizes[name, page] for page in PAGES):,.0f} | {listed:,} |")
    print(f"\n| Page | Tokens: {' | '.join(drivers)} | Lost |\n|---|---|---|---|---|")
    for page in PAGES:
        missing = lost(snapshots["Lectern", page], snapshots["Playwright MCP", page])
        counts = " | ".join(f"{sizes[name, page]:,}" for name in drivers)
        print(f"| {page} | {counts} | {len(missing)} {' '.join(repr(it[:60]) for it in missing[:5])} |")
    for (name, page), snapshot in snapshots.items() if args.keep else []:
        (args.keep / f"{name} {page}.txt".replace("/", "-")).write_text(snapshot)


if __name__ == "__main__":
    main()
