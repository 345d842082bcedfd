"""The sample project of samples/gate, under CTest with its committed baseline."""
import json
import os
import shutil
import subprocess
from pathlib import Path

from support import BUILD, ROOT, peprof

SAMPLE = ROOT / "samples" / "gate"


def ctest(folder: Path, old: str = "", new: str = "") -> subprocess.CompletedProcess[str]:
    """Builds a copy of the sample, with one change to its source, and runs its tests."""
    shutil.copytree(SAMPLE, folder, dirs_exist_ok=True)
    source = (folder / "benchmarks.c").read_text()
    assert old in source
    (folder / "benchmarks.c").write_text(source.replace(old, new, 1))
    return subprocess.run(
        ["sh", "-ec", 'cmake -B build -G Ninja --toolchain mingw.cmake -DPEPROF_INCLUDE="$0"\n'
         "cmake --build build\n ctest --test-dir build -j 2 --output-on-failure", ROOT / "include"],
        cwd=folder, env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"},
        capture_output=True, text=True)


def test_an_unrelated_function_changes_nothing(tmp_path: Path) -> None:
    result = ctest(tmp_path, "static unsigned values", "int unrelated(int x) { return 3 * x; }\n"
                   "static unsigned values")
    assert result.returncode == 0, result.stdout + result.stderr
    changes = json.loads(peprof("diff", "--format", "json", "baseline.out", "build/benchmarks.out",
                                cwd=tmp_path).stdout)
    assert changes["functions"] == []


def test_a_slowdown_fails_by_name(tmp_path: Path) -> None:
    result = ctest(tmp_path, "sum * 31 + items[i];", "sum * 31 + items[i] + items[0];")
    assert result.returncode != 0 and "gate (Failed)" in result.stdout
    verdict = peprof("diff", "--fail-above", "0.1", "--format", "markdown", "baseline.out",
                     "build/benchmarks.out", cwd=tmp_path, status=3).stdout
    assert b"checksum" in verdict and b"insertion_sort" not in verdict.replace(b"\\", b"")
