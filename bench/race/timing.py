"""Times reads, and counts only those whose answer is right."""

import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from .contenders import Contender


def words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", text.lower()))


@dataclass(frozen=True)
class Page:
    url: str
    expected: frozenset[str]
    share: float = 1.0

    def is_in(self, markdown: str) -> bool:
        """Whether the answer has the required share of the expected words."""
        return bool(markdown) and len(self.expected & words(markdown)) >= self.share * len(self.expected)


@dataclass
class Run:
    right: dict[Page, float]
    """Milliseconds for each page that was read correctly."""
    asked: int
    seconds: float
    cpu_seconds: float


def run(contender: Contender, pages: Sequence[Page], engine: str, callers: int = 1, pause: float = 0) -> Run:
    def timed(page: Page) -> tuple[float, bytes]:
        time.sleep(pause)
        start = time.perf_counter()
        answer = contender.read(page.url, engine)
        return (time.perf_counter() - start) * 1000, answer

    cpu_before, start = contender.server.cpu_seconds(), time.perf_counter()
    with ThreadPoolExecutor(callers) as pool:
        answers = list(pool.map(timed, pages))
    seconds = time.perf_counter() - start
    # What a contender tidies or prepares after its last answer is its own cost, and not the next one's.
    time.sleep(0.3)
    cpu_seconds = contender.server.cpu_seconds() - cpu_before
    timed_pages = zip(pages, answers, strict=True)
    right = {page: took for page, (took, answer) in timed_pages if page.is_in(contender.markdown(answer))}
    return Run(right, len(pages), seconds, cpu_seconds)
