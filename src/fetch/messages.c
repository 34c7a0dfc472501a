#include "messages.h"

#include <stdio.h>
#include <unistd.h>

#include "ncprof/base/printable.h"

/* A status is wiped with blanks, which every terminal understands, and must not wrap. */
#define STATUS_COLUMNS 60

void say(const char *format, ...)
{
    struct text raw = {0};
    struct text printable = {0};
    TEXT_FORMAT_REST(&raw, format);
    text_add_printable(&printable, text_slice(&raw), false);
    show_status("%s", "");
    fprintf(stderr, "ncprof-fetch: %s\n", text_string(&printable));
    text_free(&raw);
    text_free(&printable);
}

void show_status(const char *format, ...)
{
    if (!isatty(STDERR_FILENO))
        return;
    char line[STATUS_COLUMNS + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%-*s\r", STATUS_COLUMNS, line);
}
