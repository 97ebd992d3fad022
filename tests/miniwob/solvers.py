"""One scripted solver for each task. It gets the task's sentence, the first snapshot and the tools, and nothing else."""

import re
from collections.abc import Callable
from datetime import datetime

from session import Browser, Line, Lines, Refused

Solver = Callable[[Browser, str, Lines], object]
SOLVERS: dict[str, Solver] = {}


def solves(*tasks: str) -> Callable[[Solver], Solver]:
    def register(solver: Solver) -> Solver:
        SOLVERS.update(dict.fromkeys(tasks, solver))
        return solver

    return register


def quoted(task: str) -> list[str]:
    return re.findall(r'"([^"]*)"', task)


def submit(browser: Browser, page: Lines) -> None:
    browser.click(page.all("button")[-1])


@solves("click-button", "click-link")
def click_named(browser: Browser, task: str, page: Lines) -> None:
    browser.click(page.one("button" if "button" in task else "clickable", quoted(task)[0]))


@solves("click-checkboxes", "click-checkboxes-large", "click-option")
def tick(browser: Browser, task: str, page: Lines) -> None:
    for name in re.findall(r"Select (.*) and click", task)[0].split(", "):
        if name != "nothing":
            browser.click(page.one(text=name))
    submit(browser, page)


@solves("choose-list", "click-scroll-list")
def choose(browser: Browser, task: str, page: Lines) -> None:
    names = re.findall(r"Select (.*) from the", task)[0].split(", ")
    browser.call("select_option", ref=(page.all("combobox") or page.all("listbox"))[0].ref, values=names)
    submit(browser, page)


@solves("enter-text", "enter-text-dynamic", "enter-password")
def enter(browser: Browser, task: str, page: Lines) -> None:
    for field in page.all("textbox"):
        browser.type(field, quoted(task)[0])
    submit(browser, page)


@solves("enter-date", "enter-time")
def enter_moment(browser: Browser, task: str, page: Lines) -> None:
    given, wanted = ("%m/%d/%Y", "%Y-%m-%d") if page.all(mark="[date]") else ("%I:%M %p", "%H:%M")
    moment = datetime.strptime(re.findall(r"Enter (.*) as the", task)[0], given)
    browser.fill(page.one("textbox"), moment.strftime(wanted))
    submit(browser, page)


@solves("login-user", "login-user-popup")
def log_in(browser: Browser, task: str, page: Lines) -> None:
    for field, text in zip(page.all("textbox"), quoted(task), strict=True):
        for cancel in browser.click(field).all("button", "Cancel"):
            browser.click(cancel)
        browser.fill(field, text)
    submit(browser, page)


@solves("multi-layouts")
def search_movies(browser: Browser, task: str, page: Lines) -> None:
    values = re.findall(r"for (.*) movies directed by (.*) from year (\d+)", task)[0]
    for word, value in zip(("genre", "director", "year|date"), values, strict=True):
        label = next(it for it in page[1:] if re.search(word, it.text, re.I))
        is_below = page.after(page.all("textbox")[-1])[0].role == "text"
        field = page[page.index(label) - 1] if is_below else page.after(label).one("textbox")
        browser.fill(field, value)
    browser.click((page.all("button") or page.all("clickable"))[-1])


@solves("read-table")
def read_table(browser: Browser, task: str, page: Lines) -> None:
    cells = dict(row.tail.split(" | ") for row in page.all("row"))
    browser.fill(page.one("textbox"), cells[re.findall(r"value of (.*) into", task)[0]])
    submit(browser, page)


@solves("copy-paste")
def copy_and_paste(browser: Browser, _: str, page: Lines) -> None:
    target, source = sorted(page.all("textbox"), key=lambda it: it.tail)
    for field, key in ((source, "Control+a"), (source, "Control+c"), (target, "Control+v")):
        browser.call("press_key", ref=field.ref, key=key)
    submit(browser, page)


def suggestion(browser: Browser, field: Line, typed: str, fits: Callable[[str], bool]) -> None:
    browser.click(next(it for it in browser.type(field, typed).all("clickable") if it.name and fits(it.name)))


