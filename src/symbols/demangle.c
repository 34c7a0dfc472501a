/* Undoes C++ and Rust mangling. libiberty does the work, but it trusts its input: a short name can
 * stand for gigabytes of text or years of silent looping. Most of this file keeps it from those. */
#include "spelling.h"

#include "ncprof/base/number.h"
#include "ncprof/base/vec.h"

#define MOST_KEPT_BYTES ((size_t)256 << 20)

#ifdef HAVE_LIBIBERTY

#include <setjmp.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* libiberty refuses longer C++ names, for the sake of its stack. */
#define LONGEST_CXX_NAME (DEMANGLE_RECURSION_LIMIT / 2)
#define LONGEST_RUST_NAME 16384
/* Of 400,000 names in LLVM, Z3 and rustc, none grows by more than this. */
#define MOST_GROWTH 32
#define ALLOWED_BYTES 256 /* whatever the length of the mangled name */
#define MOST_COMPONENTS 20000

typedef int demangler(const char *mangled, int options, demangle_callbackref receive, void *sink);

struct sink {
    struct text *out;
    size_t start;
    size_t most;
    jmp_buf escape;
};

/* The callback forms of the demanglers hold no memory while they print C++ or ASCII, so leaving
 * them by a jump is the way to stop them. */
static void receive(const char *bytes, size_t length, void *context)
{
    struct sink *sink = context;
    if (sink->out->length - sink->start + length > sink->most)
        longjmp(sink->escape, 1);
    text_add(sink->out, (struct slice){bytes, length});
}

static bool run_bounded(demangler *demangle, const char *mangled, int options, struct text *out)
{
    struct sink sink = {.out = out, .start = out->length};
    sink.most = MIN(ALLOWED_BYTES + MOST_GROWTH * strlen(mangled), LONGEST_DEMANGLED_NAME);
    if (setjmp(sink.escape) == 0) {
        if (demangle(mangled, options, receive, &sink))
            return true;
    }
    out->length = sink.start;
    return false;
}

static bool is_leaf(enum demangle_component_type type)
{
    return type == DEMANGLE_COMPONENT_NAME || type == DEMANGLE_COMPONENT_OPERATOR ||
           type == DEMANGLE_COMPONENT_BUILTIN_TYPE || type == DEMANGLE_COMPONENT_SUB_STD ||
           type == DEMANGLE_COMPONENT_TEMPLATE_PARAM || type == DEMANGLE_COMPONENT_FUNCTION_PARAM ||
           type == DEMANGLE_COMPONENT_CHARACTER || type == DEMANGLE_COMPONENT_NUMBER ||
           type == DEMANGLE_COMPONENT_UNNAMED_TYPE;
}

/* Whether a tree stays small with its shared branches written out. The kinds of component vary with
 * libiberty's version, so a field counts as a branch only if it points at a component in `pool`. */
static bool is_small_tree(const struct demangle_component *root, const void *pool, size_t count)
{
    VEC(const struct demangle_component *) pending = {0};
    VEC_PUSH(&pending, root);
    for (size_t visits = 0; pending.count && visits < MOST_COMPONENTS; visits++) {
        const struct demangle_component *component = pending.items[--pending.count];
        if (is_leaf(component->type))
            continue;
        const struct demangle_component *branches[] = {component->u.s_binary.left,
                                                       component->u.s_binary.right};
        for (size_t i = 0; i < COUNT_OF(branches); i++) {
            uintptr_t offset = (uintptr_t)branches[i] - (uintptr_t)pool;
            if (offset < count * sizeof *root && offset % sizeof *root == 0)
                VEC_PUSH(&pending, branches[i]);
        }
    }
    bool small = pending.count == 0;
    VEC_FREE(&pending);
    return small;
}

/* libiberty searches a pack expansion before it prints any of it, where no limit on output helps.
 */
static bool packs_are_small(const char *mangled, int options)
{
    if (!strstr(mangled, "Dp") && !strstr(mangled, "sp") && !strstr(mangled, "sZ"))
        return true;
    void *pool = NULL;
    const struct demangle_component *root = cplus_demangle_v3_components(mangled, options, &pool);
    if (!root)
        return false;
    bool small = is_small_tree(root, pool, 2 * strlen(mangled));
    free(pool);
    return small;
}

static bool run_cxx(const char *mangled, int options, struct text *out)
{
    return packs_are_small(mangled, options) &&
           run_bounded(cplus_demangle_v3_callback, mangled, options, out);
}

/* Where the parameters are too long, or were cut off, the name before them is still worth having.
 */
static bool demangle_cxx(struct slice symbol, struct text *out)
{
    char *mangled = slice_copy(slice_head(symbol, LONGEST_CXX_NAME));
    bool done = symbol.length <= LONGEST_CXX_NAME && run_cxx(mangled, DMGL_PARAMS | DMGL_ANSI, out);
    if (!done && run_cxx(mangled, DMGL_ANSI, out)) {
        text_add_string(out, "(...)");
        done = true;
    }
    free(mangled);
    return done;
}

/* A v0 binder, `FG` or `DG` and a base-62 count, makes libiberty loop that often, even where it
 * prints nothing. The same letters are harmless inside an identifier or a hash, and only there does
 * the name still parse once they are spoilt. */
