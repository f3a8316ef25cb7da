name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          # pip cannot install from the git URL of a shallow clone.
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: bash .ci/run
        env:
          TORCH_INDEX: https://download.pytorch.org/whl/cpu

  other-systems:
    name: The same rows on ${{ matrix.system }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, macos-15-intel, windows-latest]
    defaults:
      run:
        shell: bash
    env:
      # tests/project/test_platforms.py checks that these flags give this digest.
      FLAGS: --recipe paper-plus-patterns --templates varied-2 --train 600 --validation 100 --test 100
      DIGEST: a5aecb08a61ee7e9b3f5aa7c29932e947bdb4cfa34419b9d70a038a96fd3e1a7
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - name: Install as the README does
        run: pip install .
      - name: Build a small dataset, verify it, and compare its digest
        working-directory: ${{ runner.temp }}
        run: |
          read -ra flags <<< "$FLAGS"
          logicgen build "${flags[@]}" --out small
          logicgen verify small | tee verified.txt
          grep --quiet "Digest: $DIGEST" verified.txt
      - name: Collect the tests
        run: pip install --editable ".[test]" && pytest --collect-only --quiet
