/* Loads the gathered files that are selected, and merges them. */
#include "private.h"

#define MOST_NAMED_FILES 5

/* What has been taken from one folder. */
struct folder_use {
    const struct catalog_entry *first;
    const char *type; /* the first of Cloud Profiler's, or NULL */
    bool has_profile;
};

struct opener {
    const struct sources *sources;
    struct gathered gathered;
    VEC(struct source_file *) wanted; /* those that may be selected, going by their entries */
    struct merge *merge;
    struct merge *subtracted; /* these add up first, since their mean needs their number */
    struct error *error;
    struct folder_use *folders;
    _Atomic uint32_t mixed; /* a folder that cannot be merged, or NO_INDEX */
    size_t taken[ROLE_COUNT];
    const char *names[ROLE_COUNT]; /* of the last file taken */
    string_vec skipped_files;
    size_t unlisted; /* files that a selection left out for want of metadata */
};

/* Returns neither a profile nor an error for a file that is no profile and was not named. */
static struct profile *load_wanted(void *context, size_t index, struct progress *progress,
                                   struct error *error)
{
    struct opener *opener = context;
    const struct source_file *file = opener->wanted.items[index];
    const struct gathered *gathered = &opener->gathered;
    bool own_symbols = file->role != MERGE_ADDED && gathered->base_symbols;
    struct load_options options = {opener->sources->format,
                                   own_symbols ? gathered->base_symbols : gathered->symbols,
                                   progress};

    /* Once a folder is known to be mixed, the only use of loading is to name its groups. */
    if (opener->mixed != NO_INDEX && (file->folder != opener->mixed || *file->entry.type))
        return NULL;
    if (file->url)
        return load_url(file->url, opener->sources->program, &options, error);
    struct profile *profile = load_file(file->entry.path, &options, error);
    if (!profile && file->folder != NO_INDEX && !*file->entry.service &&
        !sniff_file(file->entry.path).profile)
        error_clear(error);
    return profile;
}

static bool mixes_folder(struct opener *opener, const struct source_file *file)
{
    const string_vec *selections = &opener->sources->selections;
    const struct catalog_entry *entry = &file->entry;
    struct folder_use *use = &opener->folders[file->folder];
    const char *type =
        strcmp(entry->type, TYPE_BLOCK) == 0 ? TYPE_BLOCK : cloud_type_named(slice_of(entry->type));
    use->first = use->first ? use->first : entry;
    use->type = use->type ? use->type : type;
    return (!selections->count && strcmp(entry->service, use->first->service) != 0) ||
           (!selections_have_key(selections, "type") && type && strcmp(type, use->type) != 0);
}

static bool merge_file(struct opener *opener, const struct source_file *file,
                       struct profile *profile)
{
    bool subtracted = file->role == MERGE_SUBTRACTED;
    struct merge *merge = subtracted ? opener->subtracted : opener->merge;
    if (file->folder != NO_INDEX) {
        const struct catalog_entry *first = opener->folders[file->folder].first;
        bool clashes =
            first && strcmp(first->type, file->entry.type) != 0 && !merge_accepts(merge, profile);
        if (mixes_folder(opener, file) || clashes)
            opener->mixed = file->folder;
    }
    opener->taken[file->role]++;
    opener->names[file->role] = file->entry.name;
    describe_profile(profile, &file->entry);
    return merge_add(merge, profile, file->entry.name, subtracted ? MERGE_ADDED : file->role) ||
           opener->mixed != NO_INDEX;
}

static bool take_loaded(void *context, size_t index, struct profile *profile,
                        const struct error *error)
{
    struct opener *opener = context;
    struct source_file *file = opener->wanted.items[index];
    bool mixed = opener->mixed != NO_INDEX;
    if (!profile) {
        if (!*file->entry.type)
            file->entry.state = ENTRY_UNREADABLE;
        if (error->failed && !mixed)
            return error_set(opener->error, "%.*s", SLICE_ARGS(text_slice(&error->message)));
        VEC_PUSH(&opener->skipped_files, file->entry.name);
        return true;
    }
    if (!mixed || !*file->entry.type)
        entry_learn(&file->entry, profile, &opener->gathered.strings);
    if (file->folder != NO_INDEX)
        opener->folders[file->folder].has_profile = true;
    if (!mixed && selections_match(&opener->sources->selections, &file->entry))
        return merge_file(opener, file, profile);
    profile_free(profile);
    return true;
}

static void list_wanted(struct opener *opener)
{
    const struct gathered *gathered = &opener->gathered;
    for (size_t i = 0; i < gathered->files.count; i++) {
        struct source_file *file = &gathered->files.items[i];
        if (file->entry.state == ENTRY_UNREADABLE) {
            VEC_PUSH(&opener->skipped_files, file->entry.name);
        } else if (selections_match(&opener->sources->selections, &file->entry)) {
            VEC_PUSH(&opener->wanted, file);
        } else if (file->folder != NO_INDEX) {
            opener->folders[file->folder].has_profile = true;
            opener->unlisted +=
                gathered->folders.items[file->folder]->exported && !*file->entry.service;
        }
    }
}

/* The error may hold the metrics that clashed, which help only where there is no metadata. */
static void refuse_mixed_folder(struct opener *opener)
{
    const struct catalog *catalog = opener->gathered.folders.items[opener->mixed];
    struct error *error = opener->error;
    struct text message = {0};
    text_format(&message, "%s: the folder mixes services or types of profile", catalog->folder);
    if (error->failed && !catalog->exported)
        text_format(&message, " (%s)", text_string(&error->message));
    text_add_string(&message, "; choose with ");
    text_add_offers(&message, &opener->gathered, opener->mixed, &opener->sources->selections);
    error_clear(error);
    *error = (struct error){true, message};
}

