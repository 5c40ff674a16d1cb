"""Any name of a function or file stays one name, in a GPU's code and in messages."""

import itertools
import re

from launch import cases, cpu, cuda
from launch.suite import LEVELS, PROCESSORS, LaunchTest, lower
from support import BUILDS, output_of

from forklib.corpus import CORPUS
from forklib.cuda import entries

NAME = "∇f!#\"'%s\n.entry x😀"
IN_IR = "".join(f"\\{byte:02X}" for byte in NAME.encode())
IN_MESSAGES = NAME.replace("\n", "\\0A")
SYMBOLS = {"ptx": "u2207_f_____s__entry_xu1F600_", "gcn": "u2207_f_____s_.entry_xu1F600_"}


class Names(LaunchTest):
    def renamed(self, form, kernel):
        """A kernel of the corpus. It, its file and some of its callees have the name."""
        text = (CORPUS / "1.12" / form / f"{kernel}.ll").read_text()
        text = re.sub(rf"@{kernel}\b", lambda _: f'@"{IN_IR}"', text)
        text = text.replace(f'name: "{kernel}!"', f'name: "{IN_IR}"')
        text = text.replace(
            '"kernels.jl", directory: "."', f'"{IN_IR}.jl", directory: "/{IN_IR}\\\\"'
        )
        text = re.sub(r"@julia_fib_(\d+)", lambda m: f'@"julia_{IN_IR}_{m[1]}"', text)
        text = re.sub(r"(?m)(?<=%)L(\d+)\b|^L(\d+)(?=:)", lambda m: f'"{IN_IR}{m[0]}"', text)
        path = self.scratch / f"{kernel}.ll"
        path.write_text(text)
        return path

    def test_symbols(self):
        for build, form, level in itertools.product(BUILDS, SYMBOLS, LEVELS):
            with self.subTest(llvm=build.llvm, form=form, level=level):
                source = self.renamed(form, "callee")
                self.assert_accepted(build, source, PROCESSORS[form], f"-O{level}")
                if form == "ptx":
                    self.assertEqual(entries(self.output.read_text()), [SYMBOLS[form]])
                else:
                    notes = output_of(build.stock / "bin/llvm-readelf", "--notes", self.output)
                    self.assertRegex(notes, rf"\.symbol: +{SYMBOLS[form]}\.kd\n")

    def check_throw(self, device):
        cases.case_bounds_throws(device)
        frame = f"] {IN_MESSAGES} at {IN_MESSAGES}.jl:"
        self.assertIn(frame, device.message)
        self.assertNotIn("\n.entry", device.message)

    def test_message_of_a_throw(self):
        source = self.renamed("ptx", "bounds")
        for build in BUILDS:
            with self.subTest(llvm=build.llvm, on="cpu"):
                program = self.for_cpu(build, lower(build, source, "sm_90", 2))
                self.check_throw(cpu.Cpu(program, "1.12"))
            with self.subTest(llvm=build.llvm, on="gpu"):
                self.check_throw(cuda.Gpu(self.for_gpu(build, source, 2), "1.12"))

    def test_refusal(self):
        for build, form in itertools.product(BUILDS, SYMBOLS):
            with self.subTest(llvm=build.llvm, form=form):
                source = self.renamed(form, "refuse_dispatch")
                message = self.assert_refused(build, source, PROCESSORS[form])
                self.assertIn("\nin scaled: the global `scale` is not a constant", message)
                self.assertIn(f"] {IN_MESSAGES} at {IN_MESSAGES}.jl:", message)
                self.assertNotIn("\n.entry", message)
