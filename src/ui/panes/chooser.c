/* The files of a folder, by service and type, to open, merge or compare. They are listed at once,
 * and examined one by one while no key is waiting. */
#include <sys/stat.h>

#include "ncprof/sources/catalog.h"
#include "ncprof/symbols/symbols.h"
#include "ncprof/ui/frame.h"
#include "ncprof/ui/wrap.h"

#define EXAMINING_MILLISECONDS 150

enum mark {
    MARK_NONE,
    MARK_CHOSEN,
    MARK_BASE
};

struct file_line {
    uint32_t group;
    uint32_t entry; /* NO_INDEX for the group's heading */
    size_t count;   /* in a heading: of the files below it, and their size */
    uint64_t size;
};

struct chooser_state {
    struct list list;
    struct catalog *catalog;
    struct error error;
    unsigned char *marks; /* by entry */
    bool *is_program;     /* by entry: it is a program or an object file, and is not listed */
    VEC(struct file_line) lines;
    size_t examined; /* every entry before this one is */
};

static void free_state(void *opaque)
{
    struct chooser_state *state = opaque;
    catalog_free(state->catalog);
    error_clear(&state->error);
    free(state->marks);
    free(state->is_program);
    VEC_FREE(&state->lines);
}

/* The cursor stays on its file when the groups change. */
static void list_lines(struct chooser_state *state)
{
    const struct catalog *catalog = state->catalog;
    uint32_t current = state->lines.count ? state->lines.items[state->list.cursor].entry : NO_INDEX;
    state->lines.count = 0;
    for (uint32_t group = 0; group < catalog->groups.count; group++) {
        size_t heading = state->lines.count;
        for (size_t i = 0; i < catalog->groups.items[group].count; i++) {
            uint32_t entry = catalog->order.items[catalog->groups.items[group].first + i];
            if (state->is_program[entry])
                continue;
            if (state->lines.count == heading)
                VEC_PUSH(&state->lines, (struct file_line){.group = group, .entry = NO_INDEX});
            state->lines.items[heading].count++;
            state->lines.items[heading].size += catalog->entries.items[entry].size;
            if (entry == current)
                list_jump(&state->list, state->lines.count);
            VEC_PUSH(&state->lines, (struct file_line){.group = group, .entry = entry});
        }
    }
    state->list.count = state->lines.count;
    state->list.cursor = MIN(state->list.cursor, MAX(state->lines.count, 1) - 1);
}

/* The folder that the browser started on, or else that of the first input. */
static const char *folder_of(struct browser *browser)
{
    const char *path =
        browser->folder ? browser->folder : browser->session.settings->sources.paths.items[0];
    struct stat status;
    if (stat(path, &status) != 0)
        return ".";
    size_t slash = slice_find_last(slice_of(path), "/");
    if (S_ISDIR(status.st_mode))
        return path;
    if (slash == SLICE_NOT_FOUND)
        return ".";
    return arena_copy(&browser->session.strings, slice_head(slice_of(path), slash + 1)).start;
}

/* Whether files of unknown type have yet to be read, and so to join their groups. */
static bool is_sorting(const struct chooser_state *state)
{
    return state->examined < state->catalog->entries.count;
}

/* Out of sight, only a file of unknown type can change what is shown. */
static void skip_known(struct chooser_state *state)
{
    const struct catalog_entry *entries = state->catalog->entries.items;
    while (is_sorting(state) &&
           (entries[state->examined].state != ENTRY_UNEXAMINED || *entries[state->examined].type))
        state->examined++;
}

static bool prepare(struct browser *browser, bool place)
{
    (void)place;
    struct chooser_state *state = pane_state(browser);
    if (state->catalog || state->error.failed)
        return true;
    struct progress *progress = &browser->session.progress;
    state->catalog = catalog_open(folder_of(browser), progress, &state->error);
    if (progress_cancelled(progress))
        error_clear(&state->error);
    if (state->catalog) {
        state->marks = allocate(state->catalog->entries.count, 1);
        state->is_program = allocate(state->catalog->entries.count, sizeof *state->is_program);
        list_lines(state);
        skip_known(state);
    }
    return true;
}

/* Those on the screen come first. */
static uint32_t next_to_examine(struct chooser_state *state)
{
    const struct catalog_entry *entries = state->catalog->entries.items;
    for (size_t i = state->list.top;
         i < MIN(state->list.top + (size_t)state->list.area.height, state->lines.count); i++)
        if (state->lines.items[i].entry != NO_INDEX &&
            entries[state->lines.items[i].entry].state == ENTRY_UNEXAMINED)
            return state->lines.items[i].entry;
    return is_sorting(state) ? (uint32_t)state->examined : NO_INDEX;
}

