/* Pages of Cloud Profiler's ListProfiles. */
#ifndef NCPROF_FETCH_LISTING_H
#define NCPROF_FETCH_LISTING_H

#include <jansson.h>

#include "commands.h"
#include "http.h"

struct listing {
    struct text url; /* of the first page */
    struct curl_slist *headers;
    char *token;
    CURL *client;
    long status; /* of the last reply */
};

/* Checks the endpoint and finds the token. Close the listing either way; that also takes the token
 * out of the error. */
bool listing_open(struct listing *listing, const struct cloud_options *options,
                  struct error *error);
void listing_close(struct listing *listing, struct error *error);

/* A JSON object for the caller to release, or NULL. Tries again while the fault is a passing one.
 * The page token is empty for the first page. */
json_t *listing_page(struct listing *listing, const char *page_token, struct error *error);

/* An object's text under a key, or "". */
static inline const char *json_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

#endif
