// Lines and inlined frames from DWARF.
#pragma once

#include "loader/pe.h"
#include "report/symbols/line_table.h"

// path is the image's own file or its separate debug file. Adds nothing if it cannot be read.
void dwarf_read_lines(const char *path, const PeImage *image, LineTable *table);
