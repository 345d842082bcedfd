// A comparison as JSON.
#include "report/diff/diff.h"

#include "report/text/json.h"

static json_t *pair_json(uint64_t old, uint64_t new)
{
    return json_pack("{so so sI}", "old", json_count(old), "new", json_count(new), "change",
                     (json_int_t)(new - old));
}

static json_t *changes_json(const GArray *changes, bool stubs)
{
    json_t *array = json_array();
    EACH(Change, change, changes) {
        if (change->stub != stubs || change_is_none(change))
            continue;
        const Figures *old = &change->old, *new = &change->new;
        json_t *object = json_pack("{so so ss so}", "name", json_text(change->name), "module",
                                   json_text(change->module), "status", change_status(change),
                                   "calls", pair_json(old->calls, new->calls));
        if (stubs) {
            json_object_set_new(object, "bytes", pair_json(old->bytes, new->bytes));
        } else {
            json_object_set_new(object, "self", pair_json(old->self, new->self));
            json_object_set_new(object, "inclusive", pair_json(old->inclusive, new->inclusive));
        }
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *scope_json(const Scope *scope)
{
    return json_pack("{so s{so so so} so so}", "region", json_text(scope->region), "totals",
                     "instructions", pair_json(scope->old.self, scope->new.self), "api_calls",
                     pair_json(scope->old.calls, scope->new.calls), "api_bytes",
                     pair_json(scope->old.bytes, scope->new.bytes), "functions",
                     changes_json(scope->changes, false), "api",
                     changes_json(scope->changes, true));
}

void diff_print_json(const Diff *diff, GString *out)
{
    json_t *notes = json_array(), *regions = json_array();
    for (char **note = diff->notes; *note; note++)
        json_array_append_new(notes, json_text(*note));
    EACH(Scope, scope, diff->regions) {
        json_t *region = scope_json(scope);
        json_object_set_new(region, "in_old", json_boolean(scope->in_old));
        json_object_set_new(region, "in_new", json_boolean(scope->in_new));
        json_array_append_new(regions, region);
    }
    json_t *root = json_pack("{sb so so}", "passed", !diff->failures->len, "failures",
                             json_texts(diff->failures), "notes", notes);
    json_object_update_new(root, scope_json(&diff->main));
    json_object_set_new(root, "regions", regions);
    json_print(out, root, JSON_INDENT(1));
}
