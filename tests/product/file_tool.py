"""Runs programs/file_tool.c under peprof."""
from pathlib import Path
from typing import Any, Sequence

from support import build, peprof

NOT_FOUND, DENIED = "error 2", "error 5"


def file_tool() -> Path:
    return build(Path(__file__).parent / "programs" / "file_tool.c", flags=["-O0", "-municode"])


def results(cwd: Path, *words: Any, options: Sequence[Any] = (), **run: Any) -> list[str]:
    """One line for each operation."""
    result = peprof("record", "-q", "--no-gmon", *options, file_tool(), *words, cwd=cwd, **run)
    return result.stdout.decode().splitlines()


def make_files(root: Path, *names: str) -> None:
    """Each file holds its own name."""
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)
