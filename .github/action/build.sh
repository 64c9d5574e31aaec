#!/usr/bin/env bash
# Builds the action's own sources into $RUNNER_TEMP/celadmit/bin.
set -euo pipefail

if ! command -v cargo >/dev/null; then
    echo "::error title=celadmit::there is no released binary to use, and building one needs cargo on PATH"
    exit 2
fi
# Away from the user's repository, whose rust-toolchain.toml and cargo configuration would apply.
cd "$GITHUB_ACTION_PATH"
cargo install --locked --force --features audit --path cli --root "$RUNNER_TEMP/celadmit"
