// `export --format html`: fills the page's template with its style, its scripts and the profile.
#include "report/html/data.h"
#include "report/html/embedded.h"

#include <string.h>

static const char *embedded(const char *name)
{
    const EmbeddedFile *file = embedded_files;
    while (strcmp(file->name, name) != 0)
        file++;
    return file->text;
}

// Has `import "peprof/NAME.js"` find each script within the page.
static json_t *import_map(void)
{
    json_t *imports = json_object();
    for (const EmbeddedFile *file = embedded_files; file->name; file++) {
        if (!g_str_has_suffix(file->name, ".js"))
            continue;
        g_autofree char *specifier = g_strconcat("peprof/", file->name, NULL);
        g_autofree char *code = g_base64_encode((const guchar *)file->text, strlen(file->text));
        json_object_set_new(imports, specifier,
                            json_sprintf("data:text/javascript;base64,%s", code));
    }
    return json_pack("{so}", "imports", imports);
}

// Without any "<", nothing in the JSON can end its script element or start a comment.
static int append_escaped(const char *text, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<')
            g_string_append(out, "\\u003c");
        else
            g_string_append_c(out, text[i]);
    }
    return 0;
}

// Copies the template up to a placeholder, and returns what follows that.
static const char *copy_until(GString *out, const char *template, const char *placeholder)
{
    const char *found = strstr(template, placeholder);
    g_string_append_len(out, template, found - template);
    return found + strlen(placeholder);
}

static void append_json(GString *out, json_t *json)
{
    json_dump_callback(json, append_escaped, out, JSON_COMPACT);
    json_decref(json);
}

bool export_html(const Export *export, GString *out, GError **error)
{
    g_autoptr(Baseline) baseline = export->baseline ? baseline_new(export, error) : NULL;
    if (export->baseline && !baseline)
        return false;
    // These come first, so that the profile's advice can tell of sources that were missing.
    json_t *listings = page_listings(export);
    const char *rest = copy_until(out, embedded("page.html"), "{{style}}");
    g_string_append(out, embedded("page.css"));
    rest = copy_until(out, rest, "{{modules}}");
    append_json(out, import_map());
    rest = copy_until(out, rest, "{{profile}}");
    append_json(out, page_profile(export, baseline));
    rest = copy_until(out, rest, "{{listings}}");
    append_json(out, listings);
    g_string_append(out, rest);
    return true;
}
