"""Sphinx's settings for the pages that the fork adds. In LLVM's tree, LLVM's own apply."""

from docutils.nodes import make_id

project = "LLVM for Julia"
extensions = ["myst_parser"]
include_patterns = ["llvm/docs/**", "clang/docs/**", "mlir/docs/**"]
exclude_patterns = ["build"]
root_doc = "llvm/docs/Julia/index"
html_show_copyright = False

# The anchors that LLVM's settings give.
myst_heading_anchors = 6
myst_heading_slug_func = make_id
