"""The rows of the benchmark. Within each, the contenders take turns, and a different one starts every round."""

import gzip
import html
import itertools
import json
import math
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import TypeVar

import conversion

from . import contenders
from .contenders import Contender
from .processes import origin
from .report import OURS, Figure
from .server import ADDRESSES
from .timing import Page, Run, run, words

CALLERS = 8
Item = TypeVar("Item")
Runs = list[dict[str, Run]]
serial_numbers = itertools.count(1000)


@dataclass
class Bench:
    program: Path
    contenders: list[Contender]
    """Lectern is the first."""
    corpus: Path
    docs: Path
    work: Path
    rounds: int

    def turns(self, players: Sequence[Item]) -> Iterator[tuple[int, Item]]:
        for lap in range(self.rounds):
            yield from ((lap, players[(lap + place) % len(players)]) for place in range(len(players)))

    def race(self, turn: Callable[[Contender, int], Run], without: str = "") -> Runs:
        players = [it for it in self.contenders if it.name != without]
        runs = {(lap, player.name): turn(player, lap) for lap, player in self.turns(players)}
        return [{player.name: runs[lap, player.name] for player in players} for lap in range(self.rounds)]


def tally(figure: Figure, runs: Runs, measure: Callable[[Run, Mapping[str, Run]], float]) -> Figure:
    for lap in runs:
        for name, one in lap.items():
            figure.rounds[name].append(measure(one, lap) if one.right else math.nan)
            figure.wrong[name] += [index >= len(one.right) for index in range(one.asked)]
    return figure


def latency(work: str, runs: Runs, targets: Mapping[str, float], quantile: float = 0.5) -> Figure:
    def measure(one: Run, lap: Mapping[str, Run]) -> float:
        # Over the pages that all read correctly, so that none gains by failing the hard ones.
        common = set(one.right).intersection(*(other.right for other in lap.values() if other.right))
        times = sorted(one.right[page] for page in common or one.right)
        return times[math.ceil(quantile * len(times)) - 1]

    return tally(Figure(work, "ms", targets), runs, measure)


def rate(work: str, runs: Runs, targets: Mapping[str, float]) -> Figure:
    return tally(Figure(work, "pages/s", targets), runs, lambda one, _: len(one.right) / one.seconds)


def cpu(work: str, runs: Runs) -> Figure:
    return tally(Figure(work, "ms"), runs, lambda one, _: 1000 * one.cpu_seconds / one.asked)


def plain(bench: Bench) -> Iterator[Figure]:
    files = conversion.unpack(bench.corpus, bench.work / "pages")
    with origin(bench.work / "pages") as site:
        labels = (
            json.loads(gzip.decompress((bench.corpus / f"ground-truth/{it.stem}.json.gz").read_bytes())) for it in files
        )
        expected = (words(label["ground_truth"].get("main_content") or "") for label in labels)
        pages = [Page(f"{site}/{file.name}", wanted, 0.5) for file, wanted in zip(files, expected, strict=True)]

        def race(callers: int) -> Runs:
            return bench.race(lambda it, lap: run(it, pages[lap % 3 :: 3], "direct", callers), without="Crawl4AI")

        singly, targets = race(1), {"fastCRW": 2}
        yield latency("Real pages, no browser: median", singly, targets)
        yield latency("Real pages, no browser: p99", singly, targets, 0.99)
        yield rate(f"Real pages, no browser: {CALLERS} callers", race(CALLERS), targets)


def convert(bench: Bench) -> Iterator[Figure]:
    programs = [
        (OURS, bench.program.parent / "examples/convert"),
        ("rs-trafilatura", bench.work / "peer/target/release/peer"),
    ]
    files = conversion.unpack(bench.corpus, bench.work / "pages")
    figure = Figure("Real pages: conversion CPU", "ms", {"rs-trafilatura": 3})
    for lap, (name, program) in bench.turns(programs):
        share = files[lap % 3 :: 3]
        figure.rounds[name].append(1000 * conversion.cpu_seconds(program, share) / len(share))
    yield figure


def made_pages(site: str, kind: str, count: int) -> list[Page]:
    """Each is right only with a word that its script supplies."""
    numbers = itertools.islice(serial_numbers, count)
    return [Page(f"{site}/{kind}/{number}", words(f"entry{number} dredged pilots")) for number in numbers]


def render(bench: Bench, kind: str, count: int, callers: int = 1, pause: float = 0) -> Runs:
    with origin(delay_ms=50 if kind == "linked" else 0) as site:
        for contender in bench.contenders:
            run(contender, made_pages(site, kind, 2 * callers), "auto", callers)
        return bench.race(lambda it, _: run(it, made_pages(site, kind, count), "auto", callers, pause))


def rendered(bench: Bench) -> Iterator[Figure]:
    targets = {"fastCRW": 2, "Crawl4AI": 5}
    yield latency("Rendered, one at a time, 0.2 s apart", render(bench, "scripted", 8, pause=0.2), targets)
    yield latency("Rendered, one at a time, back to back", render(bench, "scripted", 12), targets)


