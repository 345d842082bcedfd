// The parts of a locale that programs read from memory.
#pragma once

#include "winapi-stubs/crt/locale.h"

// Brings msvcrt.dll's exported variables up to date with the current locale.
void locale_changed(Call *call);

// Fills in the fields of a _locale_t's locinfo that the headers' inline code reads.
void locale_write_public(Call *call, Ptr locinfo, unsigned code_page);
