"""Arcs, inclusive costs and what is collected, against arithmetic on the programs' source."""
from pathlib import Path

import pytest

from support import ARCHES, ROOT, build, calls, exported, function, peprof, profiled, wine

PROGRAMS = ROOT / "tests" / "programs"


@pytest.mark.parametrize("arch", ARCHES)
def test_arcs_and_inclusive_costs(arch: str, tmp_path: Path) -> None:
    program = build(PROGRAMS / "call_shapes.c", arch, ["-O2", "-fno-builtin"])
    comparisons = peprof("-q", program, cwd=tmp_path, status=None).returncode
    profile = exported(tmp_path)
    assert calls(profile, "main", "leaf") == 7
    assert calls(profile, "tail_caller", "leaf") == 5
    assert calls(profile, "recursive", "recursive") == 2 * 987 - 2  # twice the 16th Fibonacci
    assert calls(profile, "ping", "pong") == calls(profile, "pong", "ping") == 3_000_000
    assert calls(profile, "qsort", "compare") == comparisons > 11
    assert calls(profile, "copy", "memcpy") == 3
    assert [(arc["count"], arc["bytes"]) for arc in profile["arcs"]
            if (arc["caller"], arc["callee"]) == ("copy", "memcpy")] == [(3, 600)]

    leaf, tail_caller = function(profile, "leaf"), function(profile, "tail_caller")
    assert tail_caller["inclusive"] == tail_caller["self"] + leaf["self"] * 5 // 12
    assert function(profile, "recursive")["inclusive"] == function(profile, "recursive")["self"]
    assert function(profile, "qsort")["inclusive"] == function(profile, "compare")["self"]
    main = function(profile, "main")
    assert main["inclusive"] == main["self"] + sum(
        arc["inclusive"] for arc in profile["arcs"] if arc["caller"] == "main")
    assert all(entry["inclusive"] <= profile["totals"]["instructions"]
               for entry in profile["functions"] + profile["arcs"])


def test_a_limit_on_stacks_leaves_the_other_figures_exact(tmp_path: Path) -> None:
    program = regions_program("x86_64")
    whole, limited = profiled(tmp_path, program), profiled(tmp_path, "--max-stacks", 5, program)
    assert (limited["functions"], limited["arcs"]) == (whole["functions"], whole["arcs"])
    assert b"stacks" in peprof("report", cwd=tmp_path).stdout
    folded = peprof("export", "--format", "folded", cwd=tmp_path).stdout.splitlines()
    assert any(line.startswith(b"[more stacks];work ") for line in folded)
    assert sum(int(line.split()[-1]) for line in folded) == whole["totals"]["instructions"]


def regions_program(arch: str) -> Path:
    header = ROOT / "include" / "peprof.h"
    return build(PROGRAMS / "regions.c", arch, ["-O0", "-Wall", "-Wextra", "-Werror",
                                                f"-I{header.parent}", "-include", str(header)])


@pytest.mark.parametrize("arch", ARCHES)
def test_regions(arch: str, tmp_path: Path) -> None:
    whole = profiled(tmp_path, regions_program(arch))
    work = function(whole, "work")
    assert work["calls"] == 1 + 2 * 1100 + 6
    for name, times in ("outer", 2200), ("outer/inner", 2000):
        region = exported(tmp_path, "--region", name)
        assert function(region, "work")["calls"] == times
        assert function(region, "work")["self"] == work["self"] // work["calls"] * times
        assert function(region, "main")["inclusive"] == region["totals"]["instructions"]
    paused = profiled(tmp_path, "--start-paused", regions_program(arch))
    assert function(paused, "work")["calls"] == work["calls"] - 1


@pytest.mark.parametrize("arch", ARCHES)
def test_toggle_collect(arch: str, tmp_path: Path) -> None:
    whole = profiled(tmp_path, regions_program(arch))
    inside = profiled(tmp_path, "--toggle-collect", "measu*", regions_program(arch))
    assert inside["totals"]["instructions"] == function(whole, "measured")["inclusive"]
    assert function(inside, "measured") == function(whole, "measured")
    assert function(inside, "work")["calls"] == 6


@pytest.mark.wine
@pytest.mark.parametrize("arch", ARCHES)
def test_the_header_is_harmless_without_peprof(arch: str, tmp_path: Path) -> None:
    assert wine(regions_program(arch), cwd=tmp_path).returncode == 0
