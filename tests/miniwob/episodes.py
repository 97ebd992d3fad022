"""Runs the solvers on MiniWoB++ against the real binary. `run` starts this."""

import argparse
import json
import os
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from session import Browser, post
from solvers import FAILURES, SOLVERS

START = "Math.seedrandom({}); core.EPISODE_MAX_TIME = 600000; core.startEpisodeReal()"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def play(session: str, site: str, task: str, seed: int) -> bool:
    """Only this function runs a script in the page: to start the episode and to read its reward."""
    browser = Browser(session)
    browser.call("navigate", url=f"{site}/miniwob/{task}.html")
    post(f"{session}/tools/browser_evaluate", {"script": START.format(seed)})
    browser.log.clear()
    page = browser.look()
    try:
        SOLVERS[task](browser, page[0].text, page)
    except FAILURES as failure:
        browser.log.append(repr(failure))
    reward = json.loads(post(f"{session}/tools/browser_evaluate", {"script": "WOB_RAW_REWARD_GLOBAL"})["text"])
    if reward != 1:
        print(f"{task}, seed {seed}: reward {reward}", *browser.log, sep="\n", file=sys.stderr)
    return reward == 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", help="the package's html folder")
    parser.add_argument("program")
    parser.add_argument("tasks", nargs="*", default=list(SOLVERS))
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()

    site = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=args.pages))
    threading.Thread(target=site.serve_forever, daemon=True).start()
    command = [args.program, "serve", "--listen", "127.0.0.1:0", "--allow-private", "127.0.0.1", "--allow-evaluate"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=os.environ | {"LECTERN_LOG": "info"}) as lectern:
        try:
            base = json.loads(lectern.stderr.readline())["url"]
            threading.Thread(target=lectern.stderr.read, daemon=True).start()
            session = f"{base}/sessions/{post(f'{base}/sessions', {})['id']}"
            seeds, solved = range(1, args.seeds + 1), 0
            for task in args.tasks:
                wins = sum(play(session, f"http://127.0.0.1:{site.server_port}", task, seed) for seed in seeds)
                solved += wins == args.seeds
                print(f"{task}: {wins} of {args.seeds}", flush=True)
        finally:
            lectern.terminate()
    print(f"Full reward at every seed on {solved} of {len(args.tasks)} tasks.")
    sys.exit(solved < len(args.tasks))


if __name__ == "__main__":
    main()
