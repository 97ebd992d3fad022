#!/usr/bin/env python3
"""Reads pages of real software whose content is known, and reports how much of each came back.

gallery.py                       every page, with the debug build
gallery.py --peers FOLDER        beside the peers that `bench/speed.py --install` put there
gallery.py monaco --show         one page, with its Markdown

It fails if one of Lectern's answers is not whole.
"""

import argparse
import contextlib
import re
import shutil
import sys
import time
from pathlib import Path

import build
from catalog import PAGES

sys.path.insert(0, str(build.HERE.parent.parent / "bench"))
from race import contenders, processes, report  # noqa: E402


def words(text):
    """Without markup, and with a space at each end."""
    text = re.sub(r"\]\([^)]*\)|<br>", " ", text)
    return " " + " ".join(re.findall(r"[^\W_]+", text.lower())) + " "


def arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", help="all by default")
    parser.add_argument("--lectern", type=Path, default=Path("target/debug/lectern"))
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--chrome", default=shutil.which("chromium-headless-shell") or shutil.which("chromium"))
    parser.add_argument("--show", action="store_true", help="print Lectern's Markdown, and what it lacks")
    args = parser.parse_args()
    if unknown := set(args.names) - {page.name for page in PAGES}:
        parser.error(f"no such page: {', '.join(unknown)}")
    return args


def read(contender, page, site, show):
    """Returns the cell for the table, whether the answer is whole, and whether it claims to be."""
    started = time.perf_counter()
    answer = contender.read(f"{site}/{page.name}/index.html", "auto", timeout=None)
    seconds = time.perf_counter() - started
    text, verdict = words(contender.markdown(answer)), "ok" if answer else "error"
    lacking = [passage for passage in page.passages if words(passage) not in text]
    if isinstance(contender, contenders.Lectern):
        verdict = contenders.data(answer).get("verdict", verdict)
        # Only the longer passages are sure to stand once on their page.
        repeated = [it for it in page.passages if len(it) > 24 and text.count(words(it)) > page.passages.count(it)]
        verdict += f" but {len(repeated)} repeated" if repeated else ""
        if show:
            print(contender.markdown(answer), contenders.data(answer).get("warning"), sep="\n")
            print(f"Lacks {lacking[:20]}\nRepeats {repeated[:20]}")
    share = 100 * (len(page.passages) - len(lacking)) // len(page.passages)
    return f"{share}%, {verdict}, {seconds:.2f} s", not lacking, verdict == "ok"


def main():
    args = arguments()
    pages = [page for page in PAGES if page.name in args.names or not args.names]
    folder = build.site(pages)
    processes.leave_the_network()
    with contextlib.ExitStack() as servers:
        site = servers.enter_context(processes.origin(folder))
        readers = [contenders.lectern(args.lectern, "--chrome", args.chrome)]
        if args.peers:
            readers.append(contenders.crawl4ai(args.peers / "venv/bin/python", args.chrome))
            readers.append(contenders.fastcrw(args.peers / "crw/bin/crw-server", args.chrome))
        readers = [servers.enter_context(reader) for reader in readers]
        for reader in readers:
            reader.read(f"{site}/scripted/1", "auto")
        print(report.table_head("Page", *(reader.name for reader in readers)))
        results = []
        for page in pages:
            results.append([read(reader, page, site, args.show) for reader in readers])
            print(report.table_line([page.name, *(cell for cell, _, _ in results[-1])]), flush=True)
    columns = list(zip(*results, strict=True))
    print(report.table_line(["Whole", *(f"{sum(whole for _, whole, _ in it)} of {len(it)}" for it in columns)]))
    print(report.table_line(["Incomplete and `ok`", *(str(sum(ok > whole for _, whole, ok in it)) for it in columns)]))
    sys.exit(not all(whole and ok for _, whole, ok in columns[0]))


if __name__ == "__main__":
    main()
