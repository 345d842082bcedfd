// The C runtime's locales: "C", and US English in UTF-8 or a single-byte code page.
//
// `locale` is always a guest's _locale_t, or 0 for the calling thread's current locale.
#pragma once

#include "winapi-stubs/core/call.h"

// Every locale that can be selected has this decimal point.
enum { CRT_DECIMAL_POINT = '.' };

typedef enum LocaleCategory {
    CATEGORY_ALL,
    CATEGORY_COLLATE,
    CATEGORY_CTYPE,
    CATEGORY_MONETARY,
    CATEGORY_NUMERIC,
    CATEGORY_TIME,
    CATEGORY_COUNT,
} LocaleCategory;

// Stands for the "C" locale, where a byte is the character of the same number.
enum { C_CODE_PAGE = 0 };

unsigned crt_category_code_page(Call *call, Ptr locale, LocaleCategory category);

// The code page of multibyte text.
static inline unsigned crt_code_page(Call *call, Ptr locale)
{
    return crt_category_code_page(call, locale, CATEGORY_CTYPE);
}
