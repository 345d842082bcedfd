// A PE file, parsed and checked. Its strings point into the file's bytes and last as long as it.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// The most that a file, and its image in memory, may take. Windows itself stops just below 2 GiB.
enum { PE_MAX_SIZE = 0x77000000 };

#define PE_ERROR pe_error_quark()
GQuark pe_error_quark(void);

typedef enum PeKind { PE_PROGRAM, PE_DLL, PE_ANY } PeKind;

typedef enum PeDirectoryKind {
    PE_EXPORTS = 0,
    PE_IMPORTS = 1,
    PE_RESOURCES = 2,
    PE_EXCEPTIONS = 3,
    PE_RELOCATIONS = 5,
    PE_DEBUG = 6,
    PE_TLS = 9,
    PE_LOAD_CONFIG = 10,
    PE_DELAY_IMPORTS = 13,
    PE_CLR = 14,
    PE_DIRECTORY_COUNT = 16,
} PeDirectoryKind;

typedef struct PeDirectory {
    uint32_t rva, size;
} PeDirectory;

typedef struct PeSection {
    char name[9];
    uint32_t rva, size;              // in memory, before alignment
    uint32_t file_offset, file_size; // what follows those bytes is zeros
    bool readable, writable, executable;
} PeSection;

typedef struct PeImport {
    const char *dll;  // adjacent imports of one DLL share this pointer
    const char *name; // NULL if imported by ordinal
    uint16_t ordinal;
    bool delayed;
    uint32_t slot; // the RVA of its entry in the import address table
} PeImport;

typedef struct PeExport {
    const char *name; // NULL if it has only an ordinal
    uint32_t ordinal;
    uint32_t rva;
    const char *forward; // "DLL.name" or "DLL.#12", in place of an address; else NULL
} PeExport;

// All are RVAs. index is 0 if the image has no TLS directory, and callbacks if it has no list.
typedef struct PeTls {
    uint32_t start, size, zero_fill, alignment;
    uint32_t index, callbacks;
} PeTls;

typedef struct PeImage {
    GBytes *file;
    unsigned bits;
    bool is_dll;
    bool large_address_aware, nx_compatible;
    bool fixed;    // it cannot be moved from its base
    uint64_t base; // link-time
    uint32_t size;
    uint32_t entry; // RVA
    uint64_t stack_reserve;
    uint32_t timestamp;
    uint32_t header_size, section_alignment;
    uint32_t base_field; // the RVA of the header's ImageBase
    PeDirectory directories[PE_DIRECTORY_COUNT];
    PeSection *sections; // by RVA
    unsigned section_count;
    GArray *imports; // PeImport, in the file's order, the delayed ones last
    GArray *exports; // PeExport: the named ones sorted by name, then the others by ordinal
    PeTls tls;
} PeImage;

// Reads a program, or a DLL if dll is true. Returns NULL with a message that says what the file is
// instead; the error is in G_FILE_ERROR's domain if the file could not be read at all.
PeImage *pe_open(const char *path, bool dll, GError **error);
// The same for either kind.
PeImage *pe_open_any(const char *path, GError **error);
// Parses bytes, to which it adds a reference. A message reads on from a name: "is cut short".
PeImage *pe_parse(GBytes *file, PeKind kind, GError **error);
void pe_free(PeImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PeImage, pe_free)

// The section that holds an RVA, or NULL.
const PeSection *pe_section_at(const PeImage *image, uint64_t rva);
// The file's bytes from an RVA to the end of its section's data; NULL and 0 if there are none.
const uint8_t *pe_bytes_at(const PeImage *image, uint64_t rva, size_t *size);
// Copies bytes as they will be in memory. False if they are not all within the image.
bool pe_read(const PeImage *image, uint64_t rva, void *to, size_t size);
// Reads a pointer of the image's width.
bool pe_read_word(const PeImage *image, uint64_t rva, uint64_t *word);
// The NUL-terminated name at an RVA, or NULL.
const char *pe_string(const PeImage *image, uint64_t rva);

const PeExport *pe_export_named(const PeImage *image, const char *name);
const PeExport *pe_export_numbered(const PeImage *image, uint32_t ordinal);

// An entry of x86-64's exception directory.
typedef struct PeFunction {
    uint32_t start, end, unwind_info;
    uint32_t primary; // the start of the function that this continues, or else its own
} PeFunction;

// The entries that lie within the image, in the file's order; none on x86. The caller frees them.
GArray *pe_functions(const PeImage *image);

// The record that names the image's PDB file.
typedef struct PeCodeView {
    uint8_t guid[16]; // as stored: its first three fields are little-endian
    uint32_t age;
    const char *path;
} PeCodeView;

bool pe_codeview(const PeImage *image, PeCodeView *record);

// The RVA of the stack protector's cookie, or 0.
uint32_t pe_security_cookie(const PeImage *image);

// Lays the image out for a base in image->size zeroed bytes. False if it cannot be relocated.
bool pe_place(const PeImage *image, uint8_t *to, uint64_t base, GError **error);
