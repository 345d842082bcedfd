// Drives the readers of symbols without their search for debug files, which would let an input
// name any file of the host.
#pragma once

#include "report/symbols/pieces.h"
#include "tests/fuzz/fuzz.h"

// Takes the image.
static inline Symbols *symbols_without_functions(PeImage *image)
{
    Symbols *symbols = g_new(Symbols, 1);
    *symbols = (Symbols){.image = image,
                         .functions = g_array_new(FALSE, FALSE, sizeof(Symbol)),
                         .extents = g_array_new(FALSE, FALSE, sizeof(Extent)),
                         .strings = g_string_chunk_new(1),
                         .lines = line_table_new()};
    return symbols;
}

// The collector and the views search these tables, so they must be in order and not overlap.
static inline void check_tables(const Symbols *symbols)
{
    uint64_t end = 0;
    EACH(Extent, extent, symbols->extents) {
        g_assert(end <= extent->start && extent->start <= extent->end);
        end = extent->end;
    }
    end = 0;
    EACH(LineRange, range, symbols->lines->ranges) {
        g_assert(end <= range->rva && range->location < symbols->lines->locations->len);
        end = (uint64_t)range->rva + range->size;
    }
    EACH(Symbol, function, symbols->functions) {
        g_assert(symbols_function(symbols, function->rva) == function);
    }
}
