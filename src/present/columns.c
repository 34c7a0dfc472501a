#include "ncprof/present/columns.h"

#include "ncprof/analysis/growth.h"

#define LEAST_SHARE_SHOWN 0.0005

enum content {
    CONTENT_FIGURE,
    CONTENT_SHARE,
    CONTENT_BEFORE,
    CONTENT_AFTER,
    CONTENT_PER_CALL,
    CONTENT_OTHER
};

static const struct {
    const char *key;
    const char *heading;
    size_t width;
    enum content content;
    bool of_self;
} columns[COLUMN_COUNT] = {
    [COLUMN_SELF] = {"self", "SELF", 7, CONTENT_FIGURE, true},
    [COLUMN_SELF_SHARE] = {NULL, "", 5, CONTENT_SHARE, true},
    [COLUMN_SELF_BEFORE] = {"self_before", "BEFORE", 7, CONTENT_BEFORE, true},
    [COLUMN_SELF_AFTER] = {"self_after", "AFTER", 7, CONTENT_AFTER, true},
    [COLUMN_TOTAL] = {"total", "TOTAL", 7, CONTENT_FIGURE, false},
    [COLUMN_TOTAL_SHARE] = {NULL, "", 5, CONTENT_SHARE, false},
    [COLUMN_TOTAL_BEFORE] = {"total_before", "BEFORE", 7, CONTENT_BEFORE, false},
    [COLUMN_TOTAL_AFTER] = {"total_after", "AFTER", 7, CONTENT_AFTER, false},
    [COLUMN_RUNNING] = {NULL, "SUM", 5, CONTENT_OTHER, true},
    [COLUMN_CALLS] = {"calls", "CALLS", 7, CONTENT_OTHER, false},
    [COLUMN_SELF_PER_CALL] = {"self_per_call", "SELF/CALL", 9, CONTENT_PER_CALL, true},
    [COLUMN_TOTAL_PER_CALL] = {"total_per_call", "TOTAL/CALL", 10, CONTENT_PER_CALL, false},
    [COLUMN_CHANGE] = {"change", "", 5, CONTENT_OTHER, false},
    [COLUMN_GROWTH] = {"growth", "GROWTH", 7, CONTENT_OTHER, false},
};

const char *column_key(enum column column)
{
    return columns[column].key;
}

const char *column_heading(const struct view *view, enum column column)
{
    if (columns[column].content == CONTENT_AFTER && view->scale.basis == BASIS_SECOND)
        return "SCALED";
    return columns[column].heading;
}

const char *grouping_heading(enum grouping grouping)
{
    static const char *const headings[GROUPING_COUNT] = {"FUNCTION", "LINE",    "FILE",    "MODULE",
                                                         "ADDRESS",  "PACKAGE", "FUNCTION"};
    return headings[grouping];
}

bool modules_are_telling(const struct view *view)
{
    return !grouping_spans_functions(view->spec.grouping) && view->profile->several_modules;
}

static bool may_be_estimate(const struct figures *figures, enum column column)
{
    return columns[column].of_self ? figures->certainty.self_estimated
                                   : figures->certainty.total_estimated;
}

/* That of the larger side's total, with room for a fraction. */
static size_t width_in_fixed_unit(const struct view *view)
{
    struct text total = {0};
    text_add_amount(&total,
                    MAX(view_side_amount(view, view_whole(view), SIDE_AFTER),
                        view_side_amount(view, view_whole(view), SIDE_BEFORE)),
                    view->unit);
    size_t width = total.length + (slice_contains(text_slice(&total), ".") ? 0 : strlen(".00"));
    text_free(&total);
    return width;
}

size_t column_width(const struct figures *figures, enum column column)
{
    enum content content = columns[column].content;
    bool sign = content <= CONTENT_SHARE &&
                (profile_compares(figures->view->profile) || figures->view->metric->has_negative);
    enum unit_family family = figures->view->unit.family;
    bool scaled = (family == UNIT_TIME || family == UNIT_BYTES) && content != CONTENT_SHARE &&
                  content < CONTENT_PER_CALL;
    size_t width = columns[column].width - scaled;
    if (scaled && figures->view->unit.shown)
        width = MAX(width, width_in_fixed_unit(figures->view));
    return width + sign + (content < CONTENT_PER_CALL && may_be_estimate(figures, column));
}

static bool is_known(const struct figures *figures, enum column column)
{
    if (column == COLUMN_CALLS || column == COLUMN_CHANGE)
        return true;
    return !(columns[column].of_self ? figures->certainty.self_unknown
                                     : figures->certainty.total_unknown);
}

bool column_applies(const struct figures *figures, enum column column)
{
    enum content content = columns[column].content;
    bool comparison = profile_compares(figures->view->profile);
    if (column == COLUMN_GROWTH)
        return view_has_growth(figures->view);
    if (content == CONTENT_BEFORE || content == CONTENT_AFTER || column == COLUMN_CHANGE)
        return comparison && is_known(figures, column);
    if (content == CONTENT_PER_CALL || column == COLUMN_CALLS)
        return figures->certainty.has_calls && is_known(figures, column);
    return is_known(figures, column) && !(column == COLUMN_RUNNING && comparison);
}

/* A total that is all self rests on no estimate of callees, unless it was multiplied out from a
 * list's rounded figures. */
