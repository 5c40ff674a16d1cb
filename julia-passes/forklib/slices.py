"""Cuts the files that list other files down to what a commit of the series already has.

A list of sources, the pass registry and the manual all grow with the series. The repository holds
their last state only, and an earlier one follows from the other files that exist by then.
"""

import posixpath
import re
from collections.abc import Callable, Mapping
from functools import cached_property

REGISTRY = "llvm/include/llvm/Passes/JuliaPassRegistry.def"
_REGISTERED_HEADERS = "llvm/include/llvm/Passes/JuliaPasses.h"

_INCLUDE = r'^#include "(.+?)"\n'
_REGISTRY_ENTRY = r"^[A-Z_]+_PASS\w*\(.*\n(?: .*\n)*"

# The pipeline `julia` counts where it has options or ends a quotation.
PASS_NAME = r"\bjl-[a-z0-9-]*[a-z0-9]|\bjulia-device\b|\bjulia(?=[<'\"])"


def _keep(text: str, entry: str, wanted: Callable[[re.Match[str]], bool]) -> str:
    """Removes the entries that are not wanted, and a paragraph that loses all of its own."""
    paragraphs = []
    for paragraph in re.split(r"(?<=\n)\n", text):
        rest = re.sub(entry, lambda found: found[0] if wanted(found) else "", paragraph, flags=re.M)
        if rest == paragraph or re.search(entry, rest, re.M):
            paragraphs.append(rest)
    return "\n".join(paragraphs)


def _classes(text: str) -> set[str]:
    return set(re.findall(r"\b[A-Z]\w*Pass\b", text))


def _defined_passes(files: Mapping[str, bytes]) -> set[str]:
    sources = b"".join(text for path, text in files.items() if path.endswith(".cpp"))
    return {name.decode() for name in re.findall(rb"(\w+Pass)::(?:run|lower)\(", sources)}


def resolve(origin: str, name: str) -> str:
    """The path of the file that the file `origin` calls `name`."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin), name))


class Stage:
    """The files that exist after some commit, among `everything` that the repository has."""

    def __init__(self, present: Mapping[str, bytes], everything: Mapping[str, bytes]) -> None:
        self._present = present
        self._everything = everything

    def comes_later(self, path: str) -> bool:
        return path in self._everything and path not in self._present

    def header_comes_later(self, origin: str, name: str) -> bool:
        return self.comes_later(resolve(origin, name)) or self.comes_later(f"llvm/include/{name}")

    @cached_property
    def _registry(self) -> str:
        later = _defined_passes(self._everything) - _defined_passes(self._present)
        text = self._without_later_headers(REGISTRY, self._present.get(REGISTRY, b"").decode())
        return _keep(text, _REGISTRY_ENTRY, lambda entry: not later & _classes(entry[0]))

    @cached_property
    def later_passes(self) -> set[str]:
        """The names that the registry does not have yet."""
        final = self._everything[REGISTRY].decode()
        return set(re.findall(PASS_NAME, final)) - set(re.findall(PASS_NAME, self._registry))

    def _without_later_headers(self, path: str, text: str) -> str:
        return _keep(text, _INCLUDE, lambda line: not self.header_comes_later(path, line[1]))

    def _page(self, path: str, text: str) -> str:
        def describes_later_passes(section: str) -> bool:
            names = set(re.findall(PASS_NAME, section.partition("\n")[0]))
            return section.startswith("## ") and bool(names) and names <= self.later_passes

        def is_later(name: str) -> bool:
            return self.comes_later(resolve(path, name))

        sections = re.split(r"^(?=## )", text, flags=re.M)
        text = "".join(section for section in sections if not describes_later_passes(section))
        text = _keep(text, r"^([\w./-]+)\n", lambda m: not is_later(f"{m[1]}.md"))
        link = r"\[([^\]]*)\]\(([^)#]+)[^)]*\)"
        return re.sub(link, lambda m: m[1] if is_later(m[2]) else m[0], text).rstrip("\n") + "\n"

    def content(self, path: str) -> bytes:
        """What the file `path` holds at this stage."""
        whole = self._present[path]
        if path == REGISTRY:
            return self._registry.encode()
        if path == _REGISTERED_HEADERS:
            return self._without_later_headers(path, whole.decode()).encode()
        if path.endswith(".md"):
            return self._page(path, whole.decode()).encode()
        if path.endswith(("CMakeLists.txt", ".cmake")):
            lines = whole.decode().splitlines(keepends=True)
            kept = [line for line in lines if not self.comes_later(resolve(path, line.strip()))]
            return "".join(kept).encode()
        return whole
