#include "ncprof/ui/prompt.h"

#include <limits.h>
#include <wchar.h>

#include "ncprof/base/printable.h"
#include "ncprof/ui/actions.h"

#define MOST_COMPLETION_ROWS 12
#define COMMAND_WIDTH 20

void prompt_open(struct prompt *prompt, enum prompt_kind kind)
{
    prompt->kind = kind;
    prompt->recalled = prompt->histories[kind].count;
    text_clear(&prompt->before);
    text_clear(&prompt->after);
}

/* Where the character that ends at `end` starts. */
static size_t character_start(const struct text *text, size_t end)
{
    while (end && (text->bytes[--end] & 0xc0) == 0x80)
        continue;
    return end;
}

/* Moves the cursor to an offset in the whole line. */
static void put_cursor(struct prompt *prompt, size_t offset)
{
    text_add(&prompt->before, text_slice(&prompt->after));
    text_clear(&prompt->after);
    text_add(&prompt->after, slice_from(text_slice(&prompt->before), offset));
    prompt->before.length -= prompt->after.length;
}

static void step_right(struct prompt *prompt)
{
    struct slice rest = text_slice(&prompt->after);
    if (!take_character(&rest, &(uint32_t){0}))
        rest = slice_from(rest, 1);
    put_cursor(prompt, prompt->before.length + prompt->after.length - rest.length);
}

static void recall(struct prompt *prompt, int direction)
{
    size_t count = prompt->histories[prompt->kind].count;
    size_t wanted = prompt->recalled + (size_t)direction;
    if (wanted > count)
        return;
    prompt->recalled = wanted;
    text_clear(&prompt->before);
    text_clear(&prompt->after);
    if (wanted < count)
        text_add(&prompt->before, prompt->histories[prompt->kind].items[wanted]);
}

static void insert(struct prompt *prompt, int code)
{
    char bytes[MB_LEN_MAX];
    size_t length =
        code >= ' ' && code < KEY_CODE_UP ? wcrtomb(bytes, (wchar_t)code, &(mbstate_t){0}) : 0;
    if (length != (size_t)-1)
        text_add(&prompt->before, (struct slice){bytes, length});
}

static void edit(struct prompt *prompt, int code)
{
    struct slice before = text_slice(&prompt->before);
    size_t length = before.length;
    if (code == KEY_CODE_UP || code == KEY_CODE_DOWN)
        recall(prompt, code == KEY_CODE_UP ? -1 : 1);
    else if (code == KEY_CODE_LEFT)
        put_cursor(prompt, character_start(&prompt->before, length));
    else if (code == KEY_CODE_RIGHT || code == KEY_CODE_DELETE)
        step_right(prompt);
    else if (code == KEY_CODE_HOME || code == CONTROL('A'))
        put_cursor(prompt, 0);
    else if (code == KEY_CODE_END || code == CONTROL('E'))
        put_cursor(prompt, SIZE_MAX);
    else if (code == KEY_CODE_BACKSPACE)
        prompt->before.length = character_start(&prompt->before, length);
    else if (code == CONTROL('W'))
        prompt->before.length =
            slice_take_last_word(&before, &(struct slice){0}) ? before.length : 0;
    else if (code == CONTROL('U') || code == CONTROL('K'))
        text_clear(code == CONTROL('U') ? &prompt->before : &prompt->after);
    else
        insert(prompt, code);
    if (code == KEY_CODE_DELETE)
        prompt->before.length = length;
}

/* Each Tab puts the next choice in the line. */
static void complete(struct browser *browser, int direction)
{
    struct prompt *prompt = &browser->chrome.prompt;
    struct completions *completions = &prompt->completions;
    if (!completions->choices.count)
        completions_find(completions, browser, text_slice(&prompt->before));
    if (progress_cancelled(&browser->session.progress))
        completions_free(completions);
    size_t count = completions->choices.count;
    if (!count)
        return;
    completions->chosen = completions->chosen == SIZE_MAX
                              ? 0
                              : (completions->chosen + count + (size_t)direction) % count;
    prompt->before.length = completions->start;
    text_add(&prompt->before, completions->choices.items[completions->chosen]);
    if (count == 1)
        completions_free(completions);
}

