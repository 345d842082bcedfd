// The hottest source lines.
#include "report/views/ranking.h"

#include "profile/records.h"
#include "report/analysis/functions.h"
#include "report/analysis/lines.h"

#include <string.h>

static int compare_lines(const void *left, const void *right, void *context)
{
    const View *view = context;
    const LineCost *a = left, *b = right;
    if (view->sort == SORT_NAME)
        return strcmp(function_name(view->profile, a->function),
                      function_name(view->profile, b->function));
    if (view->sort == SORT_CALLS)
        ORDER_BY(b->count, a->count);
    ORDER_BY(b->self, a->self);
    return 0;
}

static void add_line(Ranking *ranking, const LineCost *line)
{
    const View *view = ranking->view;
    const Location *location = line->location;
    const char *function = function_name(view->profile, line->function);
    if (!location) {
        RANKING_ROW(ranking, line->self, "", "(no line)", function);
        return;
    }
    g_autofree char *place = location_text(location);
    g_autofree char *inlined =
        location->inlined ? g_strdup_printf("%s in %s", location->inlined, function) : NULL;
    const char *text = sources_line(view->sources, location->file, location->line);
    RANKING_ROW(ranking, line->self, figure_count(line->count).text, place,
                inlined ? inlined : function, text ? text + strspn(text, " ") : "");
}

void view_lines(const View *view)
{
    Ranking ranking = ranking_new(view, "Self", "Times|<Line|<Function|<Source", "line");
    g_autoptr(GArray) lines = line_costs(view->profile, view->counts);
    g_array_sort_with_data(lines, compare_lines, (View *)view);
    EACH(LineCost, line, lines) {
        if (ranking_admits(&ranking, line->function, line->self))
            add_line(&ranking, line);
    }
    ranking_finish(&ranking, NULL);
}
