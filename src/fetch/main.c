/* ncprof-fetch: the only part of ncprof that uses the network. */
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands.h"
#include "http.h"
#include "messages.h"
#include "ncprof/base/alloc.h"
#include "ncprof/base/number.h"

#define EXIT_USAGE 2
#define DEFAULT_ENDPOINT "https://cloudprofiler.googleapis.com"

static const char help[] =
    "Usage: ncprof-fetch cloud --project PROJECT -o DIR [OPTION]...\n"
    "       ncprof-fetch get URL\n"
    "Download profiles for ncprof.\n"
    "\n"
    "cloud saves a project's profiles from Google Cloud Profiler. Run it again to\n"
    "resume, or to add what is new. The token is NCPROF_TOKEN or, if that is not\n"
    "set, what 'gcloud auth print-access-token' prints.\n"
    "\n"
    "      --project=PROJECT        the project's ID\n"
    "  -o, --output=DIR             the folder to fill; it is made if need be\n"
    "      --max-profiles=N         stop when the folder holds N (default: all)\n"
    "      --page-size=N            profiles in each request (up to 1000)\n"
    "      --page-token=TOKEN       start at this page\n"
    "      --quota-project=PROJECT  count the requests against this project's quota\n"
    "      --endpoint=URL           in place of " DEFAULT_ENDPOINT "\n"
    "\n"
    "get copies an http or https URL to standard output. ncprof runs it to open a\n"
    "live endpoint, such as http://localhost:6060/debug/pprof/profile?seconds=10.\n"
    "\n"
    "  -h, --help                   show this help\n"
    "      --version                show the version\n";

enum option_code {
    OPTION_PROJECT = 256,
    OPTION_MAX_PROFILES,
    OPTION_PAGE_SIZE,
    OPTION_PAGE_TOKEN,
    OPTION_QUOTA_PROJECT,
    OPTION_ENDPOINT,
    OPTION_VERSION,
};

static const struct option options[] = {
    {"project", required_argument, NULL, OPTION_PROJECT},
    {"output", required_argument, NULL, 'o'},
    {"max-profiles", required_argument, NULL, OPTION_MAX_PROFILES},
    {"page-size", required_argument, NULL, OPTION_PAGE_SIZE},
    {"page-token", required_argument, NULL, OPTION_PAGE_TOKEN},
    {"quota-project", required_argument, NULL, OPTION_QUOTA_PROJECT},
    {"endpoint", required_argument, NULL, OPTION_ENDPOINT},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {0},
};

struct command_line {
    const char *command;
    const char *url;
    const char *answer; /* the text that --help or --version asks for */
    struct cloud_options cloud;
    bool has_cloud_options;
};

_Noreturn void out_of_memory(void)
{
    fputs("ncprof-fetch: out of memory\n", stderr);
    _Exit(EXIT_FAILURE);
}

static void take_operand(struct command_line *line, const char *operand, struct error *error)
{
    if (!line->command)
        line->command = operand;
    else if (!line->url && strcmp(line->command, "get") == 0)
        line->url = operand;
    else
        error_record(error, "unexpected argument '%s'", operand);
}

static const char *project_id(const char *value)
{
    return slice_starts(slice_of(value), "projects/") ? strchr(value, '/') + 1 : value;
}

static void take_cloud_option(struct cloud_options *cloud, int code, const char *value,
                              struct error *error)
{
    switch (code) {
    case OPTION_PROJECT:
        cloud->project = project_id(value);
        break;
    case OPTION_MAX_PROFILES:
        if (!parse_integer(slice_of(value), &cloud->max_profiles) || cloud->max_profiles < 0)
            error_record(error, "--max-profiles takes a whole number, or 0 for all");
        break;
    case OPTION_PAGE_SIZE:
        if (!parse_integer(slice_of(value), &cloud->page_size) || cloud->page_size < 1 ||
            cloud->page_size > MAX_PAGE_SIZE)
            error_record(error, "--page-size takes a number from 1 to %d", MAX_PAGE_SIZE);
        break;
    case OPTION_PAGE_TOKEN:
        cloud->page_token = value;
        break;
    case OPTION_QUOTA_PROJECT:
        cloud->quota_project = project_id(value);
        if (!http_is_word(slice_of(cloud->quota_project)))
            error_record(error, "--quota-project takes a project's ID or number");
        break;
    case OPTION_ENDPOINT:
        cloud->endpoint = value;
        break;
    default:
        cloud->folder = value;
    }
}

static void read_arguments(struct command_line *line, int count, char **arguments,
                           struct error *error)
{
    /* The leading minus returns operands in place; the colon leaves the messages to us. */
    for (int code, word = optind;
         !error->failed && (code = getopt_long(count, arguments, "-:ho:", options, NULL)) != -1;
         word = optind) {
        if (code == 1) {
            take_operand(line, optarg, error);
        } else if (code == 'h' || code == OPTION_VERSION) {
            line->answer = code == 'h' ? help : "ncprof-fetch " PACKAGE_VERSION "\n";
        } else if (code == '?' || code == ':') {
            /* Without its value, which may be a secret that was meant for NCPROF_TOKEN. */
            error_record(error, "%s '%.*s'", code == '?' ? "unknown option" : "no value for",
                         (int)strcspn(arguments[word], "="), arguments[word]);
        } else {
            line->has_cloud_options = true;
            take_cloud_option(&line->cloud, code, optarg, error);
        }
    }
    for (int i = optind; i < count; i++)
        take_operand(line, arguments[i], error);
}

static bool check_command(const struct command_line *line, struct error *error)
{
    if (!line->command)
        return error_set(error, "name a command: cloud or get");
    if (strcmp(line->command, "get") == 0)
        return (line->url && !line->has_cloud_options) ||
               error_set(error, "get takes one URL and no options");
    if (strcmp(line->command, "cloud") != 0)
        return error_set(error, "unknown command '%s'; there are cloud and get", line->command);
    if (!*line->cloud.project)
        return error_set(error, "cloud needs --project PROJECT");
    return *line->cloud.folder || error_set(error, "cloud needs -o DIR");
}

static void run(const struct command_line *line, struct error *error)
{
    if (line->answer) {
        if (fputs(line->answer, stdout) == EOF || fflush(stdout) != 0)
            error_record(error, "cannot write to standard output");
    } else if (line->url) {
        fetch_url(line->url, error);
    } else {
        fetch_cloud(&line->cloud, error);
    }
}

int main(int count, char **arguments)
{
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error like a full disk */
    struct error error = {0};
    struct command_line line = {
        .cloud = {.project = "", .folder = "", .page_token = "", .endpoint = DEFAULT_ENDPOINT}};
    read_arguments(&line, count, arguments, &error);
    bool usable = !error.failed && (line.answer || check_command(&line, &error));
    if (usable)
        run(&line, &error);
    if (!error.failed)
        return EXIT_SUCCESS;
    say("%s%s", text_string(&error.message), usable ? "" : " (see ncprof-fetch --help)");
    error_clear(&error);
    return usable ? EXIT_FAILURE : EXIT_USAGE;
}
