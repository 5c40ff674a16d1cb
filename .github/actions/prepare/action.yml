name: Prepare
description: Gives a Debian container what fork needs to install the rest, and restores fork's cache.

inputs:
  cache:
    description: The name of the cache.
    required: true
  limit:
    description: The most that ccache may keep.
    default: 300M
  save:
    description: Whether this job may save the cache. Only one job for each name does.
    default: "true"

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
    # GitHub keeps 10 GB of caches for a repository, and drops one that is unused for a week. So each
    # name is saved once a week, from main, and has at most three entries at a time.
    # With ccache's limits, 300 MB for three names and 1.5 GB for one, and 170 MB of tables for one,
    # that is 7.7 GB. The Julias and the toolkits, 4 GB, are downloaded each time instead.
    - id: settings
      shell: bash
      env:
        LIMIT: ${{ inputs.limit }}
      run: |
        echo "CCACHE_MAXSIZE=$LIMIT" >> "$GITHUB_ENV"
        echo "week=$(date --utc +%G-%V)" >> "$GITHUB_OUTPUT"
        printf '%s\n' 'paths<<END' ~/.cache/julia-passes/{ccache,clang-tidy,'llvm-*-tables-*'} END >> "$GITHUB_OUTPUT"
    - id: saving
      if: inputs.save == 'true' && github.ref == 'refs/heads/main'
      uses: actions/cache@v4
      with:
        path: ${{ steps.settings.outputs.paths }}
        key: ${{ inputs.cache }}-${{ steps.settings.outputs.week }}
        restore-keys: ${{ inputs.cache }}-
    - if: steps.saving.outcome == 'skipped'
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.settings.outputs.paths }}
        key: ${{ inputs.cache }}-${{ steps.settings.outputs.week }}
        restore-keys: ${{ inputs.cache }}-
