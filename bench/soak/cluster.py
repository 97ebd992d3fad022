"""Two replicas, Redis and the shipped proxy on loopback, and what they hold of the machine."""

import contextlib
import http.client
import json
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROXY_CONFIGURATION = Path(__file__).parents[2] / "docker/nginx.conf"
CALLERS = 32
CONCURRENCY, QUEUE = 8, 64


@dataclass
class Answer:
    status: int
    text: str
    seconds: float

    def field(self, name: str) -> Any:
        try:
            return json.loads(self.text).get(name)
        except ValueError:
            return None


def ask(port: int, path: str, body: object = None, caller: int = 0, method: str | None = None) -> Answer:
    """The status is 0 where there was no answer."""
    started = time.monotonic()
    headers = {"Authorization": f"Bearer key-{caller}", "Accept": "application/json"}
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=90)) as connection:
        try:
            content = None if body is None else json.dumps(body)
            connection.request(method or ("POST" if content else "GET"), path, content, headers)
            response = connection.getresponse()
            return Answer(response.status, response.read().decode(), time.monotonic() - started)
        except (OSError, http.client.HTTPException) as error:
            return Answer(0, repr(error), time.monotonic() - started)


def wait_for(has_happened: Callable[[], object], seconds: float = 60) -> bool:
    deadline = time.monotonic() + seconds
    while not has_happened():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def read_proc(process: int, name: str) -> str:
    try:
        return Path(f"/proc/{process}/{name}").read_text(errors="replace")
    except OSError:
        return ""


def mebibytes(processes: Iterable[int]) -> float:
    """Private memory, since Chrome's processes share most of the rest."""
    lines = (line for process in processes for line in read_proc(process, "status").splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith("RssAnon:")) / 1024


def send(processes: Iterable[int], number: signal.Signals) -> None:
    for process in processes:
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, number)


@dataclass
class Footprint:
    lectern_mib: float
    chrome_mib: float
    descriptors: int
    processes: int


class Cluster:
    def __init__(self, binary: Path, site: str, folder: Path) -> None:
        self.binary, self.site, self.folder = binary, site, folder
        self.port, self.redis_port = free_port(), free_port()
        self.replica_ports = [free_port(), free_port()]
        self.running: dict[str, subprocess.Popen[bytes]] = {}
        self.chrome_groups: dict[int, str] = {}

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *_: object) -> None:
        chrome = self.chrome()
        for process in self.running.values():
            process.kill()
            process.wait()
        send(chrome, signal.SIGKILL)

    def start(self) -> None:
        self.start_redis()
        for index in range(2):
            self.start_replica(index)
        text = PROXY_CONFIGURATION.read_text().replace("/tmp/", f"{self.folder}/")
        text = text.replace("listen 8080", f"listen 127.0.0.1:{self.port} backlog=2048")
        for index, port in enumerate(self.replica_ports):
            text = text.replace(f"lectern-{index + 1}:8080", f"127.0.0.1:{port}")
        (self.folder / "nginx.conf").write_text(text)
        flags = ["-e", "stderr", "-g", "daemon off; master_process off;", "-c", f"{self.folder}/nginx.conf"]
        self.spawn("proxy", [shutil.which("nginx") or "/usr/sbin/nginx", *flags])
        self.wait_until_ready(self.port)

    def spawn(self, name: str, command: list[str]) -> None:
        kept = ("PATH", "HOME", "LECTERN_CHROME", "LECTERN_NO_SANDBOX")
        (self.folder / name).mkdir(exist_ok=True)
        environment = {it: os.environ[it] for it in kept if it in os.environ} | {"TMPDIR": str(self.folder / name)}
        with open(self.folder / f"{name}.log", "ab") as log:
            self.running[name] = subprocess.Popen(command, env=environment, stdout=log, stderr=log, cwd=self.folder)

    def start_redis(self) -> None:
        self.spawn("redis", ["redis-server", "--bind", "127.0.0.1", "--port", str(self.redis_port), "--save", ""])

    def start_replica(self, index: int) -> None:
        settings = {
            "listen": f"127.0.0.1:{self.replica_ports[index]}",
            "replica": f"lectern-{index + 1}",
            "redis-url": f"redis://127.0.0.1:{self.redis_port}",
            "allow-private": self.site,
            "api-keys": ",".join(f"key-{caller}" for caller in range(CALLERS)),
            "concurrency": CONCURRENCY,
            "queue": QUEUE,
            # Small enough to be full after the warm-up, so that growth means a leak.
            "cache-mib": 4,
        }
        flags = [f"--{name}={value}" for name, value in settings.items()]
        self.spawn(f"lectern-{index + 1}", [str(self.binary), "serve", *flags])
        self.wait_until_ready(self.replica_ports[index])

    def wait_until_ready(self, port: int) -> None:
        if not wait_for(lambda: ask(port, "/readyz").field("chrome")):
            raise SystemExit(f"Lectern is not ready: {ask(port, '/readyz').text}")

    def replicas(self) -> list[int]:
        return [process.pid for name, process in self.running.items() if name.startswith("lectern")]

    def chrome(self, replica: str = "lectern", kind: str = "") -> list[int]:
        """A Chrome is the process group of one whose profile is in our folder. Groups are remembered, for orphans."""
        found = []
        for process in (int(name) for name in os.listdir("/proc") if name.isdigit()):
            line = read_proc(process, "cmdline")
            with contextlib.suppress(ProcessLookupError):
                group = os.getpgid(process)
                if group == process and f"--user-data-dir={self.folder}/" in line:
                    self.chrome_groups[group] = line
                is_ours = f"={self.folder}/{replica}" in self.chrome_groups.get(group, "")
                if is_ours and "chrom" in line.lower() and kind in line:
                    found.append(process)
        self.forget_ended_groups()
        return found

    def forget_ended_groups(self) -> None:
        """Their ids may go to somebody else."""
        for group in list(self.chrome_groups):
            try:
                os.killpg(group, 0)
            except OSError:
                self.chrome_groups.pop(group, None)

    def metric(self, name: str) -> float:
        lines = (line for port in self.replica_ports for line in ask(port, "/metrics").text.splitlines())
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))

    def cpu_seconds(self) -> float:
        """Of the replicas and Chrome, with the children that they have waited for."""
        stats = (read_proc(process, "stat").rpartition(")")[2].split() for process in self.replicas() + self.chrome())
        return sum(int(ticks) for stat in stats for ticks in stat[11:15]) / os.sysconf("SC_CLK_TCK")

    def footprint(self) -> Footprint:
        descriptors = sum(len(os.listdir(f"/proc/{process}/fd")) for process in self.replicas())
        chrome = self.chrome()
        return Footprint(mebibytes(self.replicas()), mebibytes(chrome), descriptors, len(chrome) + 2)

    @contextlib.contextmanager
    def peak(self) -> Iterator[Footprint]:
        """The most memory that is seen while the block runs."""
        most, done = self.footprint(), threading.Event()

        def watch() -> None:
            while not done.wait(0.25):
                most.lectern_mib = max(most.lectern_mib, mebibytes(self.replicas()))
                most.chrome_mib = max(most.chrome_mib, mebibytes(self.chrome()))

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield most
        finally:
            done.set()
