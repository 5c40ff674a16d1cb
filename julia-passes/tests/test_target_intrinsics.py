"""An intrinsic is refused for the GPU on which stock llc fails, and compiles for the next."""

from gpu_tools import GpuTestCase
from support import BUILDS, attempt

from forklib.corpus import target_flags

FOUR_FLOATS = "<4 x float>"

# The result, the name and the operands; a processor that lacks it, and one that has it.
EXAMPLES = [
    ("i32", "nvvm.shfl.sync.down.i32", "i32 -1, i32 %x, i32 1, i32 31", "sm_61", "sm_61 +ptx60"),
    ("i32", "nvvm.shfl.down.i32", "i32 %x, i32 1, i32 31", "sm_75 +ptx64", "sm_75"),
    ("i32", "nvvm.match.any.sync.i32", "i32 -1, i32 %x", "sm_62 +ptx60", "sm_70"),
    ("void", "nvvm.nanosleep", "i32 %x", "sm_72", "sm_75"),
    ("i32", "nvvm.redux.sync.add", "i32 %x, i32 -1", "sm_75 +ptx70", "sm_80"),
    ("float", "nvvm.fmin.xorsign.abs.f", "float %f, float 1.0", "sm_86", "sm_87"),
    ("void", "nvvm.barrier.cluster.arrive", "", "sm_89", "sm_90"),
    ("void", "nvvm.cp.async.bulk.commit.group", "", "sm_90", "sm_90 +ptx80"),
    ("i32", "amdgcn.udot4", "i32 %x, i32 %x, i32 %x, i1 false", "gfx900", "gfx906"),
    ("i32", "amdgcn.mov.dpp8.i32", "i32 %x, i32 1", "gfx942", "gfx1010"),
    ("i64", "amdgcn.s.memrealtime", "", "gfx1100", "gfx1030"),
    ("i1", "amdgcn.inverse.ballot.i32", "i32 %x", "gfx90a", "gfx1100"),
    (
        FOUR_FLOATS,
        "amdgcn.mfma.f32.4x4x1f32",
        f"float %f, float %f, {FOUR_FLOATS} zeroinitializer, i32 0, i32 0, i32 0",
        "gfx906",
        "gfx908",
    ),
]


def module(result, name, operands):
    call = f"call {result} @llvm.{name}({operands})"
    body = call if result == "void" else f"%r = {call}\nstore {result} %r, ptr %out"
    return f"""
        define void @f(ptr %out, i32 %x, float %f, i1 %b) {{
          {body}
          ret void
        }}
        !llvm.module.flags = !{{!0}}
        !0 = !{{i32 1, !"julia.version", !"1.12"}}"""


def choose(target):
    processor, *features = target.split()
    return processor, *(f"-mattr={feature}" for feature in features)


class TargetIntrinsics(GpuTestCase):
    def test_boundaries(self):
        source = self.scratch / "intrinsic.ll"
        for result, name, operands, lacking, having in EXAMPLES:
            source.write_text(module(result, name, operands))
            for build in BUILDS:
                with self.subTest(name, llvm=build.llvm):
                    processor, *options = choose(lacking)
                    message = self.assert_refused(build, source, processor, *options)
                    self.assertIn(f"has no llvm.{name}", message)
                    stock = [build.stock / "bin/llc", "-disable-symbolication", source, "-o", "-"]
                    failure = attempt(*stock, *target_flags(processor), *options)
                    self.assertIn("Cannot select", failure.stderr)
                    done = self.llc(build, source, *choose(having))
                    self.assertEqual((done.returncode, done.stderr), (0, ""))
