// Digests that tell one build or input from another. They are not meant to resist forgery.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Digest {
    uint8_t bytes[16]; // XXH3-128, canonical byte order
} Digest;

Digest digest_of(const void *data, size_t size);