static bool idle(struct browser *browser)
{
    struct chooser_state *state = pane_state(browser);
    bool worked = false, regroup = false;
    int64_t until = milliseconds_now() + EXAMINING_MILLISECONDS;
    while (state->catalog && milliseconds_now() < until &&
           progress_tick(&browser->session.progress, "reading", 0, 0)) {
        uint32_t entry = next_to_examine(state);
        if (entry == NO_INDEX)
            break;
        regroup |= catalog_examine(state->catalog, entry, &browser->session.settings->sources,
                                   &browser->session.progress);
        const struct catalog_entry *examined = &state->catalog->entries.items[entry];
        if (examined->state == ENTRY_UNREADABLE && symbols_is_program_file(examined->path))
            regroup = state->is_program[entry] = true;
        skip_known(state);
        worked = true;
    }
    if (regroup) {
        catalog_group(state->catalog);
        list_lines(state);
    }
    return worked;
}

static void add_line_text(const struct chooser_state *state, const struct file_line *line,
                          struct text *out)
{
    const struct catalog_group *group = &state->catalog->groups.items[line->group];
    if (line->entry == NO_INDEX) {
        const char *type = group->type;
        if (!*type)
            type = is_sorting(state) ? "not yet read" : "other";
        text_format(out, " %s%s%s: %zu file%s, ", group->service, *group->service ? " " : "", type,
                    line->count, line->count == 1 ? "" : "s");
        text_add_amount(out, (amount)line->size, (struct unit){UNIT_BYTES, 1, 0});
        text_add_string(out, " on disk ");
        return;
    }
    const struct catalog_entry *entry = &state->catalog->entries.items[line->entry];
    text_add_string(out, entry->name);
    if (entry->state == ENTRY_UNREADABLE)
        text_format(out, "  cannot be read: %s", entry->cause);
    else
        text_format(out, "  %s %s", entry->zone, entry->version);
}

static bool matches(struct browser *browser, size_t line)
{
    const struct chooser_state *state = pane_state(browser);
    struct text text = {0};
    add_line_text(state, &state->lines.items[line], &text);
    bool found = search_has_text(&browser->search, text_slice(&text));
    text_free(&text);
    return found;
}

enum cell {
    CELL_MARK,
    CELL_TIME,
    CELL_DURATION,
    CELL_SIZE,
    CELL_TOTAL,
    CELL_COUNT
};

static void draw_cells(struct pen *pen, enum style style, const struct slice *cells, double share)
{
    int room = pen_room(pen);
    const int widths[CELL_COUNT] = {7, room >= 70 ? 20 : 0, room >= 96 ? 9 : 0,
                                    room >= 106 || room < 50 ? 9 : 0, room >= 50 ? 8 : 0};
    for (size_t i = 0; i < CELL_COUNT; i++) {
        struct pen cell = pen_take(pen, widths[i]);
        (i ? pen_text_right : pen_text)(&cell, i ? style : STYLE_ACCENT, cells[i]);
    }
    pen_take(pen, 1);
    struct pen bar = pen_take(pen, room >= 60 ? 10 : 0);
    pen_bar(&bar, STYLE_COOL, share);
    pen_take(pen, 1);
}

static double largest_total(const struct catalog *catalog, const struct catalog_group *group)
{
    double largest = 0;
    for (size_t i = 0; i < group->count; i++)
        largest =
            MAX(largest, catalog->entries.items[catalog->order.items[group->first + i]].total);
    return largest;
}

static void draw_entry(const struct chooser_state *state, struct pen *pen,
                       const struct file_line *line)
{
    static const char *const marks[] = {
        [MARK_NONE] = " [ ]", [MARK_CHOSEN] = " [x]", [MARK_BASE] = " [base]"};
    const struct catalog_entry *entry = &state->catalog->entries.items[line->entry];
    struct text texts[CELL_COUNT] = {0};
    struct slice cells[CELL_COUNT];
    text_add_string(&texts[CELL_MARK],
                    entry->state == ENTRY_UNREADABLE ? "  !" : marks[state->marks[line->entry]]);
    if (entry->time)
        text_add_time(&texts[CELL_TIME], entry->time);
    if (entry->duration)
        text_add_amount(&texts[CELL_DURATION], (amount)entry->duration,
                        (struct unit){UNIT_TIME, 1, 0});
    text_add_amount(&texts[CELL_SIZE], (amount)entry->size, (struct unit){UNIT_BYTES, 1, 0});
    if (entry->state == ENTRY_READABLE)
        text_add_amount(&texts[CELL_TOTAL], entry->total, entry->unit);
    for (size_t i = 0; i < CELL_COUNT; i++)
        cells[i] = slice_head(text_slice(&texts[i]), strlen("2026-03-01 12:00:00"));
    double largest = largest_total(state->catalog, &state->catalog->groups.items[line->group]);
    draw_cells(pen, STYLE_PLAIN, cells, largest > 0 ? entry->total / largest : 0);
    for (size_t i = 0; i < CELL_COUNT; i++)
        text_free(&texts[i]);
}

