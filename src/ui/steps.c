/* Keys that make steps. A key writes the step in the same words as an option would. */
#include "ncprof/ui/actions.h"

void add_label_argument(struct text *out, const struct profile *profile, uint32_t label)
{
    struct text value = {0};
    if (out->length)
        text_add_char(out, ';');
    else
        text_format(out, "%s==", profile_string(profile, profile->labels.items[label].key).start);
    profile_label_value(profile, &profile->labels.items[label], &value);
    exact_add_name(out, text_slice(&value));
    text_free(&value);
}

static void add_group_key(struct text *out, const struct groups *groups, uint32_t group)
{
    struct text key = {0};
    group_key(groups, group, &key);
    exact_add_name(out, text_slice(&key));
    text_free(&key);
}

/* A thread is not a frame, so its samples are chosen by their label. */
static void choose_thread(step_list *steps, const struct view *view, uint32_t group, bool kept)
{
    struct text argument = {0};
    uint32_t label = view->groups.list.items[group].label;
    if (label == NO_INDEX)
        text_format(&argument, "%s=",
                    profile_string(view->profile, view->profile->recording.thread_key).start);
    else
        add_label_argument(&argument, view->profile, label);
    steps_add(steps, kept == (label != NO_INDEX) ? STEP_TAGFOCUS : STEP_TAGIGNORE,
              text_slice(&argument));
    text_free(&argument);
}

/* False unless the cursor's row of several siblings has dealt with the key. */
static bool step_on_several(struct browser *browser, int kind)
{
    index_vec labels = {0};
    struct text argument = {0};
    bool several = tree_choose_several(browser, kind == STEP_FOCUS || kind == STEP_IGNORE, &labels);
    for (size_t i = 0; i < labels.count; i++)
        add_label_argument(&argument, browser->session.view->profile, labels.items[i]);
    if (labels.count)
        add_step(browser, kind == STEP_FOCUS ? STEP_TAGFOCUS : STEP_TAGIGNORE,
                 text_slice(&argument));
    text_free(&argument);
    VEC_FREE(&labels);
    return several;
}

void step_at_cursor(struct browser *browser, int kind)
{
    const struct view *view = browser->session.view;
    struct cursor cursor;
    if (step_on_several(browser, kind) || !browser_cursor(browser, &cursor))
        return;
    step_list steps = {0};
    struct text argument = {0};
    if (!view_is_thread(view, cursor.row.group)) {
        text_add_char(&argument, '=');
        exact_add_grouping(&argument, view->spec.grouping);
        add_group_key(&argument, &view->groups, cursor.row.group);
        steps_add(&steps, (enum step_kind)kind, text_slice(&argument));
    } else if (kind == STEP_FOCUS || kind == STEP_IGNORE) {
        choose_thread(&steps, view, cursor.row.group, kind == STEP_FOCUS);
    } else if (kind == STEP_HIDE) {
        steps_add(&steps, STEP_TAGROOT, SLICE(""));
    } else {
        session_say(&browser->session, "A thread has no callees to collapse; Space closes it");
    }
    if (steps.count)
        add_steps(browser, &steps);
    steps_free(&steps);
    text_free(&argument);
}

void step_on_path(struct browser *browser)
{
    const struct tree *tree = &browser->selection.tree;
    if (!(SCOPE_TREES & IN(browser->selection.pane))) {
        session_say(
            &browser->session,
            "A path is a row of the tree (1) or the flame graph (4); f focuses on a function");
        return;
    }
    if (step_on_several(browser, STEP_FOCUS))
        return;
    step_list steps = {0};
    index_vec path = {0};
    for (uint32_t node = browser->selection.node; node != TREE_ROOT;
         node = tree_node(tree, node)->parent)
        VEC_PUSH(&path, tree_node(tree, node)->row.group);
    if (path.count && view_is_thread(browser->session.view, VEC_LAST(&path)))
        choose_thread(&steps, browser->session.view, path.items[--path.count], true);
    struct text argument = {0};
    text_add_string(&argument, tree->inverted ? PATH_ANY_CALLERS : "");
    exact_add_grouping(&argument, browser->session.view->spec.grouping);
    for (size_t i = 0; i < path.count; i++) {
        text_add_string(&argument, i ? ";" : "");
        add_group_key(&argument, &browser->session.view->groups,
                      path.items[tree->inverted ? i : path.count - 1 - i]);
    }
    if (path.count)
        steps_add(&steps, STEP_PATH, text_slice(&argument));
    if (steps.count)
        add_steps(browser, &steps);
    steps_free(&steps);
    VEC_FREE(&path);
    text_free(&argument);
}

/* Appends the package that C collapses in place of a module, if there is one. A Go or Java program
 * is all one module. */
static void add_package_to_collapse(const struct groups *groups, uint32_t group, struct text *out)
{
    if (group_is_label(groups, group) || groups->grouping == BY_MODULES)
        return;
    struct code_names code = frame_code_names(groups->profile, groups->list.items[group].frame);
    enum language language = code_language(&code);
    if (groups->grouping == BY_PACKAGES || language == LANGUAGE_GO || language == LANGUAGE_JAVA ||
        !code.module.length)
        code_package(&code, out);
}

void step_on_module(struct browser *browser)
{
    const struct groups *groups = &browser->session.view->groups;
    struct cursor cursor;
    if (step_on_several(browser, STEP_COLLAPSE_MODULE) || !browser_cursor(browser, &cursor))
        return;
    struct text argument = {0}, package = {0};
    add_package_to_collapse(groups, cursor.row.group, &package);
    struct slice name =
        package.length ? text_slice(&package) : group_module(groups, cursor.row.group);
    text_add_char(&argument, '=');
    if (package.length)
        exact_add_grouping(&argument, BY_PACKAGES);
    exact_add_name(&argument, name);
    if (name.length)
        add_step(browser, STEP_COLLAPSE_MODULE, text_slice(&argument));
    else
        session_say(&browser->session, "The profile gives no module for this row");
    text_free(&package);
    text_free(&argument);
}
