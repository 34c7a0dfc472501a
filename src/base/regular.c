#include "ncprof/base/regular.h"

#include <errno.h>
#include <fcntl.h>

int open_regular(const char *path, struct stat *status)
{
    struct stat found;
    if (stat(path, &found) != 0)
        return -1;
    if (status)
        *status = found;
    errno = 0;
    if (!S_ISREG(found.st_mode))
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}
