"""The CPU back end of the launch tests notices what would go wrong on a GPU."""

from struct import pack

from launch import cpu
from launch.device import LaunchError
from launch.suite import LaunchTest
from support import BUILDS

AMDGPU_LAYOUT = "e-p:64:64-p3:32:32-p5:32:32-i64:64-n32:64-A5"
NVPTX_LAYOUT = "e-i64:64-i128:128-n16:32:64"


def module(layout, body):
    lines = [f"  {line.strip()}" for line in body.strip().splitlines()]
    return "\n".join(
        [
            f'target datalayout = "{layout}"',
            "@table = constant { i8, i128 } { i8 1, i128 -2 }, align 16",
            "declare void @llvm.trap()",
            "define amdgpu_kernel void @kernel(ptr addrspace(1) %out) {",
            *lines,
            "  ret void",
            "}",
        ]
    )


class Harness(LaunchTest):
    def launch(self, build, body, layout=AMDGPU_LAYOUT, **options):
        """Runs `body` in one thread, and returns the four words at %out, which start as 7."""
        program = self.for_cpu(build, module(layout, body))
        device = cpu.Cpu(program, "1.12", seconds=0.5)
        out = device.array("q", [7] * 4)
        device.launch(out.pointer, grid=(1, 1), block=(1, 1), **options)
        return out.read()

    def test_keeps_the_layout(self):
        wide = """
            %v = load { i8, i128 }, ptr @table, align 8
            store { i8, i128 } %v, ptr addrspace(1) %out, align 8"""
        narrow = """
            %word = alloca i64, align 8, addrspace(5)
            %pair = insertvalue [2 x ptr addrspace(5)] zeroinitializer, ptr addrspace(5) %word, 1
            store [2 x ptr addrspace(5)] %pair, ptr addrspace(1) %out, align 4
            %second = getelementptr ptr addrspace(5), ptr addrspace(1) %out, i64 1
            %p = load ptr addrspace(5), ptr addrspace(1) %second, align 4
            store i64 42, ptr addrspace(5) %p, align 8
            %v = load i64, ptr addrspace(5) %word, align 8
            store i64 %v, ptr addrspace(1) %out, align 8"""
        for build in BUILDS:
            with self.subTest(llvm=build.llvm):
                self.assertEqual(self.launch(build, wide, AMDGPU_LAYOUT), (1, -2, -1, 7))
                self.assertEqual(self.launch(build, wide, NVPTX_LAYOUT), (1, 7, -2, -1))
                self.assertEqual(self.launch(build, narrow), (42, 7, 7, 7))

    def test_reports_faults(self):
        faults = {
            "threw": "call void @llvm.trap()",
            "no result after": "br label %loop\nloop:\nbr label %loop\nnever:",
            "crashed with SIGSEGV": """
                %p = getelementptr i64, ptr addrspace(1) %out, i64 4
                store i64 0, ptr addrspace(1) %p, align 8""",
            "not aligned to 8": """
                %p = getelementptr i8, ptr addrspace(1) %out, i64 4
                store i64 0, ptr addrspace(1) %p, align 8""",
            "not in address space 5": """
                %p = addrspacecast ptr addrspace(1) %out to ptr addrspace(5)
                store i64 0, ptr addrspace(5) %p, align 8""",
            "crashed": """
                %word = alloca i64, align 8, addrspace(5)
                %offset = ptrtoint ptr addrspace(5) %word to i64
                %p = inttoptr i64 %offset to ptr
                store i64 0, ptr %p, align 8""",
        }
        for build in BUILDS:
            for message, body in faults.items():
                with self.subTest(message, llvm=build.llvm):
                    self.assertRaisesRegex(LaunchError, message, self.launch, build, body)
            with self.subTest("no throw", llvm=build.llvm):
                self.assertRaisesRegex(LaunchError, "not throw", self.launch, build, "", throws=".")

    def test_checks_the_sizes_of_arguments(self):
        for build in BUILDS:
            program = self.for_cpu(build, module(NVPTX_LAYOUT, ""))
            with self.subTest(llvm=build.llvm), self.assertRaisesRegex(LaunchError, r"\[8\] bytes"):
                cpu.Cpu(program, "1.12").launch(pack("i", 0))
