#include "ncprof/ui/screen.h"

#include <curses.h>
#include <langinfo.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <wchar.h>

#include "ncprof/base/alloc.h"
#include "ncprof/base/printable.h"

#define DEFAULT (-1)

/* The colours of the larger palette are mid-tones, which read on light and dark alike. */
static const struct {
    struct colours {
        short text, ground;
    } many, few;
    attr_t with_colour;
    attr_t without;
} styles[STYLE_COUNT] = {
    [STYLE_PLAIN] = {{DEFAULT, DEFAULT}, {DEFAULT, DEFAULT}, A_NORMAL, A_NORMAL},
    [STYLE_BOLD] = {{DEFAULT, DEFAULT}, {DEFAULT, DEFAULT}, A_BOLD, A_BOLD},
    [STYLE_DIM] = {{244, DEFAULT}, {DEFAULT, DEFAULT}, A_NORMAL, A_DIM},
    [STYLE_ACCENT] = {{32, DEFAULT}, {COLOR_CYAN, DEFAULT}, A_BOLD, A_BOLD},
    [STYLE_HEADER] = {{231, 24}, {COLOR_WHITE, COLOR_BLUE}, A_BOLD, A_REVERSE},
    [STYLE_CURSOR] = {{DEFAULT, DEFAULT}, {DEFAULT, DEFAULT}, A_REVERSE, A_REVERSE},
    [STYLE_MATCH] = {{170, DEFAULT},
                     {COLOR_MAGENTA, DEFAULT},
                     A_BOLD | A_UNDERLINE,
                     A_BOLD | A_UNDERLINE},
    [STYLE_ALERT] = {{16, 220}, {COLOR_BLACK, COLOR_YELLOW}, A_NORMAL, A_BOLD},
    [STYLE_HOT] = {{167, DEFAULT}, {COLOR_RED, DEFAULT}, A_NORMAL, A_NORMAL},
    [STYLE_WARM] = {{172, DEFAULT}, {COLOR_YELLOW, DEFAULT}, A_NORMAL, A_NORMAL},
    [STYLE_COOL] = {{31, DEFAULT}, {COLOR_CYAN, DEFAULT}, A_NORMAL, A_NORMAL},
    [STYLE_GREW] = {{167, DEFAULT}, {COLOR_RED, DEFAULT}, A_NORMAL, A_BOLD},
    [STYLE_SHRANK] = {{34, DEFAULT}, {COLOR_GREEN, DEFAULT}, A_NORMAL, A_NORMAL},
    [STYLE_FLAME_1] = {{16, 209}, {COLOR_BLACK, COLOR_YELLOW}, A_NORMAL, A_NORMAL},
    [STYLE_FLAME_2] = {{16, 215}, {COLOR_BLACK, COLOR_YELLOW}, A_NORMAL, A_NORMAL},
    [STYLE_FLAME_3] = {{16, 221}, {COLOR_BLACK, COLOR_YELLOW}, A_NORMAL, A_NORMAL},
    [STYLE_FLAME_4] = {{16, 217}, {COLOR_BLACK, COLOR_YELLOW}, A_NORMAL, A_NORMAL},
    [STYLE_FLAME_5] = {{16, 214}, {COLOR_BLACK, COLOR_YELLOW}, A_NORMAL, A_NORMAL},
    [STYLE_FLAME_6] = {{16, 223}, {COLOR_BLACK, COLOR_YELLOW}, A_NORMAL, A_NORMAL},
    [STYLE_FLAME_LIBRARY_1] = {{16, 110}, {COLOR_BLACK, COLOR_CYAN}, A_NORMAL, A_NORMAL},
    [STYLE_FLAME_LIBRARY_2] = {{16, 152}, {COLOR_BLACK, COLOR_CYAN}, A_NORMAL, A_NORMAL},
    [STYLE_FLAME_LIBRARY_3] = {{16, 147}, {COLOR_BLACK, COLOR_CYAN}, A_NORMAL, A_NORMAL},
    [STYLE_FLAME_LIBRARY_4] = {{16, 116}, {COLOR_BLACK, COLOR_CYAN}, A_NORMAL, A_NORMAL},
    [STYLE_FLAME_GREW] = {{16, 210}, {COLOR_WHITE, COLOR_RED}, A_NORMAL, A_NORMAL},
    [STYLE_FLAME_SHRANK] = {{16, 114}, {COLOR_BLACK, COLOR_GREEN}, A_NORMAL, A_NORMAL},
    [STYLE_FLAME_QUIET] = {{16, 248}, {COLOR_WHITE, COLOR_BLUE}, A_NORMAL, A_NORMAL},
    [STYLE_FLAME_MATCH] = {{16, 213},
                           {COLOR_BLACK, COLOR_MAGENTA},
                           A_UNDERLINE,
                           A_BOLD | A_UNDERLINE},
    [STYLE_FLAME_CURSOR] = {{26, 231}, {DEFAULT, DEFAULT}, A_REVERSE | A_BOLD, A_REVERSE},
};

