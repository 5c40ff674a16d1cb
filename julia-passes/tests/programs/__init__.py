"""Random programs in Julia's dialect of IR, and a small runtime that runs them.

`python3 -m programs --help`, in the directory above, tells how to print one.
"""
