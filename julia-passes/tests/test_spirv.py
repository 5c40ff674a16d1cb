"""Kernels that use OpenCL's built-ins become SPIR-V that is valid, and right."""

import ctypes
import itertools
import re
import shutil
import sys
from pathlib import Path

import operations
from gpu_tools import MARKER, GpuTestCase
from launch import opencl
from support import BUILDS, attempt, output_of

from forklib.julia import find_julia
from forklib.packages import find_program, install_debian

TESTS = Path(__file__).parent
EXAMPLES = TESTS.parent / "examples"
SIGNAL = TESTS / "launch/signal.ll"
TARGET = "-mtriple=spirv64-unknown-unknown"
RECURSIVE = ("callee", "deepthrow", "guardedtree", "tree")


class SpirvTest(GpuTestCase):
    def setUp(self):
        super().setUp()
        self.build = next((build for build in BUILDS if build.llvm >= 22), None)
        if not self.build:
            self.skipTest("only LLVM 22 has the SPIR-V back end")
        install_debian(["spirv-tools"])
        if not shutil.which("spirv-val"):
            self.skipTest("spirv-val is not installed")

    def compile(self, source, level):
        binary = source.with_suffix(f".{level}.spv")
        llc = self.build.tool("llc"), TARGET, f"-O{level}", "-filetype=obj"
        return attempt(*llc, f"-julia-link={SIGNAL}", source, "-o", binary), binary

    def assert_valid(self, source, level):
        done, binary = self.compile(source, level)
        self.assertEqual(done.returncode, 0, done.stderr)
        output_of("spirv-val", binary)
        return binary

    def refusal(self, source):
        done, binary = self.compile(source, 2)
        self.assertEqual((done.returncode, binary.exists()), (1, False), done.stderr)
        self.assertIn("SPIR-V cannot run this Julia code", done.stderr)
        return done.stderr


class Kernels(SpirvTest):
    def check(self, version, source, cases, levels):
        if not (julia := find_julia(version)):
            self.skipTest(f"Julia {version} is not to be had")
        capture = "--startup-file=no", "-O0", EXAMPLES / "capture.jl", "spirv", "native"
        output_of(julia, *capture, self.scratch, source)
        binaries = []
        for module in sorted(self.scratch.glob("*.ll")):
            with self.subTest(module.stem):
                if module.stem.startswith("refuse_"):
                    self.assertIn("kernels.jl:", self.refusal(module))
                elif module.stem in RECURSIVE:
                    self.assertIn("OpenCL has no recursion", self.refusal(module))
                elif module.stem == "mirror":
                    self.assertIn("waiting at a barrier", self.refusal(module))
                else:
                    binaries += [self.assert_valid(module, level) for level in levels]
        self.assertGreater(len(binaries), 20)
        with self.subTest("values"):
            runner = sys.executable, "-m", opencl.__name__, cases, version.rpartition(".")[0]
            done = attempt(*runner, *binaries, cwd=TESTS)
            if done.returncode == opencl.NO_DRIVER:
                self.skipTest(f"no OpenCL driver: {done.stdout.strip()}")
            self.assertEqual((done.returncode, done.stdout), (0, ""), done.stderr)

    def test_julia_1_10(self):
        self.check("1.10.4", EXAMPLES / "kernels.jl", "launch.cases", [2])

    def test_julia_1_12(self):
        self.check("1.12.5", EXAMPLES / "kernels.jl", "launch.cases", [0])

    def test_more_kernels(self):
        self.check("1.12.5", TESTS / "kernels/more_kernels.jl", "launch.more_cases", [2])


class Operations(SpirvTest):
    REFUSED = (
        r".*(bf16|bfloat|f128|v2i128|misaligned)|(fpto|[su]itofp).*i256|"
        r".*\.i128\.(atomic|unordered|monotonic|acquire|release|acq_rel|seq_cst)"
    )

    def write(self, names):
        path = self.scratch / "operations.ll"
        path.write_text(operations.module(names))
        return path

    def test_each_compiles_or_is_refused(self):
        names = [name for name in operations.OPERATIONS if not re.search(r"space[45]", name)]
        refused = [name for name in names if re.match(self.REFUSED, name)]
        # One at a time, because a message shows only the first few causes.
        for name in refused:
            with self.subTest(name):
                self.assertIn("operations.jl:1\n", self.refusal(self.write([name])))
        others = [name for name in names if name not in refused]
        # The back end takes a time that is quadratic in the number of functions.
        for start in range(0, len(others), 64):
            with self.subTest(first=others[start]):
                self.assert_valid(self.write(others[start : start + 64]), 2)


