"""The least HTTP server that keeps connections open, so that its own cost hides no difference between contenders."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

Answer = tuple[int, str, bytes]
# Each is another site to a browser.
ADDRESSES = [f"127.0.0.{number}" for number in range(1, 65)]


async def serve(port: int, answer: Callable[[str], Awaitable[Answer]]) -> None:
    """Answers each GET with the status, type and body that `answer` gives for its target."""

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
            while request := await reader.readuntil(b"\r\n\r\n"):
                status, kind, body = await answer(request.split(b" ")[1].decode())
                head = f"HTTP/1.1 {status} -\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n"
                # Files that pages share may be kept by a browser, as on a real site.
                head += "" if "html" in kind else "Cache-Control: max-age=3600\r\n"
                writer.write(head.encode() + b"\r\n" + body)
                await writer.drain()

    await (await asyncio.start_server(converse, ADDRESSES, port, backlog=512)).serve_forever()
