"""Launches compiled kernels, on a GPU or on the CPU, and compares what they compute.

A case (cases.py, more_cases.py) is a function of a `device.Device`. cuda.py runs it on PTX, and
cpu.py on the IR that the device pipeline hands to a back end.
"""
