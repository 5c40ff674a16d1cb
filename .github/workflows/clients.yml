name: Clients

on:
  push:
    branches: [main]
  schedule:
    - cron: "43 4 * * 3"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  clients:
    name: Julia ${{ matrix.julia }}
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        julia: ["1.10", "1.12"]
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
        with:
          cache: test-22
          save: "false"
      - uses: julia-actions/setup-julia@v2
        with:
          version: ${{ matrix.julia }}
      - name: Install the registered packages
        shell: julia --project=/tmp/clients {0}
        run: |
          import Pkg
          Pkg.develop(path="julia-passes/JuliaPasses.jl")
          Pkg.add([Pkg.PackageSpec(; name, version) for (name, version) in
                   ("CUDACore" => "6.3", "AMDGPU" => "2.7", "GPUCompiler" => "2.1", "KernelAbstractions" => "0.9")])
          # Without a driver, CUDA.jl has to be told which toolkit to fetch.
          import CUDACore
          CUDACore.set_runtime_version!(v"13.0")
      - run: julia-passes/fork test --llvm 22 test_clients
        env:
          JULIA_PASSES_CLIENTS: julia --project=/tmp/clients
