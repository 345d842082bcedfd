// Scratch space and character conversion for printf and scanf.
#include "winapi-stubs/crt/stdio/formatted.h"

typedef struct Scratch {
    GString *text;
} Scratch;

static void scratch_clear(Scratch *scratch)
{
    if (scratch->text)
        g_string_free(scratch->text, true);
}
THREAD_STATE(Scratch, thread_scratch, scratch_clear)

GString *formatting_scratch(Call *call)
{
    Scratch *scratch = thread_scratch(call->thread);
    if (!scratch->text)
        scratch->text = g_string_new(NULL);
    return g_string_truncate(scratch->text, 0);
}

int formatting_convert(void *context, Units text, size_t *at, uint8_t *converted)
{
    const Formatting *job = context;
    return convert_character(job->call, job->locale, text, at, converted);
}
