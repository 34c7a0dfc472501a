#include "ncprof/present/assembly_rows.h"

#include "ncprof/symbols/names.h"

struct body_lister {
    struct assembly_rows *rows;
    const struct assembly *assembly;
    const string_vec *folders;
    uint32_t index; /* of the body */
    const struct body *body;
    bool inlined;           /* the listed function only lies within the body */
    struct code_line shown; /* the source lines that came last */
    struct text text;
};

static void add_row(struct body_lister *lister, struct assembly_row row)
{
    row.text = arena_copy(&lister->rows->arena, text_slice(&lister->text));
    VEC_PUSH(&lister->rows->list, row);
    text_clear(&lister->text);
}

/* Empty if the file is missing, or seems not to be the one that was compiled. */
static struct slice source_line(struct body_lister *lister, struct source_request request)
{
    struct assembly_rows *rows = lister->rows;
    uint32_t index = interner_add(&rows->paths, request.path);
    if (index == rows->files.count) {
        struct source_text text = {.file = source_file_find(&request, lister->folders)};
        for (struct slice rest = text_slice(&text.file.content), line;
             slice_take_line(&rest, &line);)
            VEC_PUSH(&text.lines, line);
        VEC_PUSH(&rows->files, text);
    }
    const struct source_text *text = &rows->files.items[index];
    bool usable = !text->file.is_edited && request.last_line <= text->lines.count;
    return usable ? slice_trim(text->lines.items[request.last_line - 1]) : SLICE("");
}

static void add_source(struct body_lister *lister, const char *indent,
                       struct source_request request)
{
    struct slice line = source_line(lister, request);
    text_format(&lister->text, "%s%.*s:%u  ", indent, SLICE_ARGS(slice_base_name(request.path)),
                (unsigned)request.last_line);
    text_add(&lister->text, line);
    add_row(lister, (struct assembly_row){.kind = ASSEMBLY_SOURCE});
}

/* Inlined code has the line of the call, and under that its own. */
static void add_changed_lines(struct body_lister *lister, struct code_line now)
{
    struct code_line last = lister->shown;
    if (!now.line)
        return;
    bool same_outer =
        now.outer_line == last.outer_line && slice_equal(now.outer_file, last.outer_file);
    bool same_inner = now.line == last.line && slice_equal(now.file, last.file);
    bool is_own = now.line == now.outer_line && slice_equal(now.file, now.outer_file);
    if (now.outer_line && (!same_outer || (is_own && !same_inner)))
        add_source(lister, "",
                   (struct source_request){now.outer_file, lister->body->name, 0, now.outer_line});
    if (!is_own && !(same_outer && same_inner))
        add_source(lister, "  ", (struct source_request){now.file, .last_line = now.line});
    lister->shown = now;
}

static void add_instruction(struct body_lister *lister, uint32_t index, const struct row *figures,
                            bool is_target)
{
    const struct body *body = lister->body;
    const struct instruction *instruction = &body->range.instructions.items[index];
    struct code_line line = body->lines[index];
    add_changed_lines(lister, line);
    text_add(&lister->text, instruction->text);
    struct symbol target;
    if (instruction->target &&
        (instruction->flow == FLOW_CALL || !body_holds(body, instruction->target)) &&
        code_function(body->code, instruction->target, &target)) {
        text_add_string(&lister->text, " <");
        spell_name(target.name, NAMES_SHORT, &lister->text);
        text_add_char(&lister->text, '>');
    }
    add_row(lister, (struct assembly_row){ASSEMBLY_INSTRUCTION, figures, .instruction = instruction,
                                          .place = id_pair(lister->index, index),
                                          .line = lister->inlined ? line.line : line.outer_line,
                                          .is_target = is_target});
}

static bool jumps_within(const struct body *body, const struct instruction *instruction)
{
    return instruction->flow == FLOW_JUMP && instruction->target &&
           body_holds(body, instruction->target);
}

static bool *mark_targets(const struct body *body)
{
    const struct instruction *instructions = body->range.instructions.items;
    bool *marks = allocate(body->range.instructions.count, sizeof *marks);
    for (size_t i = 0; i < body->range.instructions.count; i++)
        if (jumps_within(body, &instructions[i]))
            marks[body_instruction_at(body, instructions[i].target)] = true;
    return marks;
}

