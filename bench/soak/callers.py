"""Callers who know what each answer must say."""

import itertools
import random
import re
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from cluster import CALLERS, Answer, ask, wait_for
from pages import Site

TIMEOUT = 20
# A session's call has no timeout of its own to give, and may first have to start a browser.
SESSION_SECONDS = 60
GRACE = 3
MIX = {"cached": 35, "plain": 35, "personal": 10, "scripted": 10, "session": 10}
CALLERS_WITH_SESSIONS = 8
RIGHT, CLEAR_ERROR = "right", "clear error"

serial = itertools.count()


def judge(answer: Answer, name: str, deadline: float) -> str:
    marks = set(re.findall(r"mark-(\w+)-end", answer.text))
    if marks - {name}:
        return "another's page"
    if answer.seconds > deadline + GRACE:
        return "late"
    if answer.status == 200 and marks:
        return RIGHT
    is_marked = answer.status == 200 and (answer.field("data") or {}).get("verdict") == "partial"
    is_explained = answer.status not in (200, 500) and answer.field("code") == answer.status
    return CLEAR_ERROR if is_marked or is_explained else "unclear"


class Callers:
    def __init__(self, port: int, site: Site) -> None:
        self.port, self.site = port, site
        self.outcomes: Counter[tuple[str, str]] = Counter()
        self.errors: Counter[str] = Counter()
        self.sessions: dict[int, str] = {}
        self.lock = threading.Lock()

    def count(self, *outcomes: str) -> int:
        """With no outcome named, all of them."""
        with self.lock:
            return sum(count for (_, outcome), count in self.outcomes.items() if not outcomes or outcome in outcomes)

    def wait_for(self, requests: int) -> None:
        wait_for(lambda: self.count() >= requests)

    def read(self, kind: str, caller: int = 0) -> Answer:
        name = f"shared{random.randrange(20)}" if kind == "cached" else f"c{caller}n{next(serial)}"
        path = {"cached": f"plain/{name}", "personal": "personal"}.get(kind, f"{kind}/{name}")
        cookies = {"setCookies": f"user=mark-{name}-end"} if kind == "personal" else {}
        answer = ask(self.port, "/r", {"url": self.site.url(path), "timeout": TIMEOUT, **cookies}, caller)
        self.note(kind, judge(answer, name, TIMEOUT), answer)
        return answer

    def browse(self, caller: int) -> None:
        name = f"c{caller}n{next(serial)}"
        if caller not in self.sessions:
            opened = ask(self.port, "/sessions", {"readOnly": True}, caller)
            if opened.status != 200:
                return self.note("session", judge(opened, name, SESSION_SECONDS), opened)
            self.sessions[caller] = opened.field("id")
        path = f"/sessions/{self.sessions[caller]}/tools/browser_navigate"
        answer = ask(self.port, path, {"url": self.site.url(f"plain/{name}")}, caller)
        self.note("session", judge(answer, name, SESSION_SECONDS), answer)
        if answer.status == 404 or random.random() < 0.05:
            self.close(caller)

    def close(self, caller: int) -> None:
        ask(self.port, f"/sessions/{self.sessions.pop(caller)}", caller=caller, method="DELETE")

    def note(self, kind: str, outcome: str, answer: Answer) -> None:
        with self.lock:
            self.outcomes[kind, outcome] += 1
            if outcome != RIGHT:
                said = answer.field("message") or (answer.field("data") or {}).get("warning") or answer.text
                self.errors[f"{outcome}, {kind}, {answer.status}: {' '.join(said.split())[:90]}"] += 1

    def mix(self, goes_on: Callable[[], bool], callers: int = CALLERS, with_sessions: bool = True) -> None:
        def work(caller: int) -> None:
            sessions = MIX["session"] * CALLERS // CALLERS_WITH_SESSIONS
            weights = MIX | {"session": sessions if with_sessions and caller < CALLERS_WITH_SESSIONS else 0}
            while goes_on():
                kind = random.choices(list(weights), list(weights.values()))[0]
                if kind == "session":
                    self.browse(caller)
                else:
                    self.read(kind, caller)
            if caller in self.sessions:
                self.close(caller)

        with ThreadPoolExecutor(callers) as pool:
            list(pool.map(work, range(callers)))
