// A bump allocator.
#include "emu/arena.h"

#include <stdint.h>

enum { CHUNK_BYTES = 1 << 20 };

void *arena_alloc(Arena *arena, size_t size, size_t alignment)
{
    if (size + alignment > arena->left) {
        arena->left = MAX(CHUNK_BYTES, size + alignment);
        arena->next = g_malloc0(arena->left);
        arena->chunks = g_slist_prepend(arena->chunks, arena->next);
    }
    size_t padding = -(uintptr_t)arena->next & (alignment - 1);
    char *start = arena->next + padding;
    arena->next = start + size;
    arena->left -= padding + size;
    return start;
}

void arena_clear(Arena *arena) { g_slist_free_full(arena->chunks, g_free); }
