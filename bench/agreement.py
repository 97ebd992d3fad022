#!/usr/bin/env python3
"""Reads every page of some sites with `X-Engine: adaptive`, and fails if a page that skipped Chrome differs from
`X-Engine: browser`, or if any read fails.

    agreement.py /usr/share/doc/python3.11/html /usr/share/doc/postgresql-doc-15/html target/doc
"""

import argparse
import difflib
import itertools
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

from race import contenders, report
from race.processes import leave_the_network, origin


def check(lectern: contenders.Contender, folder: Path, every: int) -> bool:
    def compare(url: str) -> tuple[bool, bool]:
        """Whether the page was inferred, and whether it is wrong."""
        ours = contenders.data(lectern.read(url, "adaptive"))
        is_inferred = ours.get("engine") == "inferred"
        rendered = contenders.data(lectern.read(url, "browser")) if is_inferred else ours
        lines = [it.get("content", "").splitlines() for it in (rendered, ours)]
        is_wrong = not ours or any(ours[it] != rendered.get(it) for it in ("title", "content", "verdict"))
        if is_wrong:
            difference = itertools.islice(difflib.unified_diff(lines[0], lines[1], n=0, lineterm=""), 2, 10)
            verdicts = " against ".join(it.get("verdict", "a failed read") for it in (ours, rendered))
            print(f"{url}: {verdicts}", *difference, sep="\n", file=sys.stderr)
        return is_inferred, is_wrong

    with origin(folder) as site, ThreadPoolExecutor(2) as pool:
        files = sorted(folder.rglob("*.html"))[::every]
        outcomes = pool.map(compare, (f"{site}/{quote(str(file.relative_to(folder)))}" for file in files))
        inferred, wrong = zip(*outcomes, strict=True)
    counts = len(files), sum(inferred), sum(inferred[:60]), sum(wrong)
    print(report.table_line([str(it) for it in (folder, *counts)]), flush=True)
    return not any(wrong)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--lectern", type=Path, default=Path("target/release/lectern"))
    parser.add_argument("--every", type=int, default=1, help="read only every Nth page")
    args = parser.parse_args()
    leave_the_network()
    print(report.table_head("Site", "Pages", "Inferred", "Of the first 60", "Different or failed"))
    with contenders.lectern(args.lectern) as lectern:
        return sum(not check(lectern, folder, args.every) for folder in args.folders)


if __name__ == "__main__":
    sys.exit(main())
