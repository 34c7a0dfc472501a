AM_CPPFLAGS = -include config.h -I$(srcdir)/include -isystem proto $(ZLIB_CFLAGS) \
	$(PROTOBUF_CFLAGS) $(PCRE2_CFLAGS) $(CURSES_CFLAGS) $(LIBIBERTY_CFLAGS) $(ISAL_CFLAGS) \
	$(ZSTD_CFLAGS) $(LZ4_CFLAGS) $(LIBDW_CFLAGS) $(JANSSON_CFLAGS) $(EXPAT_CFLAGS) $(CURL_CFLAGS) \
	$(CMOCKA_CFLAGS)
# clang would fuse a multiply and an add on AArch64, and so round figures differently there.
AM_CFLAGS = -std=c11 -ffp-contract=off $(WARNING_CFLAGS)
ARFLAGS = cr

# What libncprof.a needs. Only ncprof-fetch links a network library.
LIBRARY_LIBS = libproto.a $(LIBIBERTY_LIBS) $(LIBDW_LIBS) $(ISAL_LIBS) $(ZSTD_LIBS) $(LZ4_LIBS) \
	$(EXPAT_LIBS) $(PCRE2_LIBS) $(PROTOBUF_LIBS) $(ZLIB_LIBS)
ncprof_LDADD = libncprof.a $(LIBRARY_LIBS) $(CURSES_LIBS)

bin_PROGRAMS = ncprof
noinst_LIBRARIES = libncprof.a libproto.a
dist_man_MANS = docs/ncprof.1

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
fishcompletiondir = $(datadir)/fish/vendor_completions.d
dist_bashcompletion_DATA = completions/ncprof
dist_zshcompletion_DATA = completions/_ncprof
dist_fishcompletion_DATA = completions/ncprof.fish

ncprof_SOURCES = \
	src/cli/arguments.c \
	src/cli/main.c \
	src/cli/options.c \
	src/cli/pprof_flags.c \
	src/ui/about.c \
	src/ui/actions.c \
	src/ui/browser.c \
	src/ui/checkpoint.c \
	src/ui/command.c \
	src/ui/complete.c \
	src/ui/find.c \
	src/ui/frame.c \
	src/ui/header.c \
	src/ui/last_resort.c \
	src/ui/list.c \
	src/ui/live.c \
	src/ui/names.c \
	src/ui/navigate.c \
	src/ui/neighbours.c \
	src/ui/panes/assembly.c \
	src/ui/panes/callers.c \
	src/ui/panes/chooser.c \
	src/ui/panes/flame.c \
	src/ui/panes/flat.c \
	src/ui/panes/label_lines.c \
	src/ui/panes/labels.c \
	src/ui/panes/listing.c \
	src/ui/panes/page.c \
	src/ui/panes/source.c \
	src/ui/panes/stacks.c \
	src/ui/panes/time.c \
	src/ui/panes/time_chart.c \
	src/ui/panes/tree.c \
	src/ui/panes/tree_draw.c \
	src/ui/prompt.c \
	src/ui/run.c \
	src/ui/screen.c \
	src/ui/search.c \
	src/ui/selection.c \
	src/ui/session.c \
	src/ui/share.c \
	src/ui/sidebar.c \
	src/ui/sparkline.c \
	src/ui/steps.c \
	src/ui/table.c \
	src/ui/terminal.c \
	src/ui/turn.c \
	src/ui/undo.c \
	src/ui/when.c \
	src/ui/wrap.c

