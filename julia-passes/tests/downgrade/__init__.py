"""The old readers, and the inputs that llvm-downgrade is tested on."""
