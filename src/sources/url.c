/* Live endpoints. ncprof-fetch does the fetching, so that this program links no network code. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#include "ncprof/base/number.h"
#include "ncprof/base/process.h"
#include "private.h"

#define FETCHER "ncprof-fetch"
#define GO_CPU_PATH "/debug/pprof/profile"
#define POLL_MILLISECONDS 50

bool is_url(const char *path)
{
    struct slice scheme = slice_head(slice_of(path), slice_find(slice_of(path), "://"));
    return path[scheme.length] &&
           (slice_is_ignoring_case(scheme, "http") || slice_is_ignoring_case(scheme, "https"));
}

/* Whether an authority with no @ is HOST or HOST:PORT, and not USER:PASS cut at a bare slash. */
static bool is_host(struct slice authority)
{
    size_t colon = slice_find_last(authority, ":");
    int64_t port;
    return colon == SLICE_NOT_FOUND || slice_ends(authority, "]") ||
           parse_integer(slice_from(authority, colon + 1), &port);
}

/* A file's name may have a colon too, so what is on the disk comes first. */
static bool lacks_only_scheme(const char *path)
{
    static const char host_characters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";
    size_t host = strspn(path, host_characters);
    if (path[0] == '[') {
        size_t bracket = 1 + strspn(path + 1, "0123456789abcdefABCDEF:.");
        host = path[bracket] == ']' ? bracket + 1 : 0;
    }
    if (!host || path[host] != ':')
        return false;
    size_t digits = strspn(path + host + 1, "0123456789"), end = host + 1 + digits;
    if (!digits || !strchr("/?", path[end]))
        return false;
    char *folder = slice_copy(slice_head(slice_of(path), end));
    bool exists = access(folder, F_OK) == 0;
    free(folder);
    return !exists;
}

/* Completes it as `go tool pprof` does. */
static void add_completed(struct text *out, const char *given, int64_t seconds)
{
    size_t host = is_url(given) ? slice_find(slice_of(given), "://") + strlen("://") : 0;
    struct slice url = slice_head(slice_of(given), strcspn(given, "#"));
    struct slice server = slice_head(url, host + strcspn(given + host, "/?#"));
    struct slice path = slice_from(slice_head(url, slice_find(url, "?")), server.length);
    struct slice query = slice_from(url, server.length + path.length + 1);
    text_format(out, "%s%.*s", host ? "" : "http://", SLICE_ARGS(server));
    text_add(out, path.length > strlen("/") ? path : SLICE(GO_CPU_PATH));
    char separator = '?';
    for (struct slice parameter; slice_take_field(&query, '&', &parameter);) {
        if (parameter.length && !(seconds && slice_starts(parameter, "seconds="))) {
            text_format(out, "%c%.*s", separator, SLICE_ARGS(parameter));
            separator = '&';
        }
    }
    if (seconds)
        text_format(out, "%cseconds=%" PRId64, separator, seconds);
}

bool sources_complete_urls(struct sources *sources)
{
    string_vec *lists[] = {&sources->paths, &sources->bases, &sources->subtracted};
    struct text url = {0};
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            const char *given = lists[list]->items[i];
            if (is_url(given) ? !sources->seconds : !lacks_only_scheme(given))
                continue;
            text_clear(&url);
            add_completed(&url, given, sources->seconds);
            lists[list]->items[i] = arena_copy(&sources->urls, text_slice(&url)).start;
        }
    }
    bool any = url.length > 0;
    text_free(&url);
    return any;
}

void source_add_public_name(struct text *out, const char *source)
{
    struct slice whole = slice_of(source);
    if (!is_url(source)) {
        text_add(out, whole);
        return;
    }
    size_t start = slice_find(whole, "://") + strlen("://");
    struct slice rest = slice_from(whole, start);
    struct slice authority = slice_head(rest, strcspn(source + start, "/?#"));
    size_t at = slice_find_last(authority, "@");
    if (at == SLICE_NOT_FOUND && !is_host(authority))
        at = slice_find_last(rest, "@");
    text_add(out, slice_head(whole, start));
    text_add(out, at == SLICE_NOT_FOUND ? rest : slice_from(rest, at + 1));
}

static bool find_fetcher_beside(const char *program, struct text *path)
{
    char *real = program && strchr(program, '/') ? realpath(program, NULL) : NULL;
    if (!real)
        return false;
    text_clear(path);
    text_format(path, "%.*s/" FETCHER, (int)(strrchr(real, '/') - real), real);
    free(real);
    return access(text_string(path), X_OK) == 0;
}

static bool start_fetcher(struct process *process, const char *url, const char *program,
                          struct error *error)
{
    struct text path = {0};
    bool beside =
        find_fetcher_beside(program, &path) || find_fetcher_beside("/proc/self/exe", &path);
    const char *arguments[] = {beside ? text_string(&path) : FETCHER, "get", url, NULL};
    bool started = process_start(process, arguments, error);
    if (!started && errno == ENOENT) {
        error_clear(error);
        error_record(error,
                     "opening a URL needs " FETCHER ", which is neither beside ncprof nor in "
                     "PATH; it is built where libcurl is installed");
    }
    text_free(&path);
    return started;
}

/* A CPU profile's first byte comes only when its seconds are up. */
static bool await_reply(const struct process *process, struct progress *progress)
{
    struct pollfd output = {.fd = process->output, .events = POLLIN};
    while (progress_tick(progress, "Waiting for the server", 0, 0)) {
        int ready = poll(&output, 1, POLL_MILLISECONDS);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return true;
    }
    return false;
}

/* A failed fetch is the cause of whatever the loader made of its output, so it comes first. */
static struct profile *read_reply(struct process *process, const char *name,
                                  const struct load_options *options, struct error *error)
{
    struct profile *profile = NULL;
    if (await_reply(process, options->progress))
        profile = load_descriptor(process->output, name, options, error);
    else
        error_record(error, "cancelled");

    struct error failure = {0};
    struct pollfd output = {.fd = process->output, .events = POLLIN};
    bool abandoned = !(poll(&output, 1, 0) > 0 && (output.revents & POLLHUP));
    if (!process_finish(process, abandoned, &failure) && !abandoned) {
        struct slice cause = text_slice(&failure.message);
        while (slice_take_prefix(&cause, FETCHER ": ") || slice_take_prefix(&cause, name))
            slice_take_prefix(&cause, ": ");
        error_clear(error);
        error_record(error, "%s: %.*s", name, SLICE_ARGS(cause));
        profile_free(profile);
        profile = NULL;
    }
    error_clear(&failure);
    return profile;
}

struct profile *load_url(const char *url, const char *program, const struct load_options *options,
                         struct error *error)
{
    struct text name = {0};
    source_add_public_name(&name, url);
    struct process process;
    struct profile *profile = NULL;
    if (start_fetcher(&process, url, program, error))
        profile = read_reply(&process, text_string(&name), options, error);
    else
        error_add_context(error, text_string(&name));
    text_free(&name);
    return profile;
}
