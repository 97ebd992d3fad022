"""Jina's public clients, changed only in their base URL, against the real binary. `run` starts this."""

import ast
import json
import os
import subprocess
import threading
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from agno.tools.jina import JinaReaderTools
from camel.loaders import jina_url_reader
from camel.types.enums import JinaReturnFormat
from langchain_community.tools import JinaSearch
from langchain_community.utilities.jina_search import JinaSearchAPIWrapper

KEY = "test-key"
PROSE = "<p>The harbour was dredged in spring, which took longer than anyone had planned.</p>"
PAGE = f"""<!doctype html><title>The harbour</title>
<nav><a href=/pricing>Pricing</a></nav>
<main><h1>The harbour</h1>{PROSE * 6}<img src=/quay.jpg alt=Quay><p id=late></p></main>
<script>late.textContent = ["A script", "wrote this last sentence."].join(" ")</script>"""
RENDERED = "A script wrote this last sentence."


class Site(BaseHTTPRequestHandler):
    """One page, and a scripted search in SearXNG's format whose snippets repeat the query."""

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        status, kind, body = 404, "text/plain", "Not found"
        if url.path == "/page":
            status, kind, body = 200, "text/html", PAGE
        elif url.path == "/search":
            words = parse_qs(url.query)["q"][0]
            results = [{"url": site + path, "title": f"Hit {path}", "content": words} for path in ("/page", "/gone")]
            status, kind = 200, "application/json"
            body = json.dumps({"query": words, "results": results})
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_: object) -> None:
        pass


def setUpModule() -> None:
    global site, lectern
    server = ThreadingHTTPServer(("127.0.0.1", 0), Site)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    site = f"http://127.0.0.1:{server.server_port}"
    flags = f"--listen 127.0.0.1:0 --allow-private 127.0.0.1 --api-keys {KEY} --search-url {site}"
    child = subprocess.Popen([os.environ["PROGRAM"], "serve", *flags.split()], stderr=subprocess.PIPE)
    unittest.addModuleCleanup(child.communicate)
    unittest.addModuleCleanup(child.terminate)
    lectern = json.loads(child.stderr.readline())["url"]


class Agno(unittest.TestCase):
    def tools(self, **options: object) -> JinaReaderTools:
        return JinaReaderTools(KEY, base_url=f"{lectern}/r/", search_url=f"{lectern}/s/", **options)

    def test_read(self) -> None:
        answer = self.tools(timeout=20).read_url(f"{site}/page?a=1%262")
        data = ast.literal_eval(answer)["data"]
        self.assertIn(RENDERED, data["content"])
        self.assertEqual(data["url"], f"{site}/page?a=1%262")
        self.assertEqual(data["links"], {"Pricing": f"{site}/pricing"})
        self.assertEqual(data["images"], {"Image 1: Quay": f"{site}/quay.jpg"})

    def test_search(self) -> None:
        read, gone = ast.literal_eval(self.tools().search_query("harbour"))["data"]
        self.assertIn(RENDERED, read["content"])
        self.assertEqual((gone["title"], gone["content"]), ("Hit /gone", ""))

    def test_search_without_content(self) -> None:
        answer = self.tools(search_query_content=False).search_query("harbour")
        first = ast.literal_eval(answer)["data"][0]
        self.assertEqual((first["description"], first["content"]), ("harbour", ""))


class Camel(unittest.TestCase):
    def read(self, path: str = "/page", **options: object) -> str:
        jina_url_reader.JINA_ENDPOINT = f"{lectern}/r/"
        return jina_url_reader.JinaURLReader(KEY, **options).read_content(site + path)

    def test_text_layout(self) -> None:
        head, content = self.read().split("Markdown Content:\n")
        self.assertEqual(head, f"Title: The harbour\n\nURL Source: {site}/page\n\n")
        self.assertIn(RENDERED, content)

    def test_formats(self) -> None:
        for form, expected in [
            (JinaReturnFormat.MARKDOWN, f"[Pricing]({site}/pricing)"),
            (JinaReturnFormat.HTML, f">{RENDERED}</p>"),
            (JinaReturnFormat.TEXT, f"\n{RENDERED}"),
        ]:
            self.assertIn(expected, self.read(return_format=form))

    def test_json(self) -> None:
        data = json.loads(self.read(json_response=True))["data"]
        self.assertEqual(data["title"], "The harbour")

    def test_a_missing_page_raises(self) -> None:
        self.assertRaisesRegex(ValueError, "422", self.read, "/gone")


class LangChain(unittest.TestCase):
    def wrapper(self) -> JinaSearchAPIWrapper:
        return JinaSearchAPIWrapper(api_key=KEY, base_url=f"{lectern}/s/")

    def test_documents(self) -> None:
        read, gone = self.wrapper().download_documents("harbour")
        self.assertIn(RENDERED, read.page_content)
        self.assertEqual(gone.metadata["link"], f"{site}/gone")

    def test_the_whole_question_reaches_the_provider(self) -> None:
        tool = JinaSearch(search_wrapper=self.wrapper())
        for words in ["C++ & TCP/IP 港 100%", "Who paid? And why?", "Who paid?"]:
            self.assertIn(words.rstrip("?"), json.loads(tool.invoke(words))[0]["snippet"])


if __name__ == "__main__":
    unittest.main()
