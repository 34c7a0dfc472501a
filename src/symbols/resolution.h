/* What the steps of symbols_resolve share. */
#ifndef NCPROF_SYMBOLS_RESOLUTION_H
#define NCPROF_SYMBOLS_RESOLUTION_H

#include "files.h"
#include "lookup.h"

/* How surely one of the user's files belongs to a module. */
enum suitability {
    SUITS_NOT,
    SUITS_BY_ELIMINATION,
    SUITS_BY_NAME,
    SUITS_BY_PATH,
    SUITS_BY_BUILD_ID,
};

/* A location, and the index of its address in a lookup; NO_INDEX if it is not looked up. */
struct place {
    uint32_t location;
    uint32_t address;
};

/* One file that the profile names, however often it was mapped. */
struct target {
    uint32_t module; /* the first of its mappings */
    struct slice path;
    struct slice build_id;
    VEC(struct place) places;
    size_t unsymbolized; /* of its locations */

    const struct program *given; /* the user's file that suits it best, or NULL */
    enum suitability suitability;

    /* What became of it. */
    struct text program; /* the path of the file that was used, or empty */
    bool used_given;
    bool stripped;
    bool is_program; /* that can be opened again, and no listing */
    struct lookup lookup;
    struct error error;
};

struct resolution {
    struct symbols *symbols; /* never NULL */
    const struct symbol_request *request;
    struct builder *builder;
    struct profile *profile;
    VEC(struct target) targets;
    uint32_t *target_of; /* by module */

    struct slice kernel_id; /* as recorded, or empty */
    pthread_mutex_t kernel_lock;
    struct text kallsyms; /* of the recorded boot, once it has been sought */
    bool kallsyms_sought;
};

/* Gives each target the user's file that suits it best. */
void match_given_files(struct resolution *resolution);
/* Whether the target's file from the user is known to be another build than the one profiled. */
bool is_other_build(const struct target *target);

/* Seek a target among the files of the recording, among the kernel's lists of its symbols, and in
 * our own process. Any thread may call them. */
void search_recorded(struct resolution *resolution, const struct target *target,
                     struct search *search);
void search_kallsyms(struct resolution *resolution, const struct target *target,
                     struct search *search);
void search_own_vdso(const struct resolution *resolution, const struct target *target,
                     struct search *search);

/* Moves the callers in the marked modules from their return addresses back into their calls. */
void move_callers_back(struct builder *builder, const bool *modules);

/* Refuses the user's files, or notes what is missing, once the locations have their names. */
void judge_resolution(struct resolution *resolution);

/* Passes the functions' Swift names through a demangler, where one is installed. */
void demangle_swift_names(struct builder *builder);

#endif
