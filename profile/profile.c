// Makes and frees profiles.
#include "profile/profile.h"

#include "profile/records.h"

enum { STORAGE_CHUNK = 64 * 1024 };

static void module_clear(void *item)
{
    Module *module = item;
    g_array_unref(module->locations);
    g_array_unref(module->lines);
    g_array_unref(module->code);
}

static void region_clear(void *item) { counts_clear(&((Region *)item)->counts); }

Profile *profile_new(void)
{
    Profile *profile = g_new(Profile, 1);
    *profile = (Profile){
        .version = PEPROF_VERSION,
        .runs = 1,
        .options = g_ptr_array_new(),
        .arguments = g_ptr_array_new(),
        .inputs = RECORDS(Input),
        .repeatable = true,
        .ending.trace = RECORDS(TraceFrame),
        .modules = RECORDS(Module),
        .functions = RECORDS(Function),
        .regions = RECORDS(Region),
        .storage = g_string_chunk_new(STORAGE_CHUNK),
    };
    g_array_set_clear_func(profile->modules, module_clear);
    g_array_set_clear_func(profile->regions, region_clear);
    counts_init(&profile->counts);
    return profile;
}

void profile_free(Profile *profile)
{
    if (!profile)
        return;
    g_ptr_array_unref(profile->options);
    g_ptr_array_unref(profile->arguments);
    g_array_unref(profile->inputs);
    g_array_unref(profile->ending.trace);
    g_array_unref(profile->modules);
    g_array_unref(profile->functions);
    g_array_unref(profile->regions);
    counts_clear(&profile->counts);
    g_string_chunk_free(profile->storage);
    g_free(profile);
}

const char *profile_text(Profile *profile, const char *text)
{
    return text ? g_string_chunk_insert_const(profile->storage, text) : NULL;
}

const uint8_t *profile_bytes(Profile *profile, const void *bytes, size_t size)
{
    if (!bytes)
        return NULL;
    return (const uint8_t *)g_string_chunk_insert_len(profile->storage, bytes, (gssize)size);
}

Module *profile_add_module(Profile *profile, const char *name, ModuleKind kind)
{
    Module module = {
        .name = profile_text(profile, name),
        .kind = kind,
        .locations = RECORDS(Location),
        .lines = RECORDS(LineRange),
        .code = RECORDS(Code),
    };
    g_array_append_val(profile->modules, module);
    return profile_module(profile, profile->modules->len - 1);
}

void counts_init(Counts *counts)
{
    *counts = (Counts){
        .costs = RECORDS(Cost),
        .blocks = RECORDS(Block),
        .jumps = RECORDS(Jump),
        .repeats = RECORDS(Repeat),
        .arcs = RECORDS(Arc),
        .stacks = RECORDS(Stack),
        .threads = RECORDS(ThreadCost),
    };
}

void counts_clear(Counts *counts)
{
    g_clear_pointer(&counts->costs, g_array_unref);
    g_clear_pointer(&counts->blocks, g_array_unref);
    g_clear_pointer(&counts->jumps, g_array_unref);
    g_clear_pointer(&counts->repeats, g_array_unref);
    g_clear_pointer(&counts->arcs, g_array_unref);
    g_clear_pointer(&counts->stacks, g_array_unref);
    g_clear_pointer(&counts->threads, g_array_unref);
}

bool profile_settle_names(Profile *profile)
{
    EACH(Function, function, profile->functions) {
        if (!function->name)
            return false;
        if (!function->origin)
            function->origin = function->name;
    }
    return true;
}
