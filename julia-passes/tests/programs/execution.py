"""Compiles programs for this machine and runs them against runtime.c."""

import platform
import re
import unittest
from pathlib import Path

from support import output_of

from forklib.packages import find_program

from .dialect import FACTS

_POLL = re.compile(r"^  %\S+ = load volatile i64, ptr %", re.M)
_ENTER = re.compile(r"^  (%\w+) = call (i32|\{ i32, ptr \}) @julia\.except_enter.*", re.M)


def _enter_naively(found):
    name, type_ = found.groups()
    code = f"{name}.buffer = call ptr @enter_new_handler()\n"
    setjmp = f"call i32 @__sigsetjmp(ptr {name}.buffer, i32 0) returns_twice"
    if type_ == "i32":
        return f"{code}{name} = {setjmp}"
    return (
        f"{code}{name}.jump = {setjmp}\n"
        f"{name} = insertvalue {type_} zeroinitializer, i32 {name}.jump, 0"
    )


def _without_markers(module):
    """Takes out of a generated module what a back end cannot compile as a plain call."""
    module = re.sub(r"^.*@llvm\.julia\.gc_preserve.*\n", "", module, flags=re.M)
    module = re.sub(r' \[ "[\w.-]+"\(.*\) \]', "", module)
    module, handlers = _ENTER.subn(_enter_naively, module)
    if handlers:
        module += "declare ptr @enter_new_handler()\ndeclare i32 @__sigsetjmp(ptr, i32)\n"
    return module


class Runtime:
    """Each run returns what became of each seed: a digest, or `fault: ` and a reason."""

    def __init__(self, scratch):
        if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
            raise unittest.SkipTest("generated programs only run on x86-64 Linux")
        self._scratch, self._program = scratch, scratch / "runtime"
        facts = [f"-D{name.upper().replace('-', '_')}={value}" for name, value in FACTS.items()]
        source = Path(__file__).with_name("runtime.c")
        # libgcc_s converts to and from Float16.
        libraries = ["-rdynamic", "-Wl,--no-as-needed", "-l:libgcc_s.so.1", "-ldl"]
        output_of(find_program("cc", "clang-22"), *facts, source, *libraries, "-o", self._program)

    def run_unlowered(self, build, module, seeds):
        """Runs the generator's output without any of our passes, and without collections."""
        return self._run(build, "keep", _without_markers(module), seeds)

    def run_lowered(self, build, module, seeds):
        module = _POLL.sub(r"  call void @collect()\n\g<0>", module)
        return self._run(build, "collect", f"{module}\ndeclare void @collect()\n", seeds)

    def _run(self, build, mode, module, seeds):
        code, library = self._scratch / "programs.o", self._scratch / "programs.so"
        options = ["-O0", "-relocation-model=pic", "-filetype=obj"]
        output_of(build.stock / "bin/llc", *options, "-o", code, input=module)
        output_of(find_program("ld", "ld.lld", "ld.lld-22"), "-shared", code, "-o", library)
        lines = output_of(self._program, mode, library, *seeds).splitlines()
        return {int(seed): result for seed, result in (line.split(" ", 1) for line in lines)}
