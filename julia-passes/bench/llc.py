"""What llc takes for each corpus kernel, beside stock llc on the module already lowered."""

import os
import statistics
import tempfile
from pathlib import Path

from forklib import corpus
from forklib.build import RELINKED, Build
from forklib.system import Command, run

from ._measure import Cost, compare

RUNS = 3


def report(build: Build) -> None:
    build.make(["llc", "opt"])
    stock_llc: Command = [build.stock / "bin/llc"]
    if build.llvm == RELINKED:
        # Ours is linked statically, and so would start faster than the installed one.
        stock_llc = [build.tool("llc"), "-julia-lower=off"]
    print(f"LLVM {build.llvm}, -O2, best of {RUNS}")
    print(f"{'kernel':28} {'llc on Julia IR':>19} {'stock llc, lowered':>19} {'ratio':>6}")
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        lowered = Path(scratch, "lowered.ll")
        for module in corpus.modules():
            target = corpus.target_flags(corpus.processors(module)[0])
            run([build.tool("opt"), *target, "-passes=julia-device", module, "-S", "-o", lowered])
            options = [*target, "-O2", "-o", os.devnull]
            ours, stock = compare(
                [
                    [build.tool("llc"), *options, module],
                    [*stock_llc, *options, lowered],
                ],
                RUNS,
            )
            ratio = ours.seconds / stock.seconds
            rows.append((ours, ratio))
            print(f"{corpus.label(module):28} {ours} {stock} {ratio:6.2f}", flush=True)
    worst = Cost(max(c.seconds for c, _ in rows), max(c.megabytes for c, _ in rows))
    ratios = [ratio for _, ratio in rows]
    print(f"{'largest':28} {worst} {'':19} {max(ratios):6.2f}")
    print(f"{'geometric mean':68} {statistics.geometric_mean(ratios):6.2f}")
