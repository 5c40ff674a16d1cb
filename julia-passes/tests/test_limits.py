"""Input past the limits of the manual is refused quickly, and input at them is not."""

import resource
import tempfile
import unittest
from pathlib import Path

from support import BUILDS, attempt

REF = "ptr addrspace(10)"
CPU = ["-passes=julia<julia=1.12.5;tls-offset=-8>", "-mtriple=x86_64-linux-gnu"]
GPU = ["-passes=julia-device<julia=1.12;kernel=f>", "-mtriple=nvptx64-nvidia-cuda"]
LATE = ["-passes=jl-late-lower-gc-frame<julia=1.12.5>", "-mtriple=x86_64-linux-gnu"]
EACH_PASS = [
    "-passes=function(jl-gc-invariant-verifier,jl-propagate-addrspaces,jl-alloc-opt,"
    "loop-mssa(jl-licm),jl-demote-float16),jl-remove-addrspaces",
    "-julia-version=1.12",
]


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    resource.setrlimit(resource.RLIMIT_DATA, (512 << 20, 512 << 20))


def module(body, definitions=""):
    return f"""{definitions}
        declare ptr @julia.get_pgcstack()
        declare void @use(...)
        define void @f(ptr %p) {{
          %stack = call ptr @julia.get_pgcstack()
          {body}
          ret void
        }}"""


def chain(length, first, step):
    """The types %t0 to %tN, each made of the one before."""
    steps = (f"%t{n + 1} = type {step.replace('LAST', f'%t{n}')}" for n in range(length))
    return "\n".join([f"%t0 = type {first}", *steps])


def copy(type_, definitions=""):
    """Keeps a value of `type_` across a safepoint."""
    body = f"%v = load {type_}, ptr %p\ncall void @use()\nstore {type_} %v, ptr %p"
    return module(body, definitions)


def on_stack(type_, count=1, definitions=""):
    body = f"%a = alloca {type_}, i64 {count}\nstore {REF} null, ptr %a\ncall void @use(ptr %a)"
    return module(body, definitions)


def nested_constant(depth):
    address = "ptrtoint (ptr @use to i64)"
    constant = f"sub (i64 {address}, i64 " * depth + "ptrtoint (ptr @f to i64)" + ")" * depth
    return module(f"store i64 {constant}, ptr %p")


DOUBLING = chain(70, f"{{ {REF} }}", "{ LAST, LAST }")
# LLVM's own parser takes quadratic time for a longer chain.
DEEP = chain(2000, f"{{ {REF} }}", "{ LAST }")
VALUE = "a value has more than 1048576 elements"
MEMORY = "a type has more than 1099511627776 elements"
NESTING = "a type is nested more than 1024 levels deep"
REFERENCES = "a value has too many references"
FRAME = "the GC frame would be too large"

# The input, what the pipelines say, and what root placement says.
TOO_LARGE = {
    "array": (copy(f"[{2**32} x {REF}]"), VALUE, REFERENCES),
    "vector": (copy(f"<{2**20 + 1} x {REF}>"), VALUE, REFERENCES),
    "arrays": (copy(f"[{2**32} x [{2**32} x {REF}]]"), VALUE, REFERENCES),
    "doubling": (copy("%t32", DOUBLING), VALUE, REFERENCES),
    "constant": (module(f"call void @use([{2**32} x {REF}] zeroinitializer)"), VALUE, None),
    "parameter": (module("", f"declare void @g([{2**32} x i128])"), VALUE, None),
    "bits": (copy(f"[{2**32} x {{ i64, i128 }}]"), VALUE, None),
    "empty": (copy("%t40", chain(40, "{}", "{ LAST, LAST }")), VALUE, None),
    "size wraps": (on_stack(f"[{2**61} x {REF}]"), MEMORY, FRAME),
    "doubling wraps": (on_stack("%t70", 1, DOUBLING), MEMORY, FRAME),
    "global": (module("", f"@g = global [{2**62} x i128] zeroinitializer"), MEMORY, None),
    "deep": (copy("%t2000", DEEP), NESTING, REFERENCES),
    "deep stack": (on_stack("%t2000", 1, DEEP), NESTING, FRAME),
    "deep arrays": (copy("[1 x " * 1025 + REF + "]" * 1025), NESTING, REFERENCES),
    "deep constant": (nested_constant(1024), "a constant is nested more than 1024", None),
}


class Limits(unittest.TestCase):
    def check(self, text, arguments, message=None):
        """Expects `message` as an error, or success without it."""
        for build in BUILDS:
            with self.subTest(llvm=build.llvm, arguments=arguments[0]):
                command = [build.tool("opt"), "-disable-output", *arguments]
                done = attempt(*command, input=text, preexec_fn=cap)
                self.assertEqual(done.returncode, 1 if message else 0, done.stderr[:2000])
                self.assertIn(message or "", done.stderr)
                self.assertLess(len(done.stderr), 20_000)

    def test_types_and_constants(self):
        for name, (text, of_pipelines, of_late) in TOO_LARGE.items():
            with self.subTest(name):
                self.check(text, CPU, of_pipelines)
                self.check(text, GPU, of_pipelines)
                self.check(text, LATE, of_late)
                self.check(text, EACH_PASS)

    def test_frames(self):
        for text in (on_stack(REF, 2**29), on_stack(f"[{2**32} x {REF}]"), on_stack(REF, -1)):
            self.check(text, LATE, FRAME)
        self.check(on_stack(REF, 2**29), CPU, FRAME)
        text = module(f"call ptr @julia.new_gc_frame(i32 {2**29})")
        text += "declare ptr @julia.new_gc_frame(i32)"
        self.check(text, CPU, "a GC frame cannot have this many roots")

    def test_at_the_limits(self):
        for text in (
            copy("%t1023", chain(1023, f"{{ {REF} }}", "{ LAST }")),
            copy(f"[{2**20} x i8]"),
            nested_constant(1023),
        ):
            self.check(text, CPU)
            self.check(text, GPU)
        self.check(on_stack(REF, 2**29 - 1), CPU)

    def test_facts_files(self):
        text = module("call ptr @julia.gc_alloc_bytes(ptr %p, i64 8, i64 0)")
        text = text.replace("call ptr @julia.gc_", f"call {REF} @julia.gc_")
        text += f"declare {REF} @julia.gc_alloc_bytes(ptr, i64, i64)"
        with tempfile.TemporaryDirectory() as scratch:
            deep, large = Path(scratch, "deep.json"), Path(scratch, "large.json")
            deep.write_text("[" * 60_000)
            with large.open("w") as file:
                file.truncate(1 << 31)
            for path, message in (
                (deep, "one flat JSON object"),
                (large, "larger than 65536 bytes"),
                ("/dev/zero", "larger than 65536 bytes"),
            ):
                self.check(text, [*CPU, f"-julia-runtime-facts={path}"], message)
