// Brings the runs of one module together in a form that gprof reads rightly.
#pragma once

#include "report/export/gmon_data.h"
#include "report/symbols/symbols.h"

// Reads a gmon.out, peprof's or MinGW's, or a stored profile, and gives it link-time addresses.
// Refuses one of another build; an error reads on from the file's name.
Gmon *gather_run(GBytes *file, const Symbols *symbols, GError **error);

// Adds run to sum. False if they count in different units.
bool gather_add(Gmon *sum, const Gmon *run, const Symbols *symbols, GError **error);

// Moves the counts and calls of each cold part to its function's start.
void gather_cold_parts(Gmon *gmon, const Symbols *symbols);

// gprof gives code to the symbol before it. This adds to symbols the functions, and the parts of
// functions, that only the run revealed, and takes the arcs that are no calls out of gmon.
void gather_functions(Gmon *gmon, Symbols *symbols);