static void check_outcome(struct opener *opener, struct progress *progress)
{
    const struct sources *sources = opener->sources;
    struct error *error = opener->error;
    if (progress_cancelled(progress))
        error_record(error, "cancelled");
    else if (opener->mixed != NO_INDEX)
        refuse_mixed_folder(opener);
    for (size_t i = 0; i < opener->gathered.folders.count; i++)
        if (!opener->folders[i].has_profile)
            error_record(error, "%s: the folder holds no profile in a format that ncprof reads",
                         opener->gathered.folders.items[i]->folder);

    bool lacks_base = (sources->bases.count || sources->subtracted.count) &&
                      !opener->taken[MERGE_BEFORE] && !opener->taken[MERGE_SUBTRACTED];
    if (error->failed || (opener->taken[MERGE_ADDED] && !lacks_base))
        return;
    error_record(error, "no %s matches --select; on offer: ",
                 opener->taken[MERGE_ADDED] ? "base" : "profile");
    text_add_offers(&error->message, &opener->gathered, NO_INDEX, &sources->selections);
}

static void add_side_name(struct text *title, const struct opener *opener, enum merge_role role)
{
    if (opener->taken[role] == 1)
        text_add_string(title, opener->names[role]);
    else
        text_format(title, "%zu files", opener->taken[role]);
}

static void subtract(struct opener *opener)
{
    struct profile *base = merge_finish(opener->subtracted);
    if (!base)
        return;
    struct text name = {0};
    add_side_name(&name, opener, MERGE_SUBTRACTED);
    merge_add(opener->merge, base, text_string(&name), MERGE_SUBTRACTED);
    text_free(&name);
}

static void set_title(const struct opener *opener, struct profile *profile)
{
    struct text title = {0};
    if (opener->taken[MERGE_BEFORE]) {
        add_side_name(&title, opener, MERGE_BEFORE);
        text_add_string(&title, " -> ");
    }
    add_side_name(&title, opener, MERGE_ADDED);
    if (opener->taken[MERGE_SUBTRACTED]) {
        text_add_string(&title, " minus ");
        add_side_name(&title, opener, MERGE_SUBTRACTED);
    }
    profile->recording.title = interner_add(&profile->strings, text_slice(&title));
    text_free(&title);
}

static void add_notes(const struct opener *opener, struct profile *profile)
{
    for (size_t i = 0; i < opener->gathered.notes.count; i++)
        profile_add_note(profile, slice_of(opener->gathered.notes.items[i]));

    struct text note = {0};
    size_t count = opener->skipped_files.count;
    if (count) {
        text_format(&note, "skipped %zu %s", count,
                    count == 1 ? "file that is not a profile" : "files that are not profiles");
        for (size_t i = 0; i < MIN(count, MOST_NAMED_FILES); i++)
            text_format(&note, "%s %s", i ? "," : ":", opener->skipped_files.items[i]);
        text_add_string(&note, count > MOST_NAMED_FILES ? " and others" : "");
        profile_add_note(profile, text_slice(&note));
    }
    if (opener->unlisted) {
        text_clear(&note);
        text_format(&note, "--select left out %zu file%s that " METADATA_NAME " does not list",
                    opener->unlisted, opener->unlisted == 1 ? "" : "s");
        profile_add_note(profile, text_slice(&note));
    }
    text_free(&note);
}

static struct profile *open_gathered(struct opener *opener, struct progress *progress)
{
    opener->folders = allocate(opener->gathered.folders.count, sizeof *opener->folders);
    list_wanted(opener);
    enum merge_manner manner = opener->sources->wants_series ? MERGE_SERIES : MERGE_SUM;
    if (opener->sources->subtracted.count)
        manner = MERGE_SUBTRACTION;
    opener->merge = merge_start(opener->wanted.count, manner, opener->error);
    opener->subtracted = merge_start(opener->wanted.count, MERGE_SUBTRACTION, opener->error);
    batch_run(&(struct batch){opener->wanted.count, opener, load_wanted, take_loaded}, progress);
    check_outcome(opener, progress);
    subtract(opener);
    struct profile *profile = merge_finish(opener->merge);
    if (profile) {
        set_title(opener, profile);
        add_notes(opener, profile);
    }
    return profile;
}

bool sources_are_live(const struct sources *sources)
{
    size_t urls = 0, others = sources->bases.count + sources->subtracted.count;
    for (size_t i = 0; i < sources->paths.count && !others; i++) {
        urls += is_url(sources->paths.items[i]);
        others += !is_url(sources->paths.items[i]) && !sniff_program(sources->paths.items[i]);
    }
    return urls == 1 && !others;
}

void sources_free(struct sources *sources)
{
    VEC_FREE(&sources->paths);
    VEC_FREE(&sources->bases);
    VEC_FREE(&sources->subtracted);
    VEC_FREE(&sources->selections);
    VEC_FREE(&sources->symbols);
    arena_free(&sources->urls);
}

struct profile *sources_open(const struct sources *sources, struct progress *progress,
                             struct error *error)
{
    struct opener opener = {.sources = sources, .error = error, .mixed = NO_INDEX};
    struct profile *profile = NULL;
    if (!sources->paths.count)
        error_record(error, "no profile is named");
    else if (selections_check(&sources->selections, error) &&
             gather(&opener.gathered, sources, progress, error))
        profile = open_gathered(&opener, progress);
    if (profile && sources->trim_path)
        trim_source_paths(profile, sources->trim_path);
    gathered_free(&opener.gathered);
    VEC_FREE(&opener.wanted);
    VEC_FREE(&opener.skipped_files);
    free(opener.folders);
    return profile;
}
