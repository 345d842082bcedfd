"""`peprof record` as a command: its arguments, messages, output files and signals."""
import os
import resource
import select
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Iterator

import pytest

from support import BUILD, PEPROF, build, exported, function, peprof, profiled
from symbol_support import PROGRAMS, SAMPLES, with_library


@pytest.fixture
def echo() -> Path:
    return build(PROGRAMS / "echo.c")


@pytest.fixture
def waiting(echo: Path, tmp_path: Path) -> Iterator["subprocess.Popen[bytes]"]:
    """A run whose guest is waiting for input."""
    with subprocess.Popen([PEPROF, echo, "wait"], cwd=tmp_path, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stdout and run.stdout.readline() == b"wait\r\n"
        yield run
        run.kill()


def collector_of(run: "subprocess.Popen[bytes]") -> int:
    return int(subprocess.check_output(["pgrep", "-P", str(run.pid)]))


def test_arguments_after_the_program_are_the_guests(echo: Path, tmp_path: Path) -> None:
    words = ["--help", "-o", "x", "--", "", "a  b"]
    result = peprof("record", "-q", "--", echo, *words, cwd=tmp_path, status=len(words))
    assert (result.stdout.decode().splitlines(), result.stderr) == (words, b"")
    assert sorted(os.listdir(tmp_path)) == ["gmon.out", "peprof.out"]


def test_summary_gives_the_total_and_the_next_command(echo: Path, tmp_path: Path) -> None:
    said = peprof("record", "-o", "my run", echo, cwd=tmp_path).stderr.decode()
    assert f"{exported(tmp_path, 'my run')['totals']['instructions']:,} instructions" in said
    assert "peprof report 'my run'" in said


@pytest.mark.parametrize("options, cause", [
    (["--frobnicate"], "--frobnicate"),
    (["--max-memory", "12Q"], "--max-memory"),
    (["-o", "absent/x"], "cannot write absent/x"),
    (["--gmon", "."], "Is a directory"),
    (["-o", "gmon.out"], "both name gmon.out"),
    (["-o", "%z"], "unknown placeholder"),
    (["-o", "%q{UNSET_VARIABLE}"], "UNSET_VARIABLE")])
def test_mistakes_are_reported_before_the_run(options: list[str], cause: str, echo: Path,
                                              tmp_path: Path) -> None:
    result = peprof("record", *options, echo, "ran", cwd=tmp_path, status=125)
    assert cause in result.stderr.decode()
    assert (result.stdout, os.listdir(tmp_path)) == (b"", [])


def test_placeholders(echo: Path, tmp_path: Path) -> None:
    pattern = "%e-%c-%q{SHARD}-%%-%p"
    with subprocess.Popen([PEPROF, "record", "-q", "--no-gmon", "-o", pattern, echo],
                          cwd=tmp_path, env={**os.environ, "SHARD": "three"}) as run:
        assert run.wait() == 0
    assert os.listdir(tmp_path) == [f"echo-0-three-%-{run.pid}"]


def test_links_and_pipes_are_written_through(echo: Path, tmp_path: Path) -> None:
    (tmp_path / "peprof.out").symlink_to("target")
    peprof(echo, cwd=tmp_path)
    assert (tmp_path / "peprof.out").is_symlink()
    piped = peprof("record", "-o", "/dev/stdout", echo, cwd=tmp_path).stdout
    assert piped == (tmp_path / "target").read_bytes()


def test_failed_write_keeps_the_earlier_profile(echo: Path, tmp_path: Path) -> None:
    (tmp_path / "peprof.out").write_text("earlier")
    result = peprof("record", "--no-gmon", echo, cwd=tmp_path, status=125,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert b"cannot write peprof.out" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interruption_writes_the_profile_so_far(number: int, waiting: "subprocess.Popen[bytes]",
                                                tmp_path: Path) -> None:
    waiting.send_signal(number)
    assert waiting.wait(timeout=60) == 128 + number
    profile = exported(tmp_path)
    assert not profile["complete"] and function(profile, "main")["calls"] == 1


def test_crash_of_the_collector_is_an_internal_error(waiting: "subprocess.Popen[bytes]") -> None:
    os.kill(collector_of(waiting), signal.SIGABRT)
    assert waiting.wait(timeout=60) == 125
    assert waiting.stderr and b"internal error" in waiting.stderr.read()


def test_collector_dies_with_peprof(waiting: "subprocess.Popen[bytes]") -> None:
    waiting.kill()
    assert waiting.stdout and select.select([waiting.stdout], [], [], 60)[0]
    assert waiting.stdout.read() == b""  # its end of the pipe has closed


def test_collector_is_found_in_an_installed_tree(echo: Path, tmp_path: Path) -> None:
    (tmp_path / "bin").mkdir()
    command = [shutil.copy(PEPROF, tmp_path / "bin"), echo]
    alone = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert alone.returncode == 125 and b"peprof-collector" in alone.stderr
    (tmp_path / "libexec").mkdir()
    (tmp_path / "libexec" / "peprof").symlink_to(BUILD)
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_toggle_patterns_reach_dlls_and_warn_of_no_match(tmp_path: Path) -> None:
    program = with_library("x86_64", tmp_path)
    inside = function(profiled(tmp_path, program), "exported")["inclusive"]
    result = peprof("record", "-q", "--toggle-collect", "exp*t?d", "--toggle-collect", "absent",
                    program, cwd=tmp_path)
    assert result.stderr.count(b"matched no function") == 1 and b"'absent'" in result.stderr
    assert exported(tmp_path)["totals"]["instructions"] == inside


def test_children_get_files_of_their_own(echo: Path, tmp_path: Path) -> None:
    shutil.copy(echo, tmp_path)
    said = peprof("echo.exe", "spawn", cwd=tmp_path).stderr
    assert b"child 1, echo.exe" in said
    assert sorted(path.name for path in tmp_path.glob("*.out*")) == [
        "gmon.out", "gmon.out.1", "peprof.out", "peprof.out.1"]
    peprof("record", "-o", "run-%c", "echo.exe", "spawn", cwd=tmp_path)
    assert (tmp_path / "run-1").read_bytes() == (tmp_path / "peprof.out.1").read_bytes()


def test_progress_shows_on_a_terminal(tmp_path: Path) -> None:
    screen, terminal = os.openpty()
    command = [PEPROF, build(SAMPLES / "queens.c"), "16"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=terminal, env={"TERM": "xterm"}) as run:
        shown = os.read(screen, 200) if select.select([screen], [], [], 60)[0] else b""
        run.kill()
    os.close(screen)
    os.close(terminal)
    assert b" instructions" in shown