static bool binders_are_small(struct slice symbol)
{
    char *spoilt = slice_copy(symbol);
    bool suspect = false;
    for (size_t i = 1; i + 3 < symbol.length; i++) {
        if (spoilt[i] == 'G' && is_one_of(spoilt[i - 1], "FD") && !memchr(spoilt + i + 1, '_', 3)) {
            spoilt[i] = 'g';
            suspect = true;
        }
    }
    struct text unused = {0};
    bool small = !suspect || run_bounded(rust_demangle_callback, spoilt, 0, &unused);
    text_free(&unused);
    free(spoilt);
    return small;
}

static bool demangle_rust_symbol(struct slice symbol, struct text *out)
{
    bool legacy = slice_starts(symbol, "_ZN") && slice_contains(symbol, "17h");
    if (symbol.length > LONGEST_RUST_NAME ||
        !(legacy || (slice_starts(symbol, "_R") && binders_are_small(symbol))))
        return false;
    /* A legacy name's hash is all that tells the instances of a generic function apart. */
    char *mangled = slice_copy(symbol);
    bool done = run_bounded(rust_demangle_callback, mangled, legacy ? DMGL_VERBOSE : 0, out);
    free(mangled);
    return done;
}

#else

static bool demangle_cxx(struct slice symbol, struct text *out)
{
    (void)symbol;
    (void)out;
    return false;
}

static bool demangle_rust_symbol(struct slice symbol, struct text *out)
{
    return demangle_cxx(symbol, out);
}

#endif

static bool starts_as_mangled(struct slice raw)
{
    raw = slice_from(raw, slice_starts(raw, "__") ? 1 : 0);
    return slice_starts(raw, "_Z") || slice_starts(raw, "_R");
}

/* Parts a mangled name from what tools write after it: `@plt`, `@@GLIBC_2.2`, `+0x1f`, ` (.cold)`.
 * Mach-O's extra underscore goes too. */
static bool split_symbol(struct slice raw, struct slice *symbol, struct slice *suffix)
{
    if (!starts_as_mangled(raw))
        return false;
    if (slice_starts(raw, "__"))
        raw = slice_from(raw, 1);
    size_t end = 0;
    while ((is_word(byte_at(raw, end)) || byte_at(raw, end) == '.') && !text_is_at(raw, end, "_["))
        end++;
    *symbol = slice_head(raw, end);
    *suffix = slice_from(raw, end);
    return true;
}

bool demangle_rust(struct slice raw, struct text *out)
{
    struct slice symbol;
    struct slice suffix;
    if (!split_symbol(raw, &symbol, &suffix) || !demangle_rust_symbol(symbol, out))
        return false;
    text_add(out, suffix);
    return true;
}

/* Takes one of legacy Rust's escapes, such as `$LT$` or `$u20$`. */
static bool take_escape(struct slice *rest, char *meaning)
{
    static const char *const escapes[] = {"$LT$", "$GT$", "$LP$", "$RP$",
                                          "$RF$", "$BP$", "$SP$", "$C$"};
    static const char meanings[] = "<>()&*@,";
    if (byte_at(*rest, 0) != '$')
        return false;
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        if (slice_take_prefix(rest, escapes[i])) {
            *meaning = meanings[i];
            return true;
        }
    }
    uint64_t code = 0;
    if (byte_at(*rest, 1) != 'u' || byte_at(*rest, 4) != '$' ||
        !parse_hex(slice_between(*rest, 2, 4), &code) || code < ' ' || code > '~')
        return false;
    *meaning = (char)code;
    *rest = slice_from(*rest, 5);
    return true;
}

/* Finishes a legacy Rust name that went through a C++ demangler, which leaves the escapes. */
static bool unescape_rust(struct slice name, struct text *out)
{
    if (!name.length || !memchr(name.start, '$', name.length) ||
        !(slice_contains(name, "::") || slice_contains(name, "..")))
        return false;
    size_t start = out->length;
    bool escaped = false;
    for (struct slice rest = name; rest.length;) {
        if (slice_starts(rest, "_$") && (rest.start == name.start || rest.start[-1] == ':'))
            rest = slice_from(rest, 1);
        char c = rest.start[0];
        if (take_escape(&rest, &c)) {
            escaped = true;
        } else if (slice_take_prefix(&rest, "..")) {
            text_add_char(out, c = ':');
        } else {
            rest = slice_from(rest, 1);
        }
        text_add_char(out, c);
    }
    if (!escaped)
        out->length = start;
    return escaped;
}

bool name_demangle(struct slice raw, struct text *out)
{
    struct slice symbol;
    struct slice suffix;
    if (!split_symbol(raw, &symbol, &suffix))
        return unescape_rust(raw, out);
    if (!demangle_rust_symbol(symbol, out) && !demangle_cxx(symbol, out))
        return false;
    text_add(out, suffix);
    return true;
}

/* A mangled name that cannot be demangled is kept as empty, since finding that out is slow too. */
bool profile_demangle(const struct profile *profile, string_id raw, struct text *out)
{
    struct slice name = profile_string(profile, raw), kept;
    if (!starts_as_mangled(name))
        return unescape_rust(name, out);
    if (memo_recall(profile->demangled, raw, &kept)) {
        text_add(out, kept);
        return kept.length > 0;
    }
    size_t start = out->length;
    bool demangled = name_demangle(name, out);
    memo_keep(profile->demangled, raw, slice_from(text_slice(out), start));
    return demangled;
}

void profile_keep_demangled(struct profile *profile)
{
    if (!profile->demangled)
        profile->demangled = memo_new(profile->strings.keys.count, MOST_KEPT_BYTES);
}
