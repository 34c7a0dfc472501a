#include "ncprof/base/error.h"

#include <inttypes.h>

void error_record(struct error *error, const char *format, ...)
{
    if (error->failed)
        return;
    error->failed = true;
    TEXT_FORMAT_REST(&error->message, format);
}

void error_record_at(struct error *error, const char *kind, uint64_t place, const char *format, ...)
{
    if (error->failed)
        return;
    error_record(error, "%s %" PRIu64 ": ", kind, place);
    TEXT_FORMAT_REST(&error->message, format);
}

void error_add_context(struct error *error, const char *context)
{
    struct text message = {0};
    text_format(&message, "%s: ", context);
    text_add(&message, text_slice(&error->message));
    text_free(&error->message);
    error->message = message;
}

void error_clear(struct error *error)
{
    text_free(&error->message);
    error->failed = false;
}
