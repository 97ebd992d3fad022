#!/usr/bin/env python3
"""Compares the CPU time of Lectern's whole conversion with that of rs-trafilatura, on the pages of WCXB.

    cargo build --release --example convert
    conversion.py WCXB target/release/examples/convert

The peer is fetched from crates.io and built in --work, outside the repository.
"""

import argparse
import gzip
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

PEER_VERSION = "0.2.2"
PEER_MANIFEST = f"""\
[package]
name = "peer"
version = "0.0.0"
edition = "2024"

[dependencies]
mimalloc = "0.1"
rs-trafilatura = "={PEER_VERSION}"

[workspace]
"""
# The peer gets Lectern's allocator, and with its default options writes only text, which is less work.
PEER_MAIN = """\
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::io::Result<()> {
    for file in std::env::args().skip(1) {
        if let Ok(page) = rs_trafilatura::extract(&String::from_utf8_lossy(&std::fs::read(file)?)) {
            println!("{}", page.content_text);
        }
    }
    Ok(())
}
"""


def build_peer(folder: Path) -> Path:
    (folder / "src").mkdir(parents=True, exist_ok=True)
    for path, text in ((folder / "Cargo.toml", PEER_MANIFEST), (folder / "src/main.rs", PEER_MAIN)):
        if not path.exists() or path.read_text() != text:
            path.write_text(text)
    subprocess.run(["cargo", "build", "--release", "--quiet", "--target-dir", "target"], cwd=folder, check=True)
    return folder / "target/release/peer"


def unpack(corpus: Path, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    pages = []
    for packed in sorted((corpus / "html").glob("*.html.gz")):
        pages.append(folder / packed.stem)
        pages[-1].write_bytes(gzip.decompress(packed.read_bytes()))
    return pages


def cpu_seconds(program: Path, pages: list[Path]) -> float:
    """User and system time of one process that converts every page."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([program, *pages], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("convert", type=Path)
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "lectern-conversion")
    parser.add_argument("--rounds", type=int, default=3, help="the best round counts")
    parser.add_argument("--limit", type=float, default=1 / 3, help="fail above this share of the peer's time")
    args = parser.parse_args()

    programs = {"Lectern": args.convert.resolve(), f"rs-trafilatura {PEER_VERSION}": build_peer(args.work / "peer")}
    pages = unpack(args.corpus, args.work / "pages")
    rounds = [[cpu_seconds(program, pages) for program in programs.values()] for _ in range(args.rounds)]
    ours, peers = best = [min(times) for times in zip(*rounds, strict=True)]
    for name, seconds in zip(programs, best, strict=True):
        print(f"{name:22} {seconds * 1000 / len(pages):6.2f} ms a page")
    print(f"{ours / peers:.3f} of the peer's time, on {len(pages)} pages")
    return int(ours / peers > args.limit)


if __name__ == "__main__":
    sys.exit(main())
