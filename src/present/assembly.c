#include "ncprof/present/assembly.h"

#define OTHER_BUILD "the program's lines differ from the profile's, so it is another build"

/* Of the sampled places in a body, on one side of a comparison. */
struct agreement {
    uint32_t same_lines, other_lines;
};

/* NULL for a group's whole, and where a build id has settled the matter. */
static struct agreement *agreement_of(const struct assembly *assembly, struct agreement *agreements,
                                      const struct instruction_row *sampled)
{
    const struct profile *profile = assembly->view->profile;
    if (sampled->place >= profile->locations.count ||
        profile->modules.items[profile->locations.items[sampled->place].module].build_id)
        return NULL;
    enum side side = sampled->row.total.side[SIDE_AFTER] ? SIDE_AFTER : SIDE_BEFORE;
    return &agreements[(size_t)place_body(assembly->places[sampled->place]) * SIDE_COUNT + side];
}

static void compare_lines(const struct assembly *assembly, uint32_t location,
                          struct agreement *agreement)
{
    const struct profile *profile = assembly->view->profile;
    uint64_t place = assembly->places[location];
    const struct body *body = &assembly->bodies.list.items[place_body(place)];
    uint32_t line = profile->frames.items[profile->locations.items[location].first_frame].line;
    if (body->fault.length || !line || !body->lines[(uint32_t)place].line)
        return;
    const struct code_line *own = &body->lines[(uint32_t)place];
    if (line == own->line || line == own->outer_line)
        agreement->same_lines++;
    else
        agreement->other_lines++;
}

/* Without a build id, only its lines can show that a program has been rebuilt since. */
static void refuse_other_builds(struct assembly *assembly, const struct instruction_table *sampled)
{
    uint64_t refused = id_pair(bodies_add_fault(&assembly->bodies, SLICE(OTHER_BUILD)), 0);
    struct agreement *agreements =
        allocate(assembly->bodies.list.count * SIDE_COUNT, sizeof *agreements);
    const struct instruction_row *rows = sampled->rows.items;
    for (size_t i = 0; i < sampled->rows.count; i++) {
        struct agreement *agreement = agreement_of(assembly, agreements, &rows[i]);
        if (agreement)
            compare_lines(assembly, (uint32_t)rows[i].place, agreement);
    }
    for (size_t i = 0; i < sampled->rows.count; i++) {
        const struct agreement *agreement = agreement_of(assembly, agreements, &rows[i]);
        if (agreement && agreement->other_lines > agreement->same_lines)
            assembly->places[rows[i].place] = refused;
    }
    free(agreements);
}

static void start(struct assembly *assembly, struct view *view)
{
    size_t count = view->profile->locations.count;
    *assembly = (struct assembly){
        view, {.profile = view->profile}, .places = allocate(count, sizeof *assembly->places)};
    for (size_t i = 0; i < count; i++)
        assembly->places[i] = NO_PLACE;
}

/* `sampled` has a row for each location with any weight. */
static bool find_places(struct assembly *assembly, const struct instruction_table *sampled)
{
    struct bodies *bodies = &assembly->bodies;
    size_t count = assembly->view->profile->locations.count;
    for (size_t i = 0; i < sampled->rows.count; i++) {
        uint64_t location = sampled->rows.items[i].place;
        if (location < count)
            assembly->places[location] =
                id_pair(bodies_add_location(bodies, (uint32_t)location), 0);
    }
    if (!bodies_disassemble(bodies, assembly->view->progress))
        return false;
    for (uint32_t location = 0; location < count; location++) {
        if (assembly->places[location] == NO_PLACE)
            continue;
        uint32_t index = place_body(assembly->places[location]);
        const struct body *body = &bodies->list.items[index];
        assembly->places[location] =
            body->fault.length ? id_pair(bodies_add_fault(bodies, body->fault), 0)
                               : id_pair(index, body_instruction_of(bodies, body, location));
    }
    refuse_other_builds(assembly, sampled);
    return true;
}

/* Counted twice, since a sample counts once for an instruction that has several locations. */
bool assembly_build(struct assembly *assembly, struct view *view, const bool *marks)
{
    start(assembly, view);
    struct instruction_table sampled;
    bool done = instruction_table_build(&sampled, view, marks, NULL) &&
                find_places(assembly, &sampled) &&
                instruction_table_build(&assembly->table, view, marks, assembly->places);
    instruction_table_free(&sampled);
    return done;
}

bool assembly_build_one(struct assembly *assembly, struct view *view, struct destination where)
{
    if (where.group == NO_INDEX) {
        start(assembly, view);
        bodies_add_address(&assembly->bodies, where.module, where.address);
        return bodies_disassemble(&assembly->bodies, view->progress);
    }
    bool *marks = groups_mark_one(&view->groups, where.group);
    bool done = assembly_build(assembly, view, marks);
    free(marks);
    return done;
}

void assembly_free(struct assembly *assembly)
{
    bodies_free(&assembly->bodies);
    instruction_table_free(&assembly->table);
    free(assembly->places);
    *assembly = (struct assembly){0};
}

/* The group of the function that holds an address in a body's program, or NO_INDEX. */
static uint32_t group_at(const struct view *view, const struct body *body, uint64_t address)
{
    const struct profile *profile = view->profile;
    const struct module *own = &profile->modules.items[body->module];
    struct symbol symbol;
    if (!code_function(body->code, address, &symbol))
        return NO_INDEX;
    for (size_t i = 0; i < profile->locations.count; i++) {
        const struct location *location = &profile->locations.items[i];
        const struct module *module = &profile->modules.items[location->module];
        if (module->path == own->path && module->build_id == own->build_id &&
            code_address(body->code, module, location->address) - symbol.address < symbol.size)
            return view->groups.of_frame.items[location->first_frame + location->frame_count - 1];
    }
    return NO_INDEX;
}

bool assembly_follow(const struct assembly *assembly, uint64_t place, struct destination *where)
{
    const struct body *body = &assembly->bodies.list.items[place_body(place)];
    const struct instruction *instruction = &body->range.instructions.items[(uint32_t)place];
    *where = (struct destination){NO_INDEX, body->module, instruction->target};
    struct symbol symbol = {0};
    bool is_stub = !where->address || !code_function(body->code, where->address, &symbol) ||
                   slice_ends(symbol.name, "@plt");
    if (is_stub && instruction->flow == FLOW_CALL)
        where->group = heaviest_callee(assembly->view, assembly->places, place);
    if (where->group == NO_INDEX && where->address)
        where->group = group_at(assembly->view, body, where->address);
    return where->group != NO_INDEX || symbol.size;
}