libncprof_a_SOURCES = \
	src/analysis/activity.c \
	src/analysis/chart.c \
	src/analysis/edges.c \
	src/analysis/excerpt.c \
	src/analysis/filter.c \
	src/analysis/flat.c \
	src/analysis/gate.c \
	src/analysis/graph_rows.c \
	src/analysis/groups.c \
	src/analysis/growth.c \
	src/analysis/hot_lines.c \
	src/analysis/hot_paths.c \
	src/analysis/instructions.c \
	src/analysis/label_table.c \
	src/analysis/line_shifts.c \
	src/analysis/lines.c \
	src/analysis/match.c \
	src/analysis/match_labels.c \
	src/analysis/overview.c \
	src/analysis/own.c \
	src/analysis/paired_modules.c \
	src/analysis/parts.c \
	src/analysis/rows.c \
	src/analysis/scale.c \
	src/analysis/step.c \
	src/analysis/summary.c \
	src/analysis/threads.c \
	src/analysis/timeline.c \
	src/analysis/traces.c \
	src/analysis/tree.c \
	src/analysis/tree_arrival.c \
	src/analysis/tree_edits.c \
	src/analysis/tree_members.c \
	src/analysis/tree_names.c \
	src/analysis/tree_overview.c \
	src/analysis/tree_paths.c \
	src/analysis/tree_rows.c \
	src/analysis/tree_search.c \
	src/analysis/view.c \
	src/analysis/view_stacks.c \
	src/base/alloc.c \
	src/base/arena.c \
	src/base/date.c \
	src/base/encoding.c \
	src/base/error.c \
	src/base/hash.c \
	src/base/heap.c \
	src/base/memo.c \
	src/base/number.c \
	src/base/parallel.c \
	src/base/pattern.c \
	src/base/printable.c \
	src/base/process.c \
	src/base/progress.c \
	src/base/regular.c \
	src/base/replace.c \
	src/base/slice.c \
	src/base/sort.c \
	src/base/text.c \
	src/base/units.c \
	src/base/vec.c \
	src/export/export.c \
	src/export/folded.c \
	src/export/pprof/additions.c \
	src/export/pprof/code.c \
	src/export/pprof/gzip.c \
	src/export/pprof/pprof.c \
	src/export/pprof/samples.c \
	src/export/pprof/whole.c \
	src/export/speedscope.c \
	src/export/svg.c \
	src/formats/apple/call_graph.c \
	src/formats/apple/figure.c \
	src/formats/apple/frames.c \
	src/formats/apple/header.c \
	src/formats/apple/images.c \
	src/formats/apple/instruments.c \
	src/formats/apple/leaves.c \
	src/formats/apple/paste.c \
	src/formats/apple/sample.c \
	src/formats/apple/spindump.c \
	src/formats/apple/stack_table.c \
	src/formats/apple/thread_list.c \
	src/formats/callgrind/callgrind.c \
	src/formats/callgrind/graph.c \
	src/formats/callgrind/headers.c \
	src/formats/chrome/chrome.c \
	src/formats/chrome/profiles.c \
	src/formats/chrome/spans.c \
	src/formats/firefox/firefox.c \
	src/formats/firefox/frames.c \
	src/formats/firefox/sidecar.c \
	src/formats/firefox/tables.c \
	src/formats/folded/folded.c \
	src/formats/folded/syntax.c \
	src/formats/foreign.c \
	src/formats/formats.c \
	src/formats/gprof/gmon.c \
	src/formats/gprof/gmon_layouts.c \
	src/formats/gprof/gmon_program.c \
	src/formats/gprof/metrics.c \
	src/formats/gprof/report.c \
	src/formats/gprof/report_graph.c \
	src/formats/gprof/row.c \
	src/formats/heap_sampling.c \
	src/formats/jfr/events.c \
	src/formats/jfr/jfr.c \
	src/formats/jfr/metadata.c \
	src/formats/jfr/stacks.c \
	src/formats/jfr/values.c \
	src/formats/json/document.c \
	src/formats/json/nesting.c \
	src/formats/json/scripts.c \
	src/formats/json/speedscope.c \
	src/formats/json/v8.c \
	src/formats/json/v8_cpu.c \
	src/formats/legacy/binary_cpu.c \
	src/formats/legacy/contention.c \
	src/formats/legacy/counts.c \
	src/formats/legacy/dropped.c \
	src/formats/legacy/go_syntax.c \
	src/formats/legacy/go_traceback.c \
	src/formats/legacy/heap.c \
	src/formats/legacy/logs.c \
	src/formats/legacy/memory_map.c \
	src/formats/legacy/records.c \
	src/formats/legacy/signal_handler.c \
	src/formats/legacy/text.c \
	src/formats/legacy/threadz.c \
	src/formats/load.c \
	src/formats/module_list.c \
	src/formats/outline.c \
	src/formats/perf/events.c \
	src/formats/perf/modules.c \
	src/formats/perf/probe.c \
	src/formats/perf/script.c \
	src/formats/perf/stack.c \
	src/formats/perf/syntax.c \
	src/formats/perf_data/file.c \
	src/formats/perf_data/header.c \
	src/formats/perf_data/load.c \
	src/formats/perf_data/modules.c \
	src/formats/perf_data/records.c \
	src/formats/perf_data/replay.c \
	src/formats/perf_data/samples.c \
	src/formats/perf_data/script.c \
	src/formats/perf_data/space.c \
	src/formats/pprof/additions.c \
	src/formats/pprof/metrics.c \
	src/formats/pprof/pprof.c \
	src/formats/pprof/records.c \
	src/formats/pprof/resolve.c \
	src/formats/pprof/samples.c \
	src/formats/pprof/times.c \
	src/formats/pstats/marshal.c \
	src/formats/pstats/pstats.c \
	src/formats/pstats/table.c \
	src/formats/xctrace/tables.c \
	src/formats/xctrace/xctrace.c \
	src/formats/yourkit/cells.c \
	src/formats/yourkit/table.c \
	src/formats/yourkit/view.c \
	src/formats/yourkit/xml.c \
	src/formats/yourkit/yourkit.c \
	src/io/clean.c \
	src/io/codec/gzip.c \
	src/io/codec/lz4.c \
	src/io/codec/lz4_legacy.c \
	src/io/codec/utf16.c \
	src/io/codec/zstd.c \
	src/io/csv.c \
	src/io/input.c \
	src/io/json.c \
	src/io/json_stream.c \
	src/io/read_ahead.c \
	src/io/stream.c \
	src/io/xml.c \
	src/model/builder.c \
	src/model/builder_code.c \
	src/model/builder_figures.c \
	src/model/call_tree.c \
	src/model/complete.c \
	src/model/estimate/cycles.c \
	src/model/estimate/propagate.c \
	src/model/estimate/routes.c \
	src/model/estimate/spread.c \
	src/model/events.c \
	src/model/labels.c \
	src/model/merge/code.c \
	src/model/merge/facts.c \
	src/model/merge/graph.c \
	src/model/merge/merge.c \
	src/model/merge/metrics.c \
	src/model/merge/samples.c \
	src/model/merge/series.c \
	src/model/metric.c \
	src/model/namesakes.c \
	src/model/primitives.c \
	src/model/profile.c \
	src/model/samples.c \
	src/model/stacks.c \
	src/model/states.c \
	src/model/times.c \
	src/model/waits.c \
	src/present/assembly.c \
	src/present/assembly_rows.c \
	src/present/bodies.c \
	src/present/columns.c \
	src/present/explain.c \
	src/present/facts.c \
	src/present/fit.c \
	src/present/output.c \
	src/present/rates.c \
	src/present/settings.c \
	src/present/source.c \
	src/present/source_file.c \
	src/present/source_fit.c \
	src/present/threads.c \
	src/report/disasm.c \
	src/report/gate.c \
	src/report/info.c \
	src/report/labels.c \
	src/report/list.c \
	src/report/listings.c \
	src/report/peek.c \
	src/report/printer.c \
	src/report/summary/paths.c \
	src/report/summary/summary.c \
	src/report/summary/writer.c \
	src/report/text.c \
	src/report/threads.c \
	src/report/timeline.c \
	src/report/top.c \
	src/report/traces.c \
	src/report/tree.c \
	src/report/tsv.c \
	src/sources/batch.c \
	src/sources/catalog.c \
	src/sources/cloud.c \
	src/sources/describe.c \
	src/sources/gather.c \
	src/sources/open.c \
	src/sources/select.c \
	src/sources/sniff.c \
	src/sources/symbol_file.c \
	src/sources/trim.c \
	src/sources/url.c \
	src/symbols/bare_elf.c \
	src/symbols/callers.c \
	src/symbols/code.c \
	src/symbols/debug_info.c \
	src/symbols/debug_sections.c \
	src/symbols/demangle.c \
	src/symbols/disassemble.c \
	src/symbols/distinct.c \
	src/symbols/drop_frames.c \
	src/symbols/elf.c \
	src/symbols/image.c \
	src/symbols/kernel.c \
	src/symbols/libraries.c \
	src/symbols/library_lists.c \
	src/symbols/lookup.c \
	src/symbols/mach_o.c \
	src/symbols/mapping_guard.c \
	src/symbols/match.c \
	src/symbols/packages.c \
	src/symbols/program.c \
	src/symbols/recorded.c \
	src/symbols/resolve.c \
	src/symbols/scopes.c \
	src/symbols/shorten.c \
	src/symbols/stable.c \
	src/symbols/stubs.c \
	src/symbols/swift.c \
	src/symbols/symbolizer.c \
	src/symbols/symbols.c \
	src/symbols/table.c \
	src/symbols/verdict.c

