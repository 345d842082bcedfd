# Cross-compiles for 64-bit Windows, and runs tests under peprof.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(CMAKE_CROSSCOMPILING_EMULATOR peprof record -q --no-gmon --start-paused -o %e.out)
