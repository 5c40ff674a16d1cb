"""Compiles Julia's IR for a GPU."""

from dataclasses import dataclass

from support import output_of

LEVELS = (0, 2)


@dataclass(frozen=True)
class Target:
    triple: str
    cpu: str

    def _flags(self):
        return f"-mtriple={self.triple}", f"-mcpu={self.cpu}"

    def lower(self, build, source, level, *options):
        """The IR that the back end would get."""
        passes = f"-passes=julia-device<{';'.join([f'level={level}', *options])}>"
        return output_of(build.tool("opt"), *self._flags(), passes, "-S", source)

    def compile(self, build, source, level, output, *options):
        output_of(build.tool("llc"), *self._flags(), f"-O{level}", *options, source, "-o", output)


NVPTX = Target("nvptx64-nvidia-cuda", "sm_90")
AMDGPU = Target("amdgcn-amd-amdhsa", "gfx90a")

# By the form of the IR, as the directories of the corpus name it.
TARGETS = {"ptx": NVPTX, "gcn": AMDGPU, "code_llvm": NVPTX}
