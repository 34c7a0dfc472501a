#include "http.h"

#include "ncprof/base/alloc.h"
#include "ncprof/base/number.h"
#include "ncprof/base/printable.h"
#include "trust.h"

#define CONNECT_SECONDS 30L
#define MAX_REDIRECTS 10
#define REFUSAL_BYTES 65536
#define EXCERPT_BYTES 300

struct origin {
    char *scheme;
    char *host;
    char *port;
};

struct transfer {
    CURL *curl;
    const struct http_request *request;
    struct http_reply *reply;
    struct error *error;
    char cause[CURL_ERROR_SIZE];
};

static void origin_free(struct origin *origin)
{
    curl_free(origin->scheme);
    curl_free(origin->host);
    curl_free(origin->port);
}

/* Free the origin either way. */
static bool origin_read(struct origin *origin, const char *url, bool with_token,
                        struct error *error)
{
    *origin = (struct origin){0};
    CURLU *parts = curl_url();
    if (!parts)
        out_of_memory();
    bool valid = !curl_url_set(parts, CURLUPART_URL, url, 0) &&
                 !curl_url_get(parts, CURLUPART_SCHEME, &origin->scheme, 0) &&
                 !curl_url_get(parts, CURLUPART_HOST, &origin->host, 0) &&
                 !curl_url_get(parts, CURLUPART_PORT, &origin->port, CURLU_DEFAULT_PORT);
    curl_url_cleanup(parts);
    if (!valid || (strcmp(origin->scheme, "http") != 0 && strcmp(origin->scheme, "https") != 0))
        return error_set(error, "not a valid http:// or https:// URL");
    if (with_token && !token_may_travel(origin->scheme, origin->host))
        return error_set(error,
                         "the token goes over plain HTTP only to loopback, not to %s; use https",
                         origin->host);
    return true;
}

bool http_may_send_token(const char *url, struct error *error)
{
    struct origin origin;
    bool allowed = origin_read(&origin, url, true, error);
    origin_free(&origin);
    return allowed;
}

static size_t take_header(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    struct slice value = {bytes, size * count}, name;
    int64_t seconds;
    if (slice_take_field(&value, ':', &name) && slice_is_ignoring_case(name, "Retry-After") &&
        parse_integer(slice_trim(value), &seconds) && seconds >= 0)
        transfer->reply->retry_after = seconds;
    return size * count;
}

static size_t take_body(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    struct http_reply *reply = transfer->reply;
    struct slice piece = {bytes, size * count};
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &reply->status);
    if (http_succeeded(reply))
        transfer->request->sink(transfer->request->context, piece, transfer->error);
    else
        text_add(&reply->refusal, piece);
    return transfer->error->failed || reply->refusal.length >= REFUSAL_BYTES ? 0 : piece.length;
}

static void set_options(struct transfer *transfer, const char *url, const struct origin *origin)
{
    CURL *curl = transfer->curl;
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "ncprof-fetch/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, transfer->request->patience);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->cause);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer->request->headers);
    /* A proxy has a loopback of its own, and would read a token sent in the clear. */
    if (host_is_loopback(origin->host))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    const char *authorities = getenv("SSL_CERT_FILE");
    if (authorities && *authorities)
        curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);
}

static bool get_once(struct transfer *transfer, const char *url, const struct origin *origin)
{
    struct http_reply *reply = transfer->reply;
    set_options(transfer, url, origin);
    text_clear(&reply->refusal);
    CURLcode code = curl_easy_perform(transfer->curl);
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &reply->status);
    /* A refusal says more than whatever went wrong with the rest of its body. */
    if (code == CURLE_OK || reply->status >= 300)
        return true;
    reply->broke_off = code == CURLE_PARTIAL_FILE || code == CURLE_GOT_NOTHING ||
                       code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR ||
                       code == CURLE_HTTP2_STREAM;
    return error_set(transfer->error, "%s",
                     transfer->cause[0] ? transfer->cause : curl_easy_strerror(code));
}

