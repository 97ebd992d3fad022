"""Starts servers where nothing can leave the machine, and measures what they use."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent


def leave_the_network() -> None:
    """Starts this program again with only loopback: saved pages name real hosts, and peers may report home."""
    if "LECTERN_BENCH_ISOLATED" not in os.environ:
        user = [] if os.geteuid() == 0 else ["--map-root-user"]
        command = ["unshare", "--net", *user, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *sys.orig_argv]
        os.execvpe("unshare", command, {**os.environ, "LECTERN_BENCH_ISOLATED": "1"})


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def status_fields(process: int) -> list[str]:
    """The fields of /proc/PID/stat that follow the name; none once the process has gone."""
    with contextlib.suppress(OSError):
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return []


@dataclass
class Server:
    port: int
    roots: list[int]

    def processes(self) -> list[int]:
        parents = {int(name): status_fields(int(name))[1:2] for name in os.listdir("/proc") if name.isdigit()}
        found = list(self.roots)
        for process in found:
            found.extend(child for child, parent in parents.items() if parent == [str(process)])
        return found

    def cpu_seconds(self) -> float:
        """Children that have ended count too."""
        ticks = sum(int(field) for process in self.processes() for field in status_fields(process)[11:15])
        return ticks / os.sysconf("SC_CLK_TCK")

    def mebibytes(self) -> float:
        """Proportional set size, which counts a shared page once."""
        rollups = (Path(f"/proc/{process}/smaps_rollup").read_text() for process in self.processes())
        return sum(int(line.split()[1]) for it in rollups for line in it.splitlines() if line[:4] == "Pss:") / 1024


@contextlib.contextmanager
def running(command: Sequence[object], port: int, settings: Mapping[str, str] | None = None) -> Iterator[Server]:
    """Yields once `port` accepts connections. The program gets an empty home and none of the user's settings."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, open(f"{home}/log", "w+") as log:
        environment = {"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": home, "PYTHONPATH": str(BENCH)}
        environment.update(settings or {})
        arguments = [str(part) for part in command]
        process = subprocess.Popen(arguments, cwd=home, env=environment, stdout=log, stderr=log, process_group=0)
        server = Server(port, [process.pid])
        try:
            give_up = time.monotonic() + 300
            while not accepts(port):
                if process.poll() is not None or time.monotonic() > give_up:
                    sys.exit(f"{arguments[0]} did not start:\n{Path(log.name).read_text()[-2000:]}")
                time.sleep(0.05)
            yield server
        finally:
            for member in server.processes() if process.poll() is None else []:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(member, signal.SIGKILL)
            process.wait()


def accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def origin(folder: Path = BENCH / "race", delay_ms: int = 0) -> Iterator[str]:
    """Yields the address of a site that no contender has met."""
    port = free_port()
    with running([sys.executable, "-B", "-m", "race.origin", port, delay_ms, folder.resolve()], port):
        yield f"http://127.0.0.1:{port}"
