// Makes a readable name of a type's decorated one, as type_info::name() does.
#include "winapi-stubs/crt/exceptions/rtti.h"

#include <inttypes.h>

enum { MAX_REMEMBERED = 10, MAX_DECORATED = 4096, MAX_DEPTH = 32, MAX_PRODUCED = 1 << 22 };

// A digit stands for an earlier name, or an earlier parameter's type.
typedef struct Remembered {
    const char *items[MAX_REMEMBERED];
    unsigned count;
} Remembered;

typedef struct Parser {
    Call *call;
    const char *at;
    Remembered names, parameters;
    unsigned depth;
    size_t produced; // digits can multiply the text
    bool failed;
} Parser;

static const char *parse_type(Parser *parser);

static const char *give_up(Parser *parser)
{
    parser->failed = true;
    parser->at = "";
    return "";
}

static const char *join(Parser *parser, const char *a, const char *b, const char *c)
{
    parser->produced += strlen(a) + strlen(b) + strlen(c);
    return parser->produced > MAX_PRODUCED ? give_up(parser)
                                           : call_printf(parser->call, "%s%s%s", a, b, c);
}

static bool take(Parser *parser, const char *prefix)
{
    bool found = g_str_has_prefix(parser->at, prefix);
    parser->at += found ? strlen(prefix) : 0;
    return found;
}

static const char *remember(Remembered *list, const char *item)
{
    if (list->count < MAX_REMEMBERED)
        list->items[list->count++] = item;
    return item;
}

static const char *recall(Parser *parser, const Remembered *list)
{
    unsigned index = *parser->at++ - '0';
    return index < list->count ? list->items[index] : give_up(parser);
}

static const char *parse_identifier(Parser *parser)
{
    const char *start = parser->at, *end = strchr(start, '@');
    if (!end || *start == '?')
        return give_up(parser);
    parser->at = end + 1;
    return remember(&parser->names, call_printf(parser->call, "%.*s", (int)(end - start), start));
}

// One digit for 1 to 10, or else hexadecimal with the digits A to P.
static const char *parse_number(Parser *parser)
{
    const char *sign = take(parser, "?") ? "-" : "";
    uint64_t value = 0;
    if (g_ascii_isdigit(*parser->at))
        return call_printf(parser->call, "%s%d", sign, *parser->at++ - '0' + 1);
    while (*parser->at >= 'A' && *parser->at <= 'P')
        value = value * 16 + (*parser->at++ - 'A');
    return take(parser, "@") ? call_printf(parser->call, "%s%" PRIu64, sign, value)
                             : give_up(parser);
}

// A template's arguments have digits of their own.
static const char *parse_template(Parser *parser)
{
    Remembered names = parser->names, parameters = parser->parameters;
    parser->names.count = parser->parameters.count = 0;
    const char *name = parse_identifier(parser), *list = "";
    while (!parser->failed && !take(parser, "@"))
        if (!take(parser, "$$V") && !take(parser, "$$Z") && !take(parser, "$S"))
            list = join(parser, list, *list ? "," : "",
                        take(parser, "$0") ? parse_number(parser) : parse_type(parser));
    parser->names = names;
    parser->parameters = parameters;
    return remember(&parser->names, join(parser, join(parser, name, "<", list),
                                         g_str_has_suffix(list, ">") ? " " : "", ">"));
}

// The innermost name comes first.
static const char *parse_qualified(Parser *parser)
{
    const char *whole = "";
    while (!parser->failed && !take(parser, "@")) {
        const char *part;
        if (g_ascii_isdigit(*parser->at)) {
            part = recall(parser, &parser->names);
        } else if (take(parser, "?$")) {
            part = parse_template(parser);
        } else if (take(parser, "?A")) {
            parse_identifier(parser);
            part = "`anonymous namespace'";
        } else {
            part = parse_identifier(parser);
        }
        whole = join(parser, part, *whole ? "::" : "", whole);
    }
    return whole;
}

