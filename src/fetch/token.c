#include "token.h"

#include <stdlib.h>

#include "http.h"
#include "ncprof/base/process.h"
#include "ncprof/base/replace.h"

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
    struct text output = {0};
    char *token = NULL;
    bool whole = read_all(process.output, MAX_TOKEN_BYTES, &output);
    if (process_finish(&process, !whole, error))
        token = accept_token(text_slice(&output), GCLOUD_COMMAND, error);
    else
        error_add_context(error,
                          "no token: NCPROF_TOKEN is not set, and " GCLOUD_COMMAND " failed");
    text_free(&output);
    return token;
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
