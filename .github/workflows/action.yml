# Runs the action on the example, with a build from source, on each system.
name: action

on:
  pull_request:
    paths: [action.yml, ".github/action/**", .github/workflows/action.yml]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  example:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - id: celadmit
        uses: ./
        with:
          policies: examples/shop/policies
          tests: examples/shop/tests
          manifests: examples/shop/manifests
          sarif: sarif
      - name: Look for the example's warning in the SARIF log
        shell: bash
        run: grep -q 'needs at least 2 replicas' "$LOG"
        env:
          LOG: ${{ steps.celadmit.outputs.check-sarif }}
