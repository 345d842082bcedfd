// An ELF file that stands in for a PE module before gprof: the same code at the same addresses,
// with its symbols and lines, wherever those came from.
#pragma once

#include "report/symbols/symbols.h"

// labels is what labels_for_gprof() gives.
bool stand_in_write(const char *path, Symbols *symbols, GArray *labels, GError **error);
