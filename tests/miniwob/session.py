"""A session as a solver has it: tool calls in, text out."""

import json
import re
import urllib.error
import urllib.request
from dataclasses import dataclass
from typing import Any

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
LINE = re.compile(r'( *)- (\w+)(?: "((?:[^"\\]|\\.)*)")?((?: \[[^\]]*\])*)(?:: (.*))?')


class Refused(Exception):
    pass


def post(url: str, body: dict[str, Any]) -> dict[str, Any]:
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    try:
        with DIRECT.open(request) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        raise Refused(error.read().decode()) from None


@dataclass
class Line:
    depth: int
    role: str
    name: str
    marks: str
    tail: str

    @property
    def ref(self) -> str:
        return re.findall(r"\[ref=(\w+)\]", self.marks)[0]

    @property
    def text(self) -> str:
        return self.name or self.tail


class Lines(list[Line]):
    """The tree in one tool result."""

    def __init__(self, output: str) -> None:
        matches = (LINE.fullmatch(line) for line in output.splitlines())
        super().__init__(Line(len(it[1]) // 2, *(part or "" for part in it.groups()[1:])) for it in matches if it)

    def all(self, role: str = "", text: str | None = None, mark: str = "") -> list[Line]:
        return [it for it in self if role in ("", it.role) and text in (None, it.text) and mark in it.marks]

    def one(self, role: str = "", text: str | None = None, mark: str = "") -> Line:
        return self.all(role, text, mark)[0]

    def after(self, line: Line) -> "Lines":
        rest = Lines("")
        rest.extend(self[[it is line for it in self].index(True) + 1 :])
        return rest


class Browser:
    def __init__(self, session_url: str) -> None:
        self.url = session_url
        self.log: list[str] = []

    def call(self, tool: str, **arguments: Any) -> Lines:
        self.log.append(f"> {tool} {arguments}")
        self.log.append(post(f"{self.url}/tools/browser_{tool}", arguments)["text"])
        return Lines(self.log[-1])

    def look(self) -> Lines:
        return self.call("snapshot")

    def click(self, line: Line) -> Lines:
        return self.call("click", ref=line.ref)

    def fill(self, line: Line, value: str) -> Lines:
        return self.call("fill", ref=line.ref, value=value)

    def type(self, line: Line, text: str, submit: bool = False) -> Lines:
        return self.call("type", ref=line.ref, text=text, submit=submit)

    def drag(self, start: Line, end: Line) -> Lines:
        return self.call("drag", startRef=start.ref, endRef=end.ref)
