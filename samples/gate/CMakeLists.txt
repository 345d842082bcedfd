# A project whose tests fail when it gets slower. docs/ci.md explains it.
cmake_minimum_required(VERSION 3.20)
project(gate C)
enable_testing()

find_program(PEPROF peprof REQUIRED)
find_path(PEPROF_INCLUDE peprof.h HINTS ${PROJECT_SOURCE_DIR}/../../include REQUIRED)

add_executable(benchmarks benchmarks.c)
target_include_directories(benchmarks PRIVATE ${PEPROF_INCLUDE})
target_compile_options(benchmarks PRIVATE -O2)

# The toolchain file makes peprof the emulator, so this test leaves benchmarks.out behind.
add_test(NAME benchmarks COMMAND benchmarks)
add_test(NAME gate COMMAND ${PEPROF} diff --fail-above 0.1 --format markdown
         ${PROJECT_SOURCE_DIR}/baseline.out benchmarks.out)
set_tests_properties(benchmarks PROPERTIES FIXTURES_SETUP profile)
set_tests_properties(gate PROPERTIES FIXTURES_REQUIRED profile)
