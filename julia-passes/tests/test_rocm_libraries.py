"""Kernels that link ROCm's own OCML and OCKL become objects that lack nothing."""

import itertools
import re

import operations
from gpu_tools import MARKER, GpuTestCase
from support import BUILDS, output_of

from forklib.corpus import target_flags
from forklib.packages import install_conda

# Functions of OCKL that depend on the wave, the processor and the version of the code object.
LANES = """
    define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %x) {
      %lane = call i32 @__ockl_activelane_u32()
      %sum = call i32 @__ockl_wfred_add_i32(i32 %lane)
      %dot = call i32 @__ockl_udot4(<4 x i8> splat (i8 3), <4 x i8> splat (i8 5), i32 %sum, i1 0)
      %size = call i64 @__ockl_get_local_size(i32 0)
      %at = getelementptr i32, ptr addrspace(1) %out, i64 %size
      store i32 %dot, ptr addrspace(1) %at
      ret void
    }
    declare i32 @__ockl_activelane_u32()
    declare i32 @__ockl_wfred_add_i32(i32)
    declare i32 @__ockl_udot4(<4 x i8>, <4 x i8>, i32, i1)
    declare i64 @__ockl_get_local_size(i32)"""
SETTINGS = {"ISA_version": "i32", "wavefrontsize64": "i8", "wavefrontsize_log2": "i32"}
SETTINGS |= {"finite_only_opt": "i8", "unsafe_math_opt": "i8", "correctly_rounded_sqrt32": "i8"}


class RocmLibraries(GpuTestCase):
    def setUp(self):
        super().setUp()
        prefix = install_conda("rocm-device-libs-6.4.3", "--no-deps", "rocm-device-libs=6.4.3")
        if not prefix:
            self.skipTest("ROCm's device libraries are not to be had")
        self.libraries = prefix / "lib/amdgcn/bitcode"
        self.source = self.scratch / "kernel.ll"

    def link(self, *names):
        return [f"-julia-link={self.libraries / name}.bc" for name in names]

    def test_ocml(self):
        names = ("sin.f64", "pow.f32", "atan.f16", "log.v2f64", "frem.f64")
        self.source.write_text(operations.module(names))
        targets = (("gfx90a", "-O0"), ("gfx1100", "-O2"))
        for build, (processor, level) in itertools.product(BUILDS, targets):
            with self.subTest(processor, llvm=build.llvm):
                self.assert_accepted(build, self.source, processor, level, *self.link("ocml"))

    def test_ockl(self):
        self.source.write_text(LANES + MARKER)
        targets = (["gfx900"], ["gfx90a"], ["gfx1100"], ["gfx1100", "-mattr=+wavefrontsize64"])
        for build, target, level in itertools.product(BUILDS, targets, ("-O0", "-O2")):
            with self.subTest(target, llvm=build.llvm, level=level):
                self.assert_accepted(build, self.source, *target, level, *self.link("ockl"))

    def read_settings(self, build, processor, *libraries):
        text = "".join(
            f"""@__oclc_{name} = external addrspace(4) constant {ty}
            define {ty} @{name}() {{
              %value = load {ty}, ptr addrspace(4) @__oclc_{name}
              ret {ty} %value
            }}\n"""
            for name, ty in SETTINGS.items()
        )
        opt = build.tool("opt"), *target_flags(processor), "-S", "-passes=julia-device<level=0>"
        lowered = output_of(*opt, *self.link(*libraries), input=text + MARKER)
        return dict(zip(SETTINGS, re.findall(r"ret i\d+ (\d+)", lowered), strict=True))

    def test_settings_are_those_of_rocm(self):
        exact = "finite_only_off", "unsafe_math_off", "correctly_rounded_sqrt_on"
        for build, (isa, wave) in itertools.product(BUILDS, (("90a", "on"), ("1100", "off"))):
            with self.subTest(isa, llvm=build.llvm):
                names = f"isa_version_{isa}", f"wavefrontsize64_{wave}", *exact
                theirs = self.read_settings(build, f"gfx{isa}", *(f"oclc_{n}" for n in names))
                self.assertEqual(self.read_settings(build, f"gfx{isa}"), theirs)

    def test_a_linked_setting_wins(self):
        for build in BUILDS:
            settings = self.read_settings(build, "gfx90a", "oclc_finite_only_on")
            self.assertEqual(settings["finite_only_opt"], "1")
