// Limits on growth: reading them from the command line, and holding a comparison against them.
#include "report/diff/diff.h"

#include "profile/records.h"
#include "report/analysis/functions.h"

// Under --fail-above, one stub's bytes may grow by this much whatever the percentage, so that a
// first short strlen() fails nothing by itself.
enum { STUB_BYTES_FLOOR = 4096, MAX_DECIMALS = 12 };

static const struct {
    const char *key;
    const char *label;
    size_t offset; // in Figures
} measures[] = {
    [MEASURE_TOTAL] = {"total", "instructions", offsetof(Figures, self)},
    [MEASURE_STUB_CALLS] = {"stub-calls", "stub calls", offsetof(Figures, calls)},
    [MEASURE_STUB_BYTES] = {"stub-bytes", "stub bytes", offsetof(Figures, bytes)},
    [MEASURE_SELF] = {"self", "self instructions", offsetof(Figures, self)},
    [MEASURE_INCLUSIVE] = {"inclusive", "inclusive instructions", offsetof(Figures, inclusive)},
    [MEASURE_CALLS] = {"calls", "calls", offsetof(Figures, calls)},
    [MEASURE_BYTES] = {"bytes", "bytes", offsetof(Figures, bytes)},
    [MEASURE_REGION] = {"region", "instructions", offsetof(Figures, self)},
};

// A percentage is kept as a fraction, so that growth of exactly 0.1% is not above 0.1.
static bool parse_allowance(const char *text, bool percent, Allowance *allowance)
{
    percent |= g_str_has_suffix(text, "%");
    g_autofree char *number = g_strndup(text, strlen(text) - g_str_has_suffix(text, "%"));
    *allowance = (Allowance){.per = percent ? 100 : 0};
    g_snprintf(allowance->text, sizeof allowance->text, "%s%s", number, percent ? "%" : "");
    char *point = strchr(number, '.');
    if (point && percent && strlen(point + 1) <= MAX_DECIMALS) {
        for (; point[1]; point++, allowance->per *= 10)
            point[0] = point[1];
        *point = '\0';
    }
    return g_ascii_string_to_unsigned(number, 10, 0, UINT64_MAX, &allowance->amount, NULL);
}

static bool parse_limit(const char *text, Limit *limit)
{
    // C++ names can hold both separators.
    const char *equals = strrchr(text, '=');
    size_t length = strcspn(text, ":=");
    if (!equals || !parse_allowance(equals + 1, false, &limit->allowance))
        return false;
    for (Measure measure = 0; measure < G_N_ELEMENTS(measures); measure++) {
        const char *key = measures[measure].key, *name = text + length + 1;
        if (strlen(key) != length || strncmp(text, key, length) != 0)
            continue;
        bool named = measure >= MEASURE_SELF;
        if (named ? text[length] != ':' || name >= equals : text + length != equals)
            return false;
        limit->measure = measure;
        limit->pattern = named ? g_strndup(name, (size_t)(equals - name)) : NULL;
        return true;
    }
    return false;
}

bool gate_parse(Gate *gate, const char *fail_above, char **limits, GError **error)
{
    *gate = (Gate){.general = fail_above, .limits = RECORDS(Limit)};
    if (fail_above && !parse_allowance(fail_above, true, &gate->allowance))
        return refuse(error, "--fail-above takes a percentage such as 0.5, not %s", fail_above);
    for (; limits && *limits; limits++) {
        Limit limit;
        if (!parse_limit(*limits, &limit))
            return refuse(error,
                          "--limit takes FIGURE=GROWTH, such as total=1%% or self:main=5000, not "
                          "%s; see `peprof diff --help`",
                          *limits);
        g_array_append_val(gate->limits, limit);
    }
    return true;
}

void gate_clear(Gate *gate)
{
    if (!gate->limits)
        return;
    EACH(Limit, limit, gate->limits) {
        g_free(limit->pattern);
    }
    g_array_unref(gate->limits);
}

static bool exceeds(uint64_t old, uint64_t new, const Allowance *allowance)
{
    if (new <= old)
        return false;
    if (!allowance->per)
        return new - old > allowance->amount;
    return (unsigned __int128)(new - old) * allowance->per >
           (unsigned __int128)old * allowance->amount;
}

static uint64_t measured(const Figures *figures, Measure measure)
{
    return *(const uint64_t *)(const void *)((const char *)figures + measures[measure].offset);
}

