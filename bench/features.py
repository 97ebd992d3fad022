#!/usr/bin/env python3
"""Times each feature at a usual size and at ten times that, and a light read beside heavy ones."""

import argparse
import json
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from race import contenders, documents, report
from race.contenders import Contender
from race.processes import leave_the_network, origin

# The sections of a page with 20 KB of Markdown.
USUAL = 22
REPEATS = 5
Call = Callable[[], bytes]
# Prepares a call for a scale, and names something that its answer must hold.
Feature = tuple[Callable[[int], Call], bytes]


def features(lectern: Contender, site: str) -> dict[str, Feature]:
    def url(scale: int) -> str:
        return f"{site}/long/{USUAL * scale}"

    def read(**options: object) -> Callable[[int], Call]:
        fields = {"noCache": True, "engine": "direct", **options}
        return lambda scale: lambda: lectern.send("/r", {"Accept": "application/json"}, {"url": url(scale), **fields})

    def next_part(scale: int) -> Call:
        return read(maxChars=5000, cursor=contenders.data(read(maxChars=5000)(scale)())["nextCursor"])(scale)

    def upload(make: Callable[[int], bytes], usual: int, kind: str) -> Callable[[int], Call]:
        def prepare(scale: int) -> Call:
            file = make(usual * scale)
            return lambda: lectern.send("/r", {"Content-Type": kind}, file)

        return prepare

    def in_session(tool: str) -> Callable[[int], Call]:
        def prepare(scale: int) -> Call:
            lectern.send(f"{session}/browser_navigate", body={"url": url(scale)})
            return lambda: lectern.send(f"{session}/{tool}", body={})

        return prepare

    def over_mcp(scale: int) -> Call:
        arguments = {"name": "read_webpage", "arguments": {"url": url(scale), "noCache": True}}
        return lambda: mcp({"id": 2, "method": "tools/call", "params": arguments})

    session, mcp = f"/sessions/{json.loads(lectern.send('/sessions', body={}))['id']}/tools", connect_mcp(lectern)
    return {
        "Plain read, with its token count": (read(), b"dredged"),
        "Link and image summaries": (read(withLinksSummary=True, withImagesSummary=True), b'"links"'),
        "Cut at 2,000 tokens": (read(maxTokens=2000), b"nextCursor"),
        "Next part by cursor": (next_part, b"dredged"),
        "Outline": (read(respondWith="outline"), b"Season 21"),
        "Query": (read(query="toll on cargo", maxTokens=500), b"toll"),
        "CSV of 500 rows": (upload(documents.csv, 500, "text/csv"), b"| dredged"),
        "DOCX of 200 paragraphs": (upload(documents.docx, 200, "application/octet-stream"), b"dredged"),
        "PDF of 10 pages": (upload(documents.pdf, 10, "application/pdf"), b"dredged"),
        "Rendered read": (read(engine="browser"), b"dredged"),
        "Screenshot": (read(engine="browser", respondWith="screenshot"), b"image/png"),
        "Whole-page screenshot": (read(engine="browser", respondWith="pageshot"), b"image/png"),
        "Session: snapshot": (in_session("browser_snapshot"), b"[ref="),
        "Session: read": (in_session("browser_read"), b"dredged"),
        "`read_webpage` over MCP": (over_mcp, b"dredged"),
    }


def connect_mcp(lectern: Contender) -> Callable[[dict[str, object]], bytes]:
    headers = {"Accept": "application/json, text/event-stream"}

    def send(message: dict[str, object]) -> bytes:
        return lectern.send("/mcp", headers, {"jsonrpc": "2.0", **message})

    greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
    send({"id": 1, "method": "initialize", "params": greeting})
    headers["Mcp-Session-Id"] = lectern.thread.headers.get("Mcp-Session-Id", "")
    send({"method": "notifications/initialized"})
    return send


def milliseconds(call: Call, expected: bytes) -> float:
    start = time.perf_counter()
    if expected not in (answer := call()):
        sys.exit(f"An answer lacks {expected!r}: {answer[:300]!r}")
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lectern", type=Path, default=Path("target/release/lectern"))
    args = parser.parse_args()
    leave_the_network()
    with contenders.lectern(args.lectern) as lectern, origin() as site, ThreadPoolExecutor() as pool:
        print(report.table_head("Feature", "Usual size, ms", "Ten times, ms"))
        table = features(lectern, site)
        for name, (prepare, expected) in table.items():
            calls = (prepare(scale) for scale in (1, 10))
            times = [median(milliseconds(call, expected) for _ in range(REPEATS)) for call in calls]
            print(report.table_line([name, *map(report.number, times)]), flush=True)

        plain, expected = next(iter(table.values()))
        heavy, light = [pool.submit(milliseconds, plain(1000), expected) for _ in range(2)], []
        while not all(it.done() for it in heavy):
            light.append(milliseconds(plain(1), expected))
        longest = report.number(max(it.result() for it in heavy))
        print(f"\nPlain reads while two of 20 MB took {longest} ms: {report.spread(light, ' ms')}")


if __name__ == "__main__":
    main()
