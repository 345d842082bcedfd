// A PE file, parsed and checked.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct PeImage {
    GBytes *file;
    unsigned bits;
    bool is_dll;
    bool large_address_aware, nx_compatible;
    uint64_t base; // link-time
    uint32_t size;
    uint32_t entry; // RVA
    uint64_t stack_reserve;
} PeImage;

// Reads a program, or a DLL if dll is true. Returns NULL with a message that says what the file is
// instead; the error is in G_FILE_ERROR's domain if the file could not be read at all.
PeImage *pe_open(const char *path, bool dll, GError **error);
void pe_free(PeImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PeImage, pe_free)
