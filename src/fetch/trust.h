/* Where a bearer token may be sent. Scheme and host are as libcurl's URL parser gives them. */
#ifndef NCPROF_FETCH_TRUST_H
#define NCPROF_FETCH_TRUST_H

#include <arpa/inet.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "ncprof/base/slice.h"

/* By spelling alone: a name that resolves to loopback now may not when it is used. */
static inline bool host_is_loopback(const char *host)
{
    struct slice name = slice_of(host);
    if (slice_take_prefix(&name, "[") && slice_take_suffix(&name, "]")) {
        char *digits = slice_copy(name);
        struct in6_addr address;
        bool loopback =
            inet_pton(AF_INET6, digits, &address) == 1 && IN6_IS_ADDR_LOOPBACK(&address);
        free(digits);
        return loopback;
    }
    unsigned char address[sizeof(struct in_addr)];
    if (inet_pton(AF_INET, host, address) == 1)
        return address[0] == 127;
    return slice_is_ignoring_case(slice_of(host), "localhost");
}

static inline bool token_may_travel(const char *scheme, const char *host)
{
    return strcmp(scheme, "https") == 0 || (strcmp(scheme, "http") == 0 && host_is_loopback(host));
}

#endif
