#include "ncprof/base/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ncprof/base/alloc.h"
#include "ncprof/base/number.h"

#define BLOCK_BYTES 65536
#define RETRY_MILLISECONDS 100 /* poll on macOS does not wake when a FIFO's other end is closed */
#define MAX_LINKS 40
#define MAX_NAME_TRIES 1000
#define OWN_DESCRIPTORS "/proc/self/fd/"

static bool system_error(struct error *error)
{
    return error_set(error, "%s", strerror(errno));
}

bool write_all(int descriptor, struct slice bytes, struct error *error)
{
    while (bytes.length) {
        ssize_t written = write(descriptor, bytes.start, MIN(bytes.length, (size_t)INT_MAX));
        if (written >= 0)
            bytes = slice_from(bytes, (size_t)written);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, RETRY_MILLISECONDS);
        else if (errno != EINTR)
            return system_error(error);
    }
    return true;
}

bool read_all(int descriptor, size_t limit, struct text *out)
{
    char bytes[BLOCK_BYTES];
    while (out->length <= limit) {
        ssize_t count = read(descriptor, bytes, sizeof bytes);
        if (count > 0)
            text_add(out, (struct slice){bytes, (size_t)count});
        else if (count == 0 || errno != EINTR)
            return count == 0;
    }
    errno = EFBIG;
    return false;
}

/* The length of the path up to and including its last slash. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* N for /dev/fd/N, else -1. */
static int descriptor_named(struct slice path)
{
    int64_t number;
    bool named = slice_take_prefix(&path, "/dev/fd/") || slice_take_prefix(&path, OWN_DESCRIPTORS);
    return named && parse_integer(path, &number) && number >= 0 && number <= INT_MAX ? (int)number
                                                                                     : -1;
}

/* Unlike realpath, this also finds where a dangling link points. */
static void follow_links(struct text *path)
{
    char link[PATH_MAX];
    for (int hops = 0; hops < MAX_LINKS && descriptor_named(text_slice(path)) < 0; hops++) {
        ssize_t length = readlink(text_string(path), link, sizeof link);
        if (length <= 0)
            return;
        path->length = link[0] == '/' ? 0 : (size_t)folder_length(text_string(path));
        text_add(path, (struct slice){link, (size_t)length});
    }
}

/* Where the system has them, a file with no name leaves nothing behind however the program ends. */
static bool create_nameless(struct replacement *replacement, mode_t mode)
{
#ifdef O_TMPFILE
    struct text path = {0};
    text_format(&path, "%.*s.", folder_length(replacement->target), replacement->target);
    if (access(OWN_DESCRIPTORS, X_OK) == 0)
        replacement->descriptor = open(text_string(&path), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    text_free(&path);
#else
    (void)mode;
#endif
    return replacement->descriptor >= 0;
}

/* Creates the new file under this name or, if it is open already, gives it the name. */
static bool claim_name(struct replacement *replacement, const char *name, mode_t mode)
{
    if (replacement->descriptor < 0) {
        replacement->descriptor = open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
        return replacement->descriptor >= 0;
    }
    char source[sizeof OWN_DESCRIPTORS "2147483647"];
    snprintf(source, sizeof source, OWN_DESCRIPTORS "%d", replacement->descriptor);
    return linkat(AT_FDCWD, source, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

static bool name_temporary(struct replacement *replacement, mode_t mode, struct error *error)
{
    struct text name = {0};
    for (int tries = 1; !replacement->temporary && !error->failed; tries++) {
        text_clear(&name);
        text_format(&name, "%.*s.ncprof-%ld-%d", folder_length(replacement->target),
                    replacement->target, (long)getpid(), tries);
        if (claim_name(replacement, text_string(&name), mode))
            replacement->temporary = copy_string(text_string(&name));
        else if (errno != EEXIST || tries == MAX_NAME_TRIES)
            system_error(error);
    }
    text_free(&name);
    return !error->failed;
}

/* As much as we may: some file systems have no owners, and only root can give a file away. The
 * group's permissions pass on only with the group. */
static void inherit_access(int descriptor, const struct stat *old)
{
    bool same_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                      fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    (void)fchmod(descriptor, old->st_mode & (same_group ? 0777 : 0707));
}

static bool begin_temporary(struct replacement *replacement, const char *target,
                            const struct stat *old, struct error *error)
{
    if (old && access(target, W_OK) != 0)
        return system_error(error);
    replacement->target = copy_string(target);
    replacement->had_file = old != NULL;
    mode_t mode = old ? 0600 : 0666;
    if (!create_nameless(replacement, mode) && !name_temporary(replacement, mode, error)) {
        free(replacement->target);
        return false;
    }
    if (old)
        inherit_access(replacement->descriptor, old);
    return true;
}

static bool begin_at(struct replacement *replacement, const char *path, const char *target,
                     struct error *error)
{
    struct stat old;
    int open_already = descriptor_named(slice_of(target));
    if (open_already >= 0)
        replacement->descriptor = fcntl(open_already, F_DUPFD_CLOEXEC, 0);
    else if (stat(path, &old) != 0)
        return errno == ENOENT && *path ? begin_temporary(replacement, target, NULL, error)
                                        : system_error(error);
    else if (S_ISREG(old.st_mode))
        return begin_temporary(replacement, target, &old, error);
    else
        replacement->descriptor = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    return replacement->descriptor >= 0 || system_error(error);
}

bool replacement_begin(struct replacement *replacement, const char *path, struct error *error)
{
    *replacement = (struct replacement){.descriptor = -1};
    struct text target = {0};
    text_add_string(&target, path);
    follow_links(&target);
    bool begun = begin_at(replacement, path, text_string(&target), error);
    text_free(&target);
    return begun;
}

bool replacement_finish(struct replacement *replacement, struct error *error)
{
    /* The old contents must not be given up for new ones that are not yet on the disk. */
    if (!error->failed && replacement->had_file && fsync(replacement->descriptor) != 0 &&
        errno != EINVAL)
        system_error(error);
    if (!error->failed && replacement->target)
        name_temporary(replacement, 0, error);
    if (close(replacement->descriptor) != 0 && errno != EINTR)
        system_error(error);
    if (replacement->temporary) {
        if (!error->failed && rename(replacement->temporary, replacement->target) != 0)
            system_error(error);
        if (error->failed)
            unlink(replacement->temporary);
    }
    free(replacement->target);
    free(replacement->temporary);
    *replacement = (struct replacement){.descriptor = -1};
    return !error->failed;
}

bool replace_file(const char *path, struct slice contents, struct error *error)
{
    struct replacement replacement;
    if (replacement_begin(&replacement, path, error)) {
        write_all(replacement.descriptor, contents, error);
        replacement_finish(&replacement, error);
    }
    if (error->failed)
        error_add_context(error, path);
    return !error->failed;
}
