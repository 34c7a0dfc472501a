#include "go_syntax.h"

#include "ncprof/formats/locate.h"

#define LONGEST_MARGIN 1024 /* each line is compared with it */

/* Takes a string in quotes. Escapes other than those of a quote and a backslash stay as they
 * are, since that is how they would be shown. */
static bool take_quoted(struct builder *builder, struct slice *text, string_id *string)
{
    struct slice rest = slice_from(*text, 1);
    struct text plain = {0};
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

/* Takes a key or a value, and the `mark` after it. From Go 1.27, only those that need quotes have
 * them. */
static bool take_part(struct builder *builder, struct slice *text, char mark, string_id *string)
{
    struct slice part;
    *text = slice_trim_start(*text);
    if (slice_starts(*text, "\"")) {
        bool closed = take_quoted(builder, text, string);
        slice_take_field(text, mark, &part);
        return closed;
    }
    if (!slice_take_field(text, mark, &part))
        return false;
    *string = builder_string(builder, slice_trim(part));
    return true;
}

void go_read_labels(struct builder *builder, struct slice text, label_vec *labels)
{
    struct label label = {0};
    text = slice_trim(text);
    if (!slice_take_prefix(&text, "{") || !slice_take_suffix(&text, "}"))
        return;
    while (take_part(builder, &text, ':', &label.key) &&
           take_part(builder, &text, ',', &label.text))
        if (label.text)
            VEC_PUSH(labels, label);
}

/* goroutine N [STATE]:, with labels inside the brackets in Go 1.26 and after them from 1.27. */
bool go_read_header(struct slice line, struct goroutine_header *header)
{
    line = slice_trim_end(line);
    if (!slice_take_suffix(&line, ":"))
        return false;
    struct slice whole = line;
    do { /* a log's own words may speak of a goroutine too */
        line = slice_from(line, slice_find(line, "goroutine "));
        header->margin = slice_head(whole, whole.length - line.length);
        if (!slice_take_prefix(&line, "goroutine "))
            return false;
    } while (!take_integer(&line, &header->id));
    header->margin = slice_head(slice_trim(header->margin), LONGEST_MARGIN);
    line = slice_from(line, slice_find(line, " ["));
    if (!slice_take_prefix(&line, " ["))
        return false;
    size_t end =
        slice_take_suffix(&line, "]") ? slice_find(line, " labels:{") : slice_find(line, "] {");
    header->state = slice_head(line, end);
    header->labels = slice_from(line, slice_find(line, "{"));
    return slice_ends(whole, "]") || (slice_ends(whole, "}") && end != SLICE_NOT_FOUND);
}

/* FILE:LINE +OFFSET fp=... sp=... pc=..., or for foreign code the pc alone. */
bool go_read_position(struct slice line, struct site *site)
{
    if (slice_starts(line, "pc=0x"))
        return true;
    struct slice place = slice_head(line, slice_find(line, " +0x"));
    place = slice_head(place, slice_find(place, " fp=0x"));
    place = slice_head(place, slice_find(place, " pc=0x"));
    return parse_file_and_line(place, site) && !slice_ends(site->file, " ") &&
           (place.length < line.length || slice_contains(site->file, ".") ||
            slice_ends(site->file, ">") || slice_ends(site->file, "?"));
}

/* The first row that starts the name is taken. Any other name is a reason to be blocked. */
enum state go_state_named(struct slice name)
{
    static const struct {
        enum state state;
        const char *names;
    } known[] = {
        {STATE_RUNNING, "running,runnable,preempted,copystack,dumping heap,garbage collection,"
                        "GC assist marking,GC worker (active),GC mark termination"},
        {STATE_UNKNOWN, "syscall,???"},
        {STATE_BLOCKED, "GC assist"},
        {STATE_IDLE, "select,sleep,GC ,finalizer wait,cleanup wait,force gc,sync.Cond.Wait,"
                     "timer goroutine,idle,trace reader,GOMAXPROCS updater,coroutine"},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        for (struct slice names = slice_of(known[i].names), start;
             slice_take_field(&names, ',', &start);)
            if (slice_equal(slice_head(name, start.length), start))
                return known[i].state;
    return name.length ? STATE_BLOCKED : STATE_UNKNOWN;
}

/* Arguments hold no parentheses, though a method's name does. */
bool go_take_arguments(struct slice *call)
{
    size_t open = slice_find_last(*call, "(");
    if (!slice_ends(*call, ")") || !open || open == SLICE_NOT_FOUND)
        return false;
    call->length = open;
    return true;
}

bool go_is_call(struct slice line)
{
    return slice_starts(line, "created by ") ||
           (go_take_arguments(&line) && slice_contains(line, ".") && !slice_contains(line, " "));
}
