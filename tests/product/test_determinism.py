"""A guest that looks for variation finds none, however its surroundings differ."""
import os
import pty
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Iterator

import pytest

from support import ARCHES, PEPROF, ROOT, build, exported, peprof

STDIN = bytes(random.Random(1).choices(b"abc \n", k=3000))
NOBODY = 65534


def curious(arch: str = "x86_64") -> Path:
    return build(ROOT / "tests" / "programs" / "curious.c", arch)


@pytest.fixture
def open_folder() -> Iterator[Path]:
    """A folder that another user can reach, with an installed peprof."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        subprocess.run(["cmake", "--install", PEPROF.parent, "--prefix", name], check=True,
                       stdout=subprocess.DEVNULL)
        yield Path(name)


def prepare(cwd: Path, program: Path, rng: random.Random) -> None:
    (cwd / "data").mkdir(parents=True)
    shutil.copy(program, cwd)
    for name in rng.sample("abcdefgh", 8):
        (cwd / "data" / f"{name}.txt").write_text(name * 10)
        os.utime(cwd / "data" / f"{name}.txt", (rng.randrange(2**31), rng.randrange(2**31)))
    (cwd / "stdin").write_bytes(STDIN)


def run(index: int, home: Path, program: Path) -> tuple[bytes, bytes]:
    rng = random.Random(index)
    cwd = home.joinpath(f"run {index}", *["é" * index] * (index % 4))
    prepare(cwd, program, rng)
    options: dict[str, Any] = {"cwd": cwd, "env": {
        "PATH": os.environ["PATH"], "USER": f"user{index}", "PADDING": "x" * 99 * index,
        "TZ": rng.choice(["UTC", "Asia/Tokyo", "EST5EDT"]),
        "LC_ALL": rng.choice(["C", "C.UTF-8", "de_DE.UTF-8", "tr_TR.UTF-8"])}}
    if index % 2 and os.geteuid() == 0:
        subprocess.run(["chown", "-R", str(NOBODY), cwd], check=True)
        options.update(user=NOBODY, group=NOBODY)
    command = [home / "bin" / "peprof", "-q", cwd / program.name if index % 3 else program.name]
    terminal, its_other_end = pty.openpty()
    reader = subprocess.Popen(["cat"], stdin=terminal, stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL)
    with open(cwd / "stdin", "rb") as file, open(cwd / "stdout", "wb") as output:
        with subprocess.Popen(command, stdin=subprocess.PIPE if index % 3 else file, bufsize=0,
                              stdout=its_other_end if index % 5 == 4 else output,
                              **options) as child:
            step = 211 if index % 3 == 1 else len(STDIN)
            for at in range(0, len(STDIN) if child.stdin else 0, step):
                assert child.stdin
                child.stdin.write(STDIN[at:at + step])
                time.sleep(0.003)
    os.close(terminal)
    os.close(its_other_end)
    reader.wait()
    assert child.returncode == 0
    return (cwd / "peprof.out").read_bytes(), (cwd / "gmon.out").read_bytes()


@pytest.mark.parametrize("arch", ARCHES)
def test_twenty_different_surroundings(arch: str, open_folder: Path) -> None:
    results = [run(index, open_folder, curious(arch)) for index in range(15)]
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as load:
        try:
            results += [run(index, open_folder, curious(arch)) for index in range(15, 20)]
        finally:
            load.kill()
    assert [index for index, result in enumerate(results) if result != results[0]] == []


@pytest.mark.parametrize("option, changed", [
    ("--real-clock", b"time(NULL)"), ("--real-random", b"rand_s"), ("--seed=7", b"rand_s")])
def test_variation_on_request(option: str, changed: bytes, tmp_path: Path) -> None:
    prepare(tmp_path, curious(), random.Random(0))
    usual = peprof("-q", curious(), cwd=tmp_path).stdout.splitlines()
    varied = peprof("-q", option, curious(), cwd=tmp_path).stdout.splitlines()
    assert any(line.startswith(changed) for line in set(varied) - set(usual))
    assert exported(tmp_path)["repeatable"] == option.startswith("--seed")
