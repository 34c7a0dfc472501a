#include "ncprof/present/output.h"

#include <dirent.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ncprof/symbols/symbols.h"

#define DRAIN_BYTES ((size_t)64 << 10)

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool folder_holds(const char *path, const struct stat *file)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    bool found = false;
    struct stat status;
    for (struct dirent *entry; !found && (entry = readdir(folder));)
        found = fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 && same_file(&status, file);
    closedir(folder);
    return found;
}

static bool input_reads(const char *path, const struct stat *file)
{
    struct stat status;
    if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0)
        return false;
    return S_ISDIR(status.st_mode) ? folder_holds(path, file) : same_file(&status, file);
}

static bool is_input(const char *path, const struct sources *sources)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    const string_vec *lists[] = {&sources->paths, &sources->bases, &sources->subtracted,
                                 &sources->symbols};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; i < lists[list]->count; i++)
            if (input_reads(lists[list]->items[i], &file))
                return true;
    return input_reads(GMON_NAME, &file);
}

bool output_open(struct output *output, const char *path, const struct sources *sources,
                 struct error *error)
{
    *output = (struct output){.descriptor = STDOUT_FILENO, .error = error};
    if (!path || strcmp(path, "-") == 0)
        return true;
    if (sources && is_input(path, sources))
        return error_set(error, "%s: this is one of the inputs; choose another output file", path);
    /* Debug files and the programs of a recording are read without being named. */
    if (symbols_is_program_file(path))
        return error_set(error, "%s: this is a program or debug file; choose another output file",
                         path);
    if (!replacement_begin(&output->replacement, path, error)) {
        error_add_context(error, path);
        return false;
    }
    output->descriptor = output->replacement.descriptor;
    output->path = copy_string(path);
    return true;
}

void output_collect(struct output *output, struct error *error)
{
    *output = (struct output){.descriptor = -1, .error = error};
}

size_t output_columns(const struct output *output)
{
    struct winsize size;
    return ioctl(output->descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

/* What is not written to a file may reach the terminal, and is then its own sign of progress. */
static void tell_progress(struct output *output)
{
    struct stat status;
    if (output->progress && (fstat(output->descriptor, &status) != 0 || !S_ISREG(status.st_mode)))
        progress_silence(output->progress);
    if (!progress_tick(output->progress, "writing", output->written, 0))
        error_record(output->error, "cancelled");
    output->written += output->buffer.length;
}

static void flush(struct output *output)
{
    tell_progress(output);
    if (!output->error->failed &&
        !write_all(output->descriptor, text_slice(&output->buffer), output->error))
        error_add_context(output->error, output->path ? output->path : "standard output");
    text_clear(&output->buffer);
}

bool output_drain(struct output *output)
{
    if (output->descriptor >= 0 && output->buffer.length >= DRAIN_BYTES)
        flush(output);
    return !output->error->failed;
}

bool output_close(struct output *output)
{
    struct error *error = output->error;
    flush(output);
    bool written = !error->failed;
    if (output->path && !replacement_finish(&output->replacement, error) && written)
        error_add_context(error, output->path);
    text_free(&output->buffer);
    free(output->path);
    output->path = NULL;
    return !error->failed;
}
