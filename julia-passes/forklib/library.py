"""Calls libLLVMGPU, for the tests and the benchmarks."""

import contextlib
import ctypes
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from . import corpus
from .build import Build
from .system import ForkError

TARGET = "LLVMGPU"

Handle = ctypes.c_void_p


def library_path(build: Build) -> Path:
    return build.directory / "lib/libLLVMGPU.so"


class LibraryError(ForkError):
    """The message of an LLVMErrorRef."""


@dataclass(frozen=True)
class Job:
    ir: bytes
    processor: str = "sm_90"
    level: int = 2
    max_threads: int = 0


class Library:
    def __init__(self, path: Path) -> None:
        self._library = ctypes.CDLL(str(path))

    def call(self, name: str, *arguments: object) -> Handle:
        """Calls LLVM`name`, whose result is taken as a pointer."""
        function = self._library[f"LLVM{name}"]
        function.restype = Handle
        words = [word.encode() if isinstance(word, str) else word for word in arguments]
        return Handle(function(*words))

    def check(self, name: str, *arguments: object) -> None:
        """Calls a function that returns an LLVMErrorRef."""
        if error := self.call(name, *arguments):
            message = self.call("GetErrorMessage", error)
            text = ctypes.string_at(message).decode(errors="replace")
            self.call("DisposeErrorMessage", message)
            raise LibraryError(text)

    def take(self, buffer: Handle) -> bytes:
        size = self.call("GetBufferSize", buffer).value or 0
        content = ctypes.string_at(self.call("GetBufferStart", buffer), size)
        self.call("DisposeMemoryBuffer", buffer)
        return content

    @contextlib.contextmanager
    def disposing(self, dispose: str, handle: Handle) -> Iterator[Handle]:
        try:
            yield handle
        finally:
            self.call(dispose, handle)

    def buffer(self, content: bytes) -> contextlib.AbstractContextManager[Handle]:
        size = ctypes.c_size_t(len(content))
        made = self.call("CreateMemoryBufferWithMemoryRangeCopy", content, size, "input")
        return self.disposing("DisposeMemoryBuffer", made)

    @contextlib.contextmanager
    def module(self, ir: bytes) -> Iterator[Handle]:
        """Reads `ir` into a context of its own."""
        module = Handle()
        with self.disposing("ContextDispose", self.call("ContextCreate")) as context:
            with self.buffer(ir) as buffer:
                self.check("JuliaParseIR", context, buffer, ctypes.byref(module))
            with self.disposing("DisposeModule", module):
                yield module

    def machine(self, job: Job) -> contextlib.AbstractContextManager[Handle]:
        """The target must have been initialized."""
        triple = corpus.target_flags(job.processor)[0].removeprefix("-mtriple=")
        target, message = Handle(), Handle()
        self.call("GetTargetFromTriple", triple, ctypes.byref(target), ctypes.byref(message))
        made = self.call("CreateTargetMachine", target, triple, job.processor, "", job.level, 0, 0)
        return self.disposing("DisposeTargetMachine", made)

    def initialize_targets(self) -> None:
        for target in ("NVPTX", "AMDGPU"):
            for part in ("TargetInfo", "Target", "TargetMC", "AsmPrinter"):
                self.call(f"Initialize{target}{part}")

    def compile(self, job: Job) -> bytes:
        """Through LLVMJuliaCompile."""
        output = Handle()
        made = self.call("JuliaCreateCompileOptions")
        with self.disposing("JuliaDisposeCompileOptions", made), self.buffer(job.ir) as buffer:
            self.call("JuliaCompileOptionsSetTarget", made, None, job.processor, None)
            self.call("JuliaCompileOptionsSetPassOptions", made, f"level={job.level}")
            self.call("JuliaCompileOptionsSetMaxThreads", made, job.max_threads)
            self.check("JuliaCompile", buffer, made, ctypes.byref(output))
        return self.take(output)

    def emit(self, job: Job) -> bytes:
        """The assembly through LLVM's own API, with the launch bound in the IR."""
        ir = job.ir
        if job.max_threads:
            kernel = ir.split(b"!julia.kernel = !{")[1].split(b"}")[0]
            function = ir.split(b"\n" + kernel + b" = !{")[1].split(b"}\n")[0]
            ir += b'!nvvm.annotations = !{!99999}\n!99999 = !{%b, !"maxntidx", i32 %d}\n' % (
                function,
                job.max_threads,
            )
        output, message = Handle(), Handle()
        with self.module(ir) as module, self.machine(job) as machine:
            results = ctypes.byref(message), ctypes.byref(output)
            self.call("TargetMachineEmitToMemoryBuffer", machine, module, 0, *results)
        return self.take(output)

    def compile_in_threads(self, jobs: Sequence[Job], threads: int) -> list[bytes]:
        """The results of both ways, for each job in turn."""
        self.initialize_targets()
        with ThreadPoolExecutor(threads) as pool:
            started = [pool.submit(way, job) for job in jobs for way in (self.compile, self.emit)]
            return [future.result() for future in started]


def varied_jobs(count: int) -> list[Job]:
    """Corpus kernels with different processors, levels and launch bounds."""
    names = ("saxpy", "reduce", "escape")
    modules = [corpus.CORPUS / f"1.12/{form}/{n}.ll" for n in names for form in ("ptx", "gcn")]
    jobs = []
    for index in range(count):
        module = modules[index % len(modules)]
        processor = corpus.processors(module)[index // len(modules) % 2]
        jobs.append(Job(module.read_bytes(), processor, index // 2 % 4, 32 * (index % 7)))
    return jobs