noinst_HEADERS = \
	include/ncprof/analysis/edges.h \
	include/ncprof/analysis/excerpt.h \
	include/ncprof/analysis/filter.h \
	include/ncprof/analysis/flat.h \
	include/ncprof/analysis/gate.h \
	include/ncprof/analysis/graph_rows.h \
	include/ncprof/analysis/groups.h \
	include/ncprof/analysis/growth.h \
	include/ncprof/analysis/hot_lines.h \
	include/ncprof/analysis/hot_paths.h \
	include/ncprof/analysis/instructions.h \
	include/ncprof/analysis/label_table.h \
	include/ncprof/analysis/lines.h \
	include/ncprof/analysis/match.h \
	include/ncprof/analysis/own.h \
	include/ncprof/analysis/parts.h \
	include/ncprof/analysis/rows.h \
	include/ncprof/analysis/scale.h \
	include/ncprof/analysis/step.h \
	include/ncprof/analysis/summary.h \
	include/ncprof/analysis/threads.h \
	include/ncprof/analysis/timeline.h \
	include/ncprof/analysis/traces.h \
	include/ncprof/analysis/tree.h \
	include/ncprof/analysis/tree_edits.h \
	include/ncprof/analysis/tree_names.h \
	include/ncprof/analysis/tree_overview.h \
	include/ncprof/analysis/tree_paths.h \
	include/ncprof/analysis/tree_rows.h \
	include/ncprof/analysis/tree_search.h \
	include/ncprof/analysis/view.h \
	include/ncprof/base/alloc.h \
	include/ncprof/base/arena.h \
	include/ncprof/base/date.h \
	include/ncprof/base/encoding.h \
	include/ncprof/base/error.h \
	include/ncprof/base/hash.h \
	include/ncprof/base/heap.h \
	include/ncprof/base/limits.h \
	include/ncprof/base/memo.h \
	include/ncprof/base/number.h \
	include/ncprof/base/parallel.h \
	include/ncprof/base/pattern.h \
	include/ncprof/base/printable.h \
	include/ncprof/base/process.h \
	include/ncprof/base/progress.h \
	include/ncprof/base/regular.h \
	include/ncprof/base/replace.h \
	include/ncprof/base/slice.h \
	include/ncprof/base/sort.h \
	include/ncprof/base/text.h \
	include/ncprof/base/units.h \
	include/ncprof/base/varint.h \
	include/ncprof/base/vec.h \
	include/ncprof/cli/options.h \
	include/ncprof/export/export.h \
	include/ncprof/formats/exported.h \
	include/ncprof/formats/format.h \
	include/ncprof/formats/heap_sampling.h \
	include/ncprof/formats/json/document.h \
	include/ncprof/formats/json/nesting.h \
	include/ncprof/formats/json/scripts.h \
	include/ncprof/formats/json/v8.h \
	include/ncprof/formats/load.h \
	include/ncprof/formats/locate.h \
	include/ncprof/formats/module_list.h \
	include/ncprof/formats/outline.h \
	include/ncprof/formats/xctrace.h \
	include/ncprof/formats/yourkit.h \
	include/ncprof/io/clean.h \
	include/ncprof/io/codec.h \
	include/ncprof/io/csv.h \
	include/ncprof/io/input.h \
	include/ncprof/io/json.h \
	include/ncprof/io/json_stream.h \
	include/ncprof/io/read_ahead.h \
	include/ncprof/io/stream.h \
	include/ncprof/io/wire.h \
	include/ncprof/io/xml.h \
	include/ncprof/model/builder.h \
	include/ncprof/model/call_tree.h \
	include/ncprof/model/draft.h \
	include/ncprof/model/estimate/cycles.h \
	include/ncprof/model/estimate/propagate.h \
	include/ncprof/model/estimate/routes.h \
	include/ncprof/model/estimate/spread.h \
	include/ncprof/model/events.h \
	include/ncprof/model/labels.h \
	include/ncprof/model/merge.h \
	include/ncprof/model/metric.h \
	include/ncprof/model/namesakes.h \
	include/ncprof/model/primitives.h \
	include/ncprof/model/profile.h \
	include/ncprof/model/samples.h \
	include/ncprof/model/stacks.h \
	include/ncprof/model/states.h \
	include/ncprof/model/times.h \
	include/ncprof/model/waits.h \
	include/ncprof/present/assembly.h \
	include/ncprof/present/assembly_rows.h \
	include/ncprof/present/bodies.h \
	include/ncprof/present/columns.h \
	include/ncprof/present/explain.h \
	include/ncprof/present/facts.h \
	include/ncprof/present/fit.h \
	include/ncprof/present/output.h \
	include/ncprof/present/rates.h \
	include/ncprof/present/settings.h \
	include/ncprof/present/source.h \
	include/ncprof/present/source_file.h \
	include/ncprof/present/threads.h \
	include/ncprof/report/report.h \
	include/ncprof/sources/catalog.h \
	include/ncprof/sources/sources.h \
	include/ncprof/symbols/code.h \
	include/ncprof/symbols/disassemble.h \
	include/ncprof/symbols/distinct.h \
	include/ncprof/symbols/drop_frames.h \
	include/ncprof/symbols/libraries.h \
	include/ncprof/symbols/names.h \
	include/ncprof/symbols/packages.h \
	include/ncprof/symbols/symbols.h \
	include/ncprof/symbols/table.h \
	include/ncprof/ui/actions.h \
	include/ncprof/ui/browser.h \
	include/ncprof/ui/checkpoint.h \
	include/ncprof/ui/frame.h \
	include/ncprof/ui/header.h \
	include/ncprof/ui/last_resort.h \
	include/ncprof/ui/list.h \
	include/ncprof/ui/names.h \
	include/ncprof/ui/neighbours.h \
	include/ncprof/ui/pane.h \
	include/ncprof/ui/prompt.h \
	include/ncprof/ui/run.h \
	include/ncprof/ui/screen.h \
	include/ncprof/ui/search.h \
	include/ncprof/ui/selection.h \
	include/ncprof/ui/session.h \
	include/ncprof/ui/sidebar.h \
	include/ncprof/ui/sparkline.h \
	include/ncprof/ui/table.h \
	include/ncprof/ui/terminal.h \
	include/ncprof/ui/turn.h \
	include/ncprof/ui/when.h \
	include/ncprof/ui/wrap.h \
	src/analysis/activity.h \
	src/analysis/line_shifts.h \
	src/analysis/overview.h \
	src/analysis/paired_modules.h \
	src/analysis/timed_sample.h \
	src/analysis/tree_members.h \
	src/analysis/view_stacks.h \
	src/export/exporters.h \
	src/export/pprof/pprof.h \
	src/fetch/commands.h \
	src/fetch/entry.h \
	src/fetch/folder.h \
	src/fetch/http.h \
	src/fetch/listing.h \
	src/fetch/messages.h \
	src/fetch/token.h \
	src/fetch/trust.h \
	src/formats/apple/call_graph.h \
	src/formats/apple/figure.h \
	src/formats/apple/frames.h \
	src/formats/apple/header.h \
	src/formats/apple/images.h \
	src/formats/apple/leaves.h \
	src/formats/apple/paste.h \
	src/formats/apple/stack_table.h \
	src/formats/apple/thread_list.h \
	src/formats/callgrind/costs.h \
	src/formats/callgrind/reader.h \
	src/formats/chrome/chrome.h \
	src/formats/firefox/firefox.h \
	src/formats/folded/folded.h \
	src/formats/gprof/gmon.h \
	src/formats/gprof/metrics.h \
	src/formats/gprof/report.h \
	src/formats/gprof/row.h \
	src/formats/jfr/jfr.h \
	src/formats/legacy/go_syntax.h \
	src/formats/legacy/legacy.h \
	src/formats/legacy/logs.h \
	src/formats/perf/events.h \
	src/formats/perf/perf.h \
	src/formats/perf_data/fields.h \
	src/formats/perf_data/perf_data.h \
	src/formats/perf_data/space.h \
	src/formats/pprof/pprof.h \
	src/formats/pstats/marshal.h \
	src/formats/pstats/pstats.h \
	src/formats/xctrace/tables.h \
	src/formats/yourkit/view.h \
	src/model/merge/private.h \
	src/present/source_fit.h \
	src/report/listings.h \
	src/report/printer.h \
	src/report/summary/summary.h \
	src/sources/private.h \
	src/symbols/bare_elf.h \
	src/symbols/elf_sections.h \
	src/symbols/files.h \
	src/symbols/image.h \
	src/symbols/lookup.h \
	src/symbols/mapping_guard.h \
	src/symbols/program.h \
	src/symbols/resolution.h \
	src/symbols/spelling.h \
	src/ui/panes/label_lines.h \
	src/ui/panes/listing.h \
	src/ui/panes/time_state.h \
	src/ui/panes/tree_state.h \
	tests/fuzz/harness.h \
	tests/unit/fixture.h \
	tests/unit/oracle.h \
	tests/unit/random_case.h \
	tests/unit/unit.h

