"""The kernels of tests/corpus, and the GPUs that they are for."""

from pathlib import Path

from .system import PROJECT

CORPUS = PROJECT / "tests/corpus"


def target_flags(processor: str) -> list[str]:
    """What llc and opt need to be told, for a processor such as sm_90 or gfx90a."""
    triple = "nvptx64-nvidia-cuda" if processor.startswith("sm_") else "amdgcn-amd-amdhsa"
    return [f"-mtriple={triple}", f"-mcpu={processor}"]


def processors(module: Path) -> tuple[str, str]:
    return ("gfx90a", "gfx1100") if module.parent.name == "gcn" else ("sm_90", "sm_80")


def modules(pattern: str = "*/*/*", *, refused: bool = False) -> list[Path]:
    """The modules that match JULIA/FORM/KERNEL, and that must compile or must not."""
    found = sorted(CORPUS.glob(f"{pattern}.ll"))
    return [path for path in found if path.name.startswith("refuse_") == refused]


def label(module: Path) -> str:
    return str(module.relative_to(CORPUS).with_suffix(""))
