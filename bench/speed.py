#!/usr/bin/env python3
"""Runs Lectern and its peers side by side on loopback, and prints a Markdown table. See docs/speed.md.

cargo build --release --bin lectern --example convert
speed.py --install
speed.py --corpus WCXB --chart docs/speed.svg
speed.py rendered cache
"""

import argparse
import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import conversion
from race import contenders, report, rows
from race.processes import leave_the_network


def arguments() -> argparse.Namespace:
    names = [row.__name__ for row in rows.ALONE + rows.SIDE_BY_SIDE]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", default=names, help=f"any of {', '.join(names)}; all by default")
    parser.add_argument("--install", action="store_true", help="fetch and build the peers, then stop")
    parser.add_argument("--peers", type=Path, default=Path(tempfile.gettempdir()) / "lectern-peers")
    parser.add_argument("--lectern", type=Path, default=Path("target/release/lectern"))
    parser.add_argument("--chrome", default=shutil.which("chromium-headless-shell") or shutil.which("chromium"))
    parser.add_argument("--corpus", type=Path, default=Path("../shared/wcxb"))
    parser.add_argument("--docs", type=Path, default=Path("/usr/share/doc/python3.11/html"))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--chart", type=Path, help="draw the ratios in this SVG file")
    args = parser.parse_args()
    if unknown := set(args.rows) - set(names):
        parser.error(f"no such row: {', '.join(unknown)}")
    return args


def main() -> None:
    args = arguments()
    peers = args.peers.resolve()
    if args.install:
        contenders.install(peers)
        conversion.build_peer(peers / "peer")
        return
    leave_the_network()
    bench = rows.Bench(args.lectern.resolve(), [], args.corpus, args.docs, peers, args.rounds)
    figures = []

    def measure(group: Iterable[Callable[[rows.Bench], Iterator[report.Figure]]]) -> None:
        for figure in (figure for row in group if row.__name__ in args.rows for figure in row(bench)):
            figures.append(figure)
            print(*map(report.table_line, figure.lines()), sep="\n", flush=True)

    print(f"{os.cpu_count()} cores. Medians of {args.rounds} rounds, with the least and the most.\n")
    print(report.table_head("Work", "Lectern", "Beside it", "Lectern's lead", "Target"))
    measure(rows.ALONE)
    with contextlib.ExitStack() as servers:
        bench.contenders.append(servers.enter_context(contenders.lectern(args.lectern, "--chrome", args.chrome)))
        for start, program in (contenders.fastcrw, "crw/bin/crw-server"), (contenders.crawl4ai, "venv/bin/python"):
            if (peers / program).exists():
                bench.contenders.append(servers.enter_context(start(peers / program, args.chrome)))
            else:
                print(f"{start.__name__} is left out: run with --install first.", file=sys.stderr)
        measure(rows.SIDE_BY_SIDE)
    if args.chart:
        args.chart.write_text(report.chart(figures))


if __name__ == "__main__":
    main()
