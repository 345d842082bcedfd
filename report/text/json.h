// A profile's values as JSON, through Jansson.
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdint.h>

// An exact integer. Past INT64_MAX, where Jansson's integers end, a string of its digits.
json_t *json_count(uint64_t count);

// A string in which bytes that are not UTF-8 are replaced; null for NULL.
json_t *json_text(const char *text);

// An array of json_text().
json_t *json_texts(const GPtrArray *texts);

// Appends value and a newline, in ASCII, and releases it. flags are those of json_dumps().
void json_print(GString *out, json_t *value, size_t flags);
