"""`fork package`. Packing takes a while, so only the newest build under test is packed."""

import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from julias import pinned
from support import BUILDS, output_of
from test_julia_package import DEPOT

from forklib.in_tree import InTreeBuild
from forklib.packages import find_program, install_debian
from forklib.system import ROOT
from forklib.tarball import make_tarball, tarball_members

# What RHEL 9 has. Ubuntu 22.04 has later versions, and the same libraries.
NEWEST_VERSIONS = {"GLIBC": (2, 34), "GLIBCXX": (3, 4, 29), "CXXABI": (1, 3, 13), "GCC": (7, 0, 0)}
SYSTEM_LIBRARIES = r"lib(c|m)\.so\.6|libstdc\+\+\.so\.6|lib(gcc_s|z|zstd)\.so\.1|ld-linux.*"


def is_elf(path):
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def beyond_rhel_9(path, shipped):
    """The libraries and the symbol versions that `path` needs, and that system lacks."""
    listing = output_of("readelf", "--wide", "--dynamic", "--version-info", path)
    libraries = re.findall(r"\(NEEDED\).*\[(.*)\]", listing)
    versions = re.findall(r"Name: (GLIBC|GLIBCXX|CXXABI|GCC)_(\S+) +Flags", listing)
    assert libraries and versions, listing
    return [
        *(n for n in libraries if n not in shipped and not re.fullmatch(SYSTEM_LIBRARIES, n)),
        *(
            f"{family}_{number}"
            for family, number in versions
            if not number[0].isdigit()
            or tuple(map(int, number.split("."))) > NEWEST_VERSIONS[family]
        ),
    ]


class Tarball(unittest.TestCase):
    def test_needs_no_more_than_rhel_9(self):
        builds = [build for build in BUILDS if not isinstance(build, InTreeBuild)]
        if not builds:
            self.skipTest("the in-tree build is for the machine that makes it")
        for build in builds:
            files = {
                name: member
                for name, member in tarball_members(build).items()
                if isinstance(member, Path) and is_elf(member)
            }
            self.assertLessEqual({"lib/libLLVMGPU.so", "bin/jlopt"}, files.keys())
            shipped = [name.removeprefix("lib/") for name in files]
            for name, path in files.items():
                with self.subTest(llvm=build.llvm, file=name):
                    self.assertEqual(beyond_rhel_9(path, shipped), [])

    def test_works_anywhere(self):
        tarball = make_tarball(BUILDS[-1])
        written = tarball.stat().st_mtime_ns
        self.assertEqual(make_tarball(BUILDS[-1]).stat().st_mtime_ns, written)
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        output_of("tar", "-xf", tarball, "-C", scratch)
        prefix = next(scratch.iterdir()).rename(scratch / "moved")
        for path in prefix.rglob("*"):
            self.assertFalse(path.is_symlink(), path)
            if path.is_file() and path.stat().st_size < 2**20:
                self.assertNotIn(f"{ROOT}/".encode(), path.read_bytes(), path)

        settings = {**os.environ, **DEPOT, "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
        settings.pop("JULIA_PASSES_LIBRARY", None)

        def shell(script):
            return output_of("sh", "-ec", script, cwd=prefix, env=settings)

        readme = (prefix / "README.md").read_text()
        llc, cmake, julia = re.search(r"```sh\n(.*?)```", readme, re.S)[1].split("\n\n")
        with self.subTest("llc"):
            self.assertIn(".entry saxpy(", shell(f"{llc} && cat saxpy.ptx"))
        with self.subTest("opt"):
            passes = "-mtriple=nvptx64-nvidia-cuda -mcpu=sm_90 -passes='default<O2>'"
            self.assertIn("julia.lowered", shell(f"bin/opt -S {passes} share/*/examples/saxpy.ll"))
        with self.subTest("no installed LLVM"):
            for tool in ("llc", "opt", "jlopt", "llvm-downgrade"):
                loaded = shell(f"LD_DEBUG=libs bin/{tool} --version 2>&1")
                paths = re.findall(r"calling init: (\S*LLVM\S*)", loaded)
                self.assertEqual([path for path in paths if str(prefix) not in path], [], tool)
                self.assertNotIn("transferring control: /usr/lib/llvm", loaded)
        with self.subTest("find_package"):
            self.assertIn((prefix / "saxpy.ptx").read_text(), shell(cmake))
        with self.subTest("pkg-config"):
            install_debian(["pkgconf"])
            if not shutil.which("pkg-config"):
                self.skipTest("pkg-config is not installed")
            (prefix / "all.c").write_text(
                "#include <llvm-c/Transforms/Julia.h>\n"
                "int main(void) { LLVMInitializeAllTargetInfos(); return !LLVMGetFirstTarget(); }"
            )
            flags = "-Werror $(pkg-config --cflags --libs LLVMGPU)"
            shell(f"{find_program('cc')} all.c {flags} && ./a.out")
        with self.subTest("Julia"):
            settings["PATH"] = f"{pinned('1.10.4').executable.parent}:{settings['PATH']}"
            printed = shell(julia.rstrip("'\n") + "; print(JuliaPasses.library_path())'")
            self.assertIn(".entry kernel_(", printed)
            self.assertTrue(printed.endswith(str(prefix / "lib/libLLVMGPU.so")))