if BUILD_FETCH
bin_PROGRAMS += ncprof-fetch
dist_man_MANS += docs/ncprof-fetch.1
ncprof_fetch_LDADD = libncprof.a $(CURL_LIBS) $(JANSSON_LIBS)

ncprof_fetch_SOURCES = \
	src/fetch/cloud.c \
	src/fetch/entry.c \
	src/fetch/folder.c \
	src/fetch/get.c \
	src/fetch/http.c \
	src/fetch/listing.c \
	src/fetch/main.c \
	src/fetch/messages.c \
	src/fetch/token.c

endif

if BUILD_UNIT_TESTS
check_LIBRARIES = tests/libsupport.a tests/libbrowser.a
# The library calls back into the support code, for out_of_memory.
LDADD = tests/libsupport.a libncprof.a tests/libsupport.a $(LIBRARY_LIBS) $(CURSES_LIBS) $(CMOCKA_LIBS)

tests_libsupport_a_SOURCES = \
	tests/unit/oracle.c \
	tests/unit/oracle_read.c \
	tests/unit/fixture.c \
	tests/unit/support.c \
	tests/unit/random_case.c \
	tests/unit/random_steps.c

tests_libbrowser_a_SOURCES = $(ncprof_SOURCES)
# The support code comes first, or its out_of_memory would be taken from main.c, and main with it.
tests_unit_test_cancel_LDADD = tests/libsupport.a tests/libbrowser.a $(LDADD)

