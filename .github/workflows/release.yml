name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    name: Package LLVM ${{ matrix.llvm }}
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    strategy:
      matrix:
        llvm: [19, 22]
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
        with:
          cache: test-${{ matrix.llvm }}
      - run: julia-passes/fork test --llvm ${{ matrix.llvm }}
      - run: julia-passes/fork package --llvm ${{ matrix.llvm }}
      - uses: actions/upload-artifact@v4
        with:
          name: package-${{ matrix.llvm }}
          path: build/*.tar.*
          if-no-files-found: error

  publish:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*.tar.*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
