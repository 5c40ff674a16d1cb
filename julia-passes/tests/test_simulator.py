"""The simulator notices what is undefined on a GPU. Each fault has a sound twin that passes."""

import ctypes
import os
import sys
import tempfile
import unittest
from struct import unpack

from support import BUILDS

KERNEL = """
.version 8.0
.target sm_90
.address_size 64
.global .align 4 .b8 table[32];
.shared .align 4 .b8 tile[32];
.func (.param .b64 result) leak() {
  .local .align 8 .b8 gone[8];
  .reg .b64 %a;
  mov.u64 %a, gone;
  st.param.b64 [result], %a;
  ret;
}
.entry kernel(.param .u64 out, .param .align 2 .b8 small[2]) {
  .local .align 4 .b8 depot[32];
  .reg .b64 %out, %a, %d;
  .reg .b32 %id, %r, %s;
  .reg .b16 %h;
  .reg .pred %p;
  ld.param.u64 %out, [out];
  mov.u32 %id, %tid.x;
  BODY
  ret;
}
"""

LOCAL = "cvta.local.u64 %a, depot;"
SHARED = "cvta.shared.u64 %a, tile;"


def split(first, second, at=1):
    """The threads below `at` execute `first`, and the others `second`."""
    return f"setp.lt.u32 %p, %id, {at}; @%p bra A; {second} ret; A: {first}"


# The status and the message; the code, with {}; what makes it faulty; what makes it sound.
BOUNDS = "ILLEGAL_ADDRESS", "out of bounds"
ALIGNMENT = "MISALIGNED_ADDRESS", "misaligned"
UNKNOWN = "ILLEGAL_INSTRUCTION", "unknown"
DIVERGED = "ILLEGAL_INSTRUCTION", "aligned barrier has diverged"
FAULTS = [
    (BOUNDS, "st.global.u8 [%out+{}], 0;", 8, 7),
    (BOUNDS, "ld.global.u8 %h, [%out+{}];", -1, 0),
    (BOUNDS, "ld.global.u32 %r, [table+{}];", 32, 28),
    (BOUNDS, "st.shared.u32 [tile+{}], 0;", 32, 28),
    (BOUNDS, LOCAL + "st.u32 [%a+{}], 0;", 32, 28),
    (BOUNDS, LOCAL + "st.u32 [%a+{}], 0;", -4, 0),
    (BOUNDS, SHARED + "ld{}.u32 %r, [%a];", ".global", ""),
    (BOUNDS, "mov.u64 %a, depot; ld{}.u32 %r, [%a];", "", ".local"),
    (
        BOUNDS,
        ".param .b64 r; call (r), leak, (); {} ld.local.u32 %r, [%a];",
        "ld.param.b64 %a, [r];",
        "mov.u64 %a, depot;",
    ),
    (("ILLEGAL_ADDRESS", "beyond small"), "ld.param.{} %r, [small];", "u32", "u16"),
    (ALIGNMENT, "ld.global.u32 %r, [%out+{}];", 2, 4),
    # A variable has the alignment that it declares, and no more.
    (ALIGNMENT, "ld.global.{} %d, [table];", "u64", "u32"),
    (ALIGNMENT, "ld.shared.{} %d, [tile];", "u64", "u32"),
    (ALIGNMENT, "ld.local.{} %d, [depot];", "u64", "u32"),
    (ALIGNMENT, "ld.local.v2.u32 {{%r, %s}}, [depot+{}];", 0, 4),
    (ALIGNMENT, "atom.add.u32 %r, [%out+{}], 1;", 2, 4),
    (("INVALID_ADDRESS_SPACE", "stack"), "{} atom.sys.exch.b32 %r, [%a], 1;", LOCAL, SHARED),
    (("INVALID_ADDRESS_SPACE", "stack"), "{} red.add.u32 [%a], 1;", LOCAL, SHARED),
    (BOUNDS, "atom.{}.add.u32 %r, [%out], 1;", "shared", "global"),
    (UNKNOWN, "atom.{}.add.u32 %r, [tile], 1;", "local", "shared"),
    (UNKNOWN, "{}.u32 %r, %r, 1;", "plus", "add"),
    (UNKNOWN, "add{}.s32 %r, %r, 1;", ".sat", ""),
    (UNKNOWN, "mov.u32 %r, {};", "%pm0", "%laneid"),
    (DIVERGED, split("{0} 0;", "{0} 0;"), "bar.sync", "barrier.sync"),
    (DIVERGED, split("{0} 0;", "{0} 0;", at=32), "bar.sync", "barrier.sync"),
    (DIVERGED, split("barrier.sync{} 0;", "barrier.sync 0;"), ".aligned", ""),
    (DIVERGED, split("barrier.sync 0;", "barrier.sync{} 0;"), ".aligned", ""),
    (DIVERGED, split("bar.sync 0;", "{}"), "bar.sync 0;", "bra A;"),
    (("LAUNCH_FAILED", "in vain"), split("barrier.sync 0;", "barrier.sync {};"), 1, 0),
]

