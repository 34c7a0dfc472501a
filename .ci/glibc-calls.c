/* What static libraries that were built for glibc call, and musl lacks. With these they link into
 * the musl build that CI runs; nothing here is installed. The bounds that _FORTIFY_SOURCE passes to
 * the _chk functions are ignored. */
#define _GNU_SOURCE
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RETURN_WITH_REST(last, call) \
    va_list rest;                    \
    va_start(rest, last);            \
    int result = call;               \
    va_end(rest);                    \
    return result

int __vfprintf_chk(FILE *file, int flag, const char *format, va_list rest)
{
    return vfprintf(file, format, rest);
}

int __vsnprintf_chk(char *to, size_t room, int flag, size_t bound, const char *format, va_list rest)
{
    return vsnprintf(to, room, format, rest);
}

int __fprintf_chk(FILE *file, int flag, const char *format, ...)
{
    RETURN_WITH_REST(format, vfprintf(file, format, rest));
}

int __snprintf_chk(char *to, size_t room, int flag, size_t bound, const char *format, ...)
{
    RETURN_WITH_REST(format, vsnprintf(to, room, format, rest));
}

int __sprintf_chk(char *to, int flag, size_t bound, const char *format, ...)
{
    RETURN_WITH_REST(format, vsprintf(to, format, rest));
}

int __asprintf_chk(char **to, int flag, const char *format, ...)
{
    RETURN_WITH_REST(format, vasprintf(to, format, rest));
}

char *__stpcpy_chk(char *to, const char *from, size_t bound)
{
    return stpcpy(to, from);
}

off_t lseek64(int descriptor, off_t offset, int whence)
{
    return lseek(descriptor, offset, whence);
}

FILE *fopen64(const char *path, const char *mode)
{
    return fopen(path, mode);
}

void arc4random_buf(void *bytes, size_t count)
{
    if (getentropy(bytes, count) != 0)
        abort();
}

/* libdw calls this only when it is out of memory. */
void error(int status, int cause, const char *format, ...)
{
    abort();
}
