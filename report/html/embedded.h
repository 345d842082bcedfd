// The files of page/, which cmake/Embed.cmake compiles in.
#pragma once

typedef struct EmbeddedFile {
    const char *name, *text;
} EmbeddedFile;

// By name, up to one that has none.
extern const EmbeddedFile embedded_files[];
