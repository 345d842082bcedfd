// The stored form of a profile, described in docs/format.md.
#pragma once

#include "profile/profile.h"

GBytes *profile_encode(const Profile *profile);

// Returns NULL with the cause if the bytes are no profile, are damaged, or are of a newer format.
// Every index in the result is in range.
Profile *profile_decode(const void *data, size_t size, GError **error);
