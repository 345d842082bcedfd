// Adds up profiles of one build.
#pragma once

#include "profile/profile.h"

// The sum of two named profiles, of which the second may be NULL. However profiles are ordered and
// grouped, their sum is the same. Returns NULL for different builds, or if a counter overflows.
Profile *profiles_merge(const Profile *first, const Profile *second, GError **error);
