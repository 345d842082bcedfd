// Sets two profiles side by side, as a whole and region by region.
#include "report/diff/diff.h"

#include "profile/records.h"
#include "report/analysis/functions.h"

// A side whose counts are NULL lacks the region.
static Scope scope_of(const char *region, Side old, Side new)
{
    return (Scope){
        .region = region,
        .in_old = old.counts,
        .in_new = new.counts,
        .old = old.counts ? side_totals(old) : (Figures){0},
        .new = new.counts ? side_totals(new) : (Figures){0},
        .changes = old.counts &&new.counts ? changes_between(old, new) : RECORDS(Change),
    };
}

static void scope_clear(void *scope) { g_array_unref(((Scope *)scope)->changes); }

static Side region_side(const Profile *profile, const Region *wanted)
{
    size_t index = records_find(profile->regions, wanted, region_compare);
    const Region *found =
        index < profile->regions->len ? records_at(profile->regions, index) : NULL;
    return (Side){profile, found && region_compare(found, wanted) == 0 ? &found->counts : NULL};
}

static void add_regions(Diff *diff)
{
    g_autoptr(GArray) all = RECORDS(Region);
    records_append(all, diff->old->regions);
    records_append(all, diff->new->regions);
    records_sum(all, region_compare, NULL);
    EACH(Region, region, all) {
        Scope scope =
            scope_of(region->name, region_side(diff->old, region), region_side(diff->new, region));
        g_array_append_val(diff->regions, scope);
    }
}

static void require_complete(Diff *diff, const Profile *profile, const char *which)
{
    const Ending *ending = &profile->ending;
    if (ending->kind != ENDING_EXITED)
        add_sentence(diff->failures, "The %s profile is incomplete: %s", which,
                     ending->message ? ending->message : ending_name(ending));
}

Diff *diff_new(const Profile *old, const Profile *new, const char *region, GError **error)
{
    Side before = {old, region_counts(old, region, error)};
    Side after = {new, before.counts ? region_counts(new, region, error) : NULL};
    if (!after.counts) {
        g_prefix_error(error, "%s: ", before.counts ? "NEW" : "OLD");
        return NULL;
    }
    Diff *diff = g_new(Diff, 1);
    *diff = (Diff){
        .old = old,
        .new = new,
        .main = scope_of(region, before, after),
        .regions = RECORDS(Scope),
        .notes = run_differences(old, new),
        .failures = g_ptr_array_new_with_free_func(g_free),
    };
    g_array_set_clear_func(diff->regions, scope_clear);
    if (!region)
        add_regions(diff);
    require_complete(diff, old, "old");
    require_complete(diff, new, "new");
    return diff;
}

void diff_free(Diff *diff)
{
    scope_clear(&diff->main);
    g_array_unref(diff->regions);
    g_strfreev(diff->notes);
    g_ptr_array_unref(diff->failures);
    g_free(diff);
}
