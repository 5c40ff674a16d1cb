"""Runs clang/test or mlir/test against the stock tools. CMake fills in the places."""

import os
import subprocess

import lit.formats

build, stock = "@CMAKE_BINARY_DIR@", "@LLVM_PREFIX@"

config.name = "@SUITE@-@LLVM_MAJOR@"
config.test_format = lit.formats.ShTest()
config.suffixes = [".cu", ".ll", ".mlir"]
config.excludes = ["Inputs"]
config.test_source_root = "@SUITE_DIR@"
config.test_exec_root = f"{build}/@SUITE@/test"
config.llvm_shlib_dir, config.llvm_shlib_ext = f"{build}/lib", ".so"
config.environment["PATH"] = os.pathsep.join([f"{build}/bin", f"{stock}/bin", os.environ["PATH"]])
config.environment["FILECHECK_OPTS"] = "--allow-unused-prefixes=false"

# In LLVM's tree, clang has the passes by itself. -fplugin comes early enough for -mllvm to know
# their flags.
plugin = f"{build}/lib/JuliaPasses.so"
config.substitutions.append(("%clang", f"clang -fplugin={plugin} -fpass-plugin={plugin}"))

tool = {"clang": "clang", "mlir": "mlir-opt"}["@SUITE@"]
config.unsupported = not os.path.exists(f"{stock}/bin/{tool}")

targets = subprocess.check_output([f"{stock}/bin/llvm-config", "--targets-built"], text=True)
for target in targets.lower().split():
    config.available_features.add(f"{target}-registered-target")
