#!/usr/bin/env python3
"""Score converted WCXB pages with the shared scorer, and fail below a floor.

    train predict WCXB FOLDS | quality.py SHARED [--floor F1]

Standard input is {page name: {"content", "verdict", "botWall"}}.
"""

import argparse
import importlib
import json
import sys
from pathlib import Path

# A teaser whose markup says that the rest is for subscribers.
REAL_WALLS = {"0221"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--floor", type=float, default=0.0)
    args = parser.parse_args()
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(args.shared / "checks"))
    score = importlib.import_module("score")

    results = json.load(sys.stdin)
    # The scorer hands each page's HTML to the converter; here the page's name stands in for it.
    pages = ((name, name, label) for name, _, label in score.labelled_pages(args.shared / "wcxb"))
    overall = score.score_pages(lambda name, _url: results[name]["content"], pages)
    verdicts = ("login", "consent", "unavailable")
    called = {name for name, page in results.items() if page.get("botWall") or page.get("verdict") in verdicts}
    if misjudged := called ^ REAL_WALLS:
        print("wrongly called a wall, or not called one:", *sorted(misjudged))
    if overall < args.floor:
        print(f"below the floor of {args.floor}")
    return int(bool(misjudged) or overall < args.floor)


if __name__ == "__main__":
    sys.exit(main())
