"""The site that the soak reads: ordinary pages that each say who they are, and hostile ones."""

import threading
import time
import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROSE = "".join(
    f"<p>Paragraph {number} tells how the harbour was dredged, why that took so long, and who paid for it.</p>"
    for number in range(60)
)
STREAM_SECONDS = 60
STREAM_CHUNKS = 20_000

SCRIPTS = {
    "heap": "const kept = []; for (;;) kept.push(new Array(1e6).fill(0.5))",
    "buffers": "const kept = []; for (let i = 0; i < 80; i++) kept.push(new Uint8Array(1e8).fill(1))",
    "spin": "for (;;);",
    "popups": "setInterval(() => { for (let i = 0; i < 20; i++) open('/plain/popup') }, 1)",
    "dialogs": "for (;;) alert('again')",
    "downloads": "setInterval(() => Object.assign(document.createElement('a'),"
    "{href: '/hostile/attachment', download: 'a'}).click(), 20)",
    "script-loop": "location.href = '/hostile/script-loop?' + Math.random()",
    "script-nesting": "let at = document.body;"
    "for (let i = 0; i < 1e5; i++) at = at.appendChild(document.createElement('div'))",
}
# Small pages that would take minutes or gibibytes to convert.
COSTLY = {
    "tiny-paragraphs": "<p>a" * 1_400_000,
    "long-variable": f"<style>:root{{--v:{'0 ' * 200_000}}}</style>"
    + "".join(f'<p style="background:var(--v);order:{number}">x</p>' for number in range(20_000)),
    "reopened-link": f'<p><a href="/{"x" * 40_000}">' + "<p>some words here" * 40_000,
}
HOSTILE = ["endless", "drip", "bomb", "redirect-loop", "nesting", "attachment", *COSTLY, *SCRIPTS]


@cache
def bomb() -> bytes:
    """A gibibyte in one gzip member of about a mebibyte."""
    packer = zlib.compressobj(wbits=31)
    return b"".join(packer.compress(b" " * (1 << 20)) for _ in range(1 << 10)) + packer.flush()


def drip() -> Iterator[bytes]:
    for _ in range(2 * STREAM_SECONDS):
        yield b"a"
        time.sleep(0.5)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        kind, _, name = self.path.split("?")[0].strip("/").partition("/")
        mark = f"mark-{name}-end"
        heading = f"<!doctype html><title>Harbour</title><h1>Harbour</h1>{PROSE}"
        if kind == "plain":
            self.answer(f"{heading}<p>This page is {mark}, and no other.</p>")
        elif kind == "personal":
            self.answer(f"{heading}<p>This page is {self.headers.get('Cookie')}, and no other.</p>")
        elif kind in ("scripted", "slow"):
            show = "(text) => { document.querySelector('#part').textContent = text }"
            part = "part" if kind == "scripted" else "slow-part"
            script = f"fetch('/{part}/{name}').then((it) => it.text()).then({show})"
            self.answer(f"{heading}<p id=part>Loading...</p><script>{script}</script>")
        elif kind in ("part", "slow-part"):
            time.sleep(1 if kind == "slow-part" else 0)
            self.answer(f" This page is {mark}.")
        elif kind == "hostile":
            self.attack(name)
        else:
            self.answer("", status=404)

    def attack(self, name: str) -> None:
        if name == "endless":
            self.stream(b"<p>more</p>" * 6_000 for _ in range(STREAM_CHUNKS))
        elif name == "drip":
            self.stream(drip())
        elif name == "bomb":
            self.answer(bomb(), {"Content-Encoding": "gzip"})
        elif name == "redirect-loop":
            self.answer("", {"Location": self.path}, 302)
        elif name == "nesting":
            self.answer("<div>" * 100_000 + "The bottom.")
        elif name in COSTLY:
            self.answer(COSTLY[name])
        elif name == "attachment":
            self.answer(bytes(1 << 16), {"Content-Type": "application/zip", "Content-Disposition": "attachment"})
        else:
            self.answer(f"<body>{PROSE}<script>{SCRIPTS[name]}</script>")

    def answer(self, body: str | bytes, headers: dict[str, str] | None = None, status: int = 200) -> None:
        content = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {
            "Content-Type": "text/html",
            "Content-Length": str(len(content)),
            **(headers or {}),
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def stream(self, chunks: Iterable[bytes]) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Connection", "close")
        self.end_headers()
        for chunk in chunks:
            self.wfile.write(chunk)

    def log_message(self, format: str, *args: object) -> None:
        pass


class Site(ThreadingHTTPServer):
    request_queue_size = 1_024

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def url(self, path: str) -> str:
        return f"http://{self.address}/{path}"

    def handle_error(self, request: object, client_address: object) -> None:
        """Lectern is meant to hang up on much of this site."""
