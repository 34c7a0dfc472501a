/* The commands of ncprof-fetch. */
#ifndef NCPROF_FETCH_COMMANDS_H
#define NCPROF_FETCH_COMMANDS_H

#include "ncprof/base/error.h"

#define MAX_PAGE_SIZE 1000

struct cloud_options {
    const char *project;
    const char *folder;
    const char *endpoint;
    const char *page_token;    /* where to start; empty for the first page */
    const char *quota_project; /* may be NULL */
    int64_t page_size;         /* 0 for as many as are wanted */
    int64_t max_profiles;      /* in the folder; 0 for all */
};

/* Downloads a project's profiles from Cloud Profiler into a folder, telling of its progress. */
bool fetch_cloud(const struct cloud_options *options, struct error *error);

/* Copies the body at a URL to standard output. */
bool fetch_url(const char *url, struct error *error);

#endif
