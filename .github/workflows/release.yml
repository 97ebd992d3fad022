# A tag such as v0.1.0 publishes the binaries and the image.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  binary:
    strategy:
      matrix:
        include:
          # The oldest runners, so that the binaries ask for an old C library.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - run: cargo build --release --locked
      - name: Check that the tag is the crate's version
        run: test "$(target/release/lectern --version)" = "lectern ${GITHUB_REF_NAME#v}"
      - run: tar -czf "lectern-${{ matrix.target }}.tar.gz" LICENSE NOTICE.md README.md -C target/release lectern
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: lectern-*.tar.gz

  image:
    needs: binary
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
    env:
      TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker build --tag "$image:${GITHUB_REF_NAME#v}" --tag "$image:latest" .
          docker push --all-tags "$image"

  publish:
    needs: [binary, image]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum lectern-*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes lectern-*.tar.gz SHA256SUMS
