#include "listing.h"

#include <inttypes.h>
#include <poll.h>

#include "messages.h"
#include "ncprof/base/alloc.h"
#include "ncprof/base/limits.h"
#include "ncprof/base/number.h"
#include "token.h"

#define PATIENCE_SECONDS 130 /* as in Google's own clients */
#define MAX_ATTEMPTS 5
#define FIRST_PAUSE_MILLISECONDS 500
#define MAX_RETRY_AFTER_SECONDS 60
#define STATUS_UNAVAILABLE 503
#define MEBIBYTE_SHIFT 20
#define QUOTA_ADVICE "the quota is used up; Cloud Profiler counts list calls by the day"

#define ESCAPE_BYTES 6 /* of \uXXXX */
#define HIGH_SURROGATE 0xd800
#define LOW_SURROGATE 0xdc00
#define SURROGATES 0x400 /* of each kind */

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
    if (options->quota_project)
        http_add_header(&listing->headers, "x-goog-user-project: %s", options->quota_project);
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

/* The UTF-16 unit that a \u escape at the start stands for, or -1. */
static int32_t escaped_unit(struct slice text)
{
    uint64_t unit;
    bool escape = slice_take_prefix(&text, "\\u") && text.length >= 4 &&
                  parse_hex(slice_head(text, 4), &unit);
    return escape ? (int32_t)unit : -1;
}

static bool is_surrogate(int32_t unit, int32_t first)
{
    return unit >= first && unit < first + SURROGATES;
}

/* JSON allows NUL and half a surrogate pair, but jansson does not. Each becomes U+FFFD. */
static json_t *parse_json(struct text *body, json_error_t *fault)
{
    struct slice rest = text_slice(body);
    while ((rest = slice_from(rest, slice_find(rest, "\\"))).length) {
        int32_t unit = escaped_unit(rest);
        bool high = is_surrogate(unit, HIGH_SURROGATE);
        if (high && is_surrogate(escaped_unit(slice_from(rest, ESCAPE_BYTES)), LOW_SURROGATE))
            rest = slice_from(rest, ESCAPE_BYTES);
        else if (unit == 0 || high || is_surrogate(unit, LOW_SURROGATE))
            memcpy(body->bytes + body->length - rest.length, "\\ufffd", ESCAPE_BYTES);
        rest = slice_from(rest, 2);
    }
    return json_loadb(text_string(body), body->length, 0, fault);
}

/* Google answers 403 for many causes, and names each by a reason, or else in its message. */
static const char *advice_on_forbidden(const json_t *details, struct slice body)
{
    static const struct {
        const char *reason, *words, *advice;
    } causes[] = {
        {"SERVICE_DISABLED", "or it is disabled",
         "the API is turned off; run gcloud services enable cloudprofiler.googleapis.com, or name "
         "a project that has it with --quota-project"},
        {"USER_PROJECT_DENIED", "serviceusage.services.use",
         "the account may not use the quota project; it needs serviceusage.services.use there"},
        {"ACCESS_TOKEN_SCOPE_INSUFFICIENT", "authentication scopes",
         "the token lacks the scope cloud-platform or monitoring"},
        {"BILLING_DISABLED", "requires billing", "the project's billing is turned off"},
        {"RATE_LIMIT_EXCEEDED", "Quota exceeded", QUOTA_ADVICE},
        {"CONSUMER_INVALID", "has been deleted", "there is no such project"},
        {"SECURITY_POLICY_VIOLATED", "organization's policy",
         "the organization's policy forbids the request"},
    };
    if (!json_is_object(details))
        return "something other than Cloud Profiler refused; check --endpoint and any proxy";
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (slice_contains(body, causes[i].reason) || slice_contains(body, causes[i].words))
            return causes[i].advice;
    if (slice_contains(body, "\"reason\"") && !slice_contains(body, "IAM_PERMISSION_DENIED"))
        return "the request was refused";
    return "access denied; check the project's ID, and that the account has "
           "cloudprofiler.profiles.list there";
}

static const char *advice(long status, const json_t *details, struct slice body)
{
    switch (status) {
    case 401:
        return "the token is wrong or has expired; renew NCPROF_TOKEN or run gcloud auth login";
    case 403:
        return advice_on_forbidden(details, body);
    case 429:
        return QUOTA_ADVICE;
    case STATUS_UNAVAILABLE:
        return "the service is still unavailable after several tries";
    default:
        return "the request failed";
    }
}

static void record_refusal(const struct listing *listing, struct http_reply *reply,
                           struct error *error)
{
    json_t *document = parse_json(&reply->refusal, NULL);
    struct slice body = text_slice(&reply->refusal);
    const json_t *details = json_object_get(document, "error");
    struct text words = {0};
    if (*json_text(details, "status"))
        text_format(&words, "%s: ", json_text(details, "status"));
    text_add(&words,
             *json_text(details, "message") ? slice_of(json_text(details, "message")) : body);
    token_hide(listing->token, &words); /* before the excerpt can cut it in two */
    error_record(error, "%s: HTTP %ld", advice(reply->status, details, body), reply->status);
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

/* An empty object is a last page, but one with only strange keys is from some other service. */
static bool is_listing(const json_t *page)
{
    bool known = !json_object_size(page) || json_object_get(page, "profiles") ||
                 json_object_get(page, "nextPageToken") || json_object_get(page, "skippedProfiles");
    return json_is_object(page) && known && !json_object_get(page, "error") &&
           has_type_or_none(page, "profiles", JSON_ARRAY) &&
           has_type_or_none(page, "nextPageToken", JSON_STRING);
}

static json_t *parse_page(struct text *body, struct error *error)
{
    json_error_t fault;
    json_t *page = parse_json(body, &fault);
    if (!page)
        error_record(error,
                     "the reply is not JSON, from byte %d on; check --endpoint and any proxy",
                     fault.position);
    else if (!is_listing(page))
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
