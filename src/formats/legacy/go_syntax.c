#include "go_syntax.h"

#include "ncprof/base/number.h"

/* Takes the next string in quotes. Escapes other than those of a quote and a backslash stay as they
 * are, since that is how they would be shown. */
static bool take_quoted(struct builder *builder, struct slice *text, string_id *string)
{
    struct slice rest = slice_from(*text, slice_find(*text, "\""));
    struct text plain = {0};
    slice_take_prefix(&rest, "\"");
    for (; rest.length && rest.start[0] != '"'; rest = slice_from(rest, 1)) {
        if (slice_starts(rest, "\\\"") || slice_starts(rest, "\\\\"))
            rest = slice_from(rest, 1);
        text_add_char(&plain, rest.start[0]);
    }
    *string = builder_string(builder, text_slice(&plain));
    text_free(&plain);
    *text = slice_from(rest, 1);
    return rest.length > 0;
}

void go_read_labels(struct builder *builder, struct slice text, label_vec *labels)
{
    struct label label = {0};
    while (take_quoted(builder, &text, &label.key) && take_quoted(builder, &text, &label.text))
        if (label.text)
            VEC_PUSH(labels, label);
}

bool read_file_and_line(struct slice text, struct site *site)
{
    size_t colon = slice_find_last(text, ":");
    if (colon == SLICE_NOT_FOUND || !parse_integer(slice_from(text, colon + 1), &site->line))
        return false;
    site->file = slice_head(text, colon);
    return true;
}
