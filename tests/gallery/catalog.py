"""The gallery's pages: how each is built, and the passages that a whole answer has."""

import subprocess
from dataclasses import dataclass

from content import (
    CATCHES,
    CODE,
    FAQ,
    INTRODUCTION,
    NOTICES,
    OPERATIONS,
    PLANS,
    SAMPLES,
    SLIDES,
    TABS,
    TREE,
    VESSELS,
    fields,
    labels,
    rows,
)

SHELL = """<!doctype html><html lang=en><meta charset=utf-8><title>{title} | Harbour Office</title>
<link rel=stylesheet href=index.css><body style="font-family:sans-serif">
<header><nav><a href=/>Home</a> <a href=/news>News</a> <a href=/contact>Contact</a></nav></header>
<main><h1>{title}</h1><p>{introduction}</p><div id=app>{markup}</div></main>
<footer>Harbour Office, The Quay</footer><script type=module src=index.js></script>"""


@dataclass
class Bundled:
    """Its script is pages/NAME.jsx."""

    name: str
    passages: list
    markup: str = ""

    def build(self, work, out):
        out.mkdir(parents=True)
        loaders = [f"--loader:.{kind}=dataurl" for kind in ["ttf", "woff", "woff2", "svg", "png", "gif"]]
        options = ["--bundle", "--minify", "--format=esm", "--jsx=automatic", "--log-level=error", *loaders]
        flags = ["--define:__VUE_OPTIONS_API__=true", "--define:__VUE_PROD_DEVTOOLS__=false"]
        source = work / f"pages/{self.name}.jsx"
        (out / "index.css").touch()
        subprocess.run(
            [work / "node_modules/.bin/esbuild", source, *options, *flags, f"--outfile={out}/index.js"], check=True
        )
        page = SHELL.format(title="Harbour records", introduction=INTRODUCTION, markup=self.markup)
        (out / "index.html").write_text(page)


@dataclass
class Generated:
    """A site generator makes it from `files`. In the command, {work} and {out} stand for those folders."""

    name: str
    passages: list
    files: dict
    command: str

    def build(self, work, out):
        source = work / "sources" / self.name
        for name, text in self.files.items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_text(text)
        command = [part.format(work=work, out=out) for part in self.command.split()]
        subprocess.run(command, cwd=source, check=True, stdout=subprocess.DEVNULL)


def table(records):
    head = "".join(f"<th>{name.title()}" for name in records[0])
    body = "".join("<tr>" + "".join(f"<td>{value}" for value in record.values()) for record in records)
    return f"<table id=register><thead><tr>{head}<tbody>{body}</table>"


def fence(sample, suffix=""):
    return f"```{sample['language']}{suffix}\n{sample['code']}\n```\n"


def indented(text):
    return "".join(f"    {line}\n" for line in text.splitlines())


def manual(*parts):
    return "\n".join([f"# Reading the tide gauges\n\n{INTRODUCTION}\n", *parts])


LINES = [line for line in CODE if line]
PANES = fields(TABS, "text")
ANSWERS = fields(FAQ, "question", "answer")
PRICES = fields(PLANS, "about", "monthly", "yearly")
SNIPPETS = fields(SAMPLES, "code")
API = [it for operation in OPERATIONS for it in ["{method} {path}".format(**operation), operation["parameter"]]]

VITEPRESS = manual(
    "::: code-group\n",
    *(fence(sample, f" [{sample['label']}]") for sample in SAMPLES),
    ":::\n",
    *(f"::: details {it['question']}\n{it['answer']}\n:::\n" for it in FAQ),
)
MKDOCS = manual(
    *(f'=== "{sample["label"]}"\n\n{indented(fence(sample))}' for sample in SAMPLES),
    *(f'??? question "{it["question"]}"\n\n{indented(it["answer"])}' for it in FAQ),
)
MKDOCS_SETTINGS = """site_name: Harbour Office
theme: {name: material, font: false, features: [content.code.copy, content.tabs.link, navigation.instant]}
markdown_extensions: [admonition, pymdownx.details, pymdownx.superfences, pymdownx.tabbed: {alternate_style: true}]
"""
MDBOOK = manual(
    *map(fence, SAMPLES),
    "```rust,editable\n" + "\n".join(f"let depth_{n} = sounding({n + 100});" for n in range(40)) + "\n```\n",
    *(f"<details><summary>{it['question']}</summary>\n\n{it['answer']}\n\n</details>\n" for it in FAQ),
)

PAGES = [
    Bundled("ag-grid", rows(VESSELS)),
    Bundled("ag-grid-wide", rows(CATCHES)),
    Bundled("ag-grid-paged", rows(VESSELS[:130])),
    Bundled("datatables", rows(VESSELS[:120]), table(VESSELS[:120])),
    Bundled("monaco", LINES),
    Bundled("swagger-ui", API + sorted({f"{it['field']} integer" for it in OPERATIONS})),
    Bundled("antd", PANES + ANSWERS + PRICES + rows(NOTICES[:20])),
    Bundled("antd-data", rows(VESSELS[:45]) + labels(TREE) + rows(VESSELS[200:400])),
    Bundled("reveal", rows(SLIDES)),
    Bundled("tabulator", rows(VESSELS[:300])),
    Bundled("codemirror", LINES),
    Bundled("ace", LINES),
    Bundled("gridjs", rows(VESSELS[:95])),
    Bundled("mui", PANES + ANSWERS + PRICES + rows(VESSELS[:230])),
    Bundled("radix", PANES + SNIPPETS + ANSWERS + rows(NOTICES[:3])),
    Bundled("virtuoso", rows(NOTICES)),
    Bundled("tanstack-virtual", rows(NOTICES)),
    Bundled("bootstrap", PANES + ANSWERS + rows(SLIDES[:4])),
    Bundled("element-plus", PANES + labels(TREE) + rows(VESSELS[:160])),
    Generated(
        "vitepress",
        SNIPPETS + ANSWERS,
        {
            "index.md": VITEPRESS,
            ".vitepress/config.mjs": "export default { title: 'Harbour Office', base: '/vitepress/' }",
        },
        "{work}/node_modules/.bin/vitepress build --outDir {out}",
    ),
    Generated(
        "mkdocs-material",
        SNIPPETS + ANSWERS,
        {"docs/index.md": MKDOCS, "mkdocs.yml": MKDOCS_SETTINGS},
        "{work}/venv/bin/mkdocs build --quiet --site-dir {out}",
    ),
    Generated(
        "mdbook",
        SNIPPETS + [f"let depth_{n} = sounding({n + 100})" for n in range(40)] + ANSWERS,
        {
            "src/gauges.md": MDBOOK,
            "src/SUMMARY.md": "- [Reading the tide gauges](gauges.md)",
            "book.toml": '[book]\ntitle = "Harbour Office"\n[output.html.playground]\neditable = true\n',
        },
        "{work}/bin/mdbook build --dest-dir {out}",
    ),
]