bool column_is_estimate(const struct figures *figures, enum column column, const struct row *row)
{
    if (columns[column].content == CONTENT_OTHER || !may_be_estimate(figures, column))
        return false;
    return figures->certainty.self_estimated || figures->view->profile->graph.total_estimated ||
           row->self.side[SIDE_AFTER] != row->total.side[SIDE_AFTER] ||
           row->self.side[SIDE_BEFORE] != row->total.side[SIDE_BEFORE];
}

struct weight figures_leading(const struct figures *figures, const struct row *row)
{
    return figures->sort == SORT_SELF || figures->certainty.total_unknown ? row->self : row->total;
}

struct weight figures_judged(const struct figures *figures, const struct row *row)
{
    return weight_is_zero(figures_leading(figures, row)) ? row->total
                                                         : figures_leading(figures, row);
}

double figures_share(const struct figures *figures, struct weight weight)
{
    return figures->denominator != 0
               ? (double)(view_amount(figures->view, weight) / figures->denominator)
               : 0;
}

static amount column_amount(const struct figures *figures, enum column column,
                            const struct row *row)
{
    bool of_self = columns[column].of_self;
    struct weight weight = of_self ? row->self : row->total;
    switch (columns[column].content) {
    case CONTENT_BEFORE:
        return view_side_amount(figures->view, weight, SIDE_BEFORE);
    case CONTENT_AFTER:
        return view_side_amount(figures->view, weight, SIDE_AFTER);
    case CONTENT_PER_CALL:
        return row_figure(figures->view, row, of_self ? SORT_SELF_PER_CALL : SORT_TOTAL_PER_CALL);
    default:
        return view_amount(figures->view, weight);
    }
}

static void add_change(const struct figures *figures, const struct row *row, struct text *out)
{
    static const char *const words[CHANGE_COUNT] = {
        [CHANGE_NOISE] = "noise", [CHANGE_NEW] = "new", [CHANGE_GONE] = "gone"};
    const char *word = words[row_change(figures->view, row->total, figures_judged(figures, row))];
    text_add_string(out, word ? word : "");
}

static void add_other(const struct figures *figures, enum column column, const struct row *row,
                      struct text *out)
{
    if (column == COLUMN_RUNNING)
        text_add_percent(
            out, figures->denominator != 0 ? row->running / (double)figures->denominator : 0);
    else if (column == COLUMN_CHANGE)
        add_change(figures, row, out);
    else if (column == COLUMN_CALLS && row->calls != CALLS_UNKNOWN)
        text_add_amount(out, (amount)row->calls, (struct unit){UNIT_COUNT, 1, 0});
    if (column == COLUMN_GROWTH && row->growth) {
        text_add_char(out, '+');
        text_add_amount(out, growth_amount(figures->view, row), figures->view->unit);
    }
}

void column_text(const struct figures *figures, enum column column, const struct row *row,
                 struct text *out)
{
    enum content content = columns[column].content;
    if (content == CONTENT_OTHER) {
        add_other(figures, column, row, out);
        return;
    }
    amount value = column_amount(figures, column, row);
    if (value == 0) {
        text_add_string(out,
                        content == CONTENT_SHARE || (content == CONTENT_PER_CALL && row->calls <= 0)
                            ? ""
                            : "-");
        return;
    }
    bool plus = value > 0 && content <= CONTENT_SHARE && profile_compares(figures->view->profile);
    double share = figures->denominator != 0 ? (double)(value / figures->denominator) : 0;
    /* "<0.1%" claims no precision, so it needs no mark. */
    bool is_bound = content == CONTENT_SHARE && !plus && share > 0 && share < LEAST_SHARE_SHOWN;
    if (column_is_estimate(figures, column, row) && !is_bound)
        text_add_char(out, '~');
    if (plus)
        text_add_char(out, '+');
    if (content != CONTENT_SHARE)
        text_add_amount(out, value, figures->view->unit);
    else if (plus && share < LEAST_SHARE_SHOWN)
        text_add_string(out, "0.0%");
    else
        text_add_percent(out, share);
}

static void add_exact_figure(const struct figures *figures, enum column column,
                             const struct row *row, struct text *out)
{
    enum content content = columns[column].content;
    struct weight weight = columns[column].of_self ? row->self : row->total;
    if (content == CONTENT_BEFORE || content == CONTENT_AFTER)
        view_side_exact(figures->view, weight, content == CONTENT_BEFORE ? SIDE_BEFORE : SIDE_AFTER,
                        out);
    else if (content != CONTENT_PER_CALL)
        view_exact(figures->view, weight, out);
    else if (row->calls > 0)
        text_add_exact(out, column_amount(figures, column, row));
}

void column_exact(const struct figures *figures, enum column column, const struct row *row,
                  struct text *out)
{
    if (column == COLUMN_CHANGE)
        add_change(figures, row, out);
    else if (column == COLUMN_GROWTH)
        text_add_exact(out, growth_amount(figures->view, row));
    else if (column == COLUMN_CALLS && row->calls != CALLS_UNKNOWN)
        text_add_integer(out, row->calls);
    else if (column != COLUMN_CALLS && is_known(figures, column))
        add_exact_figure(figures, column, row, out);
}

void add_figure(struct text *out, const struct view *view, struct weight weight)
{
    amount value = view_amount(view, weight);
    if (value > 0 && profile_compares(view->profile))
        text_add_char(out, '+');
    text_add_amount(out, value, view->unit);
}
