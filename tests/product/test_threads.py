"""Counts stay exact across threads and fibers, and the schedule is the same every time."""
import re
from pathlib import Path
from typing import Any

import pytest

from support import ARCHES, build, calls, exported, function, peprof

SOURCE = Path(__file__).parent / "programs" / "scheduling.c"


@pytest.fixture(params=ARCHES)
def program(request: pytest.FixtureRequest) -> Path:
    return build(SOURCE, request.param, ["-O0", "-g"])


def play(cwd: Path, *args: Any) -> list[str]:
    return peprof("record", "-q", *args, cwd=cwd).stdout.decode().split()


def test_a_million_thread_switches(program: Path, tmp_path: Path) -> None:
    play(tmp_path, program, "switches", 1)
    once = exported(tmp_path)
    rounds = 500_000
    play(tmp_path, program, "switches", rounds)
    profile = exported(tmp_path)
    assert calls(profile, "pinger", "ping") == calls(profile, "ponger", "pong") == rounds
    assert calls(profile, "ping", "leaf") == 2 * rounds
    assert calls(profile, "pong", "leaf") == rounds
    for name in "ping", "pong", "leaf":
        for cost in "self", "inclusive":
            assert function(profile, name)[cost] == rounds * function(once, name)[cost]


def test_cost_by_thread(program: Path, tmp_path: Path) -> None:
    play(tmp_path, program, "switches", 100_000)
    profile = exported(tmp_path)
    report = peprof("report", "--threads", cwd=tmp_path).stdout.decode()
    (row,) = [line for line in report.splitlines() if "the pinger" in line]
    shown = max(int(figure.replace(",", "")) for figure in re.findall(r"\d[\d,]*", row))
    # The thread also runs the C runtime's TLS callbacks.
    assert 0 <= shown - function(profile, "pinger")["inclusive"] < 1000


def test_fiber_switches(program: Path, tmp_path: Path) -> None:
    rounds = 1000
    play(tmp_path, program, "fibers", rounds)
    profile = exported(tmp_path)
    assert calls(profile, "fibers", "resume") == calls(profile, "resume", "leaf") == 2 * rounds
    assert calls(profile, "fiber_body", "descend") == 2 * rounds
    assert calls(profile, "descend", "descend") == 3 * rounds
    assert calls(profile, "descend", "leaf") == 5 * (rounds - 1)
    leaf, resume = function(profile, "leaf"), function(profile, "resume")
    # What a fiber does is not charged to the one that switched to it.
    assert resume["inclusive"] == resume["self"] + 2 * rounds * leaf["self"] // leaf["calls"]


def test_spin_waits_end_and_the_seed_decides_the_schedule(program: Path, tmp_path: Path) -> None:
    def spun(seed: int) -> int:
        assert play(tmp_path, "--seed", seed, program, "spin", 5) == ["10"]
        return int(function(exported(tmp_path), "take_turns")["self"])

    first = spun(1)
    assert spun(1) == first
    assert spun(2) != first


def test_a_deadlock_shows_every_stack(program: Path, tmp_path: Path) -> None:
    report = peprof("record", program, "deadlock", cwd=tmp_path, status=125).stderr.decode()
    assert "deadlock" in report
    assert all(name in report for name in ["lock_forwards", "lock_backwards", "await_completion"])
    assert report.count("EnterCriticalSection") >= 2
    assert exported(tmp_path)["complete"] is False


def test_sleeping_takes_no_time(program: Path, tmp_path: Path) -> None:
    assert play(tmp_path, program, "sleep") == ["86400"]


@pytest.mark.parametrize("count", [1, 32])
def test_processors(program: Path, count: int, tmp_path: Path) -> None:
    assert play(tmp_path, "--processors", count, program, "processors") == [str(count)]


def test_the_last_thread_gives_the_exit_code(program: Path, tmp_path: Path) -> None:
    peprof("record", program, "outlive", cwd=tmp_path, status=7)
    assert exported(tmp_path)["complete"] is True


def test_fls_callbacks_run_at_exit(program: Path, tmp_path: Path) -> None:
    assert play(tmp_path, program, "fls") == ["0", "farewell"]