// The function or stub that did most to raise a scope's figure, or NULL.
static const char *culprit(const GArray *changes, Measure measure)
{
    const char *name = NULL;
    uint64_t most = 0;
    EACH(Change, change, changes) {
        uint64_t old = measured(&change->old, measure), new = measured(&change->new, measure);
        if (new > old &&new - old > most && (change->stub || measure != MEASURE_STUB_CALLS)) {
            most = new - old;
            name = change->name;
        }
    }
    return name;
}

typedef struct Subject {
    const char *kind, *name; // "Region " and its name, or "" and a function's
    const Figures *old, *new;
    const GArray *changes; // of its parts, or NULL
} Subject;

static Subject scope_subject(const Scope *scope)
{
    return (Subject){scope->region ? "Region " : "", scope->region ? scope->region : "Total",
                     &scope->old, &scope->new, scope->changes};
}

static Subject change_subject(const Change *change)
{
    return (Subject){"", change->name, &change->old, &change->new, NULL};
}

static void hold(Diff *diff, Subject subject, Measure measure, const Allowance *allowance)
{
    uint64_t old = measured(subject.old, measure), new = measured(subject.new, measure);
    if (!exceeds(old, new, allowance))
        return;
    const char *cause = subject.changes ? culprit(subject.changes, measure) : NULL;
    add_sentence(diff->failures, "%s%s: %s grew by %s (%s), above the limit of %s%s%s.",
                 subject.kind, subject.name, measures[measure].label, figure_count(new - old).text,
                 figure_growth(old, new).text, allowance->text, cause ? "; most in " : "",
                 cause ? cause : "");
}

static bool has_limit(const Gate *gate, Measure measure, const char *name)
{
    EACH(Limit, limit, gate->limits) {
        if (limit->measure == measure && (!limit->pattern || name_matches(name, limit->pattern)))
            return true;
    }
    return false;
}

static void hold_generally(Diff *diff, const Gate *gate, const Scope *scope)
{
    for (Measure measure = MEASURE_TOTAL; measure <= MEASURE_STUB_BYTES; measure++) {
        bool of_region = scope != &diff->main && measure == MEASURE_TOTAL;
        if (!has_limit(gate, of_region ? MEASURE_REGION : measure, scope->region))
            hold(diff, scope_subject(scope), measure, &gate->allowance);
    }
    if (scope != &diff->main || has_limit(gate, MEASURE_STUB_BYTES, NULL))
        return;
    // One large allocation must not hide that ten times as much is copied.
    EACH(Change, change, scope->changes) {
        if (change->new.bytes > change->old.bytes + STUB_BYTES_FLOOR &&
            !has_limit(gate, MEASURE_BYTES, change->name))
            hold(diff, change_subject(change), MEASURE_BYTES, &gate->allowance);
    }
}

static bool hold_by_name(Diff *diff, const Limit *limit, GError **error)
{
    g_autoptr(GArray) subjects = RECORDS(Subject);
    if (limit->measure == MEASURE_REGION) {
        EACH(Scope, scope, diff->regions) {
            Subject subject = scope_subject(scope);
            g_array_append_val(subjects, subject);
        }
    } else {
        EACH(Change, change, diff->main.changes) {
            Subject subject = change_subject(change);
            if (change->stub || limit->measure != MEASURE_BYTES)
                g_array_append_val(subjects, subject);
        }
    }
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    EACH(Subject, subject, subjects) {
        if (name_matches(subject->name, limit->pattern))
            hold(diff, *subject, limit->measure, &limit->allowance);
        else
            g_ptr_array_add(others, (char *)subject->name);
    }
    if (others->len < subjects->len)
        return true;
    g_autofree char *suggestions = suggest_names(others, limit->pattern);
    return refuse(error, "--limit %s:%s matches nothing in either profile%s",
                  measures[limit->measure].key, limit->pattern, suggestions);
}

bool diff_judge(Diff *diff, const Gate *gate, GError **error)
{
    diff->gated = gate->general || gate->limits->len;
    if (gate->general) {
        hold_generally(diff, gate, &diff->main);
        EACH(Scope, scope, diff->regions) {
            if (scope->in_old && scope->in_new)
                hold_generally(diff, gate, scope);
        }
    }
    EACH(Limit, limit, gate->limits) {
        if (!limit->pattern)
            hold(diff, scope_subject(&diff->main), limit->measure, &limit->allowance);
        else if (!hold_by_name(diff, limit, error))
            return false;
    }
    return true;
}
