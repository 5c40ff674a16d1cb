"""libLLVMGPU, as a process that has another LLVM sees it."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from gpu_tools import MARKER
from support import BUILDS, attempt, output_of

from forklib import corpus
from forklib.build import Build
from forklib.in_tree import InTreeBuild
from forklib.library import Job, Library, LibraryError, library_path, varied_jobs
from forklib.packages import find_program
from forklib.system import PROJECT, ROOT, write_if_changed

SAXPY = corpus.CORPUS / "1.12/ptx/saxpy.ll"
_OTHER_TARGET = r"LLVMInitialize(?!AMDGPU|NVPTX|SPIRV)"
# A module that is already lowered reaches the back end unchecked.
CIRCULAR = """target triple = "nvptx64-nvidia-cuda"
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.lowered", i32 1}
@a = global ptr @b
@b = global ptr @a
"""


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
        registry = (ROOT / "llvm/include/llvm/Passes/JuliaPassRegistry.def").read_text()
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
        with self.assertRaisesRegex(LibraryError, "LLVM cannot compile this: Circular"):
            library.compile(Job(CIRCULAR.encode()))
        self.assertIn(b".entry saxpy(", library.compile(Job(SAXPY.read_bytes())))

    @for_each_library
    def test_a_program_can_install_the_recovery(self, build, library):
        """As it has to if it links the components itself, and so starts without a handler."""
        script = """if True:
            import ctypes, os, sys
            from pathlib import Path
            from forklib.library import Job, Library, LibraryError
            library = Library(Path(sys.argv[1]))
            library.call("ResetFatalErrorHandler")
            handler = ctypes.CFUNCTYPE(None, ctypes.c_char_p)
            fallback = handler(lambda reason: os.write(1, b"fallback: " + reason) and os._exit(3))
            library.call("JuliaInstallFatalErrorHandler", fallback)
            bad = Job(sys.argv[2].encode())
            try:
                library.compile(bad)
            except LibraryError as error:
                print(error, flush=True)
            library.emit(bad)"""
        done = attempt(sys.executable, "-c", script, library_path(build), CIRCULAR, cwd=PROJECT)
        self.assertRegex(done.stdout, "^LLVM cannot compile this: Circular.*\nfallback: Circular")
        self.assertEqual(done.returncode, 3)

    @unittest.skipUnless({19, 22} <= {build.llvm for build in BUILDS}, "needs LLVM 19 and 22")
    def test_names_a_newer_llvm(self):
        old, new = sorted(BUILDS, key=lambda build: build.llvm)
        for flags in ([], ["-S"]):
            ir = subprocess.check_output([new.tool("jlopt"), "-passes=dce", *flags, SAXPY])
            with self.assertRaisesRegex(LibraryError, "hint: .*newer.*use a build for an LLVM"):
                Library(library_path(old)).compile(Job(ir))


_EXTRA = """#include "Extra.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
using namespace llvm;

// LLVM keeps this class to itself, so further sources have to repeat it.
struct LLVMOpaquePassBuilderOptions {
  bool DebugLogging, VerifyEach;
#if LLVM_VERSION_MAJOR >= 20
  const char *AAPipeline;
#endif
  PipelineTuningOptions Tuning;
};

extern "C" long LLVMExtraThreshold(LLVMOpaquePassBuilderOptions *Options) {
  return Options->VerifyEach ? Options->Tuning.InlinerThreshold : 0;
}

extern "C" LLVMErrorRef LLVMExtraParse(const char *Passes) {
  PassBuilder Builder;
  ModulePassManager Manager;
  return wrap(Builder.parsePassPipeline(Manager, Passes));
}

extern "C" long LLVMExtraLacksNative() { return InitializeNativeTarget(); }