@solves("use-autocomplete")
def autocomplete(browser: Browser, task: str, page: Lines) -> None:
    start, end = [*quoted(task), ""][:2]
    suggestion(browser, page.one("textbox"), start, lambda name: name.startswith(start) and name.endswith(end))
    submit(browser, page)


def pick_date(browser: Browser, field: Line, task: str) -> None:
    date, shown = datetime.strptime(re.findall(r"\d+/\d+/\d+", task)[0], "%m/%d/%Y"), browser.click(field)
    while not shown.all("text", f"{date:%B %Y}"):
        shown = browser.click(shown.one(text="Prev"))
    browser.click(shown.one("link", str(date.day)))


@solves("choose-date")
def choose_date(browser: Browser, task: str, page: Lines) -> None:
    pick_date(browser, page.one("textbox"), task)
    submit(browser, page)


@solves("book-flight")
def book_flight(browser: Browser, task: str, page: Lines) -> None:
    kind, *places = re.findall(r"the (\w+) one-way flight from: (.*) to: (.*) on", task)[0]
    for field, place in zip(page.all("textbox"), places, strict=False):
        suggestion(browser, field, place, lambda name, place=place: place in name)
    pick_date(browser, page.all("textbox")[2], task)
    flights = browser.click(page.one("button", "Search"))
    buttons = [it for it in flights.all("button") if "$" in it.name]
    durations = re.findall(r"(\d+)h (\d+)m", " ".join(it.text for it in flights))
    costs = [int(it.name.split("$")[1]) for it in buttons]
    if kind == "shortest":
        costs = [int(hours) * 60 + int(minutes) for hours, minutes in durations]
    browser.click(buttons[costs.index(min(costs))])


@solves("navigate-tree")
def navigate_tree(browser: Browser, task: str, page: Lines) -> None:
    while not page.all(text=quoted(task)[0]):
        browser.click(page.one(mark="expandable"))
        page = browser.look()
    browser.click(page.one(text=quoted(task)[0]))


@solves("click-menu")
def follow_menu(browser: Browser, task: str, page: Lines) -> None:
    *path, last = task.removeprefix("Select ").split(">")
    for name in path:
        browser.call("hover", ref=page.one("menuitem", name).ref)
        page = browser.look()
    browser.click(page.one("menuitem", last))


@solves("click-tab")
def click_tab(browser: Browser, task: str, page: Lines) -> None:
    browser.click(page.one("tab", re.findall(r"Tab #\d", task)[0]))


@solves("click-tab-2", "click-tab-2-hard", "click-collapsible-2")
def search_tabs(browser: Browser, task: str, page: Lines) -> None:
    tabs = iter(page.all("tab"))
    while not page.all("clickable", quoted(task)[0]):
        page = browser.click(next(tabs))
    browser.click(page.one("clickable", quoted(task)[0]))


@solves("click-dialog", "click-dialog-2")
def answer_dialog(browser: Browser, task: str, page: Lines) -> None:
    name = quoted(task)[0]
    browser.click(page.after(page.one("dialog")).one("button", "Close" if name == "x" else name))


@solves("scroll-text")
def read_scrolled(browser: Browser, task: str, page: Lines) -> None:
    source, target = page.all("textbox")
    browser.fill(target, re.findall(r"\w+", source.tail)[-1 if "last" in task else 0])
    submit(browser, page)


@solves("scroll-text-2")
def scroll(browser: Browser, task: str, page: Lines) -> None:
    browser.call("scroll", ref=page.one("textbox").ref, direction="bottom" if "bottom" in task else "top")
    submit(browser, page)


@solves("sign-agreement")
def sign(browser: Browser, task: str, page: Lines) -> None:
    if "Scroll" in task:
        browser.call("scroll", ref=page.one(mark="[scrollable]").ref, direction="bottom")
        browser.fill(page.one("textbox", "Name"), quoted(task)[0])
    browser.click(page.one("button", "Agree" if '"Agree"' in task else "Cancel"))


