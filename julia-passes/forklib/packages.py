"""Installs what is missing, from Debian and from conda-forge."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from .system import CACHE, ForkError, locked, made_once, progress, run


def _missing(packages: Sequence[str]) -> list[str]:
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\\n", *packages]
    lines = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    return [package for package in packages if f"{package} installed" not in lines]


def has_apt() -> bool:
    return shutil.which("apt-get") is not None


def install_debian(packages: Sequence[str]) -> None:
    """Does nothing without apt: there the user provides the tools."""
    if not has_apt() or not _missing(packages):
        return
    with locked(CACHE / "apt"):
        missing = _missing(packages)
        if not missing:
            return
        as_root = [] if os.geteuid() == 0 else ["sudo"]
        if as_root and not shutil.which("sudo"):
            raise ForkError(f"please run, as root: apt-get install {' '.join(missing)}")
        progress(f"installing Debian packages: {' '.join(missing)}")
        apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet"]
        try:
            run([*apt, "update"])
        except ForkError as error:  # One broken third-party source must not stop us.
            progress(str(error))
        run([*apt, "install", "--yes", "--no-install-recommends", *missing])


def find_program(*names: str) -> Path:
    """The first of `names` that is on the PATH."""
    for name in names:
        if found := shutil.which(name):
            return Path(found)
    raise ForkError(f"cannot find {' or '.join(names)}; please install it")


def install_conda(name: str, *arguments: str) -> Path | None:
    """The prefix of the conda-forge environment `name`, or None if it takes a missing conda."""
    prefix = CACHE / name
    conda = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if conda is None:
        return prefix if (prefix / ".complete").exists() else None
    with made_once(prefix) as missing:
        if missing:
            progress(f"installing from conda-forge into {prefix}: {' '.join(arguments)}")
            channel = ["--override-channels", "--channel", "conda-forge"]
            run(
                [conda, "create", "--yes", "--quiet", "--prefix", str(prefix), *channel, *arguments]
            )
    return prefix
