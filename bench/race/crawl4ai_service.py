"""Crawl4AI behind HTTP, run by its own Python: python -m race.crawl4ai_service PORT CHROME

GET /URL answers with the Markdown. One crawler serves every request, as its documentation advises.
"""

import asyncio
import functools
import importlib
import sys

from .server import Answer, serve


async def main(port: int, chrome: str) -> None:
    # It has no setting for the browser's path.
    launcher = importlib.import_module("playwright.async_api").BrowserType
    launcher.launch = functools.partialmethod(launcher.launch, executable_path=chrome)
    peer = importlib.import_module("crawl4ai")
    run = peer.CrawlerRunConfig(cache_mode=peer.CacheMode.BYPASS, verbose=False)
    async with peer.AsyncWebCrawler(config=peer.BrowserConfig(verbose=False)) as crawler:

        async def answer(target: str) -> Answer:
            result = await crawler.arun(target[1:], config=run)
            return 200 if result.success else 502, "text/markdown", str(result.markdown).encode()

        await serve(port, answer)


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]), sys.argv[2]))
