"""Turns the repository's files and series/manifest.toml into commits."""

import itertools
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from . import upstream
from .slices import Stage
from .system import PROJECT, ROOT, ForkError

MANIFEST = PROJECT / "series/manifest.toml"
_TREES = ("llvm", "clang", "mlir")


@dataclass(frozen=True)
class Edit:
    """A commit's change to a file that an earlier commit added."""

    file: str
    match: str
    before: str = ""


@dataclass(frozen=True)
class Step:
    """What the manifest says of one commit."""

    series: str
    title: str
    message: str
    files: Sequence[str] = ()
    patches: Sequence[str] = ()
    edits: Sequence[Edit] = ()


@dataclass(frozen=True)
class Manifest:
    steps: Sequence[Step]
    #: From a pattern to the reason why its files are in no commit.
    omitted: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Commit:
    step: Step
    #: The new content of each file that the commit adds or changes.
    changes: Mapping[str, bytes]
    stage: Stage


def read_manifest(path: Path = MANIFEST) -> Manifest:
    try:
        table = tomllib.loads(path.read_text())
        steps = [
            Step(**{"series": name, **entry, "edits": [Edit(**e) for e in entry.get("edits", ())]})
            for name, entries in table["series"].items()
            for entry in entries
        ]
    except (tomllib.TOMLDecodeError, KeyError, TypeError) as error:
        raise ForkError(f"{path}: {error}") from error
    return Manifest(steps, table.get("omitted", {}))


def added_files() -> dict[str, bytes]:
    """The files that the fork adds to llvm-project, by their paths there."""
    paths = sorted(path for tree in _TREES for path in (ROOT / tree).rglob("*") if path.is_file())
    wanted = [path for path in paths if "__pycache__" not in path.parts]
    return {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in wanted}


def _expand(pattern: str) -> list[str]:
    """Spells out each `{a,b}`."""
    if group := re.search(r"\{([^{}]*)\}", pattern):
        head, tail = pattern[: group.start()], pattern[group.end() :]
        return [word for choice in group[1].split(",") for word in _expand(head + choice + tail)]
    return [pattern]


def _assign(manifest: Manifest, paths: Sequence[str]) -> list[list[str]]:
    """The files of each step. A file belongs to the first step that names it."""
    free = list(paths)

    def take(patterns: Sequence[str]) -> list[str]:
        taken = []
        for pattern in itertools.chain.from_iterable(map(_expand, patterns)):
            found = [path for path in free if fnmatchcase(path, pattern)]
            if not found:
                raise ForkError(f"{MANIFEST}: no file is left that matches {pattern}")
            taken += found
            free[:] = [path for path in free if path not in found]
        return taken

    take(list(manifest.omitted))
    assigned = [take(step.files) for step in manifest.steps]
    if free:
        raise ForkError(f"{MANIFEST} puts these files in no commit: {', '.join(free)}")
    return assigned


def _check_patches(manifest: Manifest) -> None:
    named = sorted(name for step in manifest.steps for name in step.patches)
    if named != [patch.name for patch in upstream.patches()]:
        odd = [patch.name for patch in upstream.patches() if named.count(patch.name) != 1]
        odd += [name for name in named if not (upstream.PATCHES / name).exists()]
        raise ForkError(f"{MANIFEST} must name each patch that exists once: {', '.join(odd)}")


def _undo(edit: Edit, content: bytes) -> bytes:
    text, count = re.subn(edit.match, edit.before, content.decode(), flags=re.M)
    if not count:
        raise ForkError(f"{MANIFEST}: nothing in {edit.file} matches {edit.match!r}")
    return text.encode()


def commits(manifest: Manifest, files: Mapping[str, bytes], tree: Path) -> Iterator[Commit]:
    """The commits that add `files` to the unpatched `tree`, in order."""
    _check_patches(manifest)
    added: list[str] = []
    patches: list[Path] = []
    state: dict[str, bytes] = {}
    assigned = _assign(manifest, list(files))
    for index, step in enumerate(manifest.steps):
        for edit in step.edits:
            if edit.file not in added:
                raise ForkError(f"{MANIFEST}: {step.title} edits {edit.file} before it is added")
        added += assigned[index]
        present = {path: files[path] for path in added}
        for later in reversed(manifest.steps[index + 1 :]):
            for edit in later.edits:
                if edit.file in present:
                    present[edit.file] = _undo(edit, present[edit.file])
        stage = Stage(present, files)
        now = {path: stage.content(path) for path in added}
        if step.patches:
            patches += [upstream.PATCHES / name for name in step.patches]
            now |= upstream.patched_files(tree, patches)
        changes = {path: text for path, text in now.items() if state.get(path) != text}
        state |= changes
        yield Commit(step, changes, stage)
