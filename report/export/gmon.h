// gmon.out, the file that gprof reads.
#pragma once

#include "profile/profile.h"

// The file for one MODULE_IMAGE of a named profile. counts is the profile's own or a region's.
GBytes *gmon_export(const Profile *profile, const Counts *counts, uint32_t module);