static void submit(struct browser *browser)
{
    struct prompt *prompt = &browser->chrome.prompt;
    enum prompt_kind kind = prompt->kind;
    put_cursor(prompt, SIZE_MAX);
    struct slice line = arena_copy(&browser->session.strings, text_slice(&prompt->before));
    if (line.length &&
        !(prompt->histories[kind].count && slice_equal(VEC_LAST(&prompt->histories[kind]), line)))
        VEC_PUSH(&prompt->histories[kind], line);
    prompt->kind = PROMPT_CLOSED;
    if (kind == PROMPT_COMMAND)
        run_command(browser, line);
    else if (browser_prepare(browser))
        search_confirm(browser);
}

void prompt_take_key(struct browser *browser, struct key key)
{
    struct prompt *prompt = &browser->chrome.prompt;
    browser->stalled = false;
    if (prompt->kind == PROMPT_COMMAND &&
        (key.code == KEY_CODE_TAB || key.code == KEY_CODE_BACK_TAB)) {
        complete(browser, key.code == KEY_CODE_TAB ? 1 : -1);
        return;
    }
    completions_free(&prompt->completions);
    if (key.code == KEY_CODE_ENTER) {
        submit(browser);
    } else if (key.code == KEY_CODE_ESCAPE || (key.code == KEY_CODE_BACKSPACE &&
                                               !prompt->before.length && !prompt->after.length)) {
        if (prompt->kind == PROMPT_SEARCH)
            search_give_up(browser);
        prompt->kind = PROMPT_CLOSED;
    } else {
        edit(prompt, key.code);
    }
    if (prompt->kind == PROMPT_SEARCH) {
        size_t cursor = prompt->before.length;
        put_cursor(prompt, SIZE_MAX);
        search_set_text(&browser->search, text_slice(&prompt->before));
        put_cursor(prompt, cursor);
    }
}

static void draw_completions(struct browser *browser, struct area area)
{
    const struct completions *completions = &browser->chrome.prompt.completions;
    struct list list = {.count = completions->choices.count, .cursor = completions->chosen};
    area = area_take_bottom(&area, (int)MIN(list.count, MOST_COMPLETION_ROWS));
    for (int i = 0, shown = list_fit(&list, area); i < shown; i++) {
        struct pen pen = list_pen(&list, &browser->chrome.screen, i, true);
        pen_blanks(&pen, STYLE_HEADER, 1);
        struct slice choice = completions->choices.items[list.top + (size_t)i];
        pen_text_end(&pen, STYLE_HEADER, choice);
        const struct option_row *command =
            completions->of_commands
                ? option_find(browser->options, slice_trim(choice), &(const char *){""})
                : NULL;
        if (command) {
            pen_blanks(&pen, STYLE_HEADER, COMMAND_WIDTH - (int)choice.length);
            pen_words(&pen, STYLE_HEADER, command->help);
        }
        pen_blanks(&pen, STYLE_HEADER, pen_room(&pen));
    }
}

struct pen draw_prompt(struct browser *browser, struct area area)
{
    const struct prompt *prompt = &browser->chrome.prompt;
    struct pen pen = pen_at(&browser->chrome.screen, area_take_bottom(&area, 1), 0);
    draw_completions(browser, area);
    if (browser->session.message.length &&
        pen_room(&pen) > 2 * (int)browser->session.message.length)
        pen_text_right(&pen, STYLE_DIM, text_slice(&browser->session.message));
    pen_words(&pen, STYLE_ACCENT, prompt->kind == PROMPT_SEARCH ? "/" : ":");
    struct pen typed = pen_take(
        &pen, MIN(screen_width_of(pen.screen, text_slice(&prompt->before)), pen_room(&pen) - 1));
    pen_text_end(&typed, STYLE_PLAIN, text_slice(&prompt->before));
    struct pen cursor = pen;
    pen_text(&pen, STYLE_PLAIN, text_slice(&prompt->after));
    if (prompt->kind == PROMPT_COMMAND && !prompt->before.length && !prompt->after.length)
        pen_text_right(&pen, STYLE_DIM, SLICE("Tab lists commands and completes names "));
    return cursor;
}

void prompt_free(struct prompt *prompt)
{
    text_free(&prompt->before);
    text_free(&prompt->after);
    for (size_t kind = 0; kind < PROMPT_KIND_COUNT; kind++)
        VEC_FREE(&prompt->histories[kind]);
    completions_free(&prompt->completions);
}
