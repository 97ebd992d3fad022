#!/bin/sh
# Installs what a make target needs on Debian and Ubuntu. Elsewhere it says what to install.
set -eu

target=${1:?usage: prepare.sh build|run|test|lint|chromium}
packages=""
missing=""
google_chrome=""

has() { command -v "$1" >/dev/null 2>&1; }

say() { printf '%s\n' "$@" >&2; }

# need NAME PACKAGE...
need() {
    missing="$missing${missing:+, }$1"
    shift
    packages="$packages $*"
}

# Names the distribution and those that it derives from.
distributions() {
    # shellcheck source=/dev/null
    if [ -r /etc/os-release ]; then (. /etc/os-release && echo "${ID:-} ${ID_LIKE:-}"); fi
}

case " $(distributions) " in
    *" ubuntu "*) family=ubuntu ;;
    *" debian "*) family=debian ;;
    *) family=other ;;
esac

# A snap is a link to the snap program, and Ubuntu's chromium-browser is a script that calls one.
is_snap() {
    case $(readlink -f "$1") in */snap) return 0 ;; esac
    grep -qsI /snap/bin/chromium "$1"
}

# The same places as in src/browser/chrome/process.rs. A snap does not count: we cannot delete a profile in its private /tmp.
has_chrome() {
    [ -z "${LECTERN_CHROME:-}" ] || return 0
    for name in chromium-headless-shell chrome-headless-shell google-chrome-stable google-chrome \
        /opt/google/chrome/chrome chromium chromium-browser \
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" \
        /Applications/Chromium.app/Contents/MacOS/Chromium; do
        if has "$name" && ! is_snap "$(command -v "$name")"; then return 0; fi
    done
    return 1
}

need_chrome() {
    if [ "$family" != ubuntu ]; then
        need "Chromium or Google Chrome" chromium-headless-shell fonts-liberation
    else
        # Ubuntu's Chromium is a snap. Its AppArmor denies other builds a sandbox, but has a profile for Google's.
        need "Google Chrome" ca-certificates curl
        google_chrome=yes
    fi
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

apt_install() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "$@"
}

install_google_chrome() {
    folder=$(mktemp -d)
    trap 'rm -rf "$folder"' EXIT
    # apt reads the file as a user of its own.
    chmod 755 "$folder"
    say "Downloading Google Chrome. Its package also adds Google's apt repository, for updates."
    curl --fail --location --silent --show-error --output "$folder/chrome.deb" \
        "https://dl.google.com/linux/direct/google-chrome-stable_current_$(dpkg --print-architecture).deb" || {
        say "Could not download it. Install a Chrome that is not a snap and name it in LECTERN_CHROME," \
            "or use docker compose up."
        exit 1
    }
    apt_install "$folder/chrome.deb"
}

has cargo || {
    say "Rust is missing. Install it from https://rustup.rs, then open a new shell."
    exit 1
}
has cc || need "a C compiler" gcc libc6-dev
case $target in
    run | test) has_chrome || need_chrome ;;
esac
case $target in
    run) [ "$family" = other ] || [ -s /etc/ssl/certs/ca-certificates.crt ] || need "CA certificates" ca-certificates ;;
    test)
        has ps || need ps procps
        has ip || [ "$family" = other ] || need ip iproute2
        has openssl || need OpenSSL openssl
        has certutil || need certutil libnss3-tools
        has redis-server || need Redis redis-server
        has nginx || has /usr/sbin/nginx || need nginx nginx-light
        # The tests run the examples.
        for tool in python3 jq esbuild; do has "$tool" || need "$tool" "$tool"; done
        has node || need Node.js nodejs
        ;;
    chromium) need Chromium chromium ;;
    lint)
        has git || need git git
        has npm || need "Node.js with npm" npm
        has shellcheck || need ShellCheck shellcheck
        python3 -c 'import ensurepip' 2>/dev/null || need "Python with venv" python3-venv
        ;;
esac
[ -n "$missing" ] || exit 0

if [ "$family" = other ]; then
    say "Install these, then run make again: $missing."
    exit 1
fi
if [ "$(id -u)" -ne 0 ] && ! has sudo; then
    say "Missing: $missing. There is no sudo, so run this as root: apt-get install$packages"
    [ -z "$google_chrome" ] || say "Then install Google Chrome from https://www.google.com/chrome."
    exit 1
fi

say "Installing $missing."
# One broken third-party source fails the update, though our packages can still be had.
as_root apt-get update || true
# shellcheck disable=SC2086 # A word for each package.
apt_install $packages
# The tests start their own, but Debian also starts these as services, and nginx on every address.
case $packages in *redis-server*) say "If you do not want Redis as a service: systemctl disable --now redis-server" ;; esac
case $packages in *nginx*) say "If you do not want nginx as a service on port 80: systemctl disable --now nginx" ;; esac
[ -z "$google_chrome" ] || install_google_chrome
