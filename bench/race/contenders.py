"""Lectern and its peers: how each is installed, started and asked for a page."""

import contextlib
import http.client
import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from .processes import Server, free_port, running

FASTCRW_VERSION = "0.39.1"
CRAWL4AI_VERSION = "0.9.6"


class Contender:
    name: str

    def __init__(self, server: Server) -> None:
        self.server = server
        self.thread = threading.local()

    def send(self, path: str, headers: Mapping[str, str] | None = None, body: object = None) -> bytes:
        """The body of a 2xx answer, or nothing. Each thread keeps its connection while it is in steady use."""
        if time.monotonic() > getattr(self.thread, "expiry", 0):
            self.thread.connection = http.client.HTTPConnection("127.0.0.1", self.server.port, timeout=120)
        headers = {"Content-Type": "application/json", **(headers or {})}
        payload = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        try:
            self.thread.connection.request("GET" if body is None else "POST", path, payload, headers)
            response = self.thread.connection.getresponse()
            answer: bytes = response.read()
        except (OSError, http.client.HTTPException):
            self.thread.expiry = 0
            return b""
        self.thread.expiry, self.thread.headers = time.monotonic() + 2, response.headers
        return answer if response.status < 300 else b""

    def read(self, url: str, engine: str, timeout: int | None = 100) -> bytes:
        """An uncached read. `engine` is one of Lectern's; a peer renders for any but `direct`, and keeps its own timeout."""
        raise NotImplementedError

    def markdown(self, answer: bytes) -> str:
        return answer.decode()


def data(answer: bytes) -> dict[str, Any]:
    return dict(json.loads(answer or b"{}").get("data") or {})


class Lectern(Contender):
    name = "Lectern"

    def read(self, url: str, engine: str, timeout: int | None = 100) -> bytes:
        uncached = {"X-No-Cache": "1", "DNT": "1"} | ({"X-Timeout": str(timeout)} if timeout else {})
        return self.send(f"/r/{url}", {"Accept": "application/json", "X-Engine": engine, **uncached})

    def markdown(self, answer: bytes) -> str:
        return str(data(answer).get("content", ""))


class FastCrw(Contender):
    name = "fastCRW"

    def read(self, url: str, engine: str, timeout: int | None = 100) -> bytes:
        order = {
            "url": url,
            "formats": ["markdown"],
            "renderJs": engine != "direct",
            "maxAge": 0,
            "storeInCache": False,
        }
        return self.send("/v1/scrape", body=order)

    def markdown(self, answer: bytes) -> str:
        return str(data(answer).get("markdown", ""))


class Crawl4Ai(Contender):
    name = "Crawl4AI"

    def read(self, url: str, engine: str, timeout: int | None = 100) -> bytes:
        return self.send(f"/{url}")


def install(peers: Path) -> None:
    crate = ["crw-server", "--version", FASTCRW_VERSION, "--features", "cdp"]
    subprocess.run(["cargo", "install", *crate, "--root", peers / "crw"], check=True)
    subprocess.run([sys.executable, "-m", "venv", peers / "venv"], check=True)
    subprocess.run([peers / "venv/bin/pip", "install", "--quiet", f"crawl4ai=={CRAWL4AI_VERSION}"], check=True)


@contextlib.contextmanager
def lectern(program: Path, *flags: str) -> Iterator[Contender]:
    port = free_port()
    command = [program.resolve(), "serve", "--listen", f"127.0.0.1:{port}", "--allow-private", "127.0.0.0/24", *flags]
    with running(command, port) as server:
        contender = Lectern(server)
        if not contender.send("/readyz"):
            sys.exit("Lectern is not ready. Run `lectern serve` to see why.")
        yield contender


@contextlib.contextmanager
def fastcrw(program: Path, chrome: str) -> Iterator[Contender]:
    port, debugging = free_port(), free_port()
    flags = [
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--user-data-dir=profile",
    ]
    with running([chrome, *flags, f"--remote-debugging-port={debugging}"], debugging) as browser:
        settings = {
            "CRW_SERVER__HOST": "127.0.0.1",
            "CRW_SERVER__PORT": str(port),
            "CRW_ALLOW_LOOPBACK_FOR_TESTS": "1",
            "CRW_SERVER__RATE_LIMIT_RPS": "0",
            "CRW_CRAWLER__REQUESTS_PER_SECOND": "100000",
            "CRW_CRAWLER__PER_HOST_MAX_CONCURRENT": "64",
            "CRW_RENDERER__POOL_SIZE": "8",
            "CRW_RENDERER__CHROME__WS_URL": json.loads(Contender(browser).send("/json/version"))[
                "webSocketDebuggerUrl"
            ],
        }
        with running([program], port, settings) as server:
            yield FastCrw(Server(port, server.roots + browser.roots))


@contextlib.contextmanager
def crawl4ai(python: Path, chrome: str) -> Iterator[Contender]:
    port = free_port()
    quiet = {"DO_NOT_TRACK": "1", "CRAWL4AI_TELEMETRY": "0", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    with running([python, "-m", "race.crawl4ai_service", port, chrome], port, quiet) as server:
        yield Crawl4Ai(server)
