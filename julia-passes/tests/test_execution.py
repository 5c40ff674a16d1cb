"""Runs code that our pipeline has lowered inside real Julias, with collections at its safepoints.

julia/cases.jl has the functions, and julia/execute.jl runs them. Each root store and each barrier
can be switched off at run time, which shows that the cases notice when one is missing.
"""

import contextlib
import itertools
import re
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import ir
import julias
from support import attempt, output_of

from forklib.build import Build
from forklib.packages import find_program

# Calls that may collect, and whose arguments the caller keeps alive. This list is not taken from
# the passes. It lacks the functions that root their arguments themselves, such as ijl_throw.
_SAFEPOINT = re.compile(
    r"@(j1?_|julia_|jl_f_|ijl_(box_|apply_generic|invoke|gc_(pool|small|big)_alloc|gc_alloc_typed)"
    r"|jl_alloc_genericmemory|ijl_bounds_error_unboxed_int)"
)
_FENCE = 'fence syncscope("singlethread")'
_SLOT = re.compile(
    rf" +(%{ir.NAME}) = getelementptr [a-z ]*?(i8|ptr|ptr addrspace\(10\)|\[\d+ x [^,]*\]), "
    r"ptr %gcframe\d*,(?: i\d+ 0,)? i\d+ (\d+)"
)
_STORE = re.compile(rf"( +store ptr(?: addrspace\(10\))? %{ir.NAME}, ptr )(%{ir.NAME})(.*)")
_COUNT = re.compile(rf" +store i64 (\d+), ptr (%{ir.NAME})")
_FRAME_HEADER = 16
_PHI = re.compile(rf" +%{ir.NAME} = phi (ptr(?: addrspace\(10\))?) \[")
_GETTER = re.compile(rf"^  (%{ir.NAME}) = call ptr @julia\.get_pgcstack\(\).*\n", re.M)
_TERMINATOR = re.compile(r"^(?=  (?:br|ret|switch|unreachable)\b)", re.M)
# What a case must notice the loss of, by the first word of its name, if not just a root store.
# Returned roots are written by the callee, right into the frame.
_MUTATIONS = {"barrier": ("root store", "barrier"), "returned": ("root count",)}


def promise_zeros(function: str) -> str:
    """Marks the allocations of the cases whose names say so as zeroed."""
    if not re.match(r"define .*@julia_zeroed_", function):
        return function
    call = r"(call .*@julia\.gc_alloc_obj\(.*\)) #\d+"
    return re.sub(call, r'\1 allockind("alloc,zeroed")', function)


def fetch_stack_late(function: str) -> str:
    """Makes a function use its parameter, and fetch the GC stack only after its first calls."""
    parameter = re.match(rf"define .*swiftself (%{ir.NAME})", function)
    getter = _GETTER.search(function)
    if not parameter or not getter:
        return function
    rest = function.replace(getter[0], "")
    rest = re.sub(rf"%{ir.NAME}", lambda use: parameter[1] if use[0] == getter[1] else use[0], rest)
    return _TERMINATOR.sub(getter[0], rest, count=1)


def edit_functions(module: str, edit: Callable[[str], str]) -> str:
    edited = ir.FUNCTION.sub(lambda found: edit(found[0]), module)
    if edited == module:
        raise AssertionError(f"{edit.__name__} has changed nothing")
    return edited


@dataclass(frozen=True)
class Mutant:
    number: int
    kind: str
    function: str


class Instrumenter:
    """Makes a lowered module fit to be loaded into the process that emitted it."""

    def __init__(self, process):
        self.process = process
        self.mutants = []

    def module(self, text):
        text = ir.FUNCTION.sub(lambda found: "\n".join(self._function(found[1], found[0])), text)
        text = self._resolve_aliases(text)
        jumps = "".join(
            f"{name}: movabsq ${address}, %r11; jmpq *%r11; ".replace('"', r"\22")
            for name, address in self.process.symbols.items()
        )
        return (
            f'{text}\nmodule asm ".text; {jumps}"\n'
            "declare void @collect()\n@unscanned = internal global ptr null\n"
            "define internal void @forget(ptr %parent) { ret void }\n"
        )

    @staticmethod
    def _resolve_aliases(text):
        """Julia's JIT names some addresses by aliases, which a shared library cannot hold."""
        alias = re.compile(rf"^(@{ir.NAME}) = .*\balias .*?, (inttoptr \(i64 \d+ to ptr\))\n", re.M)
        addresses = dict(alias.findall(text))
        return re.sub(
            rf"@{ir.NAME}", lambda name: addresses.get(name[0], name[0]), alias.sub("", text)
        )

    def _switch(self, kind, function, of_type, normal, mutated):
        """Code for a value that is `normal` unless the new mutant is chosen, and its name."""
        number = len(self.mutants) + 1
        self.mutants.append(Mutant(number, kind, function))
        word, name = f"inttoptr (i64 {self.process.facts['mutant']} to ptr)", f"%mutant{number}"
        return name, (
            f"  {name}.word = load i64, ptr {word}\n"
            f"  {name}.on = icmp eq i64 {name}.word, {number}\n"
            f"  {name} = select i1 {name}.on, {of_type} {mutated}, {of_type} {normal}\n"
        )

    def _function(self, name, text):
        lines = text.split("\n")
        offsets = dict.fromkeys(re.findall(r"%gcframe\d*", text), 0)
        for slot in filter(None, map(_SLOT.match, lines)):
            offsets[slot[1]] = int(slot[3]) * (1 if slot[2] == "i8" else 8)
        for previous, line in itertools.pairwise(["", *lines]):
            callee = ir.callee(line)
            if phi := _PHI.match(line):
                # The worst that an undefined pointer may be.
                line = re.sub(r"\[ (undef|poison),", f"[ inttoptr (i64 4096 to {phi[1]}),", line)
            if _SAFEPOINT.match(callee) or (_FENCE in previous and "load volatile i64" in line):
                yield "  call void @collect()"
            if (store := _STORE.match(line)) and offsets.get(store[2], 0) >= _FRAME_HEADER:
                address, code = self._switch("root store", name, "ptr", store[2], "@unscanned")
                line = code + store[1] + address + store[3]
            elif (store := _COUNT.match(line)) and offsets.get(store[2]) == 0:
                count, code = self._switch("root count", name, "i64", store[1], 0)
                line = f"{code}  store i64 {count}, ptr {store[2]}"
            elif callee == "@ijl_gc_queue_root":
                target, code = self._switch("barrier", name, "ptr", callee, "@forget")
                line = code + line.replace(callee, target)
            yield line


