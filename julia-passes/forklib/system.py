"""Places, progress messages, locks and child processes."""

import contextlib
import fcntl
import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

ROOT = Path(__file__).resolve().parents[2]
PROJECT = ROOT / "julia-passes"
CACHE = Path(
    os.environ.get("JULIA_PASSES_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "julia-passes"
).absolute()
JOBS = int(os.environ.get("JULIA_PASSES_JOBS") or os.cpu_count() or 1)

Command = Sequence[str | Path]


class ForkError(Exception):
    """A failure that is reported as one message, without a traceback."""


def progress(message: str) -> None:
    """Standard output belongs to the tool that `fork run` starts, so this goes to the other."""
    print(f"fork: {message}", file=sys.stderr, flush=True)


def run(
    command: Command,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    show: bool = False,
    locks: Sequence[int] = (),
) -> str:
    """Runs a command that must succeed. Returns its output, or shows it on standard error.

    `locks`, from `locked`, stay held while the command runs, even if this process is killed.
    """
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr if show else subprocess.PIPE,
            stderr=None if show else subprocess.PIPE,
            text=True,
            errors="replace",
            check=False,
            pass_fds=locks,
        )
    except OSError as error:
        raise ForkError(f"cannot run {words[0]}: {error.strerror}") from error
    if done.returncode:
        output = "" if show else f"\n{done.stdout}{done.stderr}".rstrip()
        raise ForkError(f"`{shlex.join(words)}` failed with status {done.returncode}{output}")
    return done.stdout or ""


@contextlib.contextmanager
def locked(path: Path) -> Iterator[int]:
    """Keeps other `fork` processes away from `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress(f"waiting for another fork that is working on {path}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield lock.fileno()


@contextlib.contextmanager
def made_once(directory: Path) -> Iterator[bool]:
    """Yields whether `directory` has yet to be filled. An interrupted attempt is discarded."""
    complete = directory / ".complete"
    if complete.exists():
        yield False
        return
    with locked(directory):
        missing = not complete.exists()
        if missing:
            shutil.rmtree(directory, ignore_errors=True)
        yield missing
        complete.touch()


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yields a file that becomes `path` once it is complete. The caller must hold a lock."""
    partial = path.with_name(f".{path.name}.partial")
    # By default these end the process without running the clean-up.
    endings = (signal.SIGHUP, signal.SIGTERM)
    handlers = [signal.signal(number, signal.default_int_handler) for number in endings]
    try:
        with open(partial, "wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
        for number, handler in zip(endings, handlers, strict=True):
            signal.signal(number, handler)


def write_if_changed(path: Path, content: bytes) -> None:
    """Leaves the time stamp of an unchanged file alone, so that nothing is rebuilt."""
    if not path.exists() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
