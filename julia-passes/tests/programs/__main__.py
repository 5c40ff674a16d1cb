"""Prints the module that the property tests make of some seeds."""

import argparse

from .dialect import TARGETS, Dialect
from .module import generate

parser = argparse.ArgumentParser(prog="python3 -m programs", description=__doc__)
parser.add_argument("julia", choices=[f"1.{minor}" for minor in range(10, 16)])
parser.add_argument("target", choices=TARGETS)
parser.add_argument("seeds", type=int, nargs="+")
arguments = parser.parse_args()
print(generate(Dialect(int(arguments.julia[2:]), arguments.target), arguments.seeds))
