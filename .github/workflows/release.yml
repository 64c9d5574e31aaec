# A tag such as v0.1.0 publishes a release. A run started by hand builds and tries the same files, and publishes nothing.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUST: "1.95"
  MATURIN: v1.17.0

jobs:
  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - name: Compare the tag with the version
        if: github.event_name == 'push'
        run: |
          if ! grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml; then
            echo "::error file=Cargo.toml::the workspace's version is not that of the tag $GITHUB_REF_NAME"
            exit 1
          fi
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
          maturin-version: ${{ env.MATURIN }}
          rust-toolchain: ${{ env.RUST }}
      - uses: actions/upload-artifact@v7
        with: {name: python-sdist, path: dist, if-no-files-found: error}

  build:
    needs: sdist
    strategy:
      fail-fast: false
      matrix:
        # Each runner has its target's processor, so that it can run what it built.
        include:
          - {target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04}
          - {target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm}
          - {target: x86_64-apple-darwin, runner: macos-15-intel}
          - {target: aarch64-apple-darwin, runner: macos-15}
          - {target: x86_64-pc-windows-msvc, runner: windows-2025}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/setup-python@v6
        with: {python-version: "3.13"}
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          target: ${{ matrix.target }}
          manylinux: "2_28"
          maturin-version: ${{ env.MATURIN }}
          rust-toolchain: ${{ env.RUST }}
      - name: Try the wheel
        working-directory: examples/shop
        run: |
          python -m pip install --no-index --find-links ../../dist celadmit
          celadmit lint policies
          celadmit test --policies policies tests
          celadmit check --policies policies manifests
          celadmit audit --help
      - name: Pack the binary
        run: mkdir binary && python .github/release/archive.py dist/*.whl "$TARGET" binary
        env:
          TARGET: ${{ matrix.target }}
      - uses: actions/upload-artifact@v7
        with: {name: "python-${{ matrix.target }}", path: dist, if-no-files-found: error}
      - uses: actions/upload-artifact@v7
        with: {name: "binary-${{ matrix.target }}", path: binary, if-no-files-found: error}

  release:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with: {path: files, merge-multiple: true}
      - name: Publish the files with their checksums
        working-directory: files
        run: |
          sha256sum celadmit-* > SHA256SUMS
          options=(--verify-tag --generate-notes)
          if [[ $GITHUB_REF_NAME == *-* ]]; then options+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${options[@]}" celadmit-* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}

  pypi:
    if: vars.PUBLISH_TO_PYPI == 'true'
    needs: release
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with: {pattern: python-*, path: dist, merge-multiple: true}
      - uses: pypa/gh-action-pypi-publish@release/v1
