"""Runs llvm/test against a build that reuses a prebuilt LLVM. CMake fills in the places."""

import os
import subprocess
import sys

import lit.formats

build, stock = "@CMAKE_BINARY_DIR@", "@LLVM_PREFIX@"

config.name = "LLVM-@LLVM_MAJOR@"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = "@FORK_LLVM_DIR@/test"
config.test_exec_root = f"{build}/test"
config.llvm_tools_dir = f"{build}/bin"
config.environment["PATH"] = os.pathsep.join([f"{build}/bin", f"{stock}/bin", os.environ["PATH"]])
# As in LLVM's own configuration.
config.environment["FILECHECK_OPTS"] = "--allow-unused-prefixes=false"
config.substitutions.append(("%python", f'"{sys.executable}"'))
config.available_features.add("julia")
# The tests run on more than one LLVM. `%if llvm-22 %{...%}` tells the plugin from the patched tree.
config.available_features.add("llvm-@LLVM_MAJOR@")

targets = subprocess.check_output([f"{stock}/bin/llvm-config", "--targets-built"], text=True)
for target in targets.lower().split():
    config.available_features.add(f"{target}-registered-target")
