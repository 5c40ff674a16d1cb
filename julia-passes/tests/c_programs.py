"""Builds C programs against libLLVMGPU."""

from support import output_of

from forklib.library import library_path
from forklib.packages import find_program
from forklib.system import ROOT


def build_program(build, source, program):
    stock = output_of(build.stock / "bin/llvm-config", "--includedir").strip()
    library = library_path(build)
    output_of(
        find_program("cc", "clang-22"),
        *("-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/llvm/include", "-isystem", stock),
        *(source, library, f"-Wl,-rpath,{library.parent}", "-o", program),
    )
    return program
