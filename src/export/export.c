#include "ncprof/export/export.h"

#include <unistd.h>

#include "exporters.h"

#include "ncprof/formats/exported.h"

#define PROGRESS_INTERVAL 4096

const char *const export_names[] = {"pprof", "folded", "speedscope", "svg", NULL};

static exporter *const exporters[] = {export_pprof, export_folded, export_speedscope, export_svg};

_Static_assert(COUNT_OF(exporters) + 1 == COUNT_OF(export_names), "each name has an exporter");

bool export_is_picture(size_t format)
{
    return exporters[format] == export_svg;
}

const char *export_caveat(const struct profile *profile)
{
    if (profile->graph.kind == GRAPH_NONE)
        return NULL;
    return profile->graph.kind == GRAPH_LIST ? COMMENT_LIST : COMMENT_ESTIMATED;
}

bool export_goes_on(const struct view *view, size_t done, size_t total, struct error *error)
{
    if (done % PROGRESS_INTERVAL == 0 && !progress_tick(view->progress, "Exporting", done, total))
        error_record(error, "the export was cancelled");
    return !error->failed;
}

bool spelled_traces_build(struct spelled_traces *spelled, struct view *view, struct error *error)
{
    struct text spelling = {0};
    spelled->of_group = allocate(view->groups.list.count, sizeof *spelled->of_group);
    for (uint32_t group = 0; group < view->groups.list.count; group++) {
        text_clear(&spelling);
        spelled->spell(spelled->context, group, &spelling);
        spelled->of_group[group] = interner_add(&spelled->spellings, text_slice(&spelling));
    }
    text_free(&spelling);
    spelled->buffer = view_buffer(view);
    spelled->traces.alike =
        spelled->spellings.keys.count < view->groups.list.count ? spelled->of_group : NULL;
    return traces_build(&spelled->traces, view) || error_set(error, "the export was cancelled");
}

void spelled_traces_free(struct spelled_traces *spelled)
{
    traces_free(&spelled->traces);
    interner_free(&spelled->spellings);
    free(spelled->of_group);
    free(spelled->buffer);
}

bool export_view(struct view *view, const struct export_request *request, struct error *error)
{
    if (view->profile->graph.self_unknown)
        return error_set(error, "this profile lists only totals, so it has no stacks to export");
    view_need_stacks(view);
    struct output output;
    if (!output_open(&output, request->path, &request->settings->sources, error))
        return false;
    if (exporters[request->format] == export_pprof && isatty(output.descriptor))
        error_record(error, "a pprof export is binary and would garble the terminal; use -o FILE");
    else
        exporters[request->format](view, request, &output);
    return output_close(&output);
}
