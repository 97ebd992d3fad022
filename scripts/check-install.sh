#!/usr/bin/env bash
# Installs Lectern as users do, from its packaged crate and from a git URL, and has each binary read a rendered page
# from an empty folder. Arguments go to `cargo install`: --debug makes it quicker.
set -euo pipefail
cd "$(dirname "$0")/.."
repository=$PWD
work=$(mktemp -d)
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$repository/target}

mkdir "$work/site" "$work/empty"
echo '<title>Installed</title><body><script>document.body.append("A script" + " wrote this.")</script>' >"$work/site/index.html"
python3 -u -m http.server --bind 127.0.0.1 --directory "$work/site" 0 >"$work/server.log" 2>/dev/null &
trap 'kill $!; rm -rf "$work"' EXIT

cargo package --locked --no-verify
tar -xzf "$CARGO_TARGET_DIR/package/lectern-$(cargo pkgid | sed 's/.*[#@]//').crate" -C "$work"
cargo install --locked --root "$work/crate" --path "$work"/lectern-* "$@"
cargo install --locked --root "$work/git" --git "file://$repository" --rev "$(git rev-parse HEAD)" lectern "$@"

url=$(grep -o 'http://127.0.0.1:[0-9]*' "$work/server.log")
cd "$work/empty"
for way in crate git; do
    "$work/$way/bin/lectern" read "$url" | grep --quiet 'A script wrote this.'
    echo "Installed from the $way, it reads a rendered page."
done
