// The names by which a program selects a locale for one category.
#pragma once

#include "winapi-stubs/crt/locale.h"

typedef struct NamedLocale {
    unsigned code_page; // C_CODE_PAGE only for "C"
    char name[40];      // as setlocale reports it; empty for "C"
} NamedLocale;

// False if there is no such locale.
bool crt_locale_from_name(Call *call, const char *name, NamedLocale *locale);

// Whether a locale can have this code page.
bool locale_code_page_exists(Call *call, unsigned code_page);
