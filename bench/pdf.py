#!/usr/bin/env python3
"""Compares a PDF reader's words, word order and time with those of `pdftotext`."""

import argparse
import html
import re
import shlex
import statistics
import subprocess
import time
import unicodedata
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise
from pathlib import Path

REFERENCE = "pdftotext FILE -"
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
MARKUP = re.compile(
    r"<!--.*?-->|\[page \d+\]|\]\([^)\s]*\)"
    r"|</?(?:h[1-6]|p|[uo]l|li|table|t[rhd]|pre|code|br|su[bp]|[biu])( \w+=\S+?)*>"
)


def words(output: str) -> list[str]:
    text = html.unescape(MARKUP.sub(" ", output))
    return WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def f1(found: Sequence[Hashable], expected: Sequence[Hashable]) -> float:
    shared = (Counter(found) & Counter(expected)).total()
    return 2 * shared / max(len(found) + len(expected), 1)


def run(command: str, file: Path, repeats: int) -> tuple[list[str], float]:
    """The words that the command prints, none if it fails, and its best time."""
    arguments = [str(file) if part == "FILE" else part for part in shlex.split(command)]
    output, seconds = b"", []
    for _ in range(repeats):
        start = time.perf_counter()
        result = subprocess.run(arguments, capture_output=True, check=False)
        seconds.append(time.perf_counter() - start)
        output = b"" if result.returncode else result.stdout
    return words(output.decode(errors="replace")), min(seconds)


def print_row(name: str, figures: Sequence[float]) -> None:
    print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument(
        "--command",
        default="target/release/lectern read FILE",
        help="FILE stands for the PDF (default: %(default)s)",
    )
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    print("| File | Word F1 | Word pair F1 | Seconds | pdftotext seconds |")
    print("|---|---|---|---|---|")
    rows = []
    for file in options.files:
        expected, reference_seconds = run(REFERENCE, file, options.repeats)
        found, seconds = run(options.command, file, options.repeats)
        order = f1(list(pairwise(found)), list(pairwise(expected)))
        rows.append((f1(found, expected), order, seconds, reference_seconds))
        print_row(file.name, rows[-1])
    print_row("Mean", [statistics.fmean(column) for column in zip(*rows, strict=True)])


if __name__ == "__main__":
    main()