check_PROGRAMS = \
	tests/unit/test_base \
	tests/unit/test_builder \
	tests/unit/test_cancel \
	tests/unit/test_catalog \
	tests/unit/test_chains \
	tests/unit/test_csv \
	tests/unit/test_json_times \
	tests/unit/test_model \
	tests/unit/test_names \
	tests/unit/test_properties \
	tests/unit/test_tables \
	tests/unit/test_text \
	tests/unit/test_times \
	tests/unit/test_tree \
	tests/unit/test_trust

endif

# Generated code is a library of its own, since it is not held to our warnings.
nodist_libproto_a_SOURCES = proto/profile.pb-c.c proto/profile.pb-c.h
libproto_a_CFLAGS = -std=c11
BUILT_SOURCES = $(nodist_libproto_a_SOURCES)
CLEANFILES = $(BUILT_SOURCES)
DISTCLEANFILES = libiberty/demangle.h

proto/profile.pb-c.c: proto/profile.proto
	$(AM_V_GEN)$(MKDIR_P) proto && $(PROTOC) --proto_path=$(srcdir)/proto --c_out=proto profile.proto
proto/profile.pb-c.h: proto/profile.pb-c.c

if STATIC
ncprof_SOURCES += packaging/terminals.c
endif

packaging/terminals.$(OBJEXT) packaging/terminals.tidy: packaging/terminals.inc
packaging/terminals.inc: scripts/carry-terminals
	$(AM_V_GEN)$(MKDIR_P) packaging && $(srcdir)/scripts/carry-terminals >$@.new && mv $@.new $@

