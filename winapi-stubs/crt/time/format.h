// Expands strftime's formats.
#pragma once

#include "winapi-stubs/crt/time/calendar.h"

extern const char *const weekday_names[DAYS_PER_WEEK];
extern const char *const month_names[MONTHS_PER_YEAR];

// The text, which lasts until the call ends, in "C" or in US English. NULL for a specifier that the
// runtime lacks, a field that is out of range, or many megabytes of text.
const char *format_time(Call *call, const char *format, const Tm *tm, bool english);
