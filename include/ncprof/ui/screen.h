/* Drawing: styles, glyphs, and a pen that writes along one row and never past its end. */
#ifndef NCPROF_UI_SCREEN_H
#define NCPROF_UI_SCREEN_H

#include "ncprof/base/text.h"

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_ACCENT,
    STYLE_HEADER,
    STYLE_CURSOR,
    STYLE_MATCH,
    STYLE_ALERT,
    STYLE_HOT,
    STYLE_WARM,
    STYLE_COOL,
    STYLE_GREW,
    STYLE_SHRANK,
    STYLE_FLAME_1, /* warm, for the packages of own code */
    STYLE_FLAME_2,
    STYLE_FLAME_3,
    STYLE_FLAME_4,
    STYLE_FLAME_5,
    STYLE_FLAME_6,
    STYLE_FLAME_LIBRARY_1, /* cool, for those of libraries */
    STYLE_FLAME_LIBRARY_2,
    STYLE_FLAME_LIBRARY_3,
    STYLE_FLAME_LIBRARY_4,
    STYLE_FLAME_GREW,
    STYLE_FLAME_SHRANK,
    STYLE_FLAME_QUIET,
    STYLE_FLAME_MATCH,
    STYLE_FLAME_CURSOR,
    STYLE_COUNT
};

/* Each is one column wide. */
enum glyph {
    GLYPH_OPEN,
    GLYPH_CLOSED,
    GLYPH_LEAF,
    GLYPH_TRUNK,
    GLYPH_BRANCH,
    GLYPH_LAST_BRANCH,
    GLYPH_RULE,
    GLYPH_ELLIPSIS,
    GLYPH_DOT,
    GLYPH_SORTED,
    GLYPH_LEFT,
    GLYPH_RIGHT,
    GLYPH_RECURSION,
    GLYPH_EDGE,
    GLYPH_NARROW,
    GLYPH_SPIKE,
    GLYPH_RANGE,
    GLYPH_COUNT
};

struct screen {
    bool ascii_text;   /* the terminal cannot show, or the user does not want, more than ASCII */
    bool ascii_glyphs; /* also on consoles, whose fonts lack the glyphs */
    bool colour;
    unsigned long attributes[STYLE_COUNT];
    unsigned long bars_on_cursor[STYLE_COUNT];
    struct text scratch;
};

struct area {
    int top;
    int left;
    int height;
    int width;
};

struct pen {
    struct screen *screen;
    int row;
    int column;
    int end;
    enum style forced; /* unless plain, the style of everything written */
    bool bold;         /* whatever the style */
};

/* The terminal must be open. */
void screen_start(struct screen *screen, bool ascii);
void screen_free(struct screen *screen);

/* Clears the screen in memory, and gives its size. */
struct area screen_begin(void);
struct area screen_size(void);

/* Sends what changed. The terminal's cursor is shown at the pen, if there is one. */
void screen_show(const struct pen *cursor);
/* Sends one row alone, and then clears it in memory. */
void screen_show_row(int row);
void screen_repaint(void);

/* Appends what is drawn on a row, without trailing blanks. */
void screen_read_row(int row, struct text *out);

const char *screen_glyph(const struct screen *screen, enum glyph glyph);

/* Takes rows off the top or the bottom of an area, as many as it has. */
struct area area_take_top(struct area *area, int height);
struct area area_take_bottom(struct area *area, int height);
bool area_holds(struct area area, int row, int column);

/* A pen for a row outside the area writes nothing. */
struct pen pen_at(struct screen *screen, struct area area, int row);

static inline int pen_room(const struct pen *pen)
{
    return pen->end - pen->column;
}

/* A pen for the next or the last `width` columns, which this one then leaves alone. */
struct pen pen_take(struct pen *pen, int width);
struct pen pen_take_end(struct pen *pen, int width);

/* Writes any text, made printable, and ends it with an ellipsis if it does not fit. */
void pen_text(struct pen *pen, enum style style, struct slice raw);
void pen_words(struct pen *pen, enum style style, const char *words);

/* The same, but it is the start that gives way. */
void pen_text_end(struct pen *pen, enum style style, struct slice raw);

/* Writes at the pen's end, and shortens the pen. */
void pen_text_right(struct pen *pen, enum style style, struct slice raw);
void pen_glyph(struct pen *pen, enum style style, enum glyph glyph);
void pen_blanks(struct pen *pen, enum style style, int count);
void pen_rule(struct pen *pen, enum style style);
/* The start of a rule, and a title in it. */
void pen_title(struct pen *pen, struct slice title);

/* Fills the pen's room in proportion to `share`. */
void pen_bar(struct pen *pen, enum style style, double share);

/* One cell of an upright bar: as full as `all`, from 0 to 1, with `marked` of it told apart. */
void pen_upright(struct pen *pen, double all, double marked);

/* The columns that text would fill. */
int screen_width_of(struct screen *screen, struct slice raw);

#endif
