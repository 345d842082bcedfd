// A profile's values as JSON, through Jansson.
#include "report/text/json.h"

#include <inttypes.h>

json_t *json_count(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_sprintf("%" PRIu64, count);
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *json_texts(const GPtrArray *texts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < texts->len; i++)
        json_array_append_new(array, json_text(texts->pdata[i]));
    return array;
}

static int append(const char *bytes, size_t size, void *out)
{
    g_string_append_len(out, bytes, (gssize)size);
    return 0;
}

void json_print(GString *out, json_t *value, size_t flags)
{
    json_dump_callback(value, append, out, flags | JSON_ENSURE_ASCII);
    g_string_append_c(out, '\n');
    json_decref(value);
}
