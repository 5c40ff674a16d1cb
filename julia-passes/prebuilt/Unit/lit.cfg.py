"""Runs llvm/unittests, from the directory that CMake copies this file to."""

import os

import lit.formats

config.name = "LLVM-@LLVM_MAJOR@-Unit"
config.test_format = lit.formats.GoogleTest(".", "Tests")
config.test_source_root = config.test_exec_root = os.path.dirname(__file__)
