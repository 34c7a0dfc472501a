#include "ncprof/present/settings.h"

const char *const pane_names[] = {"tree",   "flat",   "callers", "flame",
                                  "source", "stacks", "time",    NULL};

void settings_start(struct settings *settings)
{
    *settings = (struct settings){.limit = SIZE_MAX,
                                  .sort = UNCHOSEN,
                                  .names = UNCHOSEN,
                                  .export = UNCHOSEN,
                                  .pane = UNCHOSEN};
}

void settings_free(struct settings *settings)
{
    sources_free(&settings->sources);
    VEC_FREE(&settings->source_paths);
    VEC_FREE(&settings->notes);
    steps_free(&settings->spec.steps);
}

/* The sum behind a mean has the sign that matters: fewer and shorter waits have a positive mean. */
static amount signed_sum(const struct view *view, struct weight weight)
{
    return view->spec.mean ? view_side_amount(view, weight, SIDE_AFTER) : view_amount(view, weight);
}

/* As in pprof, self decides, and total only where self is 0. */
bool settings_drop_row(const struct settings *settings, const struct view *view,
                       const struct row *row)
{
    if (!settings_drop_rows(settings))
        return false;
    amount figure = signed_sum(view, row->self);
    if (figure == 0)
        figure = signed_sum(view, row->total);
    return (figure < 0 && settings->drop_negative) || (figure == 0 && view->spec.mean);
}

/* pprof writes underscores where we write hyphens. */
bool option_is_spelling(struct slice given, struct slice name)
{
    if (given.length != name.length)
        return false;
    for (size_t i = 0; i < given.length; i++)
        if ((given.start[i] == '_' ? '-' : given.start[i]) != name.start[i])
            return false;
    return true;
}

const struct option_row *option_find(const struct option_table *table, struct slice name,
                                     const char **value)
{
    for (const struct option_alias *alias = table->aliases; alias->name; alias++) {
        if (option_is_spelling(name, slice_of(alias->name)) && !(alias->value && *value)) {
            name = slice_of(alias->option);
            *value = alias->value ? alias->value : *value;
            break;
        }
    }
    for (const struct option_row *option = table->rows; option->name; option++)
        if (option_is_spelling(name, slice_of(option->name)))
            return option;
    return NULL;
}

bool option_needs_value(const struct option_row *option)
{
    return option->value_name && !slice_ends(slice_of(option->value_name), "]");
}

bool option_apply(const struct option_row *option, const char *value, struct settings *settings,
                  struct error *error)
{
    if (!value && option_needs_value(option))
        return error_set(error, "--%s needs a value: %s", option->name, option->value_name);
    /* Go's way of leaving a flag off. */
    if (value && !option->value_name && strcmp(value, "false") == 0)
        return true;
    if (value && !option->value_name && strcmp(value, "true") != 0)
        return error_set(error, "--%s takes no value", option->name);
    return option->apply(settings, option, option->value_name ? value : NULL, error);
}

bool settings_choose_metric(struct settings *settings, const struct profile *profile,
                            struct error *error)
{
    uint32_t metric = settings->metric ? profile_find_metric(profile, slice_of(settings->metric))
                                       : profile->recording.default_metric;
    if (metric != NO_INDEX) {
        settings->spec.metric = metric;
        return true;
    }
    struct text names = {0};
    profile_list_metrics(profile, &names);
    error_record(error, "the profile has no metric '%s'; it has %s", settings->metric,
                 text_string(&names));
    text_free(&names);
    return false;
}

bool settings_check_basis(const struct view_spec *spec, const struct profile *profile,
                          struct error *error)
{
    if (!spec->has_basis || steps_have(&spec->steps, STEP_DIFF_TIME))
        return true;
    if (!profile_compares(profile))
        return error_set(error, "--per is for a comparison: add --diff=BASE");
    return spec->basis == BASIS_RUN || can_compare_per_second(profile, spec->metric) ||
           error_set(
               error,
               "--per=second needs a duration on both sides, and a metric that grows with it");
}
