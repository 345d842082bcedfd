"""Runs the recipes of docs/ci.md as they are written there."""
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

import pytest

from support import BUILD, CACHE, ROOT, build, exported, function, peprof

pytestmark = pytest.mark.slow

APP = """
#include <stdio.h>
int parse_byte(int c) { return c == '\\n'; }
int main(int argc, char **argv)
{
    FILE *file = fopen(argv[1], "rb");
    for (int c; (c = getc(file)) != EOF;)
        parse_byte(c);
}
"""

RUST = """
#[inline(never)]
fn square(n: u64) -> u64 { n * n }
fn sum(count: u64) -> u64 { (0..count).map(square).sum() }
fn main() { println!("{}", sum(99 + std::env::args().count() as u64)); }
#[test]
fn sums() { assert_eq!(sum(100), 328350); }
"""

GO = """
package app
import "testing"
//go:noinline
func square(n int) int { return n * n }
func TestSum(t *testing.T) {
    sum := 0
    for n := 0; n < 100; n++ { sum += square(n) }
    if sum != 328350 { t.Fatal(sum) }
}
"""


def recipe(heading: str, language: str = "sh") -> str:
    """All the code in one language under a heading."""
    section = (ROOT / "docs" / "ci.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    blocks = re.findall(rf"^```{language}\n(.*?)^```$", section, re.DOTALL | re.MULTILINE)
    assert blocks
    return "".join(blocks)


def follow(heading: str, cwd: Path, tools: str = "") -> None:
    path = ":".join(filter(None, [str(BUILD), tools, os.environ["PATH"]]))
    subprocess.run(["sh", "-ec", recipe(heading)], cwd=cwd, check=True, timeout=600,
                   stdin=subprocess.DEVNULL,
                   env={"GOCACHE": str(CACHE / "go"), **os.environ, "PATH": path})


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_gate_toggle_and_shards(tmp_path: Path) -> None:
    write(tmp_path, {"app.c": APP, "input.txt": "abc", "input-1.txt": "a", "input-2.txt": "abcd"})
    shutil.copy(build(tmp_path / "app.c", flags=["-O0"]), tmp_path)
    for heading in "The gate", "Counting only a part", "Parallel runs and shards":
        follow(heading, tmp_path)
    assert exported(tmp_path, "parse.out")["totals"]["instructions"] == function(
        exported(tmp_path, "new.out"), "parse_byte")["self"]
    assert function(exported(tmp_path, "all.out"), "parse_byte")["calls"] == 5


def test_ctest(tmp_path: Path) -> None:
    for folder in "samples/gate", "include":
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("build"))
    follow("CMake and CTest", tmp_path / "samples/gate")
    profile = exported(tmp_path, "samples/gate/build/benchmarks.out")
    assert function(profile, "checksum")["calls"] == 1


def cargo_profiles(folder: Path, version: str) -> tuple[Path, Path]:
    """The profiles of a package's program and of its tests."""
    write(folder, {"Cargo.toml": f'[package]\nname = "app"\nversion = "{version}"\n',
                   "src/main.rs": RUST, ".cargo/config.toml": recipe("Cargo", "toml")})
    follow("Cargo", folder, "/usr/bin")  # Debian's Rust has the standard library for Windows
    (tests,) = folder.glob("app-*.out")
    return folder / "app.out", tests


def hashed_symbol(folder: Path) -> bytes:
    program = folder / "target/x86_64-pc-windows-gnu/release/app.exe"
    (symbol,) = set(re.findall(rb"_ZN3app6square17h\w{16}E", program.read_bytes()))
    return bytes(symbol)


def test_cargo(tmp_path: Path) -> None:
    first, again, rebuilt = (cargo_profiles(tmp_path / folder, version) for folder, version in
                             [("a", "1.0.0"), ("b", "1.0.0"), ("c", "2.0.0")])
    assert hashed_symbol(tmp_path / "a") != hashed_symbol(tmp_path / "c")
    for old, same, new in zip(first, again, rebuilt):
        assert exported(tmp_path, old)["totals"] == exported(tmp_path, same)["totals"]
        assert function(exported(tmp_path, new), "app::square")["calls"] == 100
        changes: dict[str, Any] = json.loads(
            peprof("diff", "--format", "json", old, new, cwd=tmp_path).stdout)
        assert [entry for entry in changes["functions"]
                if entry["status"] != "changed" or "app::square" in entry["name"]] == []


def test_go(tmp_path: Path) -> None:
    profiles = []
    for folder in tmp_path / "a", tmp_path / "b":
        write(folder, {"go.mod": "module app\n", "app_test.go": GO})
        follow("Go", folder)
        profiles.append(exported(folder, "app.test.out"))
    assert function(profiles[0], "app.square")["calls"] == 100
    assert profiles[0]["totals"] == profiles[1]["totals"]
    peprof("diff", "--limit", "self:app.*=0.1%", "a/app.test.out", "b/app.test.out", cwd=tmp_path)