EXTRA_PROGRAMS = bench/measure tests/fuzz/replay
bench_measure_LDADD =
tests_fuzz_replay_SOURCES = tests/fuzz/harness.c tests/fuzz/replay.c
tests_fuzz_replay_LDADD = libncprof.a $(LIBRARY_LIBS)
CLEANFILES += $(EXTRA_PROGRAMS) packaging/terminals.inc tests/fuzz/fuzzer $(FUZZ_OBJS)

# After `make`, builds the tests and tools too, and runs none.
programs: $(bin_PROGRAMS) $(check_PROGRAMS) $(EXTRA_PROGRAMS)

# make check [ONLY='NAME...'] runs every test, or those in the files test_NAME.
check-local: programs
	$(AM_V_at)$(PYTHON) $(srcdir)/tests/run --only='$(ONLY)' ncprof$(EXEEXT) $(check_PROGRAMS)

installcheck-local:
	$(DESTDIR)$(bindir)/ncprof --top $(srcdir)/examples/cpu-before.pb.gz | grep -F main.highlight

# Brings the man page and the completions up to date with the tables of options, keys and formats.
lists: ncprof$(EXEEXT)
	$(AM_V_GEN)$(PYTHON) $(srcdir)/scripts/derive-lists ncprof$(EXEEXT)

