"""The HTML report, in headless Chromium; and its JavaScript, under eslint and tsc."""
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import pytest

from support import ROOT, build, function, peprof, profiled, tool

BROWSER = ROOT / "tests" / "browser"
MARKUP = "</script><img/src=x/onerror=alert(1)>&amp;"


def run(*command: Any, **options: Any) -> None:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                            timeout=600, **options)
    assert result.returncode == 0, result.stdout


def installed(name: str) -> str:
    path = shutil.which(name)
    if not path:
        pytest.fail(f"{name} is not installed; scripts/test installs it")
    return path


@pytest.fixture(scope="module")
def node_tools() -> Path:
    stamp = BROWSER / "node_modules" / ".package-lock.json"
    if not stamp.exists() or stamp.stat().st_mtime < (BROWSER / "package.json").stat().st_mtime:
        run(installed("npm"), "ci", "--no-audit", "--no-fund", cwd=BROWSER)
    return BROWSER / "node_modules" / ".bin"


def record(folder: Path, rounds: int) -> dict[str, Any]:
    built = build(BROWSER / "sample.c", flags=["-O0", "-g", f"-DROUNDS={rounds}"])
    run(tool("x86_64", "objcopy"), f"--redefine-sym=markup={MARKUP}", built, folder / "sample.exe")
    return profiled(folder, "sample.exe", MARKUP)


def test_in_chromium(node_tools: Path, tmp_path: Path) -> None:
    old = record(tmp_path, 2000)
    (tmp_path / "peprof.out").rename(tmp_path / "old.out")
    new = record(tmp_path, 3000)
    total = new["totals"]["instructions"]
    peprof("export", "--format", "html", "-o", "page.html", cwd=tmp_path)
    peprof("export", "--format", "html", "--baseline", "old.out", "-o", "change.html", cwd=tmp_path)
    for _ in range(8):
        peprof("merge", "-o", "peprof.out", *["peprof.out"] * 31, cwd=tmp_path)
    peprof("export", "--format", "html", "-o", "huge.html", cwd=tmp_path)
    assert total * 31**8 > 2**53

    figures = {
        "total": total,
        "huge": total * 31**8,
        "hot": function(new, "hot")["self"],
        "heavy": function(new, "heavy")["inclusive"],
        "growth": function(new, "hot")["self"] - function(old, "hot")["self"],
        "rounds": 300 * 10 + 7 * 3000 + 5000,
    }
    expected = {"markup": MARKUP, **{name: f"{value:,}" for name, value in figures.items()}}
    (tmp_path / "expected.json").write_text(json.dumps(expected))
    run(installed("node"), "page.test.js", cwd=BROWSER,
        env={**os.environ, "PAGES": str(tmp_path), "CHROMIUM": installed("chromium")})


def test_eslint(node_tools: Path) -> None:
    run(node_tools / "eslint", "-c", BROWSER / "eslint.config.js", "report/html", BROWSER, cwd=ROOT)


def test_types(node_tools: Path) -> None:
    run(node_tools / "tsc", "-p", BROWSER)
