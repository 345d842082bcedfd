"""What reaches the guest from outside: its arguments, its environment and its own resources."""
import os
import random
import subprocess
from pathlib import Path

import pytest

from support import ROOT, build, peprof, tool

SOURCE = ROOT / "tests" / "programs" / "world.c"
FLAGS = ["-O0", "-lversion"]

# The second resource is a message table with one range, of the ids 7 and 8.
RESOURCES = r"""
1 VERSIONINFO FILEVERSION 1,2,3,4 {
  BLOCK "StringFileInfo" { BLOCK "040904B0" { VALUE "Comments", "odd" VALUE "ProductName", "P" } }
}
1 MESSAGETABLE "messages.bin"
"""
MESSAGES = (b"".join(number.to_bytes(4, "little") for number in (1, 7, 8, 16))
            + b"\x08\0\0\0no\0\0" + b"\x0c\0\1\0" + "yes\0".encode("utf-16-le"))


@pytest.mark.parametrize("runtime", ["msvcrt", "ucrt"])
def test_arguments_arrive_as_typed(runtime: str, tmp_path: Path) -> None:
    (tmp_path / "a").touch()  # for a wildcard to match
    generator = random.Random(1)
    arguments = ["*", "?", *("".join(generator.choices('a\\\\"" \t*%é', k=generator.randrange(7)))
                             for _ in range(400))]
    program = build(SOURCE, flags=FLAGS, runtime=runtime)
    result = peprof("record", "-q", program, "arguments", *arguments, cwd=tmp_path)
    assert result.stdout.decode().split("|")[:-1] == arguments


def environment(tmp_path: Path, *options: str) -> dict[str, str]:
    result = peprof("record", "-q", *options, build(SOURCE, flags=FLAGS), "environment",
                    cwd=tmp_path, env={"PATH": os.environ["PATH"], "ONE": "1", "TWO": "2"})
    return dict(line.split("=", 1) for line in result.stdout.decode().splitlines())


def test_the_environment_is_passed_only_on_request(tmp_path: Path) -> None:
    fixed = environment(tmp_path)
    assert "ONE" not in fixed and fixed["SystemRoot"] == "C:\\Windows"
    assert environment(tmp_path, "--env", "ONE", "--env", "OS=a=b", "--env", "UNSET") == {
        **fixed, "ONE": "1", "OS": "a=b"}
    assert environment(tmp_path, "--inherit-env").items() >= {**fixed, "TWO": "2"}.items()


def test_version_and_message_resources(tmp_path: Path) -> None:
    (tmp_path / "messages.bin").write_bytes(MESSAGES)
    subprocess.run([tool("x86_64", "windres"), "-o", "resources.o"], input=RESOURCES.encode(),
                   cwd=tmp_path, check=True)
    program = build(SOURCE, flags=[*FLAGS, str(tmp_path / "resources.o")])
    assert peprof("record", "-q", program, "resources", cwd=tmp_path).stdout == b"10002 P yes"


def test_a_message_box_is_shown_and_a_window_refused(tmp_path: Path) -> None:
    result = peprof("record", build(SOURCE, flags=FLAGS), "window", cwd=tmp_path, status=125)
    assert b"World: the disk is on fire" in result.stderr
    assert b"opens a window" in result.stderr
