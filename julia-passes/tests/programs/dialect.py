"""What a program is written for: a Julia, a target, and the runtime of runtime.c."""

from dataclasses import dataclass

REF, DERIVED, CALLEE, DATA = (f"ptr addrspace({space})" for space in range(10, 14))

# Those of runtime.c. They are unlike any Julia's, so that a built-in value would show.
FACTS = {
    "task-gcstack": 40,
    "task-ptls": 56,
    "task-eh": 72,
    "task-reset-ctx": 88,
    "tls-safepoint": 8,
    "tls-gc-state": 17,
    "tls-gc-pools": 64,
    "handler-size": 288,
    "handler-align": 16,
    "setjmp": "__sigsetjmp",
    "reset-ctx-size": 240,
    "reset-ctx-align": 8,
    "reset-ctx-gcstack": 8,
    "reset-ctx-eh": 16,
    "reset-ctx-mctx": 32,
    "tls-elf-support": "yes",
    "tls-offset": -8,
}

_X86 = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
# The triple, the data layout, and the address space of the stack.
TARGETS = {
    "host": ("x86_64-unknown-linux-gnu", _X86, 0),
    "host-stack5": ("x86_64-unknown-linux-gnu", f"{_X86}-A5", 5),
    "nvptx": ("nvptx64-nvidia-cuda", "e-i64:64-i128:128-v16:16-v32:32-n16:32:64", 0),
    "amdgpu": ("amdgcn-amd-amdhsa", "e-p:64:64-p3:32:32-p5:32:32-i64:64-n32:64-S32-A5-G1", 5),
}


@dataclass(frozen=True)
class Dialect:
    minor: int
    target: str

    @property
    def julia(self):
        return f"1.{self.minor}"

    @property
    def on_host(self):
        return self.target.startswith("host")

    @property
    def stack_space(self):
        return TARGETS[self.target][2]