/* `counted` are the body's instructions that have figures. */
static void list_body(struct body_lister *lister, const struct instruction_row *counted,
                      size_t count, uint64_t context)
{
    const struct body *body = lister->body;
    text_add_string(&lister->text, lister->inlined ? "inlined in " : "");
    spell_name(body->name, NAMES_SHORT, &lister->text);
    text_format(&lister->text, ", in %s", code_path(body->code));
    add_row(lister, (struct assembly_row){.kind = ASSEMBLY_TITLE});
    bool *is_target = mark_targets(body);
    size_t next = 0;
    uint64_t shown_until = lister->inlined ? 0 : UINT64_MAX;
    for (uint32_t i = 0; i < body->range.instructions.count; i++) {
        uint64_t distance = next < count ? (uint32_t)counted[next].place - i : UINT64_MAX;
        const struct row *figures = distance ? NULL : &counted[next++].row;
        if (figures)
            shown_until = MAX(shown_until, i + context + 1);
        if (i < shown_until || distance <= context) {
            add_instruction(lister, i, figures, is_target[i]);
        } else if (next < count && VEC_LAST(&lister->rows->list).kind == ASSEMBLY_INSTRUCTION) {
            add_row(lister, (struct assembly_row){.kind = ASSEMBLY_GAP});
            lister->shown = (struct code_line){0};
        }
    }
    free(is_target);
}

/* Marks the bodies that are the group's own, and do not just have it inlined. */
static bool *mark_own_bodies(const struct assembly *assembly, uint32_t group)
{
    const struct view *view = assembly->view;
    bool *marks = allocate(assembly->bodies.list.count, sizeof *marks);
    for (size_t i = 0; i < view->profile->locations.count; i++) {
        const struct location *location = &view->profile->locations.items[i];
        uint32_t outermost = location->first_frame + location->frame_count - 1;
        if (assembly->places[i] != NO_PLACE && view->groups.of_frame.items[outermost] == group)
            marks[place_body(assembly->places[i])] = true;
    }
    return marks;
}

static void add_body(struct body_lister lister, const struct instruction_row *counted, size_t count,
                     uint32_t context)
{
    lister.body = &lister.assembly->bodies.list.items[lister.index];
    if (lister.body->fault.length) {
        text_add(&lister.text, lister.body->fault);
        add_row(&lister,
                (struct assembly_row){ASSEMBLY_FAULT, .figures = count ? &counted->row : NULL});
    } else {
        list_body(&lister, counted, count, context);
    }
    text_free(&lister.text);
}

void assembly_rows_build(struct assembly_rows *rows, const struct assembly *assembly,
                         const struct instruction_listing *listing, const string_vec *folders,
                         uint32_t context)
{
    rows->list.count = 0;
    arena_reset(&rows->arena);
    struct body_lister lister = {rows, assembly, .folders = folders};
    if (!listing) {
        add_body(lister, NULL, 0, context);
        return;
    }
    bool *is_own = mark_own_bodies(assembly, listing->own.group);
    for (size_t first = 0, end; first < listing->count; first = end) {
        lister.index = place_body(listing->rows[first].place);
        lister.inlined = !is_own[lister.index];
        for (end = first + 1;
             end < listing->count && place_body(listing->rows[end].place) == lister.index;)
            end++;
        add_body(lister, listing->rows + first, end - first, context);
    }
    free(is_own);
}

void assembly_rows_free(struct assembly_rows *rows)
{
    for (size_t i = 0; i < rows->files.count; i++) {
        source_file_free(&rows->files.items[i].file);
        VEC_FREE(&rows->files.items[i].lines);
    }
    VEC_FREE(&rows->files);
    VEC_FREE(&rows->list);
    interner_free(&rows->paths);
    arena_free(&rows->arena);
}

size_t assembly_rows_target(const struct assembly_rows *rows, const struct assembly *assembly,
                            size_t row)
{
    const struct assembly_row *from = &rows->list.items[row];
    const struct body *body = &assembly->bodies.list.items[place_body(from->place)];
    if (!from->instruction || !jumps_within(body, from->instruction))
        return SIZE_MAX;
    const struct instruction *target =
        &body->range.instructions.items[body_instruction_at(body, from->instruction->target)];
    for (size_t i = 0; i < rows->list.count; i++)
        if (rows->list.items[i].instruction == target)
            return i;
    return SIZE_MAX;
}

size_t assembly_rows_hottest(const struct assembly_rows *rows, const struct view *view,
                             uint32_t line)
{
    const struct assembly_row *best = NULL;
    bool best_is_wanted = false;
    for (size_t i = 0; i < rows->list.count; i++) {
        const struct assembly_row *row = &rows->list.items[i];
        bool wanted = line && row->line == line;
        if (!row->instruction || !row->figures || (best_is_wanted && !wanted))
            continue;
        if (!best || wanted != best_is_wanted ||
            part_is_hotter(view, row->figures, best->figures)) {
            best = row;
            best_is_wanted = wanted;
        }
    }
    return best ? (size_t)(best - rows->list.items) : 0;
}
