/* A live endpoint, such as Go's /debug/pprof/profile. */
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "http.h"
#include "ncprof/base/alloc.h"
#include "ncprof/base/number.h"
#include "ncprof/base/parallel.h"
#include "ncprof/base/replace.h"

/* Well above the 30 seconds that Go records for when the URL does not say. */
#define PATIENCE_SECONDS 120
#define MAX_RECORDING_SECONDS 1000000

/* The server is silent for as long as it records. */
static long recording_seconds(const char *url)
{
    const char *mark = strchr(url, '?');
    struct slice query = slice_of(mark ? mark + 1 : ""), parameter;
    int64_t longest = 0;
    while (slice_take_field(&query, '&', &parameter)) {
        int64_t seconds;
        if (slice_take_prefix(&parameter, "seconds=") && take_integer(&parameter, &seconds))
            longest = MAX(longest, seconds);
    }
    return (long)MIN(longest, MAX_RECORDING_SECONDS);
}

static void copy_out(void *context, struct slice bytes, struct error *error)
{
    (void)context;
    if (!write_all(STDOUT_FILENO, bytes, error))
        error_add_context(error, "standard output");
}

static void *exit_when_unread(void *unused)
{
    struct pollfd output = {.fd = STDOUT_FILENO, .events = POLLHUP};
    if (poll(&output, 1, -1) > 0 && (output.revents & (POLLERR | POLLHUP)))
        _Exit(EXIT_FAILURE);
    return unused;
}

/* However the reader of a pipe ends, even by SIGKILL, we must not go on waiting for the server. */
static void watch_reader(void)
{
    struct stat status;
    pthread_t watcher;
    if (fstat(STDOUT_FILENO, &status) == 0 && S_ISFIFO(status.st_mode) &&
        thread_start(&watcher, exit_when_unread, NULL))
        pthread_detach(watcher);
}

bool fetch_url(const char *url, struct error *error)
{
    if (isatty(STDOUT_FILENO))
        return error_set(error, "a profile would garble the terminal; redirect it with > FILE");
    watch_reader();
    CURL *client = curl_easy_init();
    struct http_request request = {
        .url = url, .patience = PATIENCE_SECONDS + recording_seconds(url), .sink = copy_out};
    struct http_reply reply;
    if (http_get(client, &request, &reply, error) && !http_succeeded(&reply)) {
        error_record(error, "HTTP %ld", reply.status);
        http_add_excerpt(&error->message, text_slice(&reply.refusal));
    }
    text_free(&reply.refusal);
    curl_easy_cleanup(client);
    return !error->failed;
}
