"""The command line of `fork`."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import bench

from .build import LLVM_VERSIONS, RELINKED, Build
from .export import BRANCH, export
from .fuzz import FUZZERS, run_fuzzer
from .fuzz_kernels import run_generator
from .in_tree import InTreeBuild
from .lint import run_linters
from .manual import build_manual
from .system import ForkError, progress
from .tarball import make_tarball
from .testing import run_tests


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fork", description="Installs what is missing, builds the fork and runs it."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, text: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=text, description=text)
        mode = command.add_mutually_exclusive_group()
        mode.add_argument("--llvm", type=int, choices=LLVM_VERSIONS, help="the LLVM to use")
        mode.add_argument(
            "--in-tree", action="store_true", help="build all of LLVM 19.1.7, which takes hours"
        )
        command.add_argument(
            "--source", type=Path, metavar="DIR", help="an unpatched llvm-project 19.1.7"
        )
        command.add_argument(
            "--prebuilt", type=Path, metavar="DIR", help="an installed LLVM, in place of Debian's"
        )
        return command

    command = add("run", "build a tool, such as llc or opt, and run it")
    command.add_argument("tool", metavar="TOOL")
    command.add_argument("arguments", nargs=argparse.REMAINDER, metavar="ARGS")
    add("build", "build everything, or some targets").add_argument(
        "targets", nargs="*", metavar="TARGET"
    )
    add("test", "run the tests, on every LLVM unless one is named").add_argument(
        "pattern", nargs="?", default="", metavar="REGEX", help="only tests whose name matches"
    )
    add("lint", "run the linters").add_argument("paths", nargs="*", type=Path, metavar="PATH")
    add("bench", "run every benchmark, or some").add_argument(
        "names", nargs="*", metavar="NAME", help=", ".join(bench.NAMES)
    )
    command = add("fuzz", "run a fuzzer with sanitizers, or the generator of Julia kernels")
    command.add_argument("--seconds", type=int, default=1200, help="how long (default: 1200)")
    command.add_argument("fuzzer", choices=(*FUZZERS, "kernels"))
    command.add_argument(
        "arguments", nargs=argparse.REMAINDER, help="the fuzzer's flags, or findings to run again"
    )
    add("package", "pack the tools, the library and the Julia package, and print the path")
    add("docs", "build the manual with Sphinx, into build/docs")
    add("export", "put the patch series on a git tree of llvm-project").add_argument(
        "directory", type=Path, metavar="DIR", help="a new directory, or a checkout of 19.1.7"
    )
    return parser


def _dispatch(args: argparse.Namespace) -> bool:
    mode = InTreeBuild if args.in_tree else Build
    # Users want the newest GPUs, and the IR of the newest Julia.
    default = max(LLVM_VERSIONS) if args.command == "package" and not args.in_tree else RELINKED
    build = mode(args.llvm or default, args.source, args.prebuilt)
    if args.command == "run":
        tool = build.make_tool(args.tool)
        os.execv(tool, [args.tool, *args.arguments])
    if args.command == "build":
        build.make(args.targets)
        return True
    if args.command == "bench":
        bench.run_benchmarks(build, args.names)
        return True
    every = [Build(llvm, args.source) for llvm in LLVM_VERSIONS]
    builds = [build] if args.llvm or args.prebuilt or args.in_tree else every
    if args.command == "fuzz" and args.fuzzer == "kernels":
        return run_generator(builds, args.seconds, args.arguments)
    if args.command == "fuzz":
        if args.in_tree or args.llvm == RELINKED:
            raise ForkError("the fuzzers are built for LLVM 22 only")
        return run_fuzzer(args.prebuilt, args.fuzzer, args.seconds, args.arguments)
    if args.command == "package":
        print(make_tarball(build))
        return True
    if args.command == "docs":
        progress(f"the manual is at {build_manual()}")
        return True
    if args.command == "export":
        count = export(args.directory, args.source)
        progress(f"{count} commits are on the branch {BRANCH}, and in {args.directory / 'series'}")
        return True
    if args.command == "lint":
        # The plugin mode compiles every source that the fork adds.
        return run_linters(Build(args.llvm or 22, args.source, args.prebuilt), args.paths)
    return run_tests(builds, args.pattern)


def main(arguments: Sequence[str]) -> int:
    try:
        return 0 if _dispatch(_parser().parse_args(arguments)) else 1
    except (ForkError, OSError) as error:
        print(f"fork: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("fork: interrupted; the same command resumes", file=sys.stderr)
        return 130