def throughput(bench: Bench) -> Iterator[Figure]:
    runs = render(bench, "scripted", 32, CALLERS)
    yield rate(f"Rendered, {CALLERS} callers", runs, {"fastCRW": 1, "Crawl4AI": 2})
    yield cpu("Rendered: CPU a page, with Chrome's", runs)


def scattered(bench: Bench) -> Iterator[Figure]:
    """No origin comes back soon enough for Lectern to use a tab again."""
    rotations = {contender.name: itertools.cycle(ADDRESSES) for contender in bench.contenders}

    def race(site: str, count: int, callers: int, pause: float = 0) -> Runs:
        def turn(contender: Contender, _: int) -> Run:
            sites = (site.replace(ADDRESSES[0], it) for it in itertools.islice(rotations[contender.name], count))
            return run(contender, [made_pages(it, "scripted", 1)[0] for it in sites], "auto", callers, pause)

        return bench.race(turn)

    with origin() as site:
        work, targets = "Rendered, each from a new site", {"fastCRW": 2, "Crawl4AI": 5}
        yield latency(f"{work}: 0.2 s apart", race(site, 8, 1, pause=0.2), targets)
        yield latency(f"{work}: back to back", race(site, 12, 1), targets)
        yield rate(f"{work}: {CALLERS} callers", race(site, 32, CALLERS), {"fastCRW": 1, "Crawl4AI": 2})


def distant(bench: Bench) -> Iterator[Figure]:
    work = "Rendered, 50 ms origin, 6 subresources"
    yield latency(f"{work}: median", render(bench, "linked", 6), {"fastCRW": 2, "Crawl4AI": 5})
    yield rate(f"{work}: {CALLERS} callers", render(bench, "linked", 24, CALLERS), {"fastCRW": 1, "Crawl4AI": 2})


def longest_paragraph(file: Path) -> frozenset[str]:
    paragraphs = re.findall(r"<p>(.*?)</p>", file.read_text(), re.DOTALL)
    return max((words(html.unescape(re.sub("<[^>]*>", "", it))) for it in paragraphs), key=len, default=frozenset())


def adaptive(bench: Bench) -> Iterator[Figure]:
    files = [it for it in sorted(bench.docs.rglob("*.html")) if not it.name.startswith(("genindex-", "search"))][:500]
    expected = {file.relative_to(bench.docs): longest_paragraph(file) for file in files}

    def turn(contender: Contender, lap: int) -> Run:
        with origin(bench.docs) as site:
            pages = [Page(f"{site}/{path}", wanted, 0.8) for path, wanted in expected.items()]
            # A peer learns nothing from page to page, so an even sample gives its rate. Lectern starts from nothing.
            return run(contender, pages if contender.name == OURS else pages[lap % 16 :: 16], "adaptive", CALLERS)

    yield rate(f"{len(files)} documentation pages, `adaptive`", bench.race(turn), {"fastCRW": 5, "Crawl4AI": 5})


def cache(bench: Bench) -> Iterator[Figure]:
    lectern, figure = bench.contenders[0], Figure("Cache hit of a 20 KB page", "requests/s", {"/healthz": 0.5})
    with origin() as site:
        hit = f"/r/{site}/long/22"
        if len(lectern.send(hit)) < 20_000:
            sys.exit("The page for the cache was not read.")
    # The origin has stopped, so every success from here on is a hit.
    for _, (name, path) in bench.turns([(OURS, hit), ("/healthz", "/healthz")]):
        command = ["wrk", "-t1", "-c16", "-d2s", f"http://127.0.0.1:{lectern.server.port}{path}"]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        figure.rounds[name].append(
            math.nan if "Non-2xx" in report else float(report.split("Requests/sec:")[1].split()[0])
        )
    yield figure


def command(bench: Bench) -> Iterator[Figure]:
    file, figure = bench.docs / "library/json.html", Figure("`lectern read` of a 100 KB file", "ms", {OURS: 30})
    page = Page(str(file), longest_paragraph(file), 0.8)
    for _ in range(bench.rounds):
        times = []
        for _ in range(15):
            start = time.perf_counter()
            output = subprocess.run([bench.program, "read", file], capture_output=True, text=True, check=True).stdout
            times.append(1000 * (time.perf_counter() - start))
            figure.wrong[OURS].append(not page.is_in(output))
        figure.rounds[OURS].append(median(times))
    yield figure


def memory(bench: Bench) -> Iterator[Figure]:
    figure = Figure("Idle memory with Chrome (PSS)", "MiB", {OURS: 300})
    for _ in range(bench.rounds):
        with contenders.lectern(bench.program) as lectern, origin() as site:
            figure.wrong[OURS].append(len(run(lectern, made_pages(site, "scripted", 5), "auto").right) < 5)
            time.sleep(2)
            figure.rounds[OURS].append(lectern.server.mebibytes())
    yield figure


# These run before any contender has started: another Chrome would share its pages and flatter the memory.
ALONE = [memory, command, convert]
SIDE_BY_SIDE = [plain, rendered, throughput, scattered, distant, adaptive, cache]
