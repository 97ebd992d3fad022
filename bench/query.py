#!/usr/bin/env python3
"""Measures how often a bounded `query` result, and a plain cut, holds the answer to a question."""

import argparse
import csv
import json
import re
import statistics
import subprocess
import threading
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

SITES = {
    "python": Path("/usr/share/doc/python3.11/html"),
    "postgresql": Path("/usr/share/doc/postgresql-doc-15/html"),
    "reference": Path("/usr/share/debian-reference"),
}
LINK_TARGET = re.compile(r"\]\([^)]*\)")
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def documentation() -> Iterator[str]:
    """Serves each of the sites under its name, and yields the base URL."""
    with TemporaryDirectory() as root:
        for name, folder in SITES.items():
            Path(root, name).symlink_to(folder)
        server = ThreadingHTTPServer(("127.0.0.1", 0), lambda *request: QuietHandler(*request, directory=root))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"


@contextmanager
def service(program: str) -> Iterator[str]:
    """Starts Lectern, and yields its base URL."""
    flags = ["--listen", "127.0.0.1:0", "--allow-private", "127.0.0.1"]
    with subprocess.Popen([program, "serve", *flags], stderr=subprocess.PIPE) as child:
        try:
            assert child.stderr
            url = json.loads(child.stderr.readline())["url"]
            threading.Thread(target=child.stderr.read, daemon=True).start()
            yield url
        finally:
            child.terminate()
            child.wait()


def read(lectern: str, **fields: object) -> Any:
    headers = {"Accept": "application/json", "Content-Type": "application/json"}
    request = urllib.request.Request(f"{lectern}/r", json.dumps(fields).encode(), headers)
    with DIRECT.open(request) as response:
        return json.load(response)["data"]


def letters(markdown: str) -> str:
    """The text without markup, spaces or case, so that none of them decides a match."""
    return re.sub(r"[\W_]", "", LINK_TARGET.sub("", markdown)).casefold()


def measure(file: Path, lectern: str, site: str, tokens: int, form: str) -> str:
    with file.open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    by_query, by_cut, sizes = 0, 0, []
    for row in rows:
        ask = partial(read, lectern, url=f"{site}/{row['page']}", respondWith=form)
        whole, start = ask(), ask(maxTokens=tokens)
        found = ask(maxTokens=tokens, query=row["question"])
        answer = letters(row["answer"])
        assert found["usage"]["tokens"] <= tokens
        sizes.append(whole["usage"]["tokens"])
        by_cut += answer in letters(start["content"])
        if answer in letters(found["content"]):
            by_query += 1
        else:
            is_there = answer in letters(whole["content"])
            fate = "missed" if is_there else "not in the uncut text"
            print(f"{file.stem}: {fate}: {row['page']}: {row['question']}")
    shares = (f"{count} ({count / len(rows):.0%})" for count in (by_query, by_cut))
    size = statistics.median(sizes)
    return f"| {file.stem} | {len(rows)} | {size:,.0f} | {' | '.join(shares)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    questions = sorted(Path(__file__).with_name("questions").glob("*.tsv"))
    parser.add_argument("files", nargs="*", type=Path, default=questions)
    parser.add_argument("--program", default="target/release/lectern")
    parser.add_argument("--tokens", type=int, default=2000)
    parser.add_argument("--format", choices=["content", "markdown"], default="content")
    options = parser.parse_args()

    with documentation() as site, service(options.program) as lectern:
        rows = [measure(file, lectern, site, options.tokens, options.format) for file in options.files]
    print("\n| Set | Questions | Median tokens in a page | Query | Plain cut |")
    print("|---|---|---|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    main()
