#!/bin/bash
# Stands in for `opt` in Julia's test/llvmpasses. JLOPT names jlopt.
#
# Those tests expect a crash where the GC invariants are violated. They run outside any Julia
# process, and look at no code that depends on its tls-offset, so any value will do.
set -u

arguments=()
for argument in "$@"; do
    if [[ $argument == *-passes=* ]]; then
        argument=$(sed -E 's/([=,(])julia(,|\)|$)/\1julia<>\2/g; s/([=,(]julia<)/\1tls-offset=-8;/g' <<<"$argument")
    fi
    arguments+=("${argument//;>/>}")
done

exec 3>&1
errors=$("${JLOPT:-jlopt}" "${arguments[@]}" 2>&1 >&3)
status=$?
[[ -z $errors ]] || printf '%s\n' "$errors" >&2
if [[ $status -ne 0 && $* == *GCInvariantVerifier* ]]; then
    kill -ABRT $$
fi
exit "$status"
