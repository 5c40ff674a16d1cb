"""Puts the series on a git tree of llvm-project, and writes it out as patches."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from . import series, upstream
from .series import Commit
from .system import ROOT, ForkError, progress, run

BRANCH = "julia-passes"
#: The commit below the series, and the last commit of the previous export.
BASE, EXPORTED = "refs/julia-passes/base", "refs/julia-passes/exported"
_PENDING = "refs/julia-passes/pending"
_OUTPUT = "series"
_NO_IDENTITY = ("Julia passes", "julia-passes@localhost")


def git(tree: Path, *arguments: str | Path) -> str:
    """Without a configured identity, git gets one that is plainly nobody's."""
    names = {}
    for key, default in zip(("name", "email"), _NO_IDENTITY, strict=True):
        if not _ask(tree, "config", f"user.{key}"):
            for role in ("AUTHOR", "COMMITTER"):
                variable = f"GIT_{role}_{key.upper()}"
                names[variable] = os.environ.get(variable, default)
    return run(["git", *arguments], cwd=tree, env=names).strip()


def _ask(tree: Path, *arguments: str) -> str:
    """What git answers, or nothing."""
    command = ["git", *arguments]
    done = subprocess.run(command, cwd=tree, capture_output=True, text=True, check=False)
    return done.stdout.strip()


def _revision(tree: Path, name: str) -> str:
    return _ask(tree, "rev-parse", "--verify", "--quiet", name)


@contextlib.contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    """A directory that can be renamed to `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{path.name}-", dir=path.parent) as directory:
        scratch = Path(directory, path.name)
        scratch.mkdir()
        yield scratch


def _import_upstream(tree: Path, source: Path | None) -> None:
    if source:
        ignore = shutil.ignore_patterns(".git")
        origin = upstream.source(source)
        shutil.copytree(origin, tree, symlinks=True, ignore=ignore, dirs_exist_ok=True)
    else:
        run(["tar", "-xf", upstream.archive(), "-C", tree, "--strip-components=1"])
    git(tree, "init", "--quiet", f"--initial-branch=llvmorg-{upstream.VERSION}")
    # One pack in place of 150,000 loose objects.
    fast = ["-c", "core.bigFileThreshold=0", "-c", "core.compression=1"]
    git(tree, *fast, "-c", "core.autocrlf=false", "add", "--force", "--all")
    quiet = ["-c", "gc.auto=0", "commit", "--quiet", "--no-verify", "--no-gpg-sign"]
    git(tree, *quiet, f"--message=LLVM {upstream.VERSION}")


def _find_base(tree: Path) -> str:
    """Refuses a checkout in which the export would destroy something."""
    if git(tree, "status", "--porcelain", "--untracked-files=no"):
        raise ForkError(f"{tree} has uncommitted changes; commit or stash them first")
    tip = _revision(tree, f"refs/heads/{BRANCH}")
    if tip and tip != _revision(tree, EXPORTED):
        raise ForkError(f"the branch {BRANCH} in {tree} has commits of your own; rename it first")
    if (tree / _OUTPUT).exists() and not _revision(tree, EXPORTED):
        raise ForkError(f"{tree / _OUTPUT} is in the way of the patches; move it first")
    head = git(tree, "rev-parse", "HEAD")
    return git(tree, "rev-parse", BASE) if head == _revision(tree, EXPORTED) else head


def _commits_on(tree: Path, base: str) -> list[Commit]:
    manifest, files = series.read_manifest(), series.added_files()
    with tempfile.TemporaryDirectory() as directory:
        for name in upstream.patched_names(upstream.patches()):
            if not _revision(tree, f"{base}:{name}"):
                raise ForkError(f"{tree} is not a checkout of llvm-project: it has no {name}")
            path = Path(directory, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(run(["git", "cat-file", "blob", f"{base}:{name}"], cwd=tree))
        try:
            return list(series.commits(manifest, files, Path(directory)))
        except ForkError as error:
            raise ForkError(str(error).replace(directory, str(tree))) from error


def _record(tree: Path, base: str, commits: Sequence[Commit]) -> str:
    """Makes the commits without touching the work tree. Returns the last."""

    def data(content: bytes) -> bytes:
        return b"data %d\n%s\n" % (len(content), content)

    person = git(tree, "var", "GIT_AUTHOR_IDENT").rpartition("> ")[0]
    stream = [f"reset {_PENDING}\nfrom {base}\n".encode()]
    for commit in commits:
        stream.append(f"commit {_PENDING}\ncommitter {person}> {int(time.time())} +0000\n".encode())
        stream.append(data(f"{commit.step.title}\n\n{commit.step.message.strip()}\n".encode()))
        for name, content in commit.changes.items():
            mode = "100755" if os.access(ROOT / name, os.X_OK) else "100644"
            stream += [f"M {mode} inline {name}\n".encode(), data(content)]
    command = ["git", "fast-import", "--quiet", "--force"]
    done = subprocess.run(command, cwd=tree, input=b"".join(stream), check=False)
    if done.returncode:
        raise ForkError(f"git cannot record the series in {tree}")
    tip = git(tree, "rev-parse", _PENDING)
    git(tree, "update-ref", "-d", _PENDING)
    return tip


def _write_patches(tree: Path, tip: str, commits: Sequence[Commit], output: Path) -> None:
    """The first series goes into `output`, and each other into a directory below it."""
    names = [commit.step.series for commit in commits]
    for name in dict.fromkeys(names):
        directory = output if name == names[0] else output / name
        after = len(names) - names.index(name)
        span = f"{tip}~{after}..{tip}~{after - names.count(name)}"
        git(tree, "format-patch", "--quiet", "--cover-letter", "--numbered", "-o", directory, span)
        subject, _, body = (series.MANIFEST.parent / f"{name}.txt").read_text().partition("\n\n")
        cover = directory / "0000-cover-letter.patch"
        text = cover.read_text().replace("*** SUBJECT HERE ***", subject, 1)
        cover.write_text(text.replace("*** BLURB HERE ***", body.rstrip(), 1))


def _put_series(tree: Path) -> int:
    base = _find_base(tree)
    commits = _commits_on(tree, base)
    tip = _record(tree, base, commits)
    with _scratch_beside(tree / _OUTPUT) as output:
        _write_patches(tree, tip, commits, output)
        (output / ".gitignore").write_text("*\n")
        # Only the files that differ are written, so a build of this tree stays incremental.
        git(tree, "checkout", "--quiet", "-B", BRANCH, tip)
        git(tree, "update-ref", BASE, base)
        git(tree, "update-ref", EXPORTED, tip)
        shutil.rmtree(tree / _OUTPUT, ignore_errors=True)
        output.rename(tree / _OUTPUT)
    return len(commits)


def export(tree: Path, source: Path | None = None) -> int:
    """Makes or updates the git tree `tree`. Returns the number of commits."""
    tree = tree.resolve()
    if (tree / ".git").exists():
        return _put_series(tree)
    if tree.exists() and (not tree.is_dir() or any(tree.iterdir())):
        raise ForkError(f"{tree} is neither empty nor a git checkout of llvm-project")
    # A fault in the manifest shows before minutes are spent.
    list(series.commits(series.read_manifest(), series.added_files(), upstream.source(source)))
    progress(f"making {tree} a git tree of LLVM {upstream.VERSION}")
    with _scratch_beside(tree) as scratch:
        _import_upstream(scratch, source)
        count = _put_series(scratch)
        scratch.rename(tree)
    return count