# make bench [BENCH_FILES='FILE...'] [BENCH_ROWS='TABLE...'] [BENCH_SCALE=0.1]
BENCH_SCALE = 1
bench: ncprof$(EXEEXT) bench/measure$(EXEEXT)
	$(AM_V_at)PYTHONPATH=$(srcdir) $(PYTHON) -B -m bench --rows='$(BENCH_ROWS)' \
	    --scale=$(BENCH_SCALE) . $(BENCH_FILES)

# make fuzz [FUZZ_FORMATS='NAME...'] [FUZZ_SECONDS=60]
FUZZ_SECONDS = 300
FUZZ_CC = clang -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZ_OBJS = $(libncprof_a_SOURCES:.c=.fuzz) tests/fuzz/harness.fuzz
fuzz: tests/fuzz/fuzzer
	$(AM_V_at)$(srcdir)/tests/fuzz/campaign tests/fuzz/fuzzer $(FUZZ_SECONDS) $(FUZZ_FORMATS)
tests/fuzz/fuzzer: $(FUZZ_OBJS) libproto.a
	$(AM_V_CCLD)$(FUZZ_CC) -o $@ $(FUZZ_OBJS) $(LIBRARY_LIBS) $(LIBS)
$(FUZZ_OBJS): $(noinst_HEADERS) $(BUILT_SOURCES) config.h
.c.fuzz:
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(FUZZ_CC) -std=c11 $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) -c -o $@ $<

TIDY_CHECKS = $(DIST_SOURCES:.c=.tidy)
tidy: $(TIDY_CHECKS)
$(TIDY_CHECKS): $(BUILT_SOURCES)
.c.tidy:
	$(AM_V_at)report=$$(clang-tidy --quiet $< -- -std=c11 $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) 2>&1) || \
	    { echo "$$report"; exit 1; }

SUFFIXES = .fuzz .tidy
.PHONY: bench fuzz lists programs tidy

EXTRA_DIST = .clang-format .clang-tidy bootstrap docs examples proto/profile.proto \
	README.md screenshots scripts \
	bench/__init__.py bench/__main__.py bench/batch.py bench/browser.py bench/features.py bench/inputs.py \
	bench/mangled.py bench/markdown.py bench/suite.py bench/terminal.py bench/timeline.py \
	bench/timing.py bench/workload.py \
	bench/writers tests/cli tests/fixtures tests/fuzz/campaign tests/fuzz/findings \
	tests/fuzz/seeds tests/run

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +

clean-local:
	rm -rf bench/cache
