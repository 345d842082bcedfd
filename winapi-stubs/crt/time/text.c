// strftime, asctime and the other functions that give times as text.
#include "winapi-stubs/crt/errno.h"
#include "winapi-stubs/crt/locale.h"
#include "winapi-stubs/crt/malloc.h"
#include "winapi-stubs/crt/result_buffer.h"
#include "winapi-stubs/crt/string/units.h"
#include "winapi-stubs/crt/time/format.h"

enum { ASCTIME_UNITS = 26, STRDATE_UNITS = 9 };

static bool is_english(Call *call, Ptr locale)
{
    return crt_category_code_page(call, locale, CATEGORY_TIME) != C_CODE_PAGE;
}

// Empties a buffer, and checks that it has the room needed.
static bool prepare(Call *call, Ptr buffer, uint64_t capacity, uint64_t needed)
{
    if (buffer && capacity > 0)
        text_set_unit(call, buffer, 0, call->wide, 0);
    if (buffer && capacity >= needed)
        return true;
    crt_invalid(call, CRT_EINVAL);
    return false;
}

// Returns the length, or -1 with errno set.
static int64_t write_time(Call *call, Ptr buffer, uint64_t capacity, const char *format,
                          const Tm *tm, bool english)
{
    const char *text = format && tm ? format_time(call, format, tm, english) : NULL;
    if (!text)
        return crt_fail_invalid(call);
    uint64_t length = text_out(call, buffer, capacity, text, call->wide);
    if (length >= capacity)
        return crt_fail(call, CRT_ERANGE);
    units_count(call, length + 1);
    return (int64_t)length;
}

// NULL for a null pointer.
static const Tm *read_tm(Call *call, Ptr at, Tm *copy)
{
    if (at)
        guest_read(call, at, copy, sizeof *copy);
    return at ? copy : NULL;
}

static Word write_formatted(Call *call, Ptr buffer, uint64_t capacity, const char *format, Ptr tm,
                            bool english)
{
    if (!prepare(call, buffer, capacity, 1))
        return 0;
    int64_t length =
        write_time(call, buffer, capacity, format, read_tm(call, tm, &(Tm){0}), english);
    return MAX(length, 0);
}

API_LOCALE_PAIR(Word, strftime, wcsftime, _strftime_l, _wcsftime_l, (Ptr, buffer), (Word, capacity),
                (Text, format), (Ptr, tm))
{
    return write_formatted(call, buffer, capacity, format, tm, is_english(call, locale));
}

// Microsoft's C++ library keeps this snapshot of LC_TIME without looking into it.
API_PAIR(CDECL, Ptr, _Gettnames, _W_Gettnames)
{
    Ptr snapshot = crt_malloc(call, sizeof(uint32_t));
    guest_out_u32(call, snapshot, is_english(call, 0));
    return snapshot;
}

API_PAIR(CDECL, Word, _Strftime, _Wcsftime, (Ptr, buffer), (Word, capacity), (Text, format),
         (Ptr, tm), (Ptr, snapshot))
{
    return write_formatted(call, buffer, capacity, format, tm,
                           snapshot ? guest_u32(call, snapshot) != 0 : is_english(call, 0));
}

// ":Sun:Sunday:Mon:Monday"
static Ptr name_list(Call *call, const char *const *names, unsigned count)
{
    const char *list = "";
    for (unsigned i = 0; i < count; i++)
        list = call_printf(call, "%s:%.3s:%s", list, names[i], names[i]);
    return crt_malloc_text(call, list, call->wide);
}

API_PAIR(CDECL, Str, _Getdays, _W_Getdays) { return name_list(call, weekday_names, DAYS_PER_WEEK); }
API_PAIR(CDECL, Str, _Getmonths, _W_Getmonths)
{
    return name_list(call, month_names, MONTHS_PER_YEAR);
}

// msvcrt.dll pads the day with a zero.
static int write_asctime(Call *call, Ptr buffer, const Tm *tm)
{
    const char *format = call->ucrt ? "%c\n" : "%a %b %d %X %Y\n";
    return write_time(call, buffer, ASCTIME_UNITS, format, tm, false) < 0 ? CRT_EINVAL : 0;
}

static Ptr text_buffer(Call *call)
{
    return result_buffer(call, call->wide ? RESULT_WIDE_TIME_TEXT : RESULT_TIME_TEXT);
}

API_PAIR(CDECL, Int, asctime_s, _wasctime_s, (Ptr, buffer), (Word, capacity), (Ptr, tm))
{
    if (!prepare(call, buffer, capacity, ASCTIME_UNITS))
        return CRT_EINVAL;
    return write_asctime(call, buffer, read_tm(call, tm, &(Tm){0}));
}

API_PAIR(CDECL, Str, asctime, _wasctime, (Ptr, tm))
{
    Ptr buffer = text_buffer(call);
    return buffer && API_BODY(asctime_s)(call, buffer, ASCTIME_UNITS, tm) == 0 ? buffer : 0;
}

static int write_ctime(Call *call, Ptr buffer, uint64_t capacity, Ptr time, unsigned size)
{
    Tm tm;
    if (!prepare(call, buffer, capacity, ASCTIME_UNITS) || !local_time_at(call, time, size, &tm))
        return CRT_EINVAL;
    return write_asctime(call, buffer, &tm);
}

static Ptr ctime_text(Call *call, Ptr time, unsigned size)
{
    Ptr buffer = text_buffer(call);
    return buffer && write_ctime(call, buffer, ASCTIME_UNITS, time, size) == 0 ? buffer : 0;
}

API_PAIR(CDECL, Str, ctime, _wctime, (Ptr, time)) { return ctime_text(call, time, call->word); }
API_PAIR(CDECL, Str, _ctime32, _wctime32, (Ptr, time))
{
    return ctime_text(call, time, sizeof(int32_t));
}
API_PAIR(CDECL, Str, _ctime64, _wctime64, (Ptr, time))
{
    return ctime_text(call, time, sizeof(int64_t));
}

API_PAIR(CDECL, Int, _ctime32_s, _wctime32_s, (Ptr, buffer), (Word, capacity), (Ptr, time))
{
    return write_ctime(call, buffer, capacity, time, sizeof(int32_t));
}

API_PAIR(CDECL, Int, _ctime64_s, _wctime64_s, (Ptr, buffer), (Word, capacity), (Ptr, time))
{
    return write_ctime(call, buffer, capacity, time, sizeof(int64_t));
}

static int write_now(Call *call, Ptr buffer, uint64_t capacity, const char *format)
{
    if (!prepare(call, buffer, capacity, 1))
        return CRT_EINVAL;
    if (capacity < STRDATE_UNITS)
        return crt_invalid(call, CRT_ERANGE);
    Tm now = local_time_now(call);
    return write_time(call, buffer, capacity, format, &now, false) < 0 ? CRT_EINVAL : 0;
}

API_PAIR(CDECL, Int, _strdate_s, _wstrdate_s, (Ptr, buffer), (Word, capacity))
{
    return write_now(call, buffer, capacity, "%x");
}
API_PAIR(CDECL, Int, _strtime_s, _wstrtime_s, (Ptr, buffer), (Word, capacity))
{
    return write_now(call, buffer, capacity, "%X");
}
API_PAIR(CDECL, Str, _strdate, _wstrdate, (Ptr, buffer))
{
    return write_now(call, buffer, STRDATE_UNITS, "%x") == 0 ? buffer : 0;
}
API_PAIR(CDECL, Str, _strtime, _wstrtime, (Ptr, buffer))
{
    return write_now(call, buffer, STRDATE_UNITS, "%X") == 0 ? buffer : 0;
}
