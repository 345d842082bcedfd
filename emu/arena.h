// Memory for the counter's many small records, which all last until the process ends.
#pragma once

#include <glib.h>

typedef struct Arena {
    GSList *chunks;
    char *next;
    size_t left;
} Arena;

// Zeroed, and next to what was allocated before it. Alignment is at most 64.
void *arena_alloc(Arena *arena, size_t size, size_t alignment);
void arena_clear(Arena *arena);

#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type), _Alignof(Type)))
