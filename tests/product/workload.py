"""Builds and records programs/workload.c, for the tests of the views, diff and the exports."""
import re
from pathlib import Path
from typing import Any

from support import ROOT, build, peprof

SOURCE = ROOT / "tests" / "product" / "programs" / "workload.c"


def record(cwd: Path, *arguments: Any, flags: tuple[str, ...] = (), arch: str = "x86_64",
           options: tuple[str, ...] = (), output: str = "peprof.out", stdin: bytes = b"",
           status: int = 0) -> None:
    program = build(SOURCE, arch, ["-O0", "-g", "-DWIN32_LEAN_AND_MEAN", f"-I{ROOT}/include",
                                   *flags])
    peprof("record", "-q", "--no-gmon", "-o", output, *options, program, *arguments, cwd=cwd,
           status=status, input=stdin)


def text(cwd: Path, *args: Any, status: int = 0) -> str:
    """What peprof printed, on stdout and then on stderr."""
    result = peprof(*args, cwd=cwd, status=status)
    return (result.stdout + result.stderr).decode()


def line_of(mark: str) -> int:
    lines = SOURCE.read_text().splitlines()
    return next(i for i, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))


def cells(row: str) -> list[str]:
    return re.split(r"  +", row.strip())


def number(figure: str) -> int:
    return int(figure.replace(",", ""))


def row_with(output: str, *words: str) -> list[str]:
    """The cells of the one row that has all the words as cells."""
    (row,) = [row for row in map(cells, output.splitlines()) if set(words) <= set(row)]
    return row
