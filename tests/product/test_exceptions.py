"""Exceptions: Microsoft's ABI, the counts after a non-local exit, and what a crash says."""
import subprocess
from pathlib import Path

import pytest

from support import ARCHES, GUESTS, build, calls, exported, function, peprof, profiled, wine

SOURCES = GUESTS / "exceptions"
PASSED = b"all checks passed\r\n"

# MinGW's import libraries lack some of these, and hide others behind wrappers.
RUNTIME = """puts putchar strcmp qsort exit _setjmp _setjmp3 longjmp _except_handler3
    __C_specific_handler _CxxThrowException __CxxFrameHandler3 __CxxFrameHandler4 __std_terminate
    __std_type_info_name __uncaught_exceptions set_terminate __RTDynamicCast __RTtypeid
    __RTCastToVoid _CxxThrowException@8 _seh_longjmp_unwind@4 memcpy memset""".split()

microsoft_abi = pytest.mark.parametrize("name, arch, level, output", [
    *((name, arch, level, PASSED) for name in ["seh.c", "cxx.cpp"] for arch in ARCHES
      for level in ["-O0", "-O2"]),
    ("handler4.s", "x86_64", "-O0", b"xdcbya")])


def build_for_microsoft_abi(name: str, arch: str, level: str, folder: Path) -> Path:
    (folder / "runtime.def").write_text("LIBRARY ucrtbase.dll\nEXPORTS\n" + "\n".join(RUNTIME))
    machine = "i386:x86-64" if arch == "x86_64" else "i386"
    for command in [
            ["llvm-dlltool", "-k", "-m", machine, "-d", "runtime.def", "-l", "runtime.lib"],
            ["clang", f"--target={arch}-pc-windows-msvc", level, "-w", "-c", "-o", "test.obj",
             str(SOURCES / "msvc" / name)],
            ["lld-link", "/entry:start", "/subsystem:console", "/nodefaultlib", "/safeseh:no",
             "test.obj", "runtime.lib", f"/usr/{arch}-w64-mingw32/lib/libkernel32.a"]]:
        subprocess.run(command, cwd=folder, check=True)
    return folder / "test.exe"


@microsoft_abi
def test_microsoft_abi(name: str, arch: str, level: str, output: bytes, tmp_path: Path) -> None:
    program = build_for_microsoft_abi(name, arch, level, tmp_path)
    assert peprof("record", "-q", program, cwd=tmp_path).stdout == output


@pytest.mark.wine
@microsoft_abi
def test_microsoft_abi_under_wine(name: str, arch: str, level: str, output: bytes,
                                  tmp_path: Path) -> None:
    program = build_for_microsoft_abi(name, arch, level, tmp_path)
    assert wine(program, cwd=tmp_path).stdout == output


@pytest.mark.parametrize("arch", ARCHES)
def test_counts_after_leaving_functions(arch: str, tmp_path: Path) -> None:
    program = build(SOURCES / "counted" / "departures.cpp", arch, ["-O0", "-static"])
    profile = profiled(tmp_path, program)
    expected = {("main", "catches"): 5, ("catches", "descend"): 5, ("descend", "descend"): 15,
                ("descend", "cleanup"): 20, ("catches", "after"): 5,
                ("main", "jumps"): 7, ("leap", "jump"): 7, ("jumps", "after"): 7,
                ("main", "divides"): 11, ("divides", "after"): 11}
    assert {arc: calls(profile, *arc) for arc in expected} == expected
    assert function(profile, "throwing_comparison")["calls"] == 5

    # Inclusive costs come from the shadow stack, so a frame that lingered would show here.
    after = function(profile, "after")
    assert (after["calls"], after["inclusive"]) == (23, after["self"])
    jump, leap = function(profile, "jump"), function(profile, "leap")
    assert leap["inclusive"] == leap["self"] + jump["inclusive"]
    callees = sum(arc["inclusive"] for arc in profile["arcs"] if arc["caller"] == "main")
    assert function(profile, "main")["inclusive"] == function(profile, "main")["self"] + callees
    assert function(profile, "divides")["inclusive"] < 11 * 50


@pytest.mark.parametrize("arch", ARCHES)
@pytest.mark.parametrize("how, status, message", [
    ("read", 139, "access violation reading address 0x10 at 0x"),
    ("write", 139, "access violation writing address 0x10 at 0x"),
    ("execute", 139, "access violation executing address 0x10 at 0x10"),
    ("stub", 139, "access violation reading address 0x10 in msvcrt.dll"),
    ("overflow", 139, "stack overflow"),
    ("no stack", 139, "access violation"),
    ("divide", 136, "integer division by zero"),
    ("illegal", 132, "illegal instruction"),
    ("fastfail", 134, "fast fail with code 7"),
    ("custom", 134, "(0xe0001234)")])
def test_crash_is_named(arch: str, how: str, status: int, message: str, tmp_path: Path) -> None:
    program = build(SOURCES / "counted" / "crashes.c", arch, ["-O0", "-fno-builtin"])
    assert message in peprof("record", program, how, cwd=tmp_path, status=status).stderr.decode()
    profile = exported(tmp_path)
    assert not profile["complete"] and function(profile, "main")["calls"] == 1