class Bodies(SpirvTest):
    def write(self, body, variables=""):
        path = self.scratch / "body.ll"
        path.write_text(
            f"""{variables}
            define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q) {{
              {body}
              ret void
            }}{MARKER}"""
        )
        return path

    def test_addresses_in_initial_values(self):
        g = "ptr addrspace(1)"
        start, inner = f"{g} @data", f"{g} getelementptr (i8, {g} @data, i64 8)"
        values = [start, inner, f"{g} null", f"{g} inttoptr (i64 16 to {g})"]
        values += [f"ptr addrspacecast ({value} to ptr)" for value in values]
        values += [f"ptr getelementptr (i8, {value}, i64 8)" for value in values[4:]]
        tables = [f"[8 x ptr] [{', '.join(values[4:])}]", f"[4 x {g}] [{', '.join(values[:4])}]"]
        values += [f"i64 ptrtoint ({value} to i64)" for value in (start, inner, values[5])]
        values.append(f"i64 add (i64 ptrtoint ({start} to i64), i64 3)")
        tables.append(f"{{i128, {g}}} {{i128 5, {start}}}")
        for value in values + tables:
            variables = f"""@data = addrspace(1) constant [4 x i64] [i64 1, i64 2, i64 3, i64 4]
                @table = addrspace(1) constant {value}"""
            with self.subTest(value):
                self.assert_valid(self.write(f"store {g} @table, {g} %p", variables), 0)

    def test_initial_values_that_are_refused(self):
        many = ", ".join(["ptr addrspace(2) @data"] * 16384)
        for value, cause in (
            (f"[16384 x ptr addrspace(2)] [{many}]", "too many addresses"),
            ("ptr addrspacecast (ptr addrspace(2) @data to ptr)", "pointer to constant memory"),
            ("i32 ptrtoint (ptr addrspace(2) @data to i32)", "arithmetic on addresses"),
        ):
            variables = f"@data = addrspace(2) constant i64 1\n@t = addrspace(1) constant {value}"
            with self.subTest(cause):
                self.assertIn(cause, self.refusal(self.write("", variables)))

    def test_bools(self):
        for t in ("i1", "<4 x i1>"):
            body = f"""%a = load volatile {t}, ptr addrspace(1) %p
                %b = load volatile {t}, ptr addrspace(1) %q\n"""
            for op in ("add", "sub", "mul", "udiv", "srem", "shl", "ashr", "icmp slt", "icmp uge"):
                name = op.split()[-1]
                body += f"""%{name} = {op} {t} %a, %b
                    store volatile {t} %{name}, ptr addrspace(1) %q\n"""
            for op in ("or", "and", "xor", "mul", "smin") if t != "i1" else ():
                body += f"""%all.{op} = call i1 @llvm.vector.reduce.{op}({t} %a)
                    store volatile i1 %all.{op}, ptr addrspace(1) %q\n"""
            with self.subTest(t):
                self.assert_valid(self.write(body), 0)

    def test_throw_and_barrier(self):
        declarations = """declare i64 @_Z12get_local_idj(i32)
            declare i64 @_Z12get_group_idj(i32)
            declare void @_Z7barrierj(i32)
            define internal void @check(i64 %x) noinline {
              %bad = icmp eq i64 %x, 7
              br i1 %bad, label %throw, label %done
            throw:
              call void @llvm.trap()
              unreachable
            done:
              ret void
            }"""
        own, common = (f"%x = call i64 @_Z12get_{id}_idj(i32 0)" for id in ("local", "group"))
        loaded = "%x = load i64, ptr addrspace(1) %p"
        wait, call = "call void @_Z7barrierj(i32 1)", "call void @check(i64 %x)"
        test = """%bad = icmp eq i64 %x, 7
            br i1 %bad, label %throw, label %done
            throw: call void @llvm.trap()
            unreachable
            done:"""
        loop = "br label %loop\nloop:"
        again = """%more = load volatile i1, ptr addrspace(1) %q
            br i1 %more, label %loop, label %end
            end:"""
        for steps in ([own, test, wait], [own, call, wait], [own, loop, wait, call, again]):
            with self.subTest(steps):
                source = self.write("\n".join(steps), declarations)
                self.assertIn("waiting at a barrier", self.refusal(source))
        for steps in (
            [own, wait, test],
            [own, wait, call],
            [common, test, wait],
            [loaded, test, wait],
        ):
            with self.subTest(steps):
                self.assert_valid(self.write("\n".join(steps), declarations), 2)

    def test_copy_of_no_bytes(self):
        body = "call void @llvm.memcpy(ptr addrspace(1) %p, ptr addrspace(1) %q, i64 0, i1 true)"
        self.assert_valid(self.write(body), 0)

    def test_two_casts_in_a_row(self):
        body = ""
        widths = itertools.product((8, 16, 32, 64), repeat=3)
        for n, ((a, b, c), first, second) in enumerate(itertools.product(widths, "sz", "sz")):
            if b not in (a, c):
                body += f"""%a{n} = load volatile i{a}, ptr addrspace(1) %p
                    %b{n} = {"trunc" if b < a else f"{first}ext"} i{a} %a{n} to i{b}
                    %c{n} = {"trunc" if c < b else f"{second}ext"} i{b} %b{n} to i{c}
                    store volatile i{c} %c{n}, ptr addrspace(1) %q\n"""
        self.assert_valid(self.write(body), 0)

    def test_no_vector_of_odd_integers_is_made(self):
        body = """%x = load volatile i24, ptr addrspace(1) %p
            %y = load volatile i24, ptr addrspace(1) %p\n"""
        for n, name in enumerate("xy"):
            body += f"""%w{n} = zext i24 %{name} to i32
                %m{n} = mul i32 %w{n}, %w{n}
                %q{n} = getelementptr i32, ptr addrspace(1) %q, i64 {n}
                store i32 %m{n}, ptr addrspace(1) %q{n}\n"""
        self.assert_valid(self.write(body), 2)


