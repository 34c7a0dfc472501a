#include "ncprof/ui/session.h"

#include "ncprof/present/facts.h"
#include "ncprof/symbols/names.h"

void session_say(struct session *session, const char *format, ...)
{
    text_clear(&session->message);
    TEXT_FORMAT_REST(&session->message, format);
    session->alert = false;
}

void session_fail(struct session *session, struct error *error)
{
    bool cancelled = progress_cancelled(&session->progress) || !error->failed;
    session_say(session, "%s", cancelled ? "Cancelled" : text_string(&error->message));
    session->alert = !cancelled;
    error_clear(error);
}

bool session_prepare(struct session *session, struct successor *next, const struct view_spec *spec,
                     struct error *error)
{
    struct profile *profile = next->profile ? next->profile : session->profile;
    profile_keep_demangled(profile);
    next->view = view_open(profile, spec, &session->progress, error);
    return next->view && view_keep_stacks(next->view) && summary_build(&next->summary, next->view);
}

void successor_discard(struct successor *next)
{
    view_free(next->view);
    profile_free(next->profile);
}

static void use_view(struct session *session, const struct successor *next)
{
    session->view = next->view;
    session->summary = next->summary;
    session->generation++;

    fact_list notes = {0};
    facts_add_notes(&notes, session->view, &session->summary);
    session->note_count = notes.count;
    facts_free(&notes);

    struct view_spec *spec = &session->settings->spec;
    steps_free(&spec->steps);
    *spec = next->view->spec;
    steps_copy(&spec->steps, &next->view->spec.steps);
}

void session_commit(struct session *session, const struct successor *next)
{
    if (next->profile || session->former.view)
        view_free(session->view);
    else
        session->former = (struct successor){NULL, session->view, session->summary};
    if (next->profile) {
        session_release_former(session);
        if (!session->fetches.count || session->fetches.items[0] != session->profile)
            profile_free(session->profile);
        session->profile = next->profile;
        session->profile_generation++;
    }
    use_view(session, next);
}

void session_restore_former(struct session *session)
{
    if (!session->former.view)
        return;
    view_free(session->view);
    use_view(session, &session->former);
    session->former.view = NULL;
}

void session_release_former(struct session *session)
{
    view_free(session->former.view);
    session->former.view = NULL;
}

/* A metric that the user chose stays, if the new profile has it, and so does a grouping. */
struct view_spec session_spec_for(const struct session *session, const struct profile *profile)
{
    struct view_spec spec = session->settings->spec;
    spec.metric = NO_INDEX;
    if (!session->view && session->settings->metric)
        spec.metric = profile_find_metric(profile, slice_of(session->settings->metric));
    else if (session->view &&
             session->view->spec.metric != session->profile->recording.default_metric)
        spec.metric = profile_find_metric(
            profile, profile_string(session->profile, session->view->metric->name));
    if (spec.metric == NO_INDEX)
        spec.metric = profile->recording.default_metric;
    if (session->view ? spec.grouping == usual_grouping(session->profile)
                      : !session->settings->has_grouping)
        spec.grouping = usual_grouping(profile);
    bool compares = profile_compares(profile) || steps_have(&spec.steps, STEP_DIFF_TIME);
    spec.normalize &= compares;
    spec.has_basis &= compares;
    return spec;
}

struct weight session_whole(const struct session *session)
{
    return session->settings->relative ? session->summary.left : session->view->shared;
}

struct figures session_figures(const struct session *session, struct certainty certainty,
                               enum sort_key sort)
{
    return (struct figures){session->view, certainty,
                            view_denominator(session->view, session_whole(session)), sort};
}

void session_forget_fetches(struct session *session)
{
    for (size_t i = 0; i < session->fetches.count; i++)
        if (session->fetches.items[i] != session->profile)
            profile_free(session->fetches.items[i]);
    VEC_FREE(&session->fetches);
}

void session_free(struct session *session)
{
    session_release_former(session);
    session_forget_fetches(session);
    view_free(session->view);
    profile_free(session->profile);
    steps_free(&session->undone);
    text_free(&session->message);
    arena_free(&session->strings);
}
