// Character classes and letter case in a locale's code page.
#pragma once

#include "winapi-stubs/crt/locale.h"

// The guest's table of class bits, which can be indexed from -128 to 255.
Ptr ctype_table(Call *call, unsigned code_page);

// The class bits of a byte or a UTF-16 unit.
unsigned ctype_class(Call *call, unsigned code_page, unsigned unit, bool wide);

unsigned ctype_upper(Call *call, unsigned code_page, unsigned unit, bool wide);
unsigned ctype_lower(Call *call, unsigned code_page, unsigned unit, bool wide);
