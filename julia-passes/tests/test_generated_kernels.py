"""Random Julia kernels compute on the device what they compute in Julia."""

import unittest

from gpu_tools import PTXAS
from julias import pinned
from launch.cuda import driver_environment
from support import BUILDS

from forklib.fuzz_kernels import FINDINGS, Report, Worker, describe
from forklib.library import library_path

# A kernel that stores numbers, and goes to ptxas.
SOUND = 7

# What must be reported when a pattern in its PTX is replaced.
TAMPERINGS = [
    ("differs", "and the device", r"(st\.global\.[bu]\d+\s+\[\S+\+\d+\]), %\w+;", r"\1, 77;"),
    ("differs", "only the device throws", r"(?s)(\.entry.*?)\bld\.param", r"\1exit; ld.param"),
    ("fault", "CUDA_ERROR_LAUNCH_FAILED", r"\bret;", "trap;"),
    ("rejected", "ptxas", r"\bret;", "return;"),
    ("crash", "no answer", r"\bret;", "{ again: bra again; }"),
]


class GeneratedKernels(unittest.TestCase):
    def start(self, version):
        libraries = {f"LLVM {build.llvm}": library_path(build) for build in BUILDS}
        worker = Worker(version, pinned(version).executable, libraries, driver_environment())
        self.addCleanup(worker.close)
        return worker

    def check_seeds(self, worker, seeds):
        report = Report()
        for seed in seeds:
            with self.subTest(julia=worker.version, seed=seed):
                report.add(results := worker.run(seed))
                if found := [result for result in results if result.outcome in FINDINGS]:
                    self.fail(describe(found))
        report.counts = worker.counts
        self.assertTrue(report.compares_most(), report)
        self.assertGreater(worker.counts["thrown"], 0)

    def test_julia_1_10(self):
        self.check_seeds(self.start("1.10.4"), range(1, 31))

    def test_julia_1_12(self):
        self.check_seeds(self.start("1.12.5"), range(31, 56))

    def test_notices_tampering(self):
        worker = self.start("1.10.4")
        self.assertEqual({result.outcome for result in worker.run(SOUND)}, {"same"})
        for outcome, message, *edit in TAMPERINGS:
            with self.subTest(message):
                if outcome == "rejected" and not PTXAS:
                    self.skipTest("ptxas is not installed")
                if outcome == "crash":
                    worker.patience = 2
                results = worker.run(SOUND, edit=edit)
                reports = [result.details for result in results if result.outcome == outcome]
                self.assertIn(message, "".join(reports), describe(results))
