#include "ncprof/ui/search.h"

#include "ncprof/analysis/match.h"
#include "ncprof/analysis/tree_search.h"

static void forget_matches(struct search *search)
{
    pattern_free(search->pattern);
    free(search->marks);
    tree_search_free(&search->in_tree);
    search->pattern = NULL;
    search->marks = NULL;
    search->generation++;
}

void search_set_text(struct search *search, struct slice text)
{
    if (slice_equal(text, text_slice(&search->text)))
        return;
    forget_matches(search);
    text_clear(&search->text);
    text_add(&search->text, text);
    search->typed = true;
}

void search_clear(struct search *search)
{
    search_set_text(search, SLICE(""));
    search->typed = false;
}

void search_follow_view(struct search *search, unsigned generation)
{
    if (search->view_generation != generation)
        forget_matches(search);
    search->view_generation = generation;
}

/* People paste names such as (*Reader).Read, so the text also matches as it stands. */
static void write_pattern(struct slice text, struct text *out)
{
    bool capital = false;
    for (size_t i = 0; i < text.length; i++)
        capital |= text.start[i] >= 'A' && text.start[i] <= 'Z';
    text_add_string(out, capital ? "(?:)" : "(?i)");
    for (size_t i = 0; i < text.length; i++)
        text_format(out, text.start[i] & 0x80 ? "%c" : "\\x%02x", (unsigned char)text.start[i]);
    struct error error = {0};
    struct pattern *pattern = pattern_compile(text, false, &error);
    if (pattern && !slice_contains(text, "(*"))
        text_format(out, "|%.*s", SLICE_ARGS(text));
    pattern_free(pattern);
    error_clear(&error);
}

void search_match(struct search *search, struct session *session)
{
    if (!search->text.length || search->pattern)
        return;
    struct error error = {0};
    struct text source = {0};
    write_pattern(text_slice(&search->text), &source);
    search->pattern = pattern_compile(text_slice(&source), false, &error);
    if (search->pattern && session->view)
        search->marks = match_groups(&session->view->groups, text_slice(&source), &error);
    if (error.failed ||
        (search->marks && !summary_matched(&search->matched, session->view, search->marks))) {
        session_fail(session, &error);
        search_clear(search);
    }
    search->generation++;
    text_free(&source);
}

bool search_has_text(const struct search *search, struct slice text)
{
    return search->pattern && pattern_matches(search->pattern, text);
}

const struct tree_search *search_in_tree(struct search *search, const struct tree *tree)
{
    if (search->marks && !search->in_tree.reach &&
        !tree_search_start(&search->in_tree, tree, search->marks))
        tree_search_free(&search->in_tree);
    return search->in_tree.reach ? &search->in_tree : NULL;
}

void search_describe(const struct search *search, const struct session *session, struct text *out)
{
    if (!search->marks)
        return;
    text_format(out, " /%.*s ", SLICE_ARGS(slice_head(text_slice(&search->text), 24)));
    text_add_percent(out, weight_share(search->matched, session_whole(session)));
}

void search_free(struct search *search)
{
    forget_matches(search);
    text_free(&search->text);
    VEC_FREE(&search->opened);
}
