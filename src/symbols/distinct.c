#include "ncprof/symbols/distinct.h"

#include "spelling.h"

static uint32_t child_of(struct distinct_names *names, uint32_t parent, struct slice word)
{
    text_clear(&names->key);
    text_add(&names->key, BYTES_OF(parent));
    text_add(&names->key, word);
    uint32_t child = interner_add(&names->nodes, text_slice(&names->key));
    if (child == names->children.count) {
        VEC_PUSH(&names->children, 0);
        if (parent != NO_INDEX && ++names->children.items[parent] == 2)
            names->outdated = true;
    }
    return child;
}

/* An identifier with the signs of a pointer, a reference or an array. Empty at the end. */
static struct slice take_word(struct slice *rest)
{
    size_t start = 0;
    while (start < rest->length && !is_word(rest->start[start]) &&
           !is_one_of(rest->start[start], "*&") && !text_is_at(*rest, start, "[]"))
        start++;
    size_t end = run_end(*rest, start, "*&[]");
    while (is_word(byte_at(*rest, end)))
        end++;
    while (is_one_of(byte_at(*rest, end), "*&") || text_is_at(*rest, end, "[]"))
        end += rest->start[end] == '[' ? strlen("[]") : 1;
    struct slice word = slice_between(*rest, start, end);
    *rest = slice_from(*rest, end);
    return word;
}

/* `shop::Order` says more than `shop`, unless the spelling has the rest already. */
static void add_mark(struct slice word, struct slice rest, struct slice spelling,
                     struct text *marks)
{
    text_add_string(marks, marks->length ? " " : "");
    text_add(marks, word);
    while (slice_take_prefix(&rest, "::") && is_word(byte_at(rest, 0))) {
        word = take_word(&rest);
        if (memmem(spelling.start, spelling.length, word.start, word.length))
            return;
        text_add_string(marks, "::");
        text_add(marks, word);
    }
}

/* Whether shortening took no more than folders of an import path off a name. */
static bool lacks_only_folders(struct slice full, struct slice spelling)
{
    size_t start = full.length - MIN(spelling.length, full.length);
    return slice_equal(slice_from(full, start), spelling) &&
           (!start || full.start[start - 1] == '/');
}

/* Enters a name word by word, and marks the words at which it parts from others. */
static bool enter_words(struct distinct_names *names, struct slice full, struct text *spelling)
{
    struct text marks = {0};
    struct slice rest = full;
    struct slice word;
    bool shared = false;
    size_t first_mark = SIZE_MAX;
    uint32_t node = child_of(names, NO_INDEX, text_slice(spelling));
    do {
        word = take_word(&rest);
        uint32_t child = child_of(names, node, word);
        shared |= names->children.items[node] > 1;
        if (names->children.items[node] > 1 && word.length) {
            add_mark(word, rest, text_slice(spelling), &marks);
            first_mark = MIN(first_mark, (size_t)(word.start - full.start));
        }
        node = child;
    } while (word.length);
    if (lacks_only_folders(full, text_slice(spelling)) &&
        first_mark <= full.length - spelling->length) {
        text_clear(&marks);
        text_clear(spelling);
        text_add(spelling, slice_from(full, first_mark));
    }

    /* Names with the same words differ in punctuation alone, and are numbered. */
    uint32_t leaf = child_of(names, node, full);
    uint32_t *number = &names->children.items[leaf];
    *number = *number ? *number : names->children.items[node];
    shared |= names->children.items[node] > 1;
    if (*number > 1)
        text_format(&marks, "%s#%u", marks.length ? " " : "", (unsigned)*number);
    if (marks.length)
        text_format(spelling, " [%s]", text_string(&marks));
    text_free(&marks);
    return shared;
}

/* Most spellings belong to one name, which is only set aside until a second comes. */
bool name_distinguish(struct distinct_names *names, struct slice full, struct text *spelling)
{
    uint32_t index = interner_add(&names->spellings, text_slice(spelling));
    if (index == names->lone.count)
        VEC_PUSH(&names->lone, arena_copy(&names->lone_names, full));
    struct slice lone = names->lone.items[index];
    if (lone.start && slice_equal(lone, full))
        return false;
    if (lone.start) {
        struct text unmarked = {0};
        text_add(&unmarked, text_slice(spelling));
        enter_words(names, lone, &unmarked);
        text_free(&unmarked);
        names->lone.items[index].start = NULL;
    }
    return enter_words(names, full, spelling);
}

void distinct_names_free(struct distinct_names *names)
{
    interner_free(&names->spellings);
    VEC_FREE(&names->lone);
    arena_free(&names->lone_names);
    interner_free(&names->nodes);
    VEC_FREE(&names->children);
    text_free(&names->key);
}
