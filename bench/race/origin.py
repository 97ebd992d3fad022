"""The site that is read: python -m race.origin PORT DELAY_MS FOLDER

/scripted/N is an article with a part that a script writes; /linked/N has its sheets, scripts, data and images in
files of their own; /long/N has N sections. Any other path is a file in FOLDER.
"""

import asyncio
import mimetypes
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

from .server import Answer, serve

HTML = "text/html; charset=utf-8"
SENTENCES = (
    "The harbour was dredged over three summers, and the town paid for the work with a toll on every cargo. "
    "Pilots who knew the old channel said that the sand would be back within ten years, and they were nearly right. "
)
WRITE = "const write = (text) => { document.querySelector('#late').textContent = `The ledger shows ${text}.`; };"
FILES = {
    "/assets/layout.css": "main { max-width: 40em; margin: auto } nav a { padding: 1em }",
    "/assets/theme.css": "body { font-family: sans-serif; color: #222 }",
    "/assets/library.js": WRITE,
    "/assets/page.js": "fetch(`/entry${location.pathname}`).then((it) => it.text()).then(write);",
    "/assets/map.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="600" height="400"/>',
}


def article(sections: int, head: str = "", end: str = "") -> str:
    section = f'<h2>Season {{0}}</h2><p>{SENTENCES * 2}<a href="/long/{{0}}">Season {{0}}</a></p><p>{SENTENCES * 2}</p>'
    body = "".join(section.format(number) for number in range(sections))
    return (
        f'<!doctype html><title>The harbour</title>{head}<nav><a href="/">Home</a><a href="/long/1">News</a></nav>'
        f'<main><article><h1>The harbour</h1>{body}<p id="late"></p>{end}</article></main><footer>Harbour Board</footer>'
    )


def made_page(path: str) -> str | None:
    match path.split("/")[1:]:
        case ["scripted", number]:
            return article(8, end=f"<script>{WRITE} write('entry' + {number});</script>")
        case ["linked", _]:
            sheets = "".join(f'<link rel="stylesheet" href="{name}">' for name in FILES if name.endswith(".css"))
            scripts = "".join(f'<script defer src="{name}"></script>' for name in FILES if name.endswith(".js"))
            return article(8, sheets + scripts, '<img src="/assets/map.svg" alt="The channel">')
        case ["entry", "linked", number]:
            return f"entry{number}"
        case ["long", sections]:
            return article(int(sections))
    return FILES.get(path)


def main(port: int, delay: float, folder: Path) -> None:
    async def answer(target: str) -> Answer:
        await asyncio.sleep(delay)
        path = unquote(urlsplit(target).path)
        kind = (mimetypes.guess_type(path)[0] or "text/html").replace("text/html", HTML)
        if (page := made_page(path)) is not None:
            return 200, kind, page.encode()
        file = folder / path.lstrip("/")
        return (200, kind, file.read_bytes()) if ".." not in file.parts and file.is_file() else (404, HTML, b"")

    asyncio.run(serve(port, answer))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]) / 1000, Path(sys.argv[3]))
