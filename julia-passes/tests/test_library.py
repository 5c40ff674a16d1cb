"""libLLVMGPU, as a process that has another LLVM sees it."""

import re
import subprocess
import sys
import unittest

from gpu_tools import MARKER
from support import BUILDS, output_of

from forklib import corpus
from forklib.library import Job, Library, LibraryError, library_path, varied_jobs
from forklib.system import PROJECT, ROOT

SAXPY = corpus.CORPUS / "1.12/ptx/saxpy.ll"
_OTHER_TARGET = r"LLVMInitialize(?!AMDGPU|NVPTX|SPIRV)"


def _exports(build, path):
    """The kind of each symbol."""
    lines = output_of(build.stock / "bin/llvm-nm", "-D", "--defined-only", path).splitlines()
    return {line.split()[2].split("@")[0]: line.split()[1] for line in lines}


def for_each_library(test):
    def run(self):
        for build in BUILDS:
            with self.subTest(llvm=build.llvm):
                test(self, build, Library(library_path(build)))

    return run


class SharedLibrary(unittest.TestCase):
    @for_each_library
    def test_exports_the_c_api_alone(self, build, library):
        ours = _exports(build, library_path(build))
        self.assertEqual([name for name in ours if not re.match("LLVM|llvm_orc_", name)], [])
        self.assertNotIn("u", ours.values())
        header = (ROOT / "llvm/include/llvm-c/Transforms/Julia.h").read_text()
        wanted = set(re.findall(r"(LLVMJulia\w+)\(", header))
        if (stock := build.stock / "lib/libLLVM.so").exists():
            names = (name for name in _exports(build, stock) if re.match("LLVM|llvm_orc_", name))
            wanted.update(name for name in names if not re.match(f"{_OTHER_TARGET}|LLVM_", name))
        self.assertEqual(sorted(wanted - ours.keys()), [])

    @for_each_library
    def test_binds_to_no_other_llvm(self, build, library):
        readelf = [build.stock / "bin/llvm-readelf", library_path(build)]
        self.assertNotRegex(output_of(*readelf, "--dynamic"), r"NEEDED.*LLVM")
        self.assertNotRegex(output_of(*readelf, "--relocs"), r"LLVM|llvm")

    @for_each_library
    def test_installs_no_signal_handler(self, build, library):
        script = """if True:
            import sys
            from pathlib import Path
            from forklib.library import Job, Library
            def caught():
                return [line for line in open("/proc/self/status") if line.startswith("SigCgt")]
            before = caught()
            Library(Path(sys.argv[1])).compile(Job(Path(sys.argv[2]).read_bytes()))
            print(len(before), caught() == before)"""
        command = [sys.executable, "-c", script, library_path(build), SAXPY]
        self.assertEqual(output_of(*command, cwd=PROJECT), "1 True\n")

    @for_each_library
    def test_raises_the_ptx_version_for_large_parameters(self, build, library):
        kernel = "define ptx_kernel void @k(ptr byval([{} x i8]) %t) {{ ret void }}"
        for size, version in ((4352, b"7.8"), (4353, b"8.1")):
            ptx = library.compile(Job((kernel.format(size) + MARKER).encode()))
            self.assertIn(b".version " + version, ptx)

    @for_each_library
    def test_agrees_with_llc(self, build, library):
        for name in ("1.10/ptx/escape", "1.12/gcn/reduce", "1.12/code_llvm/saxpy"):
            module = corpus.CORPUS / f"{name}.ll"
            processor = corpus.processors(module)[0]
            kind = "asm" if processor.startswith("sm_") else "obj"
            llc = [build.tool("llc"), *corpus.target_flags(processor), f"-filetype={kind}"]
            expected = subprocess.check_output([*llc, module, "-o", "-"])
            self.assertEqual(library.compile(Job(module.read_bytes(), processor)), expected, name)

    @for_each_library
    def test_run_passes_knows_every_name(self, build, library):
        registry = (ROOT / "llvm/lib/Passes/JuliaPassRegistry.def").read_text()
        names = set(re.findall(r'"(jl-[\w-]+|julia|julia-device)"', registry))
        self.assertGreater(len(names), 30)
        library.initialize_targets()
        options = library.call("CreatePassBuilderOptions")
        # Parsing stops at the first name that is unknown, before anything runs.
        with library.module(SAXPY.read_bytes()) as module, library.machine(Job(b"")) as machine:
            for name in names:
                with self.assertRaisesRegex(LibraryError, "unknown .* 'last'", msg=name):
                    library.check("RunPasses", module, f"{name},last", machine, options)
            for passes in ("julia-device", "default<O2>"):
                copy = library.call("CloneModule", module)
                library.check("RunPasses", copy, passes, machine, options)
                self.assertTrue(library.call("GetModuleFlag", copy, "julia.lowered", 13), passes)

    @for_each_library
    def test_threads_give_the_bytes_of_one(self, build, library):
        jobs = varied_jobs(16)
        results = library.compile_in_threads(jobs, 8)
        self.assertEqual(results, library.compile_in_threads(jobs, 1))
        for job, compiled, emitted in zip(jobs, results[::2], results[1::2], strict=True):
            self.assertNotIn(b"julia.get_pgcstack", emitted)
            for ptx in (compiled, emitted) if job.processor.startswith("sm_") else ():
                bounds = [int(bound) for bound in re.findall(rb"\.maxntid (\d+)", ptx)]
                self.assertEqual(bounds, [job.max_threads] if job.max_threads else [])

    @for_each_library
    def test_survives_what_a_back_end_cannot_do(self, build, library):
        # A module that is already lowered reaches the back end unchecked.
        bad = b'target triple = "nvptx64-nvidia-cuda"\n'
        bad += b'!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"julia.lowered", i32 1}\n'
        bad += b"@a = global ptr @b\n@b = global ptr @a\n"
        with self.assertRaisesRegex(LibraryError, "LLVM cannot compile this: Circular"):
            library.compile(Job(bad))
        self.assertIn(b".entry saxpy(", library.compile(Job(SAXPY.read_bytes())))

    @unittest.skipUnless({19, 22} <= {build.llvm for build in BUILDS}, "needs LLVM 19 and 22")
    def test_names_a_newer_llvm(self):
        old, new = sorted(BUILDS, key=lambda build: build.llvm)
        for flags in ([], ["-S"]):
            ir = subprocess.check_output([new.tool("jlopt"), "-passes=dce", *flags, SAXPY])
            with self.assertRaisesRegex(LibraryError, "hint: .*newer.*use a build for an LLVM"):
                Library(library_path(old)).compile(Job(ir))
