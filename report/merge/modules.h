// Unites the modules of profiles that are being added up.
#pragma once

#include "profile/profile.h"

// False if the programs, or two DLLs of one name, are different builds or had different symbols.
bool modules_agree(const Profile *a, const Profile *b, GError **error);

// Gives sum the modules of all the parts, up to a NULL, with their lines and code.
void modules_unite(Profile *sum, const Profile *const *parts);

// The index in sum of one of a part's modules.
uint32_t module_in_sum(const Profile *sum, const Profile *part, uint32_t module);
