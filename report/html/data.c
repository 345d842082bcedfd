// The page's summary, functions and arcs.
#include "report/html/data.h"

#include "report/analysis/calls.h"
#include "report/analysis/caveats.h"
#include "report/analysis/functions.h"
#include "report/text/text.h"

json_t *page_count(uint64_t count) { return json_sprintf("%" G_GUINT64_FORMAT, count); }

json_t *page_text(const char *text)
{
    g_autofree char *safe = text_safe(text ? text : "");
    return json_string(safe);
}

static json_t *command_line(const Export *export)
{
    const Profile *profile = export->profile;
    g_autoptr(GString) text = g_string_new(profile_module(profile, 0)->name);
    for (unsigned i = 0; i < profile->arguments->len; i++)
        g_string_append_printf(text, " %s", (char *)profile->arguments->pdata[i]);
    if (export->region)
        g_string_append_printf(text, " (region %s)", export->region);
    if (profile->runs > 1)
        g_string_append_printf(text, " (%s runs)", figure_count(profile->runs).text);
    return page_text(text->str);
}

// Takes over the sentences.
static void add_notes(json_t *notes, const char *prefix, char **sentences)
{
    for (char **sentence = sentences; *sentence; sentence++) {
        g_autofree char *note = g_strconcat(prefix, *sentence, NULL);
        json_array_append_new(notes, page_text(note));
    }
    g_strfreev(sentences);
}

static json_t *warnings(const Export *export, const Baseline *baseline)
{
    json_t *notes = json_array();
    add_notes(notes, "", profile_caveats(export->profile, export->counts));
    if (baseline)
        add_notes(notes, "Baseline: ", profile_caveats(export->baseline, baseline->counts));
    return notes;
}

static json_t *advice(const Export *export)
{
    json_t *notes = json_array();
    add_notes(notes, "", symbol_advice(export->profile, export->counts, NULL));
    add_notes(notes, "", sources_advice(export->sources));
    return notes;
}

static void add_modules(json_t *modules, const Profile *profile)
{
    EACH(Module, module, profile->modules)
        json_array_append_new(modules, json_pack("{sosbso}", "name", page_text(module->name),
                                                 "stubs", module->kind == MODULE_STUBS, "symbols",
                                                 page_text(module->symbols)));
}

// Zeros for NO_INDEX.
static json_t *cost_of(const Counts *counts, uint32_t function)
{
    Cost cost = function == NO_INDEX ? (Cost){0} : *counts_cost(counts, function);
    return json_pack("[ooo]", page_count(cost.calls), page_count(cost.self),
                     page_count(cost.inclusive));
}

// The profile's functions under their own indexes, and then those that only the baseline has, whose
// modules follow the profile's.
static json_t *functions(const Export *export, const Baseline *baseline)
{
    const Profile *profile = export->profile;
    g_autofree uint64_t *bytes = g_new0(uint64_t, profile->functions->len);
    g_autoptr(GArray) stubs = stub_traffic(profile, export->counts, NULL);
    EACH(Traffic, traffic, stubs)
        bytes[traffic->function] = traffic->bytes;

    json_t *rows = json_array();
    for (uint32_t i = 0; i < profile->functions->len; i++)
        json_array_append_new(
            rows, json_pack("[oiooo*]", page_text(function_name(profile, i)),
                            (int)profile_function(profile, i)->module, page_count(bytes[i]),
                            cost_of(export->counts, i),
                            baseline ? cost_of(baseline->counts, baseline->to_old[i]) : NULL));
    for (uint32_t i = 0; baseline && i < export->baseline->functions->len; i++) {
        const Function *gone = profile_function(export->baseline, i);
        if (baseline->to_new[i] == NO_INDEX)
            json_array_append_new(rows, json_pack("[oiooo]", page_text(gone->name),
                                                  (int)(profile->modules->len + gone->module),
                                                  page_count(0), cost_of(export->counts, NO_INDEX),
                                                  cost_of(baseline->counts, i)));
    }
    return rows;
}

static json_t *arcs(const Counts *counts)
{
    g_autoptr(CallGraph) graph = call_graph_new(counts);
    json_t *rows = json_array();
    EACH(Call, call, call_graph_all(graph))
        json_array_append_new(rows,
                              json_pack("[iioo]", (int)call->caller, (int)call->callee,
                                        page_count(call->count), page_count(call->inclusive)));
    return rows;
}

static json_t *threads(const Export *export)
{
    json_t *rows = json_array();
    EACH(ThreadCost, thread, export->counts->threads)
        json_array_append_new(rows,
                              json_pack("{sIsososi}", "id", (json_int_t)thread->id, "name",
                                        page_text(thread->name), "instructions",
                                        page_count(thread->instructions), "hottest",
                                        thread->function == NO_INDEX ? -1 : (int)thread->function));
    return rows;
}

json_t *page_profile(const Export *export, const Baseline *baseline)
{
    json_t *page = json_object(), *modules = json_array();
    add_modules(modules, export->profile);
    if (baseline)
        add_modules(modules, export->baseline);
    json_object_set_new(page, "command", command_line(export));
    json_object_set_new(page, "total", page_count(export->counts->instructions));
    json_object_set_new(page, "baseline",
                        baseline ? page_count(baseline->counts->instructions) : json_null());
    json_object_set_new(page, "warnings", warnings(export, baseline));
    json_object_set_new(page, "advice", advice(export));
    json_object_set_new(page, "modules", modules);
    json_object_set_new(page, "functions", functions(export, baseline));
    json_object_set_new(page, "arcs", arcs(export->counts));
    json_object_set_new(page, "threads", threads(export));
    page_add_frames(page, export, baseline);
    return page;
}
