// The JSON that the page's scripts read. page/profile.js describes it.
#pragma once

#include "report/html/baseline.h"

#include <jansson.h>

// Counts are strings, as JavaScript's numbers have only 53 bits.
json_t *page_count(uint64_t count);
// Any bytes, or NULL, as text without control characters.
json_t *page_text(const char *text);

// In these, baseline may be NULL.
json_t *page_profile(const Export *export, const Baseline *baseline);
// Sets "frames" and "framesLeftOut".
void page_add_frames(json_t *page, const Export *export, const Baseline *baseline);

// The source and code of as many of the hottest functions as a page can hold.
json_t *page_listings(const Export *export);
