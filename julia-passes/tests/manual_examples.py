"""Finds the examples of a page, and runs them as its reader would.

- A block whose first line is a comment with only a file's name, such as `; f.ll`, is that file.
- In a `console` block, each line after `$` is a command, and the lines below it are its output.
  It has to fail if, and only if, one of those has `error:`.
- The other `julia` blocks run in one process. A `text` block that comes next has what one prints,
  or the exception that it throws.

A page may leave lines of an output out, and `...` stands for any part of a line. Blocks of other
kinds, such as `sh`, are not run. Neither is `fork`.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from support import attempt

_END, _THROWN = "<end of example>", "<thrown>"
_DRIVER = f"""
for file in ARGS
    try
        include(abspath(file))
    catch thrown
        Libc.flush_cstdio()
        println("\\n{_THROWN}")
        showerror(stdout, thrown isa LoadError ? thrown.error : thrown)
    end
    Libc.flush_cstdio()
    println("\\n{_END}")
    flush(stdout)
end
"""


@dataclass(frozen=True)
class Example:
    code: str
    shown: str

    def check(self, printed: str, *, failed: bool, should_fail: bool) -> None:
        if failed != should_fail:
            raise AssertionError(f"{self.code}\n{'failed' if failed else 'succeeded'}:\n{printed}")
        remaining = iter(" ".join(line.split()) for line in printed.splitlines())
        for line in filter(str.strip, self.shown.splitlines()):
            pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
            if line.strip() != "..." and not any(re.fullmatch(pattern, got) for got in remaining):
                raise AssertionError(f"{self.code}\ndid not print\n{line}\nbut\n{printed}")


class Page:
    def __init__(self, text: str) -> None:
        self.files: dict[str, str] = {}
        self.commands: list[Example] = []
        self.julia: list[Example] = []
        blocks = re.findall(r"^```(\S*)\n(.*?)^```$", text, re.M | re.S)
        for (kind, body), (next_kind, next_body) in zip(
            blocks, [*blocks[1:], ("", "")], strict=False
        ):
            if name := re.match(r"[#;] ([\w-]+\.(?:jl|ll))\n", body):
                self.files[name[1]] = body
            elif kind == "console":
                found = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", body, re.M)
                self.commands += [Example(*parts) for parts in found]
            elif kind == "julia":
                self.julia.append(Example(body, next_body if next_kind == "text" else ""))

    def run_commands(self, directory: Path, environment: dict[str, str]) -> None:
        for name, body in self.files.items():
            (directory / name).write_text(body)
        for example in self.commands:
            # The tools are built already, and the tests must not start themselves.
            command = example.code.removeprefix("julia-passes/fork run ")
            if "julia-passes/fork " in command:
                continue
            script = f"exec 2>&1; set -o pipefail; {command}"
            done = attempt("bash", "-c", script, cwd=directory, env=environment)
            example.check(
                done.stdout, failed=done.returncode != 0, should_fail="error:" in example.shown
            )


def run_julia(
    examples: list[Example], julia: list[str], directory: Path, environment: dict[str, str]
) -> None:
    files = [directory / f"example{number}.jl" for number in range(len(examples))]
    for file, example in zip(files, examples, strict=True):
        file.write_text(example.code)
    done = attempt(*julia, "-e", _DRIVER, *files, env=environment, timeout=1800)
    if done.returncode:
        raise AssertionError(done.stdout + done.stderr)
    check_julia(examples, done.stdout)


def check_julia(examples: list[Example], output: str) -> None:
    for example, printed in zip(examples, output.split(_END)[:-1], strict=True):
        throws = re.search(r"^(Compile|InvalidIR|Kernel)\w+: ", example.shown, re.M) is not None
        example.check(printed, failed=_THROWN in printed, should_fail=throws)
