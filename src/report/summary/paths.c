/* The stacks of blocked threads, and the hot paths. */
#include "summary.h"

#include "ncprof/analysis/hot_lines.h"
#include "ncprof/analysis/hot_paths.h"
#include "ncprof/analysis/own.h"
#include "ncprof/model/primitives.h"
#include "ncprof/present/facts.h"

#define NAME_WIDTH 64
#define MOST_PATHS 5
#define MOST_BLOCKED_PATHS 3
#define PATH_LINES 2
/* A path names this many frames from its end, and then only the program's own. */
#define INNER_FRAMES 3
/* So many of a path's frames have their source line. */
#define PLACED_FRAMES 3

static bool holds_own(const struct view *view, struct stack path, size_t from)
{
    for (size_t i = from; i < path.depth; i++)
        if (group_is_own(&view->groups, path.items[i]))
            return true;
    return false;
}

static bool is_worth_naming(const struct view *view, uint32_t group, bool path_has_own)
{
    if (path_has_own)
        return group_is_own(&view->groups, group);
    return group_is_label(&view->groups, group) ||
           !is_thread_primitive(view->profile, view->groups.list.items[group].frame);
}

/* At most PATH_LINES lines. `frames` give the source lines, by level, and may be NULL. */
static void print_path(struct summary_writer *writer, const struct view *view, struct stack path,
                       const uint32_t *frames)
{
    const size_t margin = strlen("    9,999   99.9%  ");
    bool has_own = holds_own(view, path, 0), has_outer_own = holds_own(view, path, INNER_FRAMES);
    bool after_gap = false;
    size_t placed = 0;
    struct text name = {0}, piece = {0};
    for (size_t i = 0, lines = 1; i < path.depth; i++) {
        if ((i >= INNER_FRAMES && !is_worth_naming(view, path.items[i], has_outer_own)) ||
            (i && path.items[i] == path.items[i - 1])) {
            after_gap = true;
            continue;
        }
        text_clear(&name);
        text_clear(&piece);
        group_name(&view->groups, path.items[i], summary_style(writer), &name);
        if (i)
            text_add_string(&piece, after_gap ? " << " : " < ");
        summary_add_cut(&piece, text_slice(&name), NAME_WIDTH, writer->printer->settings->ascii);
        if (frames && placed < PLACED_FRAMES && is_worth_naming(view, path.items[i], has_own))
            placed += summary_add_place(writer, frames[i], &piece);
        after_gap = false;
        if (i && writer->line.length + piece.length + strlen(" ...") > LINE_WIDTH) {
            if (lines++ == PATH_LINES) {
                text_add_string(&writer->line, " ...");
                break;
            }
            summary_end_line(writer);
            text_add_repeated(&writer->line, ' ', margin);
        }
        text_add(&writer->line, text_slice(&piece));
    }
    summary_end_line(writer);
    text_free(&name);
    text_free(&piece);
}

/* A thread of the kernel itself keeps all its frames. */
static struct stack from_system_call(const struct view *view, struct stack stack)
{
    for (size_t i = 0; i < stack.depth; i++) {
        uint32_t frame = view->groups.list.items[stack.items[i]].frame;
        if (frame == NO_INDEX ||
            !is_kernel_address(profile_location(view->profile, frame)->address))
            return (struct stack){stack.items + i, stack.depth - i};
    }
    return stack;
}

static size_t print_blocked_paths(struct summary_writer *writer)
{
    const struct view *view = writer->printer->view;
    const struct thread_table *table = &writer->threads;
    uint32_t *buffer = view_buffer(view), *frame_buffer = view_buffer(view);
    size_t count = 0;
    for (size_t i = 0; i < table->rows.count && count < MOST_BLOCKED_PATHS; i++) {
        const struct thread *leader = thread_row_leader(table, &table->rows.items[i]);
        if (leader->usual.state != STATE_BLOCKED)
            continue;
        if (!count++) {
            summary_start_section(
                writer, "The commonest stack of each blocked row, leaf first (<< skips frames)");
            summary_end_line(writer);
        }
        summary_add_weight(writer, view, table->rows.items[i].weight);
        struct stack path = from_system_call(view, view_stack(view, leader->sample, buffer));
        struct stack frames = view_frames(view, leader->sample, frame_buffer);
        print_path(writer, view, path,
                   summary_wants_lines(view) ? frames.items + frames.depth - path.depth : NULL);
    }
    free(buffer);
    free(frame_buffer);
    return count;
}

static void print_hot_heading(struct summary_writer *writer)
{
    bool all_wait = weight_share(writer->summary.waiting, writer->summary.left) >= 1;
    summary_start_section(writer, all_wait ? "Waiting" : "Hot");
    text_add_string(&writer->line, " paths by total, innermost first (<< skips frames)");
    if (certainty_of_samples(writer->busy).total_estimated)
        text_add_string(&writer->line, "; estimated, since this profile holds no stacks");
    summary_end_line(writer);
}

/* At most MOST_PATHS * PATH_LINES + 4 lines. */
bool summary_print_paths(struct summary_writer *writer)
{
    struct view *view = writer->busy;
    size_t blocked = print_blocked_paths(writer);
    if (why_no_callers(view->profile) || (blocked && view == writer->printer->view))
        return true;
    struct hot_paths paths;
    bool done = hot_paths_build(&paths, view, MOST_PATHS - blocked);
    struct weight weights[MOST_PATHS];
    struct line_query queries[MOST_PATHS];
    size_t count = 0;
    for (size_t i = 0; i < paths.list.count; i++) {
        const struct hot_path *path = &paths.list.items[i];
        if (settings_drop_row(writer->printer->settings, view,
                              &(struct row){.total = path->weight}))
            continue;
        uint32_t *frames =
            summary_wants_lines(view) ? allocate(path->groups.count, sizeof *frames) : NULL;
        weights[count] = path->weight;
        queries[count++] =
            (struct line_query){{path->groups.items, path->groups.count}, false, frames};
    }
    done = done && (!summary_wants_lines(view) || hot_lines_find(view, queries, count));
    if (count)
        print_hot_heading(writer);
    for (size_t i = 0; i < count; i++) {
        summary_add_weight(writer, view, weights[i]);
        print_path(writer, view, queries[i].path, queries[i].frames);
        free(queries[i].frames);
    }
    hot_paths_free(&paths);
    return done;
}
