// The fields of the stored profile, as tables that both the encoder and the decoder walk.
#pragma once

#include "profile/profile.h"

typedef enum FieldType {
    FIELD_NUMBER,        // an unsigned integer
    FIELD_DELTA,         // one that is stored as its difference from the previous record's
    FIELD_FLAG,          // bool
    FIELD_TEXT,          // NULL is stored as ""
    FIELD_OPTIONAL_TEXT, // may be NULL
    FIELD_TEXTS,         // a GPtrArray of strings
    FIELD_DIGEST,
    FIELD_BYTES,  // a pointer to as many bytes as an earlier uint32_t field says
    FIELD_STRUCT, // another schema's fields, in place
    FIELD_LIST,   // a GArray of another schema's records
} FieldType;

typedef struct Schema Schema;

typedef struct Field {
    FieldType type;
    size_t offset, size;
    size_t length_offset; // of a FIELD_BYTES
    const Schema *schema; // of a FIELD_STRUCT or FIELD_LIST
} Field;

struct Schema {
    size_t size;
    const Field *fields;
    size_t field_count;
};

extern const Schema profile_schema;

// Records of one schema, as the fields of one column see them.
typedef struct Rows {
    char *first;
    size_t count, stride;
} Rows;

// The uncompressed body of a stored profile.
GString *body_encode(const Profile *profile);

// Returns NULL unless the bytes are exactly one body. Checks no index.
Profile *body_decode(const uint8_t *data, size_t size);

// How a text is stored: one of these, or TEXT_EARLIER plus the number of an earlier TEXT_NEW.
enum { TEXT_NONE, TEXT_NEW, TEXT_EARLIER };

// Whether every index and size in a decoded profile is safe to use.
bool profile_is_sound(const Profile *profile);