static void draw(struct browser *browser, struct area area)
{
    struct chooser_state *state = pane_state(browser);
    if (!state->lines.count) {
        draw_notice(&browser->chrome.screen, area,
                    state->error.failed ? text_string(&state->error.message)
                                        : "This folder has no profiles.");
        return;
    }
    struct text text = {0};
    struct pen pen = pen_at(&browser->chrome.screen, area_take_top(&area, area.height > 2), 0);
    draw_cells(&pen, STYLE_DIM,
               (struct slice[]){SLICE(""), SLICE("TIME (UTC)"), SLICE("DURATION"), SLICE("SIZE"),
                                SLICE("TOTAL")},
               0);
    if (is_sorting(state)) {
        text_format(&text, " read %zu%% ", state->examined * 100 / state->catalog->entries.count);
        pen_text_right(&pen, STYLE_ALERT, text_slice(&text));
    }
    pen_words(&pen, STYLE_DIM, "FILES IN ");
    pen_text_end(&pen, STYLE_DIM, slice_of(state->catalog->folder));
    for (int i = 0, shown = list_fit(&state->list, area); i < shown; i++) {
        size_t index = state->list.top + (size_t)i;
        const struct file_line *line = &state->lines.items[index];
        bool heading = line->entry == NO_INDEX;
        pen = pane_pen(browser, i);
        if (!heading)
            draw_entry(state, &pen, line);
        text_clear(&text);
        add_line_text(state, line, &text);
        enum style style = heading ? STYLE_BOLD : STYLE_PLAIN;
        if (!heading && state->catalog->entries.items[line->entry].state == ENTRY_UNREADABLE)
            style = STYLE_DIM;
        pen_text(&pen, matches(browser, index) ? STYLE_MATCH : style, text_slice(&text));
        if (heading)
            pen_rule(&pen, STYLE_DIM);
    }
    text_free(&text);
}

/* The entry under the cursor, or on a heading, those of its group that are not known to be bad. */
static index_vec entries_at_cursor(const struct chooser_state *state)
{
    index_vec entries = {0};
    for (size_t i = state->list.cursor; i < state->lines.count; i++) {
        uint32_t entry = state->lines.items[i].entry;
        bool own = i == state->list.cursor;
        if (entry == NO_INDEX && !own)
            break;
        if (entry != NO_INDEX &&
            (own || state->catalog->entries.items[entry].state != ENTRY_UNREADABLE))
            VEC_PUSH(&entries, entry);
        if (entry != NO_INDEX && own)
            break;
    }
    return entries;
}

static void set_marks(struct chooser_state *state, enum mark mark)
{
    index_vec entries = entries_at_cursor(state);
    bool clearing = entries.count && state->marks[entries.items[0]] == mark;
    for (size_t i = 0; i < entries.count; i++)
        if (state->catalog->entries.items[entries.items[i]].state != ENTRY_UNREADABLE)
            state->marks[entries.items[i]] = (unsigned char)(clearing ? MARK_NONE : mark);
    if (entries.count && state->lines.items[state->list.cursor].entry != NO_INDEX)
        list_move(&state->list, MOTION_DOWN);
    VEC_FREE(&entries);
}

static void toggle(struct browser *browser)
{
    set_marks(pane_state(browser), MARK_CHOSEN);
}

void chooser_mark_base(struct browser *browser)
{
    set_marks(pane_state(browser), MARK_BASE);
}

static void gather_paths(const struct chooser_state *state, struct sources *sources)
{
    const struct catalog *catalog = state->catalog;
    if (!catalog)
        return;
    for (size_t i = 0; i < catalog->entries.count; i++)
        if (state->marks[i])
            VEC_PUSH(state->marks[i] == MARK_BASE ? &sources->bases : &sources->paths,
                     catalog->entries.items[i].path);
    index_vec entries = sources->paths.count ? (index_vec){0} : entries_at_cursor(state);
    for (size_t i = 0; i < entries.count; i++)
        if (state->marks[entries.items[i]] != MARK_BASE)
            VEC_PUSH(&sources->paths, catalog->entries.items[entries.items[i]].path);
    VEC_FREE(&entries);
}

static void enter(struct browser *browser)
{
    struct chooser_state *state = pane_state(browser);
    struct sources *current = &browser->session.settings->sources;
    struct sources chosen = {.symbols = current->symbols,
                             .format = current->format,
                             .wants_series = true,
                             .program = current->program};
    gather_paths(state, &chosen);
    struct sources *spent = &chosen, former = *current;
    if (!chosen.paths.count) {
        session_say(&browser->session, chosen.bases.count
                                           ? "Now choose the files to compare with the base"
                                           : "There is no file to open here");
    } else if (browser_load(browser, &chosen)) {
        *current = chosen;
        spent = &former;
        browser->session.settings->refresh = 0;
        session_forget_fetches(&browser->session);
        memset(state->marks, MARK_NONE, state->catalog->entries.count);
        browser_start_afresh(browser);
    }
    spent->symbols = (string_vec){0};
    sources_free(spent);
}

const struct pane chooser_pane = {
    .title = "Files",
    .hints = "Enter open file or group, Space mark to merge, b mark as base, / search",
    .state_size = sizeof(struct chooser_state),
    .has_list = true,
    .prepare = prepare,
    .is_overlay = true,
    .hides_view = true,
    .close = free_state,
    .draw = draw,
    .matches = matches,
    .enter = enter,
    .toggle = toggle,
    .idle = idle,
};
