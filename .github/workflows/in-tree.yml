name: In-tree build

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  in-tree:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 350
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
        with:
          cache: in-tree
          limit: 1500M
      - run: julia-passes/fork test --in-tree
      - uses: actions/upload-artifact@v4
        with:
          name: series
          path: build/in-tree-source/series