def _integer_operations(t, bits):
    """Each computes %r from %a and %b. %n is a valid shift, and %d a valid divisor."""

    def call(name, *arguments, result=t):
        return f"call {result} @llvm.{name}({', '.join(arguments)})"

    a, b, n = f"{t} %a", f"{t} %b", f"{t} %n"
    yield from (f"%r = {op} {a}, %b" for op in ("add", "sub", "mul", "and", "or", "xor"))
    yield from (f"%r = {op} {a}, %n" for op in ("shl", "lshr", "ashr"))
    yield from (f"%r = {op} {a}, %d" for op in ("udiv", "sdiv", "urem", "srem"))
    for predicate in ("eq", "ne", "ult", "uge", "sle", "sgt"):
        yield f"%c = icmp {predicate} {a}, %b\n%r = select i1 %c, {a}, {n}"
    for op in ("sext", "zext"):
        yield f"%w = {op} {a} to i300\n%s = lshr i300 %w, {300 - bits}\n%r = trunc i300 %s to {t}"
    yield f"%r = {call('ctpop', a)}"
    yield f"%r = {call('bitreverse', a)}"
    if bits % 16 == 0:
        yield f"%r = {call('bswap', a)}"
    if bits == 64:
        lanes = f"%s = trunc {a} to i8\n%v = bitcast i8 %s to <8 x i1>\n"
        yield f"{lanes}store <8 x i1> %v, ptr %pr\n%l = load i8, ptr %pr\n%r = zext i8 %l to {t}"
        yield (
            "%v = load <8 x i1>, ptr %pa\n%u = load <8 x i1>, ptr %pb\n"
            f"%m = mul <8 x i1> %v, %u\n%l = bitcast <8 x i1> %m to i8\n%r = zext i8 %l to {t}"
        )
        for op in ("and", "or", "xor", "smin", "umin"):
            reduced = call(f"vector.reduce.{op}", "<8 x i1> %v", result="i1")
            yield f"{lanes}%c = {reduced}\n%r = zext i1 %c to {t}"
    if bits in (64, 128):
        yield (
            f"%v = bitcast {a} to <2 x i{bits // 2}>\n"
            f"%w = insertelement <2 x i{bits // 2}> %v, i{bits // 2} 7, i32 1\n"
            f"%r = bitcast <2 x i{bits // 2}> %w to {t}"
        )
    yield from (f"%r = {call(name, a, 'i1 false')}" for name in ("abs", "ctlz", "cttz"))
    for name in ("smin", "umax", "scmp", "ucmp", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"):
        yield f"%r = {call(name, a, b)}"
    yield from (f"%r = {call(name, a, n)}" for name in ("sshl.sat", "ushl.sat"))
    yield from (f"%r = {call(name, a, b, b)}" for name in ("fshl", "fshr"))
    for sign, op in itertools.product("su", ("add", "sub", "mul")):
        pair = f"{{{t}, i1}}"
        yield (
            f"%p = {call(f'{sign}{op}.with.overflow', a, b, result=pair)}\n"
            f"%v = extractvalue {pair} %p, 0\n%c = extractvalue {pair} %p, 1\n"
            f"%f = sext i1 %c to {t}\n%r = xor {t} %v, %f"
        )
    yield (
        f"switch {a}, label %end [{t} -1, label %one {t} 1, label %one]\none:\nbr label %end\n"
        f"end:\n%r = phi {t} [%b, %one], [%a, %top]"
    )


class Integers(SpirvTest):
    """What is computed in words, run on the host, against the host's own code for the original."""

    MUL_HI = """
        define i64 @_Z6mul_himm(i64 %a, i64 %b) {
          %x = zext i64 %a to i128
          %y = zext i64 %b to i128
          %p = mul i128 %x, %y
          %h = lshr i128 %p, 64
          %r = trunc i128 %h to i64
          ret i64 %r
        }"""

    def load(self, name, text):
        code, library = self.scratch / f"{name}.o", self.scratch / f"{name}.so"
        text = re.sub(r"(?m)^(target .*|declare .*mul_hi.*)$", "", text) + self.MUL_HI
        llc = self.build.stock / "bin/llc", "-O0", "-relocation-model=pic", "-filetype=obj"
        output_of(*llc, "-o", code, input=text)
        output_of(find_program("cc", "clang-22"), "-shared", code, "-o", library)
        return ctypes.CDLL(library)

    def check(self, bits):
        t = f"i{bits}"
        bodies = list(_integer_operations(t, bits))
        original = "".join(
            f"""define void @f{number}(ptr %pr, ptr %pa, ptr %pb) {{
            top:
              %a = load {t}, ptr %pa, align 1
              %b = load {t}, ptr %pb, align 1
              %n = urem {t} %b, {bits}
              %next = add {t} %b, 1
              %bad = icmp ult {t} %next, 2
              %d = select i1 %bad, {t} -3, {t} %b
              {body}
              %wide = zext {t} %r to i320
              store i320 %wide, ptr %pr, align 1
              ret void
            }}\n"""
            for number, body in enumerate(bodies)
        )
        opt = self.build.tool("opt"), TARGET, "-S", "-passes=jl-device-finish<julia=1.12>"
        lowered = output_of(*opt, input=original)
        widths = set(re.findall(r"\bi(\d+)\b", lowered))
        self.assertLessEqual(widths, {"1", "8", "16", "32", "64"})
        ours, theirs = self.load(f"ours{bits}", lowered), self.load(f"theirs{bits}", original)

        edges = {
            sign * (2**k + d) for k in (0, 63, 64, bits - 1) for d in (-1, 0) for sign in (1, -1)
        }
        values = [(v % 2**bits).to_bytes(32, "little") for v in (*edges, 3**150, -(7**40), 70)]
        pairs = list(itertools.product(dict.fromkeys(values), repeat=2))

        def results(function):
            result = ctypes.create_string_buffer(40)
            for a, b in pairs:
                function(result, a, b)
                yield result.raw

        for number, body in enumerate(bodies):
            with self.subTest(body):
                both = zip(results(ours[f"f{number}"]), results(theirs[f"f{number}"]), strict=True)
                self.assertEqual([p for p, (x, y) in zip(pairs, both, strict=True) if x != y], [])

    def test_narrow(self):
        self.check(5)
        self.check(56)

    def test_native(self):
        self.check(64)

    def test_wide(self):
        self.check(65)
        self.check(128)
        self.check(256)
