// The symbols that gprof should see for a module.
#pragma once

#include "report/export/gmon_data.h"
#include "report/symbols/symbols.h"

typedef struct Label {
    uint32_t rva;
    bool local;
    char *name;
} Label;

// Label records by RVA, in an array that owns their names: the module's functions,
// their cold parts if wanted, and last, one for the end of the code.
GArray *labels_for_gprof(const Symbols *symbols, const Gmon *gmon, bool cold_parts);
