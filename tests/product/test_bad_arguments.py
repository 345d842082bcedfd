"""Every stub is called with bad arguments, and the host neither crashes nor hangs.

Under the sanitizers this also finds stray accesses, undefined arithmetic and leaks.
"""
import os
import resource
import shutil
import struct
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from support import ARCHES, ROOT, build, peprof
from test_sandbox import LANDLOCK

Stub = tuple[str, str]

PROGRESS = struct.Struct("<4I")  # as in bad_arguments.c
STUBS_PER_RUN = 24
LARGEST_FILE = 16 << 20
SIGNS_OF_HARM = ["internal error", "Sanitizer", "runtime error:", "CRITICAL **", "WARNING **"]


@dataclass
class Campaign:
    program: Path
    folder: Path
    attempts: int  # for each stub
    endings: int  # of the whole run, after which the rest of a stub's attempts are dropped
    calls: int = 0
    faults: int = 0
    findings: list[str] = field(default_factory=list)

    def record(self, stubs: list[Stub], work: Path) -> str:
        """Runs the guest in the folder work, and returns what peprof said."""
        try:
            result = peprof(
                "record", "-q", "--no-gmon", "-o", os.devnull, "--max-memory", "256M",
                *(["--sandbox"] if LANDLOCK else []), shutil.copy(self.program, work),
                self.attempts, *(word for stub in stubs for word in stub),
                cwd=work, status=None, timeout=120, env={**os.environ, "TMPDIR": str(work.parent)},
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE,) * 2))
        except subprocess.TimeoutExpired:
            return "internal error: the host hangs"
        if result.returncode < 0:
            return f"internal error: signal {-result.returncode}"
        return result.stderr.decode(errors="replace")

    def run(self, stubs: list[Stub], attempt: int) -> tuple[int, int, bool]:
        """Starts at an attempt of the first stub.

        Returns the stub and attempt at which the run ended, and whether that stub is surely the
        cause: an earlier one may have left a bad handler or timer behind.
        """
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            work = Path(scratch, "work")
            (work / "folder").mkdir(parents=True)
            (work / "file").write_text("12 words\nin two lines\n")
            (work / "progress").write_bytes(PROGRESS.pack(0, attempt, 0, 0))
            said = self.record(stubs, work)
            done, attempt, calls, faults = PROGRESS.unpack((work / "progress").read_bytes())
        assert done <= len(stubs) and calls <= self.attempts * len(stubs), \
            f"one of {stubs} overwrote the progress: {said}"
        assert calls or attempt >= self.attempts, f"{stubs[0]} was never called: {said}"
        self.calls += calls
        self.faults += faults
        dll, name = stubs[min(done, len(stubs) - 1)]
        if any(sign in said for sign in SIGNS_OF_HARM):
            self.findings.append(f"{dll}!{name}, attempt {attempt}: {said[-6000:]}")
        return done, attempt, done == 0 or (done < len(stubs) and name in said)

    def run_all(self, stubs: list[Stub]) -> None:
        """Starts the guest again wherever a stub ends the run, as exit() must."""
        first = attempt = endings = 0
        while first < len(stubs):
            done, attempt, is_cause = self.run(stubs[first:first + STUBS_PER_RUN], attempt)
            first += done
            endings = (0 if done else endings) + is_cause
            attempt += is_cause
            if endings == self.endings:
                first, attempt, endings = first + 1, 0, 0


def declared_stubs(cwd: Path) -> list[Stub]:
    lines = peprof("check", "--list", cwd=cwd).stdout.decode().splitlines()
    return [(dll, name) for dll, name in map(str.split, lines)]


@pytest.mark.parametrize("arch", ARCHES)
@pytest.mark.parametrize("runtime, attempts, endings", [
    ("ucrtbase.dll", 160, 1),
    pytest.param("ucrtbase.dll", 1000, 30, marks=pytest.mark.slow),
    pytest.param("msvcrt.dll", 1000, 30, marks=pytest.mark.slow)])
def test_every_stub(runtime: str, attempts: int, endings: int, arch: str, tmp_path: Path) -> None:
    stubs = [(dll.replace("ucrtbase.dll", runtime), name) for dll, name in declared_stubs(tmp_path)]
    program = build(ROOT / "tests" / "programs" / "bad_arguments.c", arch,
                    ["-O1", "-s", "-fno-builtin", "-fno-omit-frame-pointer"])
    campaign = Campaign(program, tmp_path, attempts, endings)
    campaign.run_all(stubs)
    print(f"{len(stubs)} stubs, {campaign.calls} calls, {campaign.faults} exceptions")
    assert not campaign.findings, "\n".join(campaign.findings)
    assert campaign.calls > 0.8 * attempts * len(stubs) and campaign.faults > len(stubs)
