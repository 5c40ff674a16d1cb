"""libLLVMGPU and JuliaPasses.jl in a long-lived process: time, growth and threads."""

import os
import statistics
import time
from pathlib import Path

from forklib import corpus
from forklib.build import Build
from forklib.julia import VERSIONS, find_julia
from forklib.library import TARGET, Job, Library, library_path, varied_jobs
from forklib.system import PROJECT, run

from ._measure import measure

WARM_UP = 20
COMPILATIONS = 1000
THREADS = 8
SAXPY = corpus.CORPUS / "1.12/ptx/saxpy.ll"


def _resident_megabytes() -> float:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def _through_c(library: Library) -> tuple[float, float, bool]:
    job = Job(SAXPY.read_bytes())
    for _ in range(WARM_UP):
        library.compile(job)
    before = _resident_megabytes()
    times = []
    for _ in range(COMPILATIONS):
        start = time.process_time()
        library.compile(job)
        times.append(time.process_time() - start)
    growth = _resident_megabytes() - before
    jobs = varied_jobs(8 * THREADS)
    same = library.compile_in_threads(jobs, THREADS) == library.compile_in_threads(jobs, 1)
    return statistics.median(times), growth, same


def _through_julia(julia: Path, build: Build) -> tuple[float, float, bool]:
    flags = ["--startup-file=no", f"--threads={THREADS}", f"--project={PROJECT}/JuliaPasses.jl"]
    script = [str(Path(__file__).with_name("package.jl")), str(WARM_UP), str(COMPILATIONS)]
    settings = {"JULIA_PASSES_LIBRARY": str(library_path(build))}
    seconds, growth, same = run([julia, *flags, *script], env=settings).split()
    return float(seconds), float(growth), same == "true"


def report(build: Build) -> None:
    build.make([TARGET, "llc"])
    llc = [str(build.tool("llc")), *corpus.target_flags("sm_90"), str(SAXPY), "-o", os.devnull]
    peer = min(measure(llc).seconds for _ in range(5))
    print(f"LLVM {build.llvm}, saxpy for sm_90, median CPU time of {COMPILATIONS} compilations")
    print(f"{'through':14} {'time':>9} {'of llc':>7} {'growth':>9}  {THREADS} threads and 1 give")

    def show(name: str, seconds: float, growth: float, same: bool) -> None:
        figures = f"{1000 * seconds:6.1f} ms {seconds / peer:7.2f} {growth:6.1f} MB"
        print(f"{name:14} {figures}  {'the same' if same else 'DIFFERENT'} bytes", flush=True)

    show("the C API", *_through_c(Library(library_path(build))))
    for version in VERSIONS:
        if julia := find_julia(version):
            show(f"Julia {version}", *_through_julia(julia, build))
        else:
            print(f"Julia {version} is not to be had")