class Process:
    """A Julia that runs julia/execute.jl."""

    def __init__(self, pipes):
        self._pipes = pipes
        tables = {"case": {}, "symbol": {}, "fact": {}}
        while line := self._read():
            kind, name, value = line.split()
            tables[kind][name] = value
        self.cases, self.symbols, self.facts = (
            list(tables["case"]),
            tables["symbol"],
            tables["fact"],
        )

    @classmethod
    @contextlib.contextmanager
    def start(cls, julia, module):
        # A child of fork() has only the calling thread.
        threads = "--threads=1" if julia.version.startswith(("1.10.", "1.11.")) else "--threads=1,0"
        command = julia.script("execute.jl", module, flags=[threads, "--gcthreads=1"])
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as pipes:
            yield cls(pipes)

    def _read(self):
        line = self._pipes.stdout.readline()
        if not line:
            raise AssertionError(f"Julia has ended with status {self._pipes.wait()}")
        return line.strip()

    def run(self, library, case, mutant=0):
        print(library, case, mutant, file=self._pipes.stdin, flush=True)
        return self._read()


class Execution(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        # A process loads a library of one name only once.
        self.numbers = itertools.count()

    def compile(self, build, process, pipeline, module, library):
        """Returns the mutants of the library."""
        done = attempt(build.tool("opt"), "-S", f"-passes={pipeline}", input=module)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        instrumenter = Instrumenter(process)
        code = library.with_suffix(".o")
        output_of(
            *(build.tool("llc"), "-O1", "-relocation-model=pic", "-filetype=obj", "-o", code),
            input=instrumenter.module(done.stdout),
        )
        output_of(find_program("g++", "c++"), "-shared", "-nostdlib", code, "-o", library)
        return instrumenter.mutants

    def check_mutants(self, process, library, case, mutants):
        own = [m for m in mutants if re.fullmatch(rf"julia_{case}_\d+", m.function)]
        for kind in _MUTATIONS.get(case.split("_")[0], ("root store",)):
            verdicts = (process.run(library, case, m.number) for m in own if m.kind == kind)
            self.assertTrue("fails with collections" in verdicts, f"no lost {kind} is noticed")

    def check_module(
        self,
        build: Build,
        process: Process,
        julia: julias.Julia,
        level: int,
        module: str,
        *,
        with_mutants: bool,
    ) -> None:
        pipeline = f"julia<level={level};{julia.options(process.facts['tls-offset'])}>"
        library = self.scratch / f"{next(self.numbers)}.so"
        mutants = self.compile(build, process, pipeline, module, library)
        for case in process.cases:
            with self.subTest(case, julia=julia.version, llvm=build.llvm, level=level):
                self.assertEqual(process.run(library, case), "agrees")
                if with_mutants:
                    self.check_mutants(process, library, case, mutants)

    def check(self, julia):
        builds, bitcode = julia.builds(), self.scratch / "cases.bc"
        with Process.start(julia, bitcode) as process:
            self.assertGreaterEqual(len(process.cases), 20)
            for build in builds:
                named = output_of(build.tool("opt"), "-S", "-passes=instnamer", bitcode)
                module = edit_functions(named, promise_zeros)
                for level in julias.LEVELS:
                    self.check_module(build, process, julia, level, module, with_mutants=True)

            # Once more, as inlining may leave it, and without the layout that the reader has added.
            module = edit_functions(module, fetch_stack_late)
            if julia.version.startswith(("1.10.", "1.11.")):
                module = module.replace("-i128:128", "")
            self.check_module(build, process, julia, 1, module, with_mutants=False)

    def test_julia_1_10(self):
        self.check(julias.pinned("1.10.4"))

    def test_newer_julias(self):
        julias.check_named(self, self.check)
        self.check(julias.pinned("1.12.5"))
