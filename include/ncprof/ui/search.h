/* Search as you type. The text is a pattern, or else literal; it ignores case unless it has a
 * capital. */
#ifndef NCPROF_UI_SEARCH_H
#define NCPROF_UI_SEARCH_H

#include "ncprof/analysis/tree_search.h"
#include "ncprof/base/pattern.h"
#include "ncprof/ui/session.h"

struct search {
    struct text text;
    bool missed; /* the text matched nothing in the pane */
    bool typed;  /* the text changed, and the cursor has yet to follow */

    /* Made from the text when needed, for the session's generation. */
    unsigned view_generation;
    unsigned generation; /* changes whenever these do */
    struct pattern *pattern;
    bool *marks; /* by group */
    struct weight matched;
    struct tree_search in_tree;

    /* To put things back as the text changes, or is given up. */
    uint32_t origin_group;
    uint32_t origin_node;
    size_t origin_row;
    index_vec opened;
};

void search_set_text(struct search *search, struct slice text);
void search_clear(struct search *search);
void search_follow_view(struct search *search, unsigned generation);
/* Matches the groups, unless that is done. If it fails, it says why and clears the search. */
void search_match(struct search *search, struct session *session);

static inline bool search_has_group(const struct search *search, uint32_t group)
{
    return search->marks && search->marks[group];
}

bool search_has_text(const struct search *search, struct slice text);
/* The matches in the tree; NULL if there is no search. */
const struct tree_search *search_in_tree(struct search *search, const struct tree *tree);
/* " /alloc 12.3%", if there is a search. */
void search_describe(const struct search *search, const struct session *session, struct text *out);
void search_free(struct search *search);

#endif
