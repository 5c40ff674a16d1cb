"""Large inputs: no pass recurses along one, and the bounds that keep passes linear cost little."""

import tempfile
import unittest
from pathlib import Path

from support import BUILDS, output_of

from bench import _passes as passes
from bench._measure import with_stack
from bench._shapes import SHAPES, Shape

ALLOCATION = "call ptr addrspace(10) @julia.gc_alloc_obj"


def preserve_in_innermost_loop(w, n):
    """Its object comes from the loop around that."""
    headers = [w.open_loop() for _ in range(n - 1)]
    root = w.new()
    headers.append(w.open_loop())
    with w.preserving(root):
        w.collect()
    for header in reversed(headers):
        w.close_loop(header)


class Scale(unittest.TestCase):
    def setUp(self):
        self.module = Path(self.enterContext(tempfile.TemporaryDirectory()), "module.ll")

    def results(self, shape, n):
        pipeline = ",".join(each.ours for each in shape.passes)
        shape.write(self.module, n)
        return [
            output_of(build.tool("opt"), "-S", f"-passes={pipeline}", self.module)
            for build in BUILDS
        ]

    def test_no_recursion(self):
        # At 48 bytes a call, 2,000 calls would not fit.
        for name, shape in SHAPES.items():
            # LLVM's loop analyses do recurse along a nest.
            run = [each for each in shape.passes if (name, each) != ("deep-loops", passes.LICM)]
            flags = ["-disable-output", f"-passes={','.join(each.ours for each in run)}"]
            shape.write(self.module, 2000)
            for build in BUILDS:
                with self.subTest(name, llvm=build.llvm):
                    output_of(*with_stack(96, [build.tool("opt"), *flags, self.module]))

    def test_preserves_leave_a_deep_nest(self):
        for text in self.results(Shape(SHAPES["deep-loops"].body, [passes.LICM]), 40):
            before_loops = text.partition("call void @collect")[0]
            self.assertEqual(before_loops.count("call token"), 40)

    def test_the_deepest_loop_that_counts(self):
        shape = Shape(preserve_in_innermost_loop, [passes.LICM])
        for depth, stays in ((32, False), (33, True)):
            for text in self.results(shape, depth):
                after_begin = text.partition("call token")[2].split("\n")[1]
                self.assertEqual("@collect" in after_begin, stays, depth)

    def test_lifetimes_start_even_where_they_do_not_end(self):
        for n, all_end in ((50, True), (400, False)):
            for text in self.results(SHAPES["long-allocs"], n):
                self.assertNotIn(ALLOCATION, text)
                self.assertEqual(text.count("call void @llvm.lifetime.start"), n)
                self.assertEqual(text.count("call void @llvm.lifetime.end") == n, all_end)
