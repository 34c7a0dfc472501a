/* GET over HTTP and HTTPS, with certificates verified. */
#ifndef NCPROF_FETCH_HTTP_H
#define NCPROF_FETCH_HTTP_H

#include <curl/curl.h>

#include "ncprof/base/error.h"

/* Takes a piece of a successful reply's body. Sets the error to stop. */
typedef void http_sink(void *context, struct slice bytes, struct error *error);

struct http_request {
    const char *url;
    /* These hold a token, so a request with any is sent only where trust.h allows, and follows no
     * redirect to another origin. */
    const struct curl_slist *headers;
    long patience; /* seconds of silence before giving up */
    http_sink *sink;
    void *context;
};

struct http_reply {
    long status;         /* 0 if none came */
    struct text refusal; /* the start of the body, if the status is not a success */
    int64_t retry_after; /* in seconds; -1 if the server did not say */
    bool broke_off;      /* the connection was made, and then lost */
};

/* False if no whole reply came; an unsuccessful status is the caller's to judge. Fills in the
 * reply, whose refusal the caller frees either way. `curl` is what curl_easy_init returned, and
 * keeps connections open between requests. */
bool http_get(CURL *curl, const struct http_request *request, struct http_reply *reply,
              struct error *error);

static inline bool http_succeeded(const struct http_reply *reply)
{
    return reply->status >= 200 && reply->status < 300;
}

/* False, with the cause, if http_get would refuse to send a token to this URL. */
bool http_may_send_token(const char *url, struct error *error);

/* Whether a value is one word in ASCII. Anything else could break out of its header. */
bool http_is_word(struct slice value);
PRINTF_LIKE(2) void http_add_header(struct curl_slist **headers, const char *format, ...);

/* Appends `word` percent-encoded. */
void http_add_escaped(struct text *out, const char *word);

/* Appends ": " and the start of `body` on one line, if it is plain text or a page with a title. */
void http_add_excerpt(struct text *out, struct slice body);

#endif