static bool check_redirect(const struct transfer *transfer, const struct origin *from,
                           const char *url)
{
    struct origin to;
    if (!origin_read(&to, url, false, transfer->error))
        error_add_context(transfer->error, "the server's redirect");
    else if (transfer->request->headers &&
             (strcmp(from->scheme, to.scheme) != 0 || strcmp(from->port, to.port) != 0 ||
              !slice_is_ignoring_case(slice_of(from->host), to.host)))
        error_record(
            transfer->error,
            "the server redirects to another host, %s://%s:%s, which is not given the token",
            to.scheme, to.host, to.port);
    else if (strcmp(from->scheme, "https") == 0 && strcmp(to.scheme, "https") != 0)
        error_record(transfer->error, "the server redirects from https to plain HTTP");
    origin_free(&to);
    return !transfer->error->failed;
}

/* Returns the URL to go on to, for the caller to free, or NULL. Redirects are followed here, not by
 * libcurl, so that every hop is held to the same rules. */
static char *get_hop(struct transfer *transfer, const char *url)
{
    struct origin origin;
    char *next = NULL;
    if (origin_read(&origin, url, transfer->request->headers != NULL, transfer->error) &&
        get_once(transfer, url, &origin))
        curl_easy_getinfo(transfer->curl, CURLINFO_REDIRECT_URL, &next);
    next = next && check_redirect(transfer, &origin, next) ? copy_string(next) : NULL;
    origin_free(&origin);
    return next;
}

bool http_get(CURL *curl, const struct http_request *request, struct http_reply *reply,
              struct error *error)
{
    *reply = (struct http_reply){.retry_after = -1};
    if (!curl)
        return error_set(error, "libcurl cannot start");
    struct transfer transfer = {curl, request, reply, error, ""};
    char *url = copy_string(request->url);
    for (int hops = 0; url && hops <= MAX_REDIRECTS; hops++) {
        char *next = get_hop(&transfer, url);
        free(url);
        url = next;
    }
    if (url)
        error_record(error, "the server redirects more than %d times", MAX_REDIRECTS);
    free(url);
    return !error->failed;
}

bool http_is_word(struct slice value)
{
    for (size_t i = 0; i < value.length; i++)
        if (value.start[i] <= ' ' || value.start[i] > '~')
            return false;
    return value.length > 0;
}

void http_add_header(struct curl_slist **headers, const char *format, ...)
{
    struct text line = {0};
    TEXT_FORMAT_REST(&line, format);
    *headers = curl_slist_append(*headers, text_string(&line));
    if (!*headers)
        out_of_memory();
    text_free(&line);
}

void http_add_escaped(struct text *out, const char *word)
{
    char *escaped = curl_easy_escape(NULL, word, 0);
    if (!escaped)
        out_of_memory();
    text_add_string(out, escaped);
    curl_free(escaped);
}

static struct slice page_title(struct slice page)
{
    size_t start = slice_find(page, "<title>");
    page = slice_from(page, start == SLICE_NOT_FOUND ? page.length : start + strlen("<title>"));
    return slice_head(page, slice_find(page, "<"));
}

void http_add_excerpt(struct text *out, struct slice body)
{
    body = slice_trim(body);
    if (slice_starts(body, "<"))
        body = page_title(body);
    struct slice rest = body;
    while (rest.length && body.length - rest.length < EXCERPT_BYTES) {
        uint32_t character;
        if (!take_character(&rest, &character) || character == 0)
            return; /* it is not text */
    }
    struct slice words = slice_head(body, body.length - rest.length), word;
    for (const char *gap = ": "; slice_take_word(&words, &word); gap = " ")
        text_format(out, "%s%.*s", gap, SLICE_ARGS(word));
    if (rest.length)
        text_add_string(out, "...");
}