static const char *const glyphs[GLYPH_COUNT][2] = {
    [GLYPH_OPEN] = {"▾", "-"},      [GLYPH_CLOSED] = {"▸", "+"},   [GLYPH_LEAF] = {"·", "."},
    [GLYPH_TRUNK] = {"│", "|"},     [GLYPH_BRANCH] = {"├", "|"},   [GLYPH_LAST_BRANCH] = {"└", "`"},
    [GLYPH_RULE] = {"─", "-"},      [GLYPH_ELLIPSIS] = {"…", ">"}, [GLYPH_DOT] = {"·", "|"},
    [GLYPH_SORTED] = {"▼", "v"},    [GLYPH_LEFT] = {"‹", "<"},     [GLYPH_RIGHT] = {"›", ">"},
    [GLYPH_RECURSION] = {"↺", "@"}, [GLYPH_EDGE] = {"▏", "|"},     [GLYPH_NARROW] = {"░", ":"},
    [GLYPH_SPIKE] = {"▲", "^"},     [GLYPH_RANGE] = {"━", "="},
};

void screen_start(struct screen *screen, bool ascii)
{
    const char *refused = getenv("NO_COLOR");
    struct slice type = slice_of(termname());
    *screen = (struct screen){.ascii_text = ascii || strcmp(nl_langinfo(CODESET), "UTF-8") != 0};
    screen->ascii_text |= slice_starts(type, "vt");
    screen->ascii_glyphs = screen->ascii_text || slice_starts(type, "linux");
    screen->colour = !(refused && *refused) && has_colors() && start_color() == OK &&
                     use_default_colors() == OK && COLORS >= 8;
    for (int style = 0; style < STYLE_COUNT; style++) {
        struct colours colours = COLORS == 256 ? styles[style].many : styles[style].few;
        screen->attributes[style] = styles[style].without;
        if (screen->colour && (colours.text != DEFAULT || colours.ground != DEFAULT) &&
            init_pair((short)style, colours.text, colours.ground) == OK)
            screen->attributes[style] = styles[style].with_colour | (attr_t)COLOR_PAIR(style);
        /* Reversed, a bar would be a hole in the cursor's row; so its colours are swapped first. */
        short swapped = (short)(STYLE_COUNT + style);
        screen->bars_on_cursor[style] = A_REVERSE;
        if (screen->colour && init_pair(swapped, DEFAULT, colours.text) == OK)
            screen->bars_on_cursor[style] |= (attr_t)COLOR_PAIR(swapped);
    }
}

void screen_free(struct screen *screen)
{
    text_free(&screen->scratch);
}

struct area screen_size(void)
{
    return (struct area){0, 0, LINES, COLS};
}

struct area screen_begin(void)
{
    erase();
    return screen_size();
}

void screen_show(const struct pen *cursor)
{
    leaveok(stdscr, !cursor);
    if (cursor)
        move(cursor->row, MIN(cursor->column, COLS - 1));
    curs_set(cursor != NULL);
    touchwin(stdscr);
    refresh();
}

void screen_show_row(int row)
{
    WINDOW *part = derwin(stdscr, 1, COLS, row, 0);
    if (!part)
        return;
    leaveok(part, TRUE);
    curs_set(0);
    touchwin(part);
    wrefresh(part);
    werase(part);
    delwin(part);
}

void screen_repaint(void)
{
    clearok(curscr, TRUE);
}

void screen_read_row(int row, struct text *out)
{
    size_t most = (size_t)COLS * (CCHARW_MAX + 1);
    wchar_t *wide = allocate(most + 1, sizeof *wide);
    char *bytes = allocate(most + 1, MB_LEN_MAX);
    if (mvinnwstr(row, 0, wide, (int)most) != ERR &&
        wcstombs(bytes, wide, most * MB_LEN_MAX) != (size_t)-1)
        text_add(out, slice_trim_end(slice_of(bytes)));
    free(wide);
    free(bytes);
}

const char *screen_glyph(const struct screen *screen, enum glyph glyph)
{
    return glyphs[glyph][screen->ascii_glyphs];
}

struct area area_take_top(struct area *area, int height)
{
    struct area taken = *area;
    taken.height = MAX(MIN(height, area->height), 0);
    area->top += taken.height;
    area->height -= taken.height;
    return taken;
}

struct area area_take_bottom(struct area *area, int height)
{
    struct area taken = *area;
    *area = area_take_top(&taken, area->height - height);
    return taken;
}

bool area_holds(struct area area, int row, int column)
{
    return row >= area.top && row < area.top + area.height && column >= area.left &&
           column < area.left + area.width;
}

struct pen pen_at(struct screen *screen, struct area area, int row)
{
    int width = row >= 0 && row < area.height ? MAX(area.width, 0) : 0;
    return (struct pen){screen, area.top + row, area.left, area.left + width, STYLE_PLAIN, false};
}

struct pen pen_take(struct pen *pen, int width)
{
    struct pen taken = *pen;
    pen->column = taken.end = pen->column + MAX(MIN(width, pen_room(pen)), 0);
    return taken;
}