# 1 + 2^-12 squared, less 1 + 2^-11, is 2^-24 unless the product is rounded.
SQUARE = "mul{}.f32 %s, 0f3F800800, 0f3F800800; sub{}.f32 %r, %s, 0f3F801000;"

# What the code leaves in %r.
WORDS = {
    "": 0xA5A5A5A5,
    "ld.local.u32 %r, [depot];": 0xA5A5A5A5,
    "ld.shared.u32 %r, [tile];": 0xA5A5A5A5,
    "div.u32 %r, 7, 0;": 0xA5A5A5A5,
    "shfl.sync.idx.b32 %r, %id, 1, 31, 1;": 0xA5A5A5A5,
    "shl.b32 %r, 1, 32;": 0,
    "neg.f32 %r, 0f3F800000;": 0xBF800000,
    "neg.f32 %r, 0f7FC00000;": 0x7FFFFFFF,
    "neg.f32 %r, 0fFFC00000;": 0xFFFFFFFF,
    "abs.f32 %r, 0f7FC00000;": 0xFFFFFFFF,
    "neg.f16x2 %r, 0x3C007E00;": 0xBC007FFF,
    "neg.f64 %d, 0d7FF8000000000000; mov.b64 {_, %r}, %d;": 0x7FFFFFFF,
    "abs.f64 %d, 0dFFF8000100000000; mov.b64 {_, %r}, %d;": 0xFFF80001,
    "copysign.f32 %r, 0fBF800000, 0f7FC00001;": 0xFFC00001,
    "xor.b32 %r, 0f7FC00001, 0x80000000;": 0xFFC00001,
    "add.rn.f32 %r, 0fFFC00001, 0f00000000;": 0x7FFFFFFF,
    "div.rn.f32 %r, 0f3F800000, 0f40400000;": 0x3EAAAAAB,
    "div.full.f32 %r, 0f3F800000, 0f40400000;": 0x3EAAAAAA,
    "rcp.approx.ftz.f64 %d, 0d4008000000000000; mov.b64 {%r, _}, %d;": 0,
    SQUARE.format("", ""): 0x33800000,
    SQUARE.format(".rn", ""): 0,
    SQUARE.format("", ".rn"): 0,
    LOCAL + "{.reg.pred q; isspacep.local q, %a; selp.u32 %r, 1, 0, q;}": 1,
    SHARED + "isspacep.local %p, %a; selp.u32 %r, 1, 0, %p;": 0,
    "isspacep.local %p, %out; selp.u32 %r, 1, 0, %p;": 0,
    "atom.sys.add.u32 %r, [table], 5; atom.acq_rel.sys.cas.b32 %r, [table], 5, 6;": 5,
}


class Simulator(unittest.TestCase):
    def setUp(self):
        self.cuda = ctypes.CDLL(str(BUILDS[-1].make_simulator() / "libcuda.so.1"))

    def launch(self, body, threads):
        """Returns the status, what was printed, and the first word at %out."""
        module, kernel, out = (ctypes.c_uint64() for _ in range(3))
        text = KERNEL.replace("BODY", body).encode()
        self.assertEqual(self.cuda.cuModuleLoadData(ctypes.byref(module), text), 0)
        self.cuda.cuModuleGetFunction(ctypes.byref(kernel), module, b"kernel")
        self.cuda.cuMemAlloc_v2(ctypes.byref(out), ctypes.c_size_t(8))
        arguments = (ctypes.c_char_p * 2)(bytes(out), b"ab")
        with tempfile.TemporaryFile("w+") as log:
            sys.stderr.flush()
            saved = os.dup(2)
            os.dup2(log.fileno(), 2)
            self.cuda.cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, None, arguments, None)
            os.dup2(saved, 2)
            os.close(saved)
            log.seek(0)
            printed = log.read()
        status, word = ctypes.c_char_p(), ctypes.create_string_buffer(4)
        self.cuda.cuGetErrorName(self.cuda.cuCtxSynchronize(), ctypes.byref(status))
        self.cuda.cuDevicePrimaryCtxReset_v2(0)
        self.cuda.cuMemcpyDtoH_v2(word, out, ctypes.c_size_t(4))
        self.assertEqual(self.cuda.cuModuleUnload(module), 0)
        return status.value.decode(), printed, *unpack("I", word.raw)

    def test_faults(self):
        for (expected, message), code, faulty, sound in FAULTS:
            with self.subTest(code.format(faulty)):
                status, printed, _ = self.launch(code.format(faulty), threads=64)
                self.assertEqual(status, f"CUDA_ERROR_{expected}")
                self.assertIn(message, printed)
                twin = self.launch(code.format(sound), threads=64)
                self.assertEqual(twin[:2], ("CUDA_SUCCESS", ""))

    def test_values(self):
        for code, word in WORDS.items():
            with self.subTest(code):
                found = self.launch(f"{code} st.global.u32 [%out], %r;", threads=1)
                self.assertEqual(found, ("CUDA_SUCCESS", "", word))
