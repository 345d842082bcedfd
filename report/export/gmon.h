// gmon.out, the file that gprof reads.
#pragma once

#include "report/export/gmon_data.h"

// For one MODULE_IMAGE of a named profile. counts is the profile's own or a region's.
Gmon *gmon_of_profile(const Profile *profile, const Counts *counts, uint32_t module);

// The same, as a file. It fails as gmon_encode() does.
GBytes *gmon_export(const Profile *profile, const Counts *counts, uint32_t module, GError **error);

// Whether the module has the COFF symbols that gprof on its own needs.
bool gprof_finds_symbols(const Module *module);