@solves("drag-box")
def drag_box(browser: Browser, _: str, page: Lines) -> None:
    browser.drag(page.one(text="s"), page.one(text="L"))
    submit(browser, page)


def items(page: Lines) -> list[Line]:
    return [it for it in page.all("clickable") if it.name]


@solves("drag-items")
def drag_item(browser: Browser, task: str, page: Lines) -> None:
    name, where = task.split(" ", 2)[1:]
    index = [it.name for it in items(page)].index(name)
    places = {"top": 0, "bottom": -1, "up": index - 1, "down": index + 1}
    place = next((places[it] for it in places if it in where), None)
    browser.drag(items(page)[index], items(page)[int(re.findall(r"\d", where)[0]) - 1 if place is None else place])


@solves("drag-sort-numbers")
def sort_numbers(browser: Browser, _: str, page: Lines) -> None:
    for place in range(len(items(page)) - 1):
        rest = items(browser.look())[place:]
        least = min(rest, key=lambda it: int(it.name))
        if least is not rest[0]:
            browser.drag(least, rest[0])
    submit(browser, page)


@solves("use-slider")
def slide(browser: Browser, task: str, page: Lines) -> None:
    handle = page.one(mark="handle")
    steps = int(task.split()[1]) - int(page.after(handle)[0].text)
    for _ in range(abs(steps)):
        browser.call("press_key", ref=handle.ref, key="ArrowRight" if steps > 0 else "ArrowLeft")
    submit(browser, page)


@solves("use-spinner")
def spin(browser: Browser, task: str, page: Lines) -> None:
    steps = int(task.split()[1])
    for _ in range(abs(steps)):
        browser.click(page.one(mark="spinner-up" if steps > 0 else "spinner-down"))
    submit(browser, page)


@solves("search-engine")
def search(browser: Browser, task: str, page: Lines) -> None:
    browser.fill(page.one("textbox"), quoted(task)[0])
    results = browser.click(page.one("button", "Search"))
    number, place = divmod(int(re.findall(r"(\d+)\w\w search", task)[0]) - 1, 3)
    if number:
        browser.click(results.one("link", str(number + 1)))
    browser.click(browser.look().all("link")[place])


@solves("email-inbox")
def handle_email(browser: Browser, task: str, page: Lines) -> None:
    email = browser.click(page.one("clickable", re.findall(r"email by (.*?) and", task)[0]))
    if "icon" in task:
        browser.click(email.one(mark="star" if "star" in task else "trash"))
        return
    form = browser.click(email.one(text="Reply" if "reply" in task else "Forward"))
    browser.fill(form.one("textbox"), (quoted(task) or re.findall(r"email to (.*)\.", task))[0])
    browser.click(form.one(mark="send"))


@solves("social-media")
def react_to_post(browser: Browser, task: str, page: Lines) -> None:
    user, action = re.findall(r"@\w+", task)[0], quoted(task)[0]
    post = page.after(next(it for it in page[1:] if user in it.text.split()))
    if action in ("Reply", "Retweet", "Like"):
        browser.click(post.one(mark=f"={action.lower()}]"))
    else:
        browser.click(next(it for it in browser.click(post.one(mark="=more]")) if it.name.startswith(action)))


@solves("phone-book")
def find_contact(browser: Browser, task: str, page: Lines) -> None:
    while not page.all("heading", task.split()[1]):
        browser.click(page.one("link", ">"))
        page = browser.look()
    label = next(it for it in ("Phone", "Email", "Address") if it.lower() in task.split("their")[1])
    browser.click(page.after(page.one("text", f"{label}:"))[0])


@solves("terminal")
def delete_file(browser: Browser, task: str, page: Lines) -> None:
    def command(line: str) -> Lines:
        return browser.type(page.one("textbox"), line, submit=True)

    command("ls")
    words = " ".join(it.text for it in browser.look()).split("user$ ls")[1].split("user$")[0].split()
    ending = re.findall(r"extension (\.\S+)", task)
    command("rm " + next(it for it in words if (it.endswith(ending[0]) if ending else "." not in it)))


FAILURES = (Refused, LookupError, StopIteration, ValueError)
