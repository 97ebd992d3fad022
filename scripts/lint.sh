#!/usr/bin/env bash
# Runs every linter, or those named: rust python javascript shell. Pinned tools are installed under target/lint.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=target/lint
python_tools=(ruff==0.17.9 mypy==2.5.0)
node_tools=(eslint@10.18.0 @eslint/js@10.0.1 globals@17.16.0 typescript@7.1.2)

# each PATHSPEC... -- COMMAND...: runs the command on the matching files, committed or not.
each() {
    local paths=()
    while [[ $1 != -- ]]; do
        paths+=("$1")
        shift
    done
    git ls-files -z --cached --others --exclude-standard -- "${paths[@]}" | xargs -0 -r "${@:2}"
}

lint_rust() {
    cargo fmt --check
    cargo clippy --locked --all-targets -- --deny warnings
}

lint_python() {
    [[ -x $tools/python/bin/pip ]] || python3 -m venv "$tools/python"
    "$tools/python/bin/pip" install --quiet --disable-pip-version-check "${python_tools[@]}"
    each '*.py' -- "$tools/python/bin/ruff" check --no-cache --output-format concise --config scripts/lint/ruff.toml
    each '*.py' ':!tests' -- "$tools/python/bin/mypy" --strict --cache-dir "$tools/mypy"
}

lint_javascript() {
    npm install --silent --no-audit --no-fund --save-exact --prefix "$tools/node" "${node_tools[@]}"
    NODE_PATH=$PWD/$tools/node/node_modules \
        each '*.js' '*.cjs' ':!tests' -- "$tools/node/node_modules/.bin/eslint" --config scripts/lint/eslint.config.cjs
    "$tools/node/node_modules/.bin/tsc" --project scripts/lint/tsconfig.json
}

lint_shell() {
    each '*.sh' '*/run' -- shellcheck
}

[[ $# -gt 0 ]] || set -- shell python javascript rust
for language; do
    echo "Linting $language"
    "lint_$language"
done
