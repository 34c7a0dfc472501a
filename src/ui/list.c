#include "ncprof/ui/list.h"

#include "ncprof/base/alloc.h"

static size_t height_of(const struct list *list)
{
    return (size_t)MAX(list->area.height, 1);
}

static size_t last_top(const struct list *list)
{
    return list->count - MIN(list->count, height_of(list));
}

static size_t shift(size_t from, size_t distance, bool down, size_t last)
{
    return down ? MIN(from + distance, last) : from - MIN(from, distance);
}

size_t motion_distance(enum motion motion, size_t page, size_t all)
{
    const size_t distances[] = {[MOTION_UP] = 1,
                                [MOTION_DOWN] = 1,
                                [MOTION_PAGE_UP] = page,
                                [MOTION_PAGE_DOWN] = page,
                                [MOTION_HALF_UP] = (page + 1) / 2,
                                [MOTION_HALF_DOWN] = (page + 1) / 2,
                                [MOTION_FIRST] = all,
                                [MOTION_LAST] = all};
    return distances[motion];
}

void list_move(struct list *list, enum motion motion)
{
    size_t distance = motion_distance(motion, height_of(list), list->count);
    bool down = motion_is_forward(motion);
    if (!list->count)
        return;
    list->moving = true;
    if (distance > 1 || list->cursorless)
        list->top = shift(list->top, distance, down, last_top(list));
    list->cursor =
        list->cursorless ? list->top : shift(list->cursor, distance, down, list->count - 1);
}

void list_jump(struct list *list, size_t row)
{
    list->cursor = row;
    list->jumped = true;
    list->moving = false;
}

int list_fit(struct list *list, struct area area)
{
    list->area = area;
    size_t height = height_of(list);
    size_t margin = list->cursorless ? 0 : MIN((height - 1) / 2, 2);
    list->cursor = MIN(list->cursor, list->count ? list->count - 1 : 0);
    bool shows = list->cursor >= list->top && list->cursor < list->top + height;
    if (list->jumped && !shows)
        list->top = list->cursor < height ? 0 : list->cursor - (height - 1) * 2 / 3;
    list->jumped = false;
    size_t below = list->moving ? margin : 0;
    if (list->cursor < list->top + margin)
        list->top = list->cursor - MIN(list->cursor, margin);
    else if (list->cursor + below >= list->top + height)
        list->top = list->cursor + below + 1 - height;
    list->top = MIN(list->top, last_top(list));
    return (int)MIN(list->count - list->top, (size_t)MAX(area.height, 0));
}

struct pen list_pen(const struct list *list, struct screen *screen, int row, bool focused)
{
    struct pen pen = pen_at(screen, list->area, row);
    if (focused && !list->cursorless && list->top + (size_t)row == list->cursor) {
        pen.forced = STYLE_CURSOR;
        struct pen ground = pen;
        pen_blanks(&ground, STYLE_CURSOR, pen_room(&ground));
    }
    return pen;
}

bool list_click(struct list *list, int row, int column)
{
    if (!area_holds(list->area, row, column) ||
        list->top + (size_t)(row - list->area.top) >= list->count)
        return false;
    list->cursor = list->top + (size_t)(row - list->area.top);
    return true;
}