struct pen pen_take_end(struct pen *pen, int width)
{
    struct pen taken = *pen;
    *pen = pen_take(&taken, pen_room(pen) - width);
    return taken;
}

/* `printable` must fit. */
static void put_with(struct pen *pen, unsigned long attributes, struct slice printable)
{
    if (!printable.length || pen_room(pen) <= 0)
        return;
    attrset((int)attributes);
    mvaddnstr(pen->row, pen->column, printable.start, (int)printable.length);
    pen->column += (int)printable_width(printable);
}

static void put(struct pen *pen, enum style style, struct slice printable)
{
    unsigned long attributes = pen->screen->attributes[pen->forced ? pen->forced : style];
    put_with(pen, attributes | (pen->bold ? A_BOLD : A_NORMAL), printable);
}

static struct slice make_printable(struct screen *screen, struct slice raw)
{
    text_clear(&screen->scratch);
    text_add_printable(&screen->scratch, raw, screen->ascii_text);
    return text_slice(&screen->scratch);
}

int screen_width_of(struct screen *screen, struct slice raw)
{
    return (int)MIN(printable_width(make_printable(screen, raw)), INT_MAX / 2);
}

void pen_text(struct pen *pen, enum style style, struct slice raw)
{
    if (pen_room(pen) <= 0)
        return;
    size_t room = (size_t)pen_room(pen);
    /* However many combining marks there are, this much overfills the room. */
    struct slice printable = make_printable(pen->screen, slice_head(raw, 32 * room));
    bool fits = printable_width(printable) <= room;
    put(pen, style, fits ? printable : printable_head(printable, room - 1));
    if (!fits) {
        pen_glyph(pen, style, GLYPH_ELLIPSIS);
        pen_blanks(pen, style, pen_room(pen));
    }
}

void pen_words(struct pen *pen, enum style style, const char *words)
{
    pen_text(pen, style, slice_of(words));
}

void pen_text_end(struct pen *pen, enum style style, struct slice raw)
{
    if (screen_width_of(pen->screen, raw) > pen_room(pen))
        pen_glyph(pen, style, pen->screen->ascii_glyphs ? GLYPH_LEFT : GLYPH_ELLIPSIS);
    put(pen, style,
        printable_tail(make_printable(pen->screen, raw), (size_t)MAX(pen_room(pen), 0)));
}

void pen_text_right(struct pen *pen, enum style style, struct slice raw)
{
    struct pen end = pen_take_end(pen, screen_width_of(pen->screen, raw));
    pen_text(&end, style, raw);
}

void pen_glyph(struct pen *pen, enum style style, enum glyph glyph)
{
    put(pen, style, slice_of(screen_glyph(pen->screen, glyph)));
}

void pen_blanks(struct pen *pen, enum style style, int count)
{
    const struct slice blanks = SLICE("                                ");
    for (count = MIN(count, pen_room(pen)); count > 0; count -= (int)blanks.length)
        put(pen, style, slice_head(blanks, (size_t)count));
}

void pen_rule(struct pen *pen, enum style style)
{
    for (int left = pen_room(pen); left > 0; left--)
        pen_glyph(pen, style, GLYPH_RULE);
}

void pen_title(struct pen *pen, struct slice title)
{
    struct pen lead = pen_take(pen, 2);
    pen_rule(&lead, STYLE_DIM);
    pen_text(pen, STYLE_BOLD, title);
}

void pen_bar(struct pen *pen, enum style style, double share)
{
    static const char *const blocks[][2] = {{"", ""},   {"▏", "."}, {"▎", "."},
                                            {"▍", ":"}, {"▌", ":"}, {"▋", ":"},
                                            {"▊", "#"}, {"▉", "#"}, {"█", "#"}};
    for (int eighths = (int)lround(MIN(fabs(share), 1) * pen_room(pen) * 8); eighths > 0;
         eighths -= 8)
        put_with(pen, (pen->forced ? pen->screen->bars_on_cursor : pen->screen->attributes)[style],
                 slice_of(blocks[MIN(eighths, 8)][pen->screen->ascii_glyphs]));
}

/* A cell has one colour, which is that of its larger part. Without colour, a shade serves. */
void pen_upright(struct pen *pen, double all, double marked)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const shades[] = {" ", "_", "_", "_", "░", "░", "░", "░", "░"};
    static const char *const plain[][2] = {{" ", " "}, {".", "_"}, {".", "_"},
                                           {".", "-"}, {".", "="}, {":", "="},
                                           {":", "#"}, {":", "#"}, {":", "#"}};
    all = MIN(MAX(all, 0), 1);
    int eighths = all > 0 ? MAX((int)lround(all * 8), 1) : 0;
    bool is_marked = marked > 0 && 2 * marked >= all;
    const char *cell = (is_marked || pen->screen->colour ? blocks : shades)[eighths];
    put(pen, is_marked ? STYLE_HOT : STYLE_COOL,
        slice_of(pen->screen->ascii_glyphs ? plain[eighths][is_marked] : cell));
}
