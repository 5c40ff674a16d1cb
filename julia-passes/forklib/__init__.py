"""The modules behind the `fork` script."""
