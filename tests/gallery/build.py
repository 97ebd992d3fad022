"""Installs the pinned software and builds the pages with it, outside the repository."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import content

HERE = Path(__file__).resolve().parent
WORK = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "lectern/gallery"
MKDOCS_MATERIAL = "mkdocs-material==9.8.4"
MDBOOK = "0.5.2"


def install(names):
    shutil.copytree(HERE / "pages", WORK / "pages", dirs_exist_ok=True)
    (WORK / "pages/content.json").write_text(json.dumps(content.SHARED))
    shutil.copy(HERE / "package.json", WORK)
    subprocess.run(
        ["npm", "install", "--silent", "--no-audit", "--no-fund", "--legacy-peer-deps"], cwd=WORK, check=True
    )
    if "mkdocs-material" in names:
        subprocess.run([sys.executable, "-m", "venv", WORK / "venv"], check=True)
        subprocess.run(
            [WORK / "venv/bin/pip", "install", "-q", "--disable-pip-version-check", MKDOCS_MATERIAL], check=True
        )
    if "mdbook" in names and not (WORK / "bin/mdbook").exists():
        subprocess.run(["cargo", "install", "--locked", "--debug", f"mdbook@{MDBOOK}", "--root", WORK], check=True)


def digest(page):
    sources = [
        HERE / "package.json",
        *HERE.glob(f"pages/{page.name}.*"),
        HERE / "pages/shared.jsx",
        HERE / "content.py",
    ]
    return hashlib.sha256(repr(page).encode() + b"".join(file.read_bytes() for file in sources)).hexdigest()


def site(pages):
    """The folder that holds NAME/index.html for each page. Only what has changed is built again."""
    stamps = {page.name: WORK / "site" / page.name / "digest" for page in pages}
    stale = [it for it in pages if not stamps[it.name].exists() or stamps[it.name].read_text() != digest(it)]
    if stale:
        install([page.name for page in stale])
    for page in stale:
        shutil.rmtree(stamps[page.name].parent, ignore_errors=True)
        page.build(WORK, stamps[page.name].parent)
        stamps[page.name].write_text(digest(page))
    return WORK / "site"
