/* pprof's protobuf, with every metric: the order of its records, and the facts about the whole. */
#include "pprof.h"

#include <inttypes.h>

#include "ncprof/base/limits.h"
#include "ncprof/formats/exported.h"
#include "ncprof/io/wire.h"
#include "ncprof/present/facts.h"

#define PENDING_BYTES ((size_t)512 << 10)

/* Adds the tag and length of a field, and returns its bytes for the caller to fill. */
static char *add_field(struct text *out, unsigned field, size_t length)
{
    char *start = text_extend(out, 2 * LONGEST_VARINT + length);
    char *contents = put_varint(put_varint(start, BYTES_TAG(field)), length);
    out->length = (size_t)(contents - out->bytes) + length;
    return contents;
}

void pprof_add_message(struct text *out, unsigned field, const ProtobufCMessage *message)
{
    char *contents = add_field(out, field, protobuf_c_message_get_packed_size(message));
    protobuf_c_message_pack(message, (uint8_t *)contents);
}

void pprof_add_bytes(struct text *out, unsigned field, struct slice bytes)
{
    char *contents = add_field(out, field, bytes.length);
    if (bytes.length)
        memcpy(contents, bytes.start, bytes.length);
}

void pprof_add_fields(struct pprof_writer *writer, const Pprof__Profile *fields)
{
    pprof__profile__pack(
        fields, (uint8_t *)text_extend(&writer->pending, pprof__profile__get_packed_size(fields)));
}

bool pprof_drain(struct pprof_writer *writer)
{
    if (writer->pending.length >= PENDING_BYTES)
        gzip_writer_take(writer->gzip, &writer->pending);
    return !writer->error->failed;
}

int64_t pprof_string(struct pprof_writer *writer, string_id string)
{
    return string ? interner_add(&writer->strings, profile_string(writer->view->profile, string))
                  : 0;
}

static void write_sample_types(struct pprof_writer *writer, const struct whole_column *columns)
{
    for (size_t i = 0; i < writer->view->profile->metrics.count; i++) {
        Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
        type.type = pprof_string(writer, columns[i].metric->name);
        type.unit = interner_add(&writer->strings, columns[i].unit);
        pprof_add_message(&writer->pending, RECORD_SAMPLE_TYPE, &type.base);
    }
}

/* Takes the comment, which says how to read the figures. */
static void add_comment(struct pprof_writer *writer, value_vec *comments, const char *start,
                        struct text *rest)
{
    struct text comment = {0};
    text_format(&comment, COMMENT_PREFIX "%s%s", start, text_string(rest));
    VEC_PUSH(comments, interner_add(&writer->strings, text_slice(&comment)));
    text_free(&comment);
    text_free(rest);
}

static void collect_comments(struct pprof_writer *writer, const struct whole_column *columns,
                             value_vec *comments)
{
    const struct view *view = writer->view;
    const struct profile *profile = view->profile;
    struct text rest = {0};
    for (size_t i = 0; i < profile->details.count; i++) {
        struct detail detail = profile->details.items[i];
        if (slice_is(profile_string(profile, detail.key), "comment") &&
            !slice_starts(profile_string(profile, detail.value), COMMENT_PREFIX))
            VEC_PUSH(comments, pprof_string(writer, detail.value));
    }
    if (writer->mean_of) {
        text_format(&rest, "%" PRIu32 " profiles", writer->mean_of);
        add_comment(writer, comments, COMMENT_MEAN, &rest);
    }
    bool rounded = false;
    for (size_t i = 0; i < profile->metrics.count; i++)
        rounded |= columns[i].rounded;
    if (rounded)
        add_comment(writer, comments, "fractions are rounded to whole units", &rest);
    if (export_caveat(profile))
        add_comment(writer, comments, export_caveat(profile), &rest);
    if (profile->recording.modules_split_functions)
        add_comment(writer, comments, COMMENT_MODULES, &rest);
    if (profile->recording.places_split_functions)
        add_comment(writer, comments, COMMENT_PLACES, &rest);
    for (size_t i = 0; i < view->spec.steps.count; i++) {
        describe_step(&view->spec.steps.items[i], &rest);
        add_comment(writer, comments, COMMENT_STEP, &rest);
    }
}

static void write_facts(struct pprof_writer *writer, const struct whole_column *columns)
{
    const struct profile *profile = writer->view->profile;
    Pprof__ValueType period_type = PPROF__VALUE_TYPE__INIT;
    period_type.type = pprof_string(writer, profile->recording.period_name);
    period_type.unit = pprof_string(writer, profile->recording.period_unit);
    value_vec comments = {0};
    collect_comments(writer, columns, &comments);

    Pprof__Profile facts = PPROF__PROFILE__INIT;
    facts.time_nanos = profile->recording.time;
    facts.duration_nanos = profile->recording.duration;
    facts.period_type = &period_type;
    facts.period = profile->recording.period;
    /* Most take a byte or two. A record past the limit would make the file unreadable to ncprof. */
    if (writer->remainders.count < LIMIT_RECORD_BYTES / 4) {
        facts.n_ncprof_remainder = writer->remainders.count;
        facts.ncprof_remainder = writer->remainders.items;
    }
    facts.n_comment = comments.count;
    facts.comment = comments.items;
    facts.default_sample_type = pprof_string(writer, writer->view->metric->name);
    facts.doc_url = interner_add(&writer->strings, profile_detail(profile, "documentation"));
    pprof_add_fields(writer, &facts);
    VEC_FREE(&comments);
}

/* The two sides of a comparison have counts of their own, and are not merged further. */
static uint32_t count_averaged(const struct profile *profile)
{
    for (size_t i = 0; i < profile->metrics.count; i++)
        if (profile_averages(profile, &profile->metrics.items[i]) && !profile_compares(profile))
            return profile->recording.files[SIDE_AFTER];
    return 0;
}

static void write_profile(const struct view *view, struct whole_column *columns,
                          struct output *output)
{
    struct pprof_writer writer = {
        .view = view,
        .error = output->error,
        .gzip = gzip_writer_open(output),
        .mean_of = count_averaged(view->profile),
    };
    interner_add(&writer.strings, SLICE(""));
    write_sample_types(&writer, columns);
    /* An empty list of remainders warns a reader that it will need each sample by its position. */
    if (writer.mean_of)
        pprof_add_bytes(&writer.pending, PPROF_FIELD_REMAINDERS, SLICE(""));
    pprof_write_samples(&writer, columns);
    pprof_write_additions(&writer, columns);
    pprof_write_code(&writer);
    write_facts(&writer, columns);
    for (size_t i = 0; i < writer.strings.keys.count && pprof_drain(&writer); i++)
        pprof_add_bytes(&writer.pending, RECORD_STRING, writer.strings.keys.items[i]);
    gzip_writer_close(writer.gzip, &writer.pending);
    text_free(&writer.pending);
    VEC_FREE(&writer.remainders);
    VEC_FREE(&writer.frames);
    interner_free(&writer.strings);
    interner_free(&writer.locations);
}

void export_pprof(struct view *view, const struct export_request *request, struct output *output)
{
    (void)request; /* the reader demangles and shortens names */
    size_t count = view->profile->metrics.count;
    struct whole_column *columns = allocate(count, sizeof *columns);
    for (uint32_t i = 0; i < count && !output->error->failed; i++)
        whole_column_open(&columns[i], view, i, output->error);
    if (!output->error->failed)
        write_profile(view, columns, output);
    free(columns);
}
