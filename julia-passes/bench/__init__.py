"""The benchmarks behind `fork bench`."""
