// Tells peprof's gmon.out from that of MinGW's -pg runtime by their layouts.
#include "cli/record_gmon.h"

#include "cli/common.h"
#include "cli/output.h"
#include "report/symbols/cursor.h"

static const char NAME[] = "gmon.out", TAGGED_MAGIC[] = "gmon";

// MinGW's header has two addresses and a size before its version.
enum { BSD_VERSION = 0x51879, BSD_VERSION_OFFSET_32 = 12, BSD_VERSION_OFFSET_64 = 20 };

static GBytes *read_gmon(void)
{
    char *data;
    size_t size;
    if (!g_file_test(NAME, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(NAME, &data, &size, NULL))
        return NULL;
    return g_bytes_new_take(data, size);
}

GBytes *gmon_remember(const RunOptions *options)
{
    g_autoptr(GBytes) bytes = g_strcmp0(options->gmon, NAME) == 0 ? NULL : read_gmon();
    bool tagged = bytes && g_str_has_prefix(g_bytes_get_data(bytes, NULL), TAGGED_MAGIC);
    return tagged ? g_steal_pointer(&bytes) : NULL;
}

static bool has_bsd_version_at(GBytes *bytes, size_t offset)
{
    Cursor file = cursor_of(bytes);
    take(&file, offset);
    return take32(&file) == BSD_VERSION;
}

void gmon_restore(GBytes *earlier)
{
    g_autoptr(GBytes) now = earlier ? read_gmon() : NULL;
    if (!now || !(has_bsd_version_at(now, BSD_VERSION_OFFSET_32) ||
                  has_bsd_version_at(now, BSD_VERSION_OFFSET_64)))
        return;
    g_autoptr(GError) error = NULL;
    if (!output_write(NAME, g_bytes_get_data(earlier, NULL), g_bytes_get_size(earlier), &error))
        say("the program wrote over an earlier gmon.out, and %s", error->message);
}