static const char *parse_cv_type(Parser *parser)
{
    static const char *const qualifiers[] = {"", " const", " volatile", " const volatile"};
    if (*parser->at < 'A' || *parser->at > 'D')
        return give_up(parser);
    const char *qualifier = qualifiers[*parser->at++ - 'A'];
    return join(parser, parse_type(parser), qualifier, "");
}

// pointer is "*" for a pointer to the function, or "" for the function itself.
static const char *parse_function(Parser *parser, const char *pointer)
{
    const char *convention = take(parser, "A")   ? "__cdecl"
                             : take(parser, "G") ? "__stdcall"
                             : take(parser, "I") ? "__fastcall"
                                                 : give_up(parser);
    const char *result = parse_type(parser), *list = take(parser, "X") ? "void" : NULL;
    for (bool more = !list; more && !parser->failed && !take(parser, "@");) {
        const char *start = parser->at, *item;
        if (take(parser, "Z")) {
            item = "...";
            more = false;
        } else {
            item =
                g_ascii_isdigit(*start) ? recall(parser, &parser->parameters) : parse_type(parser);
            if (!parser->failed && parser->at > start + 1)
                remember(&parser->parameters, item);
        }
        list = list ? join(parser, list, ",", item) : item;
    }
    if (!list || !take(parser, "Z"))
        return give_up(parser);
    return join(parser, join(parser, result, *pointer ? " (" : " ", convention),
                *pointer ? "*)(" : "(", join(parser, list, ")", ""));
}

static const char *parse_pointer(Parser *parser, const char *symbol, const char *qualifier)
{
    if (take(parser, "6"))
        return parse_function(parser, "*");
    const char *width = take(parser, "E") ? " __ptr64" : "";
    return join(parser, join(parser, parse_cv_type(parser), symbol, width), qualifier, "");
}

static const char *parse_type_at_depth(Parser *parser)
{
    static const char *const simple[][2] = {
        {"C", "signed char"},  {"D", "char"},           {"E", "unsigned char"},
        {"F", "short"},        {"G", "unsigned short"}, {"H", "int"},
        {"I", "unsigned int"}, {"J", "long"},           {"K", "unsigned long"},
        {"M", "float"},        {"N", "double"},         {"O", "long double"},
        {"X", "void"},         {"_J", "__int64"},       {"_K", "unsigned __int64"},
        {"_N", "bool"},        {"_Q", "char8_t"},       {"_S", "char16_t"},
        {"_U", "char32_t"},    {"_W", "wchar_t"},       {"$$T", "std::nullptr_t"}};
    static const char *const named[][2] = {
        {"T", "union "}, {"U", "struct "}, {"V", "class "}, {"W4", "enum "}};
    static const char *const pointers[][3] = {
        {"P", " *", ""}, {"Q", " *", " const"}, {"A", " &", ""}, {"$$Q", " &&", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(simple); i++)
        if (take(parser, simple[i][0]))
            return simple[i][1];
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        if (take(parser, named[i][0]))
            return join(parser, named[i][1], parse_qualified(parser), "");
    for (size_t i = 0; i < G_N_ELEMENTS(pointers); i++)
        if (take(parser, pointers[i][0]))
            return parse_pointer(parser, pointers[i][1], pointers[i][2]);
    if (take(parser, "$$A6"))
        return parse_function(parser, "");
    return take(parser, "?") || take(parser, "$$C") ? parse_cv_type(parser) : give_up(parser);
}

static const char *parse_type(Parser *parser)
{
    const char *type = parser->depth++ < MAX_DEPTH ? parse_type_at_depth(parser) : give_up(parser);
    parser->depth--;
    return type;
}

const char *undecorate_type(Call *call, const char *decorated)
{
    if (!decorated || strlen(decorated) > MAX_DECORATED)
        return NULL;
    Parser parser = {.call = call, .at = decorated};
    const char *name = parse_type(&parser);
    return parser.failed || *parser.at ? NULL : name;
}
