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

from forklib.packages import find_program, install_debian
from forklib.system import ROOT
from forklib.tarball import make_tarball


class Tarball(unittest.TestCase):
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
            shell(f"{find_program('cc')} all.c $(pkg-config --cflags --libs LLVMGPU) && ./a.out")
        with self.subTest("Julia"):
            settings["PATH"] = f"{pinned('1.10.4').executable.parent}:{settings['PATH']}"
            printed = shell(julia.rstrip("'\n") + "; print(JuliaPasses.library_path())'")
            self.assertIn(".entry kernel_(", printed)
            self.assertTrue(printed.endswith(str(prefix / "lib/libLLVMGPU.so")))
