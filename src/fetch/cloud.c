/* Walks a project's listing page by page into a folder. Names keep duplicates out; the bookmark
 * only saves asking for the same pages again, which counts against a daily quota. It holds
 * the page to go on from, and then the pages that had gaps, which wait until the listing has ended.
 */
#include <inttypes.h>

#include "folder.h"
#include "listing.h"
#include "messages.h"
#include "token.h"

#define STATUS_BAD_REQUEST 400
#define MAX_EMPTY_PAGES 100 /* in a row */
#define MAX_SHOWN_NAME 200

struct download {
    const struct cloud_options *options;
    struct error *error;
    struct listing listing;
    struct folder folder;
    uint64_t identity;
    char *page_token;
    struct interner tokens_used;
    struct interner names_listed;
    struct text gaps; /* the tokens of pages to ask for again, each on a line */
    size_t pages;
    size_t empty_pages; /* since the last that listed anything for the first time */
    size_t added;
    size_t unusable;
    int64_t skipped;
    bool finished;
};

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static size_t profiles_held(const struct download *download)
{
    return download->folder.names.keys.count;
}

static bool is_full(const struct download *download)
{
    int64_t most = download->options->max_profiles;
    return most && (int64_t)profiles_held(download) >= most;
}

static void turn_to(struct download *download, const char *page_token)
{
    free(download->page_token);
    download->page_token = copy_string(page_token);
}

static void save_profile(struct download *download, const json_t *profile)
{
    struct entry entry;
    bool usable = entry_read(&entry, profile);
    token_hide(download->listing.token, &entry.name);
    token_hide(download->listing.token, &entry.details);
    interner_add(&download->names_listed, text_slice(&entry.name));
    if (!usable) {
        say("%.*s: its profileBytes are missing or not base64",
            SLICE_ARGS(slice_head(text_slice(&entry.name), MAX_SHOWN_NAME)));
        download->unusable++;
    } else if (folder_add(&download->folder, &entry, download->error)) {
        download->added++;
    }
    entry_free(&entry);
}

/* False if the page was not saved to its end. */
static bool save_page(struct download *download, const json_t *page)
{
    const json_t *profiles = json_object_get(page, "profiles");
    size_t count = json_array_size(profiles);
    size_t done = 0;
    for (; done < count && !is_full(download) && !download->error->failed; done++) {
        show_status("saving profile %zu of %zu", done + 1, count);
        save_profile(download, json_array_get(profiles, done));
    }
    if (download->error->failed)
        return false;
    say("page %zu: %zu listed, %zu in the folder", ++download->pages, count,
        profiles_held(download));
    int64_t skipped = json_integer_value(json_object_get(page, "skippedProfiles"));
    if (skipped > 0)
        download->skipped += MIN(skipped, INT32_MAX);
    return done == count;
}

static void write_bookmark(struct download *download, const char *next)
{
    struct text tokens = {0};
    if (*next)
        text_format(&tokens, "%s\n%s", next, text_string(&download->gaps));
    folder_write_bookmark(&download->folder, download->identity, text_slice(&tokens),
                          download->error);
    text_free(&tokens);
}

static int64_t profiles_missed(const struct download *download)
{
    return download->skipped + (int64_t)download->unusable;
}

static void take_page(struct download *download, const json_t *page)
{
    interner_add(&download->tokens_used, slice_of(download->page_token));
    size_t listed = download->names_listed.keys.count;
    int64_t missed = profiles_missed(download);
    if (!save_page(download, page))
        return;
    if (profiles_missed(download) > missed)
        text_format(&download->gaps, "%s\n", download->page_token);
    const char *next = json_text(page, "nextPageToken");
    download->finished = !*next;
    if (*next && interner_find(&download->tokens_used, slice_of(next)) != NO_INDEX) {
        error_record(download->error, "the server's pages go round in a circle");
        return;
    }
    turn_to(download, next);
    write_bookmark(download, next);
    download->empty_pages =
        download->names_listed.keys.count > listed ? 0 : download->empty_pages + 1;
    if (*next && download->empty_pages == MAX_EMPTY_PAGES)
        error_record(download->error, "the server sent %d pages in a row with no further profile",
                     MAX_EMPTY_PAGES);
}

/* Returns whether it goes on from a bookmark. */
static bool choose_first_page(struct download *download)
{
    download->identity = fingerprint(text_slice(&download->listing.url)) ^
                         fingerprint(slice_of(download->options->page_token));
    struct text bookmark = {0};
    if (download->folder.lost_files ||
        !folder_read_bookmark(&download->folder, download->identity, &bookmark)) {
        turn_to(download, download->options->page_token);
        write_bookmark(download, "");
        return false;
    }
    struct slice gaps = text_slice(&bookmark), token;
    slice_take_line(&gaps, &token);
    download->page_token = slice_copy(token);
    text_add(&download->gaps, gaps);
    text_free(&bookmark);
    say("resuming, with %zu in the folder", profiles_held(download));
    return true;
}

/* A page that has expired is left to the next listing. */
static void fill_gaps(struct download *download, struct slice gaps)
{
    for (struct slice token;
         !is_full(download) && !download->error->failed && slice_take_line(&gaps, &token);) {
        char *page_token = slice_copy(token);
        json_t *page = listing_page(&download->listing, page_token, download->error);
        if (page)
            save_page(download, page);
        else if (download->listing.status == STATUS_BAD_REQUEST)
            error_clear(download->error);
        json_decref(page);
        free(page_token);
    }
}

static void walk_pages(struct download *download)
{
    bool at_bookmark = choose_first_page(download);
    size_t earlier_gaps = download->gaps.length;
    while (!download->finished && !is_full(download) && !download->error->failed) {
        json_t *page = listing_page(&download->listing, download->page_token, download->error);
        if (page) {
            take_page(download, page);
        } else if (at_bookmark && download->listing.status == STATUS_BAD_REQUEST) {
            say("the place where the last run stopped has expired; listing from the start");
            error_clear(download->error);
            turn_to(download, download->options->page_token);
            download->gaps.length = earlier_gaps = 0;
        }
        at_bookmark = false;
        json_decref(page);
    }
    fill_gaps(download, slice_head(text_slice(&download->gaps), earlier_gaps));
}

static void sum_up(const struct download *download)
{
    size_t held = profiles_held(download);
    if (download->skipped)
        say("the server skipped %" PRId64 " profile%s that it could not load (skippedProfiles); "
            "the same command asks again",
            download->skipped, plural((size_t)download->skipped));
    if (download->error->failed) {
        if (held)
            say("%s holds %zu profile%s so far; the same command resumes", download->folder.path,
                held, plural(held));
        return;
    }
    say("%s holds %zu profile%s, %zu new%s", download->folder.path, held, plural(held),
        download->added, download->finished ? "" : "; stopped by --max-profiles");
    if (download->unusable)
        error_record(download->error, "%zu profile%s could not be saved", download->unusable,
                     plural(download->unusable));
}

bool fetch_cloud(const struct cloud_options *options, struct error *error)
{
    struct download download = {.options = options, .error = error};
    if (listing_open(&download.listing, options, error)) {
        if (folder_open(&download.folder, options->folder, error)) {
            walk_pages(&download);
            sum_up(&download);
        }
        folder_close(&download.folder);
    }
    listing_close(&download.listing, error);
    interner_free(&download.tokens_used);
    interner_free(&download.names_listed);
    text_free(&download.gaps);
    free(download.page_token);
    return !error->failed;
}
