#!/bin/sh
# Runs the official MCP clients and conformance suite against a built Lectern: tests/clients/mcp.sh [PROGRAM]
# The suite needs Node.js 26 on PATH.
set -eu

here=$(dirname "$0")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/lectern
export NO_PROXY=127.0.0.1 no_proxy=127.0.0.1
export PROGRAM="${1:-$here/../../target/debug/lectern}"

for version in 1.30.0 2.4.1; do
    venv=$cache/mcp-$version
    if [ ! -x "$venv/bin/mcp" ]; then
        python3 -m venv "$venv"
        "$venv/bin/pip" install --quiet --disable-pip-version-check "mcp==$version"
    fi
    "$venv/bin/python" -B "$here/mcp_client.py" --verbose
done

npm install --silent --no-audit --no-fund --prefix "$cache/conformance" @modelcontextprotocol/conformance@0.1.16
work=$(mktemp -d)
"$PROGRAM" serve --listen 127.0.0.1:0 2>"$work/log" &
lectern=$!
trap 'kill "$lectern"; rm -r "$work"' EXIT
until [ -s "$work/log" ]; do sleep 0.1; done
url=$(sed -n '1s/.*"url":"\([^"]*\)".*/\1/p' "$work/log")

# The other scenarios need the tools of the suite's sample server, or capabilities that Lectern does not declare.
for scenario in server-initialize ping tools-list server-sse-polling server-sse-multiple-streams \
    dns-rebinding-protection; do
    (cd "$work" && "$cache/conformance/node_modules/.bin/conformance" server --url "$url/mcp" --scenario "$scenario")
done
