"""The installed tree works after being moved, and needs nothing of the build."""
import subprocess
from pathlib import Path

from support import BUILD, ROOT, build


def test_relocatable(tmp_path: Path) -> None:
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tmp_path / "first"], check=True)
    tree = (tmp_path / "first").rename(tmp_path / "moved here")
    hello = build(ROOT / "tests" / "programs" / "hello.c")
    assert subprocess.check_output([tree / "bin/peprof", "-q", hello], cwd=tmp_path) == b"hello\r\n"
    collector = tree / "libexec/peprof/peprof-collector"
    libraries = subprocess.check_output(["ldd", collector], text=True)
    assert f"{tree}/libexec/peprof/libopenlibm" in libraries and str(BUILD) not in libraries
    assert (tree / "include/peprof.h").exists() and (tree / "share/doc/peprof/copyright").exists()
    assert "\\-\\-toggle\\-collect" in (tree / "share/man/man1/peprof.1").read_text()

    def completions(*words: str) -> list[str]:
        script = ('. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _peprof "$1"; '
                  'echo "${COMPREPLY[@]}"')
        return subprocess.check_output(
            ["bash", "-c", script, tree / "share/bash-completion/completions/peprof",
             tree / "bin/peprof", *words], text=True).split()

    assert completions("re") == ["record", "report"]
    assert completions("report", "--li") == ["--lines"]
    assert completions("export", "--format", "ht") == ["html"]
