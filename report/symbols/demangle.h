// Turns the linker's names into the programmer's.
#pragma once

#include "report/symbols/symbols.h"

typedef struct Name {
    char *shown;  // "f(int) [clone .part.0]"; NULL if the function has no name
    char *origin; // "f(int)"
} Name;

// One Name for each Symbol, in a new array that owns them. Names in Microsoft's C++ mangling need
// llvm-undname, which runs once for them all; without it they are the PDB's, or stay mangled.
GArray *demangle_symbols(GArray *symbols, unsigned bits);

// The demangled form of an Itanium C++ or Rust name, or NULL if it is neither.
char *demangle_gnu(const char *symbol);
