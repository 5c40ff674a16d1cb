"""LLVM 19.1.7's source: fetching it, patching it and generating its tables."""

import hashlib
import re
import shutil
import tempfile
import urllib.request
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .packages import has_apt
from .system import CACHE, JOBS, PROJECT, ForkError, made_once, progress, run, write_if_changed

VERSION = "19.1.7"
DEBIAN_SHA256 = "ae498f3bc58ae2d9f64ef5f0c035c4240152bf015a5b7738b15c22e93bdc97ce"
RELEASE_SHA256 = "82401fea7b79d0078043f7598b835284d6650a75b93e64b6f761ea7b63097501"
RELEASE_URL = (
    "https://github.com/llvm/llvm-project/releases/download/"
    f"llvmorg-{VERSION}/llvm-project-{VERSION}.src.tar.xz"
)

PATCHES = PROJECT / "patches/llvm-19"

# What the patches, relinking and the tests read: a tenth of the archive.
PARTS = (
    "llvm/CMakeLists.txt",
    "llvm/docs/*.rst",
    "llvm/docs/CommandGuide/index.rst",
    "llvm/include",
    "llvm/lib/CMakeLists.txt",
    "llvm/lib/Passes",
    "llvm/lib/Support/CMakeLists.txt",
    "llvm/lib/Target/AMDGPU",
    "llvm/lib/Target/NVPTX",
    "llvm/lib/Transforms/CMakeLists.txt",
    "llvm/lib/Transforms/Utils/CMakeLists.txt",
    "llvm/test/CMakeLists.txt",
    "llvm/test/CodeGen/AMDGPU",
    "llvm/test/CodeGen/NVPTX",
    "llvm/test/Other",
    "llvm/test/lit.*",
    "llvm/tools/llc",
    "llvm/tools/opt",
    "llvm/unittests/CMakeLists.txt",
    "llvm/unittests/Transforms/CMakeLists.txt",
)

# The tables that the patched target machines include, slowest first.
_COMMON_TABLES = {
    "InstrInfo": "-gen-instr-info",
    "RegisterInfo": "-gen-register-info",
    "SubtargetInfo": "-gen-subtarget",
}
_TABLES = {
    "AMDGPU/AMDGPU": {
        "DAGISel": "-gen-dag-isel",
        **_COMMON_TABLES,
        "RegisterBank": "-gen-register-bank",
        "SearchableTables": "-gen-searchable-tables",
    },
    "AMDGPU/R600": _COMMON_TABLES,
    "NVPTX/NVPTX": _COMMON_TABLES,
}


def _download_from_debian(directory: Path) -> Path:
    """Uses a private list of source repositories, derived from the machine's binary ones."""
    entry = "deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)"
    query = ["apt-get", "indextargets", "--format", entry, "Created-By: Packages", "Origin: Debian"]
    sources = directory / "sources.list"
    sources.write_text("\n".join(sorted(set(run(query).splitlines()))) + "\n")
    (directory / "lists/partial").mkdir(parents=True)
    apt = [
        "apt-get",
        f"--option=Dir::Etc::SourceList={sources}",
        "--option=Dir::Etc::SourceParts=/dev/null",
        f"--option=Dir::State::Lists={directory / 'lists'}",
        f"--option=Dir::Cache={directory}",
    ]
    run([*apt, "update"])
    run([*apt, "source", "--download-only", "llvm-toolchain-19"], cwd=directory)
    return directory / f"llvm-toolchain-19_{VERSION}.orig.tar.xz"


def _download_release(directory: Path) -> Path:
    target = directory / "release.tar.xz"
    with urllib.request.urlopen(RELEASE_URL, timeout=60) as reply, target.open("wb") as file:
        shutil.copyfileobj(reply, file)
    return target


def _download(target: Path) -> None:
    origins = [(_download_from_debian, DEBIAN_SHA256)] if has_apt() else []
    failures = []
    for fetch, digest in [*origins, (_download_release, RELEASE_SHA256)]:
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            try:
                path = fetch(Path(scratch))
                with path.open("rb") as file:
                    if hashlib.file_digest(file, "sha256").hexdigest() != digest:
                        raise ForkError(f"{path.name} does not have the SHA-256 {digest}")
            except (ForkError, OSError) as error:
                failures.append(str(error))
                continue
            path.rename(target)
            return
    reasons = "\n".join(failures)
    raise ForkError(f"cannot download LLVM {VERSION}; name a checkout with --source\n{reasons}")


def archive() -> Path:
    path = CACHE / f"llvm-{VERSION}-archive/llvm-project.tar.xz"
    with made_once(path.parent) as missing:
        if missing:
            progress(f"downloading the source of LLVM {VERSION} (160 MB) into {path.parent}")
            path.parent.mkdir()
            _download(path)
    return path


def _key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]


def source(given: Path | None = None) -> Path:
    """An unpatched llvm-project tree, with at least `PARTS`."""
    if given:
        if not (given / "llvm/lib/Passes/PassBuilder.cpp").exists():
            raise ForkError(f"{given} is not a checkout of llvm-project")
        return given.resolve()
    tree = CACHE / f"llvm-{VERSION}-source-{_key(PARTS)}"
    with made_once(tree) as missing:
        if missing:
            tarball = archive()
            progress(f"unpacking LLVM {VERSION} into {tree}")
            tree.mkdir()
            matching = ["--wildcards", "--no-wildcards-match-slash"]
            members = [f"*/{part}" for part in PARTS]
            run(["tar", "-xf", tarball, "-C", tree, "--strip-components=1", *matching, *members])
    return tree


def tables(tree: Path, tablegen: Path) -> Path:
    """The directory with TableGen's output for the two GPU targets."""
    output = CACHE / f"llvm-{VERSION}-tables-{_key(_TABLES)}"
    with made_once(output) as missing:
        if missing:
            progress("running TableGen for NVPTX and AMDGPU")
            output.mkdir()
            commands: list[list[str | Path]] = []
            for target, actions in _TABLES.items():
                root = tree / f"llvm/lib/Target/{target}.td"
                includes = [f"-I{root.parent}", f"-I{tree}/llvm/include"]
                for table, action in actions.items():
                    result = output / f"{root.stem}Gen{table}.inc"
                    commands.append([tablegen, action, *includes, root, "-o", result])
            with ThreadPoolExecutor(JOBS) as pool:
                list(pool.map(run, commands))
    return output


def patches() -> list[Path]:
    return sorted(PATCHES.glob("*.patch"))


def patched_names(some: Sequence[Path]) -> list[str]:
    text = "".join(patch.read_text() for patch in some)
    return sorted(set(re.findall(r"^\+\+\+ b/(\S+)", text, re.M)))


def patched_files(tree: Path, some: Sequence[Path]) -> dict[str, bytes]:
    """What the patches `some` make of the files of `tree` that they change."""
    names = patched_names(some)
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        for name in names:
            write_if_changed(scratch / name, (tree / name).read_bytes())
        for patch in some:
            try:
                run(["patch", "-p1", "--fuzz=0", "--force", "--input", patch], cwd=scratch)
            except ForkError as error:
                raise ForkError(f"{tree} is not an unpatched LLVM {VERSION}: {error}") from error
        return {name: (scratch / name).read_bytes() for name in names}


def apply_patches(tree: Path, output: Path) -> list[Path]:
    """Puts the patched files, and only those, below `output`. Returns them."""
    files = patched_files(tree, patches())
    for name, content in files.items():
        write_if_changed(output / name, content)
    return [output / name for name in files]
