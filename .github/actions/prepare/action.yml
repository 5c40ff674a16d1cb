name: Prepare
description: Gives a Debian container what fork needs to install the rest, and restores fork's cache.

inputs:
  cache:
    description: The name of the cache.
    required: true

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        apt-get update
        apt-get install --yes --no-install-recommends bzip2 ca-certificates curl git python3 zstd
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
    - uses: actions/cache@v4
      with:
        path: ~/.cache/julia-passes
        key: ${{ inputs.cache }}-${{ github.sha }}
        restore-keys: ${{ inputs.cache }}-
