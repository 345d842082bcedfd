// Checks runs against a module, undoes what ASLR did to MinGW's own files, and adds them up.
#include "report/gprof/gather.h"

#include "profile/format.h"
#include "report/export/gmon.h"
#include "report/symbols/cursor.h"
#include "report/symbols/pieces.h"
#include "report/text/text.h"

static bool is_code(const PeImage *image, uint64_t address)
{
    const PeSection *section = pe_section_at(image, address - image->base);
    return section && section->executable;
}

// MinGW's runtime samples from __eprol, which is early in .text, to etext, which ends it. Windows
// moves an image only by multiples of 64 KiB, so etext alone gives the shift, even without symbols.
static bool undo_shift(Gmon *gmon, const PeImage *image)
{
    enum { GRANULE = 0x10000, ROUNDING = 16 };
    const PeSection *text = pe_section_at(image, image->entry);
    if (!text)
        return false;
    uint64_t etext = image->base + text->rva + text->size;
    uint64_t shift = (gmon->bsd_high - etext + GRANULE / 2) / GRANULE * GRANULE;
    EACH(GmonCount, bin, gmon->bins) {
        bin->address -= shift;
    }
    EACH(GmonArc, arc, gmon->arcs) {
        arc->from -= shift;
        arc->to -= shift;
    }
    return gmon->bsd_high - shift - etext + ROUNDING <= 2 * ROUNDING &&
           is_code(image, gmon->bsd_low - shift);
}

// Each arc of MinGW's runtime leads to just after a call of mcount.
static bool arcs_follow_calls(const Gmon *gmon, const PeImage *image)
{
    enum { CALL_OPCODE = 0xe8, CALL_SIZE = 5 };
    EACH(GmonArc, arc, gmon->arcs) {
        if (number_at(cursor_in(image, arc->to - image->base - CALL_SIZE), 0, 1) != CALL_OPCODE)
            return false;
    }
    return true;
}

static bool belongs(Gmon *gmon, const Symbols *symbols)
{
    static const uint8_t unmarked[GMON_BUILD_SIZE];
    const PeImage *image = symbols->image;
    if (memcmp(gmon->build, unmarked, sizeof unmarked) != 0)
        return memcmp(gmon->build, symbols_code_digest(symbols).bytes, sizeof gmon->build) == 0;
    if (gmon->bsd_high)
        return undo_shift(gmon, image) && arcs_follow_calls(gmon, image);
    EACH(GmonArc, arc, gmon->arcs) {
        if (!is_code(image, arc->to))
            return false;
    }
    return true;
}

static Gmon *from_profile(const Profile *profile, const Symbols *symbols, GError **error)
{
    Digest wanted = symbols_code_digest(symbols);
    for (uint32_t i = 0; i < profile->modules->len; i++)
        if (memcmp(&profile_module(profile, i)->code_digest, &wanted, sizeof wanted) == 0)
            return gmon_of_profile(profile, &profile->counts, i);
    refuse(error, "belongs to another build or program; record it again");
    return NULL;
}

Gmon *gather_run(GBytes *file, const Symbols *symbols, GError **error)
{
    Cursor bytes = cursor_of(file);
    g_autoptr(Profile) profile = profile_decode(bytes.at, bytes.left, NULL);
    if (profile)
        return from_profile(profile, symbols, error);
    g_autoptr(Gmon) gmon = gmon_decode(file, symbols->image->bits, error);
    if (!gmon)
        return NULL;
    if (!belongs(gmon, symbols)) {
        refuse(error, "belongs to another build or program; %s",
               symbols->image->is_dll ? "for a DLL, give the profile (peprof.out) instead"
                                      : "give the build that wrote it, or run this one again");
        return NULL;
    }
    memcpy(gmon->build, symbols_code_digest(symbols).bytes, sizeof gmon->build);
    return g_steal_pointer(&gmon);
}

// How often the instruction at an address ran, where no block record starts at it.
static uint64_t count_within(const Gmon *gmon, uint64_t address, const Symbols *symbols)
{
    const GmonCount *block = gmon_count_up_to(gmon->blocks, address);
    const Extent *extent = symbols_extent(symbols, address - symbols->image->base);
    if (!block || block->address == address ||
        (extent && block->address < symbols->image->base + extent->start))
        return 0;
    return block->count;
}

// Runs cut their blocks in different places, so each gets records where the other has them.
static void cut_blocks(GArray *cuts, const Gmon *gmon, const Gmon *other, const Symbols *symbols)
{
    EACH(GmonCount, block, other->blocks) {
        gmon_count(cuts, block->address, count_within(gmon, block->address, symbols));
    }
}

bool gather_add(Gmon *sum, const Gmon *run, const Symbols *symbols, GError **error)
{
    if (strcmp(sum->dimension, run->dimension) != 0 || sum->rate != run->rate ||
        sum->bin_size != run->bin_size)
        return refuse(error, "counts %s, and cannot be added to the %s of the file before it",
                      run->dimension, sum->dimension);
    g_autoptr(GArray) cuts = g_array_copy(run->blocks);
    cut_blocks(cuts, sum, run, symbols);
    cut_blocks(cuts, run, sum, symbols);
    g_array_append_vals(sum->blocks, cuts->data, cuts->len);
    g_array_append_vals(sum->bins, run->bins->data, run->bins->len);
    g_array_append_vals(sum->arcs, run->arcs->data, run->arcs->len);
    gmon_normalise(sum);
    return true;
}

// The start of the function whose cold part holds an address, or else 0.
static uint64_t owner_of_cold(const Symbols *symbols, uint64_t address)
{
    const Extent *extent = symbols_extent(symbols, address - symbols->image->base);
    return extent && extent->entry != extent->start ? symbols->image->base + extent->entry : 0;
}

void gather_cold_parts(Gmon *gmon, const Symbols *symbols)
{
    EACH(GmonCount, bin, gmon->bins) {
        // A bin goes to what starts at its second byte, or else to what holds its first.
        bool starts = symbols_extent(symbols, bin->address + 1 - symbols->image->base);
        uint64_t owner = owner_of_cold(symbols, bin->address + starts);
        if (owner)
            bin->address = owner - owner % gmon->bin_size;
    }
    EACH(GmonArc, arc, gmon->arcs) {
        uint64_t owner = owner_of_cold(symbols, arc->from);
        if (owner)
            arc->from = owner;
    }
    gmon_normalise(gmon);
}

static void add_revealed(GArray *pieces, const Symbols *symbols, uint64_t start, uint64_t entry)
{
    uint64_t base = symbols->image->base;
    Piece piece = {start - base, .entry = start == entry ? 0 : entry - base,
                   .witness = WITNESS_RUN};
    if (is_code(symbols->image, start) && !symbols_extent(symbols, piece.start))
        g_array_append_val(pieces, piece);
}

void gather_functions(Gmon *gmon, Symbols *symbols)
{
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    uint64_t entry = symbols->image->base + symbols->image->entry;
    add_revealed(pieces, symbols, entry, entry);
    guint calls = 0;
    EACH(GmonArc, arc, gmon->arcs) {
        uint64_t function = arc->count ? arc->to : arc->from;
        add_revealed(pieces, symbols, function, function);
        if (arc->count)
            g_array_index(gmon->arcs, GmonArc, calls++) = *arc;
        else
            add_revealed(pieces, symbols, arc->to, function);
    }
    g_array_set_size(gmon->arcs, calls);
    pieces_add(pieces, symbols);
}
