"""Runs the programs of GCC's g++.dg/eh that are meant to be run, from Debian's gcc-12-source.

Some of them assume a system other than Windows, so one that fails counts only if Wine runs it.
"""
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from support import ARCHES, CACHE, build, peprof, wine
from test_torture import SOURCE_PACKAGE, failure

SUITE = CACHE / "gcc-eh"


def sources() -> list[Path]:
    if not SUITE.exists():
        draft = SUITE.with_suffix(".draft")
        draft.mkdir(parents=True, exist_ok=True)
        (archive,) = SOURCE_PACKAGE.glob("gcc-*.tar.xz")
        subprocess.run(["tar", "-xf", archive, "-C", draft, "--strip-components=5", "--wildcards",
                        "*/gcc/testsuite/g++.dg/eh"], check=True)
        draft.replace(SUITE)
    return [source for source in sorted(SUITE.glob("*.C"))
            if re.search(rb"dg-do\s+run", source.read_bytes())]


def flags(source: Path) -> list[str]:
    """The options that do not depend on the target. Many programs need a dialect before C++17."""
    text = source.read_text(errors="replace")
    options = re.findall(r'dg-(?:additional-)?options "([^"]*)"\s*\}', text)
    more = re.findall(r'dg-additional-sources "([^"]*)"', text)
    return ["-std=gnu++14", "-w", "-static", "-s", *" ".join(options).split(),
            *(str(source.with_name(name)) for name in more)]


def outcome(source: Path, arch: str, cwd: Path) -> tuple[str, str]:
    try:
        program = build(source, arch, flags(source), compiler=[f"{arch}-w64-mingw32-g++-posix"])
    except subprocess.CalledProcessError:
        return "do not build", source.name
    why = failure(peprof, "record", "-q", "--no-gmon", program, cwd=cwd, status=None)
    if why is None:
        return "pass", source.name
    if failure(wine, program, cwd=cwd):
        return "fail under Wine too", source.name
    return "fail", f"{source.name}: {why}"


@pytest.mark.slow
@pytest.mark.parametrize("arch", ARCHES)
def test_gcc_eh(arch: str, tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    programs: dict[str, list[str]] = defaultdict(list)
    for source in sources():
        kind, detail = outcome(source, arch, tmp_path)
        programs[kind].append(detail)
    with capsys.disabled():
        for kind, names in programs.items():
            print(f"\n{arch}: {len(names)} {kind}", *(names if kind != "pass" else []))
    assert not programs["fail"], "\n".join(programs["fail"])
    assert len(programs["pass"]) > 50
