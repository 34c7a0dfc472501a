#include "ncprof/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ncprof/base/limits.h"
#include "ncprof/base/replace.h"
#include "ncprof/base/vec.h"

#define MESSAGE_BYTES 600

/* POSIX leaves this for the program to declare. */
extern char **environ; /* NOLINT(readability-redundant-declaration) */

/* Without DEBUGINFOD_URLS, which would have perf ask a server for symbols. */
static char **child_environment(void)
{
    VEC(char *) kept = {0};
    for (char **entry = environ; *entry; entry++)
        if (!slice_starts(slice_of(*entry), "DEBUGINFOD_URLS="))
            VEC_PUSH(&kept, *entry);
    VEC_PUSH(&kept, NULL);
    return kept.items;
}

static int spawn(struct process *process, const char *const *arguments, int input, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    if (input < 0)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    else
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(process->errors), STDERR_FILENO);
    char **environment = child_environment();
    int cause = posix_spawnp(&process->id, arguments[0], &actions, &attributes,
                             (char *const *)arguments, environment);
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

bool process_start_reading(struct process *process, const char *const *arguments, int input,
                           struct error *error)
{
    int ends[2] = {-1, -1};
    process->errors = tmpfile();
    int cause = process->errors && pipe(ends) == 0 ? 0 : errno;
    if (ends[0] >= 0) {
        fcntl(ends[0], F_SETFD, FD_CLOEXEC);
        fcntl(ends[1], F_SETFD, FD_CLOEXEC);
        cause = spawn(process, arguments, input, ends[1]);
        close(ends[1]);
        process->output = ends[0];
        if (!cause)
            return true;
        close(ends[0]);
    }
    if (process->errors)
        fclose(process->errors);
    error_record(error, "cannot run %s: %s", arguments[0], strerror(cause));
    errno = cause;
    return false;
}

bool process_start(struct process *process, const char *const *arguments, struct error *error)
{
    return process_start_reading(process, arguments, -1, error);
}

static bool report_failure(FILE *errors, int status, struct error *error)
{
    char tail[MESSAGE_BYTES];
    if (fseek(errors, -MESSAGE_BYTES, SEEK_END) != 0)
        fseek(errors, 0, SEEK_SET);
    struct slice said = slice_trim((struct slice){tail, fread(tail, 1, sizeof tail, errors)});
    if (said.length)
        return error_set(error, "%.*s", SLICE_ARGS(said));
    if (WIFSIGNALED(status))
        return error_set(error, "it was ended by signal %d", WTERMSIG(status));
    return error_set(error, "it exited with status %d", WEXITSTATUS(status));
}

bool process_finish(struct process *process, bool abandoned, struct error *error)
{
    if (abandoned)
        kill(process->id, SIGTERM);
    close(process->output);
    int status = 0;
    while (waitpid(process->id, &status, 0) < 0 && errno == EINTR)
        continue;
    bool stopped_by_us = abandoned && WIFSIGNALED(status);
    bool succeeded = status == 0 || stopped_by_us || report_failure(process->errors, status, error);
    fclose(process->errors);
    return succeeded;
}

static bool collect(struct process *process, struct text *output, struct error *error)
{
    bool whole = read_all(process->output, LIMIT_WHOLE_BYTES, output);
    if (!whole)
        error_record(error, "its output cannot be read to the end");
    return process_finish(process, !whole, error) && whole;
}

bool process_filter(const char *const *arguments, struct slice input, struct text *output,
                    struct error *error)
{
    /* With a pipe, both sides could wait to write. */
    FILE *file = tmpfile();
    if (!file)
        error_record(error, "cannot make a temporary file: %s", strerror(errno));
    struct process process;
    int cause = 0;
    if (file && write_all(fileno(file), input, error) && lseek(fileno(file), 0, SEEK_SET) == 0) {
        if (!process_start_reading(&process, arguments, fileno(file), error))
            cause = errno;
        else if (!collect(&process, output, error))
            error_add_context(error, arguments[0]);
    }
    if (file)
        fclose(file);
    errno = cause;
    return !error->failed;
}
