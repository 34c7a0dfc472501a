#include "listing.h"

#include <inttypes.h>
#include <poll.h>

#include "messages.h"
#include "ncprof/base/alloc.h"
#include "ncprof/base/limits.h"
#include "token.h"

#define PATIENCE_SECONDS 130 /* as in Google's own clients */
#define MAX_ATTEMPTS 5
#define FIRST_PAUSE_MILLISECONDS 500
#define MAX_RETRY_AFTER_SECONDS 60
#define STATUS_UNAVAILABLE 503
#define MEBIBYTE_SHIFT 20

bool listing_open(struct listing *listing, const struct cloud_options *options, struct error *error)
{
    *listing = (struct listing){0};
    if (!http_may_send_token(options->endpoint, error)) {
        error_add_context(error, "--endpoint");
        return false;
    }
    struct slice endpoint = slice_of(options->endpoint);
    slice_take_suffix(&endpoint, "/");
    slice_take_suffix(&endpoint, "/v2");
    text_format(&listing->url, "%.*s/v2/projects/", SLICE_ARGS(endpoint));
    http_add_escaped(&listing->url, options->project);
    int64_t wanted = options->page_size ? options->page_size : options->max_profiles;
    text_format(&listing->url, "/profiles?pageSize=%" PRId64,
                wanted ? MIN(wanted, MAX_PAGE_SIZE) : MAX_PAGE_SIZE);
    listing->token = token_find(error);
    if (!listing->token)
        return false;
    http_add_header(&listing->headers, "Authorization: Bearer %s", listing->token);
    if (options->quota_project) {
        struct text project = {0};
        http_add_escaped(&project, options->quota_project);
        http_add_header(&listing->headers, "x-goog-user-project: %s", text_string(&project));
        text_free(&project);
    }
    listing->client = curl_easy_init();
    return true;
}

void listing_close(struct listing *listing, struct error *error)
{
    if (listing->token && error->failed)
        token_hide(listing->token, &error->message);
    curl_easy_cleanup(listing->client);
    free(listing->token);
    text_free(&listing->url);
    curl_slist_free_all(listing->headers);
}

static void collect(void *context, struct slice bytes, struct error *error)
{
    struct text *body = context;
    size_t before = body->length >> MEBIBYTE_SHIFT;
    text_add(body, bytes);
    if (body->length > LIMIT_WHOLE_BYTES)
        error_record(error, "a page is past the limit of %" PRIu64 " MiB; lower --page-size",
                     LIMIT_WHOLE_BYTES >> MEBIBYTE_SHIFT);
    else if (body->length >> MEBIBYTE_SHIFT != before)
        show_status("receiving a page: %zu MiB", body->length >> MEBIBYTE_SHIFT);
}

static const char *advice(long status)
{
    switch (status) {
    case 401:
        return "the token is wrong or has expired; renew NCPROF_TOKEN or run gcloud auth login";
    case 403:
        return "permission denied; the account needs cloudprofiler.profiles.list on the project";
    case 429:
        return "the quota is used up; Cloud Profiler counts list calls by the day";
    case STATUS_UNAVAILABLE:
        return "the service is still unavailable after several tries";
    default:
        return "the request failed";
    }
}

static void record_refusal(const struct listing *listing, const struct http_reply *reply,
                           struct error *error)
{
    struct slice body = text_slice(&reply->refusal);
    json_t *document = json_loadb(body.start, body.length, 0, NULL);
    const json_t *details = json_object_get(document, "error");
    struct text words = {0};
    if (*json_text(details, "status"))
        text_format(&words, "%s: ", json_text(details, "status"));
    text_add(&words,
             *json_text(details, "message") ? slice_of(json_text(details, "message")) : body);
    token_hide(listing->token, &words); /* before the excerpt can cut it in two */
    error_record(error, "%s: HTTP %ld", advice(reply->status), reply->status);
    http_add_excerpt(&error->message, text_slice(&words));
    text_free(&words);
    json_decref(document);
}

static void back_off(const struct http_reply *reply, int attempt)
{
    int milliseconds = reply->retry_after >= 0
                           ? (int)MIN(reply->retry_after, MAX_RETRY_AFTER_SECONDS) * 1000
                           : FIRST_PAUSE_MILLISECONDS << (attempt - 1);
    say("%s; trying again in %gs",
        reply->broke_off ? "the connection broke off" : "the service is unavailable (HTTP 503)",
        milliseconds / 1000.0);
    poll(NULL, 0, milliseconds);
}

static bool download(struct listing *listing, const char *url, struct text *body,
                     struct error *error)
{
    struct http_request request = {
        .url = url,
        .headers = listing->headers,
        .patience = PATIENCE_SECONDS,
        .sink = collect,
        .context = body,
    };
    for (int attempt = 1;; attempt++) {
        struct http_reply reply;
        show_status("waiting for a page");
        if (http_get(listing->client, &request, &reply, error) && !http_succeeded(&reply))
            record_refusal(listing, &reply, error);
        text_free(&reply.refusal);
        listing->status = reply.status;
        if (attempt == MAX_ATTEMPTS || (!reply.broke_off && reply.status != STATUS_UNAVAILABLE))
            return !error->failed;
        error_clear(error);
        text_clear(body);
        back_off(&reply, attempt);
    }
}

/* The service leaves out what is empty. */
static bool has_type_or_none(const json_t *page, const char *key, json_type type)
{
    const json_t *value = json_object_get(page, key);
    return !value || json_is_null(value) || json_typeof(value) == type;
}

static json_t *parse_page(struct text *body, struct error *error)
{
    json_error_t fault;
    json_t *page = json_loadb(text_string(body), body->length, 0, &fault);
    if (!page)
        error_record(error,
                     "the reply is not JSON, from byte %d on; check --endpoint and any proxy",
                     fault.position);
    else if (!json_is_object(page) || json_object_get(page, "error") ||
             !has_type_or_none(page, "profiles", JSON_ARRAY) ||
             !has_type_or_none(page, "nextPageToken", JSON_STRING))
        error_record(error, "the reply is not a list of profiles; check --endpoint");
    else
        return page;
    json_decref(page);
    return NULL;
}

json_t *listing_page(struct listing *listing, const char *page_token, struct error *error)
{
    struct text url = {0};
    struct text body = {0};
    text_add(&url, text_slice(&listing->url));
    if (*page_token) {
        text_add_string(&url, "&pageToken=");
        http_add_escaped(&url, page_token);
    }
    json_t *page = NULL;
    if (download(listing, text_string(&url), &body, error))
        page = parse_page(&body, error);
    text_free(&url);
    text_free(&body);
    return page;
}
