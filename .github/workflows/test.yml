name: Test

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: LLVM ${{ matrix.llvm }}
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        llvm: [19, 22]
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
        with:
          cache: test-${{ matrix.llvm }}
      - run: julia-passes/fork test --llvm ${{ matrix.llvm }}

  lint:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      # The linters take their files from git, so the checkout must be a clone.
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: ./.github/actions/prepare
        with:
          cache: lint
      - run: julia-passes/fork lint
