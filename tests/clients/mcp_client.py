"""The official MCP client, of either major version, over both transports against the real binary."""

import base64
import json
import os
import subprocess
import threading
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version
from typing import Any

import mcp
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

FLAGS = ["--allow-private", "127.0.0.1"]
PAGE = b"<!doctype html><title>Counter</title><button onclick='this.textContent++'>41</button><p>A page that counts."


class Site(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(PAGE)

    def log_message(self, *_: object) -> None:
        pass


class Client(unittest.IsolatedAsyncioTestCase):
    def setUp(self) -> None:
        site = ThreadingHTTPServer(("127.0.0.1", 0), Site)
        threading.Thread(target=site.serve_forever, daemon=True).start()
        self.addCleanup(site.server_close)
        self.addCleanup(site.shutdown)
        self.url = f"http://127.0.0.1:{site.server_port}/"

    async def connect(self, transport: Any) -> None:
        if version("mcp").startswith("1."):
            async with transport as (reading, writing, *_), mcp.ClientSession(reading, writing) as client:
                await client.initialize()
                await self.browse(client)
        else:
            async with mcp.Client(transport) as client:
                await self.browse(client)

    async def browse(self, client: Any) -> None:
        async def call(name: str, **arguments: str) -> dict[str, Any]:
            return (await client.call_tool(name, arguments)).model_dump(by_alias=True)

        self.assertIn("browser_click", [tool.name for tool in (await client.list_tools()).tools])
        self.assertIn("A page that counts.", (await call("read_webpage", url=self.url))["content"][0]["text"])
        page = (await call("browser_navigate", url=self.url))["content"][0]["text"]
        ref = page.split('button "41" [ref=')[1].split("]")[0]
        for count in (42, 43):
            self.assertIn(f'button "{count}"', (await call("browser_click", ref=ref))["content"][0]["text"])
        image = (await call("browser_screenshot"))["content"][1]
        self.assertEqual((image["type"], base64.b64decode(image["data"])[:4]), ("image", b"\x89PNG"))
        self.assertTrue((await call("browser_click", ref="e999"))["isError"])

    async def test_standard_input_and_output(self) -> None:
        server = mcp.StdioServerParameters(command=os.environ["PROGRAM"], args=["mcp", *FLAGS], env=dict(os.environ))
        await self.connect(stdio_client(server))

    async def test_streamable_http(self) -> None:
        command = [os.environ["PROGRAM"], "serve", "--listen", "127.0.0.1:0", *FLAGS]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as lectern:
            try:
                await self.connect(streamable_http_client(json.loads(lectern.stderr.readline())["url"] + "/mcp"))
            finally:
                lectern.terminate()


if __name__ == "__main__":
    unittest.main()
