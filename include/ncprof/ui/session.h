/* What is being browsed: the profile, its view, the steps that can be redone, and what the user was
 * last told. It knows nothing of the screen. */
#ifndef NCPROF_UI_SESSION_H
#define NCPROF_UI_SESSION_H

#include "ncprof/analysis/summary.h"
#include "ncprof/present/columns.h"
#include "ncprof/present/settings.h"

/* A view that is ready to replace the session's. */
struct successor {
    struct profile *profile; /* NULL to keep the one at hand */
    struct view *view;
    struct summary summary;
};

struct session {
    struct settings *settings;
    struct arena strings; /* what the settings borrow from the prompt and the chooser */
    struct progress progress;

    /* Both are NULL until files are chosen. */
    struct profile *profile;
    struct view *view;
    struct summary summary;
    size_t note_count;
    /* Changes with the view. Whatever is derived from a view keeps the generation that it is for,
     * and is built again when that has passed. */
    unsigned generation;
    unsigned profile_generation;
    step_list undone;
    struct successor former; /* the first view of this profile to be replaced, until released */

    /* Of a live endpoint, once it has been fetched again: each fetch, the earliest first. */
    VEC(struct profile *) fetches;
    unsigned fetch_count;
    int64_t fetched_at; /* the time of day of the latest */

    struct text message; /* for the bottom line, until the next key */
    bool alert;
};

PRINTF_LIKE(2) void session_say(struct session *session, const char *format, ...);
/* Says the error, or that the work was cancelled, and clears it. */
void session_fail(struct session *session, struct error *error);

/* Opens the successor's view. Whatever the result, either commit the successor or discard it. */
bool session_prepare(struct session *session, struct successor *next, const struct view_spec *spec,
                     struct error *error);
void session_commit(struct session *session, const struct successor *next);
void successor_discard(struct successor *next);

/* Goes back to the former view, if there is one. */
void session_restore_former(struct session *session);
void session_release_former(struct session *session);

/* The session's steps and settings, as far as they suit another profile. Its steps are borrowed. */
struct view_spec session_spec_for(const struct session *session, const struct profile *profile);
void session_forget_fetches(struct session *session);
/* What shares are of. */
struct weight session_whole(const struct session *session);
/* What the cells of a table depend on. */
struct figures session_figures(const struct session *session, struct certainty certainty,
                               enum sort_key sort);
void session_free(struct session *session);

#endif
