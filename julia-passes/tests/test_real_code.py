"""Compiles methods of Base and the standard library, from unoptimized IR to x86-64 objects."""

import itertools
import os
import re
import unittest

import ir
import julias
from support import attempt

from forklib.julia import VERSIONS

_INTRINSIC = re.compile(r"@(?:llvm\.)?julia\.[\w.]+")
_BUNDLE = re.compile(r'"(?:jl_roots|gc-transition|julia\.gc_alloc_\w+)"\(')


def leftovers(module):
    """The intrinsics and operand bundles of Julia that the functions of `module` use."""
    code = "".join(ir.functions(module).values())
    return {*_INTRINSIC.findall(code), *_BUNDLE.findall(code)}


class RealCode(unittest.TestCase):
    def run_quietly(self, *command, **options):
        done = attempt(*command, timeout=1800, **options)
        self.assertEqual((done.returncode, done.stderr), (0, ""), " ".join(done.args))
        return done.stdout

    def compile(self, build, pipeline, level, batch):
        """Returns the number of methods. Both tools verify the module."""
        lowered = self.run_quietly(build.tool("opt"), "-S", f"-passes={pipeline}", batch)
        self.assertEqual(leftovers(lowered), set(), batch)
        options = [f"-O{level}", "-mtriple=x86_64-unknown-linux-gnu", "-filetype=obj"]
        # Julia names the addresses of its objects by aliases, which do not fit 32 bits.
        options.append("-code-model=large")
        self.run_quietly(build.tool("llc"), *options, "-o", os.devnull, input=lowered)
        return ir.count_methods(lowered)

    def check(self, julia):
        builds = julia.builds()
        batches, options = julia.methods(), julia.options()
        for build, level in itertools.product(builds, julias.LEVELS):
            with self.subTest(julia=julia.version, llvm=build.llvm, level=level):
                pipeline = f"julia<level={level};verify_roots;{options}>"
                methods = sum(self.compile(build, pipeline, level, batch) for batch in batches)
                self.assertGreaterEqual(methods, julias.METHODS)

    def test_julia_1_10(self):
        self.check(julias.pinned("1.10.4"))

    def test_newer_julias(self):
        julias.check_named(self, self.check)
        self.check(julias.pinned("1.12.5"))

    def test_measured_facts_are_the_built_in_ones(self):
        for version in VERSIONS:
            with self.subTest(julia=version):
                julia = julias.pinned(version)
                # The release before it has the same lowering, but no built-in facts.
                minor, _, patch = version.rpartition(".")
                measured = [f"julia={minor}.{int(patch) - 1}", *julia.measured_facts()]
                measured.append(f"tls-offset={julias.TLS_OFFSET}")
                opt = [julia.builds()[0].tool("opt"), "-S", julia.cases()]
                first, second = (
                    self.run_quietly(*opt, f"-passes=julia<level=0;{options}>")
                    for options in (julia.options(), ";".join(measured))
                )
                self.assertTrue(first == second, measured)

    def test_finds_leftovers(self):
        module = (
            "define void @f() {\n  call void @julia.safepoint(ptr null)\n"
            '  call void @g() [ "jl_roots"() ]\n  ret void\n}\ndeclare void @julia.gcroot_flush()\n'
        )
        self.assertEqual(leftovers(module), {"@julia.safepoint", '"jl_roots"('})
