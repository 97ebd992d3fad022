#!/usr/bin/env python3
"""Loads two replicas while their parts fail, and prints the results as Markdown. It needs Linux, Redis and nginx."""

import argparse
import contextlib
import itertools
import os
import resource
import signal
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pages
from callers import CLEAR_ERROR, GRACE, MIX, RIGHT, Callers
from cluster import CALLERS, CONCURRENCY, QUEUE, Cluster, Footprint, ask, send, wait_for

PHASES = ["sizing", "faults", "hostile", "overload", "restart"]
FROZEN_SECONDS = 10
HOSTILE_TIMEOUT = 8
# Of both replicas and all of their Chromes, while one hostile page is read.
MEMORY_CAP_MIB = 4_096
# The fetcher keeps idle connections for a while, and an allocator some of what was freed.
SPARE_DESCRIPTORS, SPARE_MIB = 64, 100


def table(heading: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    names = list(heading)
    lines: list[Iterable[object]] = [names, ["---"] * len(names), *rows]
    for row in lines:
        print("| " + " | ".join(f"{it:,.0f}" if isinstance(it, float | int) else str(it) for it in row) + " |")
    print()


class Soak:
    def __init__(self, cluster: Cluster, site: pages.Site, requests: int) -> None:
        self.cluster, self.site, self.requests = cluster, site, requests
        self.checks: dict[str, bool] = {}

    def callers(self) -> Callers:
        return Callers(self.cluster.port, self.site)

    def load(self, callers: Callers, requests: int) -> None:
        issued = itertools.count()
        callers.mix(lambda: next(issued) < requests)

    @contextlib.contextmanager
    def ordinary_reads(self, count: int) -> Iterator[Callers]:
        callers, done = self.callers(), threading.Event()
        with ThreadPoolExecutor(1) as pool:
            reading = pool.submit(callers.mix, lambda: not done.wait(0.1), count, False)
            try:
                yield callers
            finally:
                done.set()
            reading.result()

    def at_rest(self) -> Footprint:
        """Each replica's sessions have a Chrome that starts on first use, so both are made to run."""
        for port in self.cluster.replica_ports:
            callers = Callers(port, self.site)
            callers.browse(0)
            callers.read("scripted")
            for caller in list(callers.sessions):
                callers.close(caller)
        time.sleep(5)
        return self.cluster.footprint()

    def sizing(self) -> None:
        rows = []
        for kind, share in [("cached", 10), ("plain", 10), ("scripted", 50)]:
            callers, count = self.callers(), max(self.requests // share, 16)
            callers.read(kind)
            cpu, started = self.cluster.cpu_seconds(), time.monotonic()
            with self.cluster.peak() as peak, ThreadPoolExecutor(2 * CONCURRENCY) as pool:
                list(pool.map(callers.read, [kind] * count))
            rate, cpu = count / (time.monotonic() - started), (self.cluster.cpu_seconds() - cpu) / count
            memory = peak.lectern_mib + peak.chrome_mib
            rows.append([kind, count, rate, f"{cpu * 1e3:.1f}", f"{cpu * 100:.1f}", memory])
            self.checks[f"Every {kind} read is right"] = callers.count() == callers.count(RIGHT)
        table(["Page", "Reads", "A second", "CPU ms each", "Cores for 100 a second", "Peak MiB"], rows)

    def break_part(self, part: str, number: signal.Signals) -> int:
        """Returns how many processes were hit."""
        cluster = self.cluster
        if part == "Redis":
            processes = [cluster.running["redis"].pid]
        else:
            # After the fault before this one, Chrome may still be starting.
            wait_for(lambda: len(cluster.chrome("lectern-1", "--type=renderer")) > 1)
            processes = cluster.chrome("lectern-1", "--type=renderer" if part == "renderers" else "")
        send(processes, number)
        time.sleep(FROZEN_SECONDS if number == signal.SIGSTOP else 2)
        if part != "Redis":
            send(set(processes) & set(cluster.chrome()), signal.SIGCONT)
        elif number == signal.SIGSTOP:
            send(processes, signal.SIGCONT)
        else:
            cluster.running["redis"].wait()
            cluster.start_redis()
        return len(processes)

    def faults(self) -> None:
        self.load(self.callers(), self.requests // 10)
        before, callers, started = self.at_rest(), self.callers(), time.monotonic()
        faults = list(itertools.product(["Chrome", "renderers", "Redis"], [signal.SIGKILL, signal.SIGSTOP]))
        all_done, hits = threading.Event(), []
        with ThreadPoolExecutor(1) as pool:
            loading = pool.submit(callers.mix, lambda: callers.count() < self.requests or not all_done.is_set())
            try:
                for index, (part, number) in enumerate(faults, 1):
                    callers.wait_for(self.requests * index // (len(faults) + 2))
                    hits.append(self.break_part(part, number))
            finally:
                all_done.set()
            loading.result()
        print(
            f"{callers.count():,} requests from {CALLERS} callers took {time.monotonic() - started:.0f} s. One replica's"
            f" Chromes, its renderers and Redis were each killed, and frozen for {FROZEN_SECONDS} s.\n"
        )
        outcomes = [RIGHT, CLEAR_ERROR, "unclear", "late", "another's page"]
        counts = ([kind, *(callers.outcomes[kind, outcome] for outcome in outcomes)] for kind in MIX)
        table(["Request", *map(str.capitalize, outcomes)], counts)
        table(["What was not right", "Times"], callers.errors.most_common(12))
        after = self.at_rest()
        rows = [["After warm-up", *vars(before).values()], ["At the end", *vars(after).values()]]
        table(["Both replicas", "Lectern MiB", "Chrome MiB", "Descriptors", "Processes"], rows)
        self.checks |= {
            "Every fault hit a process": all(hits),
            "Every request got its own page or a clear error in time": callers.count()
            == callers.count(RIGHT, CLEAR_ERROR),
            "At least 95% got their page": callers.count(RIGHT) >= 0.95 * callers.count(),
            "Both replicas found Redis again": self.cluster.metric("lectern_redis_connected") == 2,
            "Memory ends where it stood": after.lectern_mib <= before.lectern_mib + SPARE_MIB
            and after.chrome_mib <= before.chrome_mib + SPARE_MIB,
            "Descriptors end where they stood": after.descriptors <= before.descriptors + SPARE_DESCRIPTORS,
            "Processes end where they stood": after.processes <= before.processes,
        }

    def hostile(self) -> None:
        pages.bomb()
        rows, bounded = [], []
        with self.ordinary_reads(2) as callers:
            for name in pages.HOSTILE:
                body = {"url": self.site.url(f"hostile/{name}"), "timeout": HOSTILE_TIMEOUT}
                with self.cluster.peak() as peak:
                    answer = ask(self.cluster.port, "/r", body, CALLERS - 1)
                said = (answer.field("message") or "").split(". ")[0] or (answer.field("data") or {}).get("verdict")
                rows.append([name, answer.status, said, f"{answer.seconds:.1f}", peak.lectern_mib, peak.chrome_mib])
                in_bounds = (
                    answer.seconds < HOSTILE_TIMEOUT + GRACE and peak.lectern_mib + peak.chrome_mib < MEMORY_CAP_MIB
                )
                bounded.append(in_bounds and answer.status in (200, 413, 422))
        table(["Page", "Status", "Answer", "Seconds", "Lectern MiB", "Chrome MiB"], rows)
        print(f"Meanwhile {callers.count(RIGHT):,} of {callers.count():,} ordinary reads were right.\n")
        self.checks |= {
            f"Every hostile page ends in time and under {MEMORY_CAP_MIB:,} MiB": all(bounded),
            "Ordinary reads go on beside them": callers.count() == callers.count(RIGHT),
        }

    def overload(self) -> None:
        callers, count = Callers(self.cluster.replica_ports[0], self.site), 10 * (CONCURRENCY + QUEUE)
        rows, peaks, refusal_times = [], [], []
        for wave in (1, 2):
            with self.cluster.peak() as peak, ThreadPoolExecutor(count) as pool:
                answers = list(pool.map(callers.read, ["slow"] * count))
            refusals = [answer.seconds for answer in answers if answer.status == 503]
            served, following = sum(answer.status == 200 for answer in answers), callers.read("scripted")
            refusal_times.append(statistics.median(refusals or [float("inf")]))
            times = [refusal_times[-1] * 1e3, following.seconds * 1e3]
            rows.append([wave, count, served, len(refusals), *times, peak.lectern_mib, peak.chrome_mib])
            peaks.append(peak.lectern_mib)
            self.checks[f"The read after wave {wave} is served"] = following.status == 200
        heading = ["Wave", "Reads at once", "Served", "503", "Median 503, ms", "Next read, ms"]
        table([*heading, "Lectern MiB", "Chrome MiB"], rows)
        table(["What was not right", "Times"], callers.errors.most_common(12))
        self.checks |= {
            "Overload gets only pages and clear errors": callers.count() == callers.count(RIGHT, CLEAR_ERROR),
            "The median 503 takes under 2 s": max(refusal_times) < 2,
            "A second wave takes no more memory": peaks[1] <= peaks[0] + SPARE_MIB,
        }

    def restart(self) -> None:
        with self.ordinary_reads(8) as callers:
            for index in range(2):
                time.sleep(2)
                replica = self.cluster.running[f"lectern-{index + 1}"]
                replica.terminate()
                replica.wait(30)
                self.cluster.start_replica(index)
            time.sleep(2)
        print(
            f"While each replica was restarted in turn, {callers.count(RIGHT):,} of {callers.count():,} reads were right.\n"
        )
        self.checks["A rolling restart fails no read"] = callers.count() == callers.count(RIGHT) > 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the lectern program")
    parser.add_argument("--requests", type=int, default=10_000, help="the fewest requests among the faults")
    parser.add_argument("--only", nargs="+", choices=PHASES, default=PHASES, help="the phases to run")
    arguments = parser.parse_args()
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 65_536), most_files))

    site, started = pages.Site(), time.monotonic()
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        Cluster(arguments.binary.resolve(), site.address, Path(folder)) as cluster,
    ):
        cluster.start()
        soak = Soak(cluster, site, arguments.requests)
        for phase in arguments.only:
            print(f"### {phase.capitalize()}\n", flush=True)
            getattr(soak, phase)()
    print(f"### Checks\n\nThe run took {time.monotonic() - started:.0f} s on {os.cpu_count()} cores.\n")
    table(["Check", "Result"], ([check, "passed" if held else "**failed**"] for check, held in soak.checks.items()))
    return 0 if all(soak.checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
