#include "token.h"

#include <stdlib.h>
#include <unistd.h>

#include "http.h"
#include "ncprof/base/process.h"

#define MAX_TOKEN_BYTES 16384
#define GCLOUD_COMMAND "gcloud auth print-access-token"

static char *accept_token(struct slice text, const char *source, struct error *error)
{
    struct slice token = slice_trim(text);
    if (slice_take_prefix(&token, "Bearer "))
        token = slice_trim(token);
    if (http_is_word(token) && token.length < MAX_TOKEN_BYTES)
        return slice_copy(token);
    error_record(error, "%s does not give a token, which is one word in ASCII", source);
    return NULL;
}

static char *ask_gcloud(struct error *error)
{
    static const char *const command[] = {"gcloud", "auth", "print-access-token", NULL};
    struct process process;
    if (!process_start(&process, command, error)) {
        error_add_context(error, "no token: set NCPROF_TOKEN, or install gcloud and log in");
        return NULL;
    }
    char bytes[MAX_TOKEN_BYTES];
    size_t length = 0;
    for (ssize_t got; (got = read(process.output, bytes + length, sizeof bytes - length)) > 0;)
        length += (size_t)got;
    if (process_finish(&process, length == sizeof bytes, error))
        return accept_token((struct slice){bytes, length}, GCLOUD_COMMAND, error);
    error_add_context(error, "no token: NCPROF_TOKEN is not set, and " GCLOUD_COMMAND " failed");
    return NULL;
}

char *token_find(struct error *error)
{
    const char *given = getenv("NCPROF_TOKEN");
    return given && *given ? accept_token(slice_of(given), "NCPROF_TOKEN", error)
                           : ask_gcloud(error);
}

void token_hide(const char *token, struct text *text)
{
    struct text clean = {0};
    struct slice rest = text_slice(text);
    for (size_t at; (at = slice_find(rest, token)) != SLICE_NOT_FOUND;) {
        text_add(&clean, slice_head(rest, at));
        text_add_string(&clean, "[token]");
        rest = slice_from(rest, at + strlen(token));
    }
    text_add(&clean, rest);
    text_free(text);
    *text = clean;
}