extern "C" void notPartOfTheAPI() {}
"""


class BuildWithExtra(Build):
    @property
    def directory(self):
        return ROOT / f"build/llvm-{self.llvm}-extra"

    def _cmake_arguments(self):
        return [*super()._cmake_arguments(), f"-DLLVMGPU_EXTRA_DIR={self.directory / 'extra'}"]


_LINK_PROJECT = f"""cmake_minimum_required(VERSION 3.20)
project(Link C)
include("{ROOT}/llvm/tools/llvm-gpu-shlib/Exports.cmake")
add_library(component STATIC api.c internal.c)
add_library(extra OBJECT extra.c)
add_library(gpu SHARED $<TARGET_OBJECTS:extra>)
target_link_libraries(gpu PRIVATE component)
llvm_gpu_export_c_api(gpu component extra)
"""
_LINK_SOURCES = {
    "api.c": "void internal(void); void LLVMUnused(void) { internal(); } void llvm_orc_f(void) {}",
    "internal.c": "void internal(void) {}",
    "extra.c": "void LLVMExtra(void) {} void helper(void) {}",
}
# Each target's system, and what lists the exports there.
_PLATFORMS = {
    "x86_64-linux-gnu": ("Linux", "libgpu.so", "llvm-nm -D --defined-only", r" T (\w+)"),
    "arm64-apple-macos11": ("Darwin", "libgpu.dylib", "llvm-nm -g --defined-only", r" T _(\w+)"),
    "x86_64-w64-mingw32": ("Windows", "libgpu.dll", "llvm-readobj --coff-exports", r"Name: (\w+)"),
    "i686-w64-mingw32": ("Windows", "libgpu.dll", "llvm-readobj --coff-exports", r"Name: (\w+)"),
}


class Linking(unittest.TestCase):
    @unittest.skipIf(isinstance(BUILDS[-1], InTreeBuild), "needs a second build")
    def test_further_sources(self):
        build = BuildWithExtra(BUILDS[-1].llvm, BUILDS[-1].source, BUILDS[-1].prebuilt)
        write_if_changed(build.directory / "extra/include/Extra.h", b"")
        write_if_changed(build.directory / "extra/lib/Extra.cpp", _EXTRA.encode())
        build.make(["LLVMGPU"])
        usual, now = (_exports(one, library_path(one)).keys() for one in (BUILDS[-1], build))
        self.assertEqual(
            now ^ usual, {"LLVMExtraLacksNative", "LLVMExtraParse", "LLVMExtraThreshold"}
        )

        library = Library(library_path(build))
        self.assertTrue(library.call("ExtraLacksNative"))
        library.check("ExtraParse", "jl-verify-dialect,function(jl-alloc-opt)")
        with self.assertRaisesRegex(LibraryError, "unknown .* 'jl-nothing'"):
            library.check("ExtraParse", "jl-nothing")
        options = library.call("CreatePassBuilderOptions")
        library.call("PassBuilderOptionsSetVerifyEach", options, 1)
        library.call("PassBuilderOptionsSetInlinerThreshold", options, 1234)
        self.assertEqual(library.call("ExtraThreshold", options).value, 1234)

    def test_exports_in_each_object_format(self):
        """With a few functions in place of LLVM, and no system library."""
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, text in {"CMakeLists.txt": _LINK_PROJECT, **_LINK_SOURCES}.items():
            (scratch / name).write_text(text)
        clang = find_program("clang-22", "clang").resolve()
        tools = BUILDS[-1].stock / "bin"
        for triple, (system, file, lister, pattern) in _PLATFORMS.items():
            with self.subTest(triple):
                no_entry = " -Wl,--entry=" if system == "Windows" else ""
                settings = {
                    "SYSTEM_NAME": system,
                    "C_COMPILER": clang,
                    "C_COMPILER_TARGET": triple,
                    "C_STANDARD_LIBRARIES": "",
                    "TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY",
                    "SHARED_LINKER_FLAGS": f"-fuse-ld=lld -nostdlib{no_entry}",
                    **{name.upper(): tools / f"llvm-{name}" for name in ("ar", "nm", "ranlib")},
                    "INSTALL_NAME_TOOL": tools / "llvm-install-name-tool",
                    "RC_COMPILER": tools / "llvm-windres",
                }
                variables = [f"-DCMAKE_{name}={value}" for name, value in settings.items()]
                output_of("cmake", "-GNinja", "-S", scratch, "-B", scratch / triple, *variables)
                done = attempt("ninja", "-j1", "-C", scratch / triple)
                self.assertEqual(done.returncode, 0, done.stdout)
                program, *flags = lister.split()
                listing = output_of(tools / program, *flags, scratch / triple / file)
                names = sorted(re.findall(pattern, listing))
                self.assertEqual(names, ["LLVMExtra", "LLVMUnused", "llvm_orc_f"])
