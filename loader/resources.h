// The resources of a PE file, as a flat list.
#pragma once

#include "loader/pe.h"

// The levels of the tree, each of which identifies a resource by a number or a name.
enum { RESOURCE_TYPE, RESOURCE_NAME, RESOURCE_LANGUAGE, RESOURCE_LEVELS };

typedef struct PeResourceId {
    uint32_t value;  // the number, or the RVA of the name's UTF-16 units
    uint16_t length; // of the name; 0 for a number
} PeResourceId;

typedef struct PeResource {
    PeResourceId ids[RESOURCE_LEVELS];
    uint32_t entry; // the RVA of its IMAGE_RESOURCE_DATA_ENTRY
    uint32_t rva, size;
} PeResource;

// Those that lie within the image, in the file's order. The caller frees the array.
GArray *pe_resources(const PeImage *image);
