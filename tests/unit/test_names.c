#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "ncprof/base/alloc.h"
#include "ncprof/symbols/distinct.h"
#include "ncprof/symbols/names.h"

typedef bool rewriting(struct slice raw, struct text *out);

/* `after` is NULL if the name is to be left alone. */
struct rewrite {
    const char *before;
    const char *after;
};

static void check_rewrites(rewriting *rewrite, const struct rewrite *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct text out = {0};
        text_add_char(&out, '>');
        bool changed = rewrite(slice_of(cases[i].before), &out);
        assert_string_equal(text_string(&out) + 1, cases[i].after ? cases[i].after : "");
        assert_int_equal(changed, cases[i].after != NULL);
        text_free(&out);
    }
}

static void finishes_half_demangled_rust(void **state)
{
    static const struct rewrite cases[] = {
        {"_$LT$$RF$a..File$u20$as$u20$a..Read$GT$::read::h0123456789abcdef",
         "<&a::File as a::Read>::read::h0123456789abcdef"},
        {"app::run::_$u7b$$u7b$closure$u7d$$u7d$", "app::run::{{closure}}"},
        {"DYLD-STUB$$getpagesize", NULL},
        {"_platform_bzero$VARIANT$Haswell", NULL},
        {"app::run()::$_0::operator()", NULL},
        {"app.Op$LT$1.run", NULL},
        {"_Zebra", NULL},
        {"_Run", NULL},
        {"", NULL},
    };
    (void)state;
    check_rewrites(name_demangle, cases, COUNT_OF(cases));
}

#ifdef HAVE_LIBIBERTY

static void demangles(void **state)
{
    static const struct rewrite cases[] = {
        {"_ZN3app3runEi", "app::run(int)"},
        {"__ZN3app3runEi", "app::run(int)"},
        {"_ZN3app3runEi.cold", "app::run(int) [clone .cold]"},
        {"_ZN3app3runEi@plt", "app::run(int)@plt"},
        {"_ZN3app3runEi@@APP_1.0", "app::run(int)@@APP_1.0"},
        {"_ZN3app3runEi_[k]", "app::run(int)_[k]"},
        {"_ZN3app3runERKN5shapes6Cir", "app::run(...)"},
        {"_Z3sumIJilEEvDpT_", "void sum<int, long>(int, long)"},
        {"_ZN3app12Vec$LT$T$GT$4push17h0123456789abcdefE", "app::Vec<T>::push::h0123456789abcdef"},
        {"_RNvCs1234_3app3run", "app::run"},
        {"__RNvCsDG1234_3app12PDFGenerator", "app::PDFGenerator"},
    };
    (void)state;
    check_rewrites(name_demangle, cases, COUNT_OF(cases));
}

static void makes_mangled_rust_stable(void **state)
{
    static const struct rewrite cases[] = {
        {"_ZN3app3run17h0123456789abcdefE", "app::run"},
        {"_RNvCs1234_3app3run", "app::run"},
    };
    (void)state;
    check_rewrites(name_make_stable, cases, COUNT_OF(cases));
}

/* A type of 2^33 parts: each level is a template of the level below, twice. */
static void add_doubling_type(struct text *name)
{
    static const char references[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVW";
    text_add_string(name, "1aI");
    for (size_t i = 0; references[i]; i++)
        text_add_string(name, "S_I");
    text_add_string(name, "iE");
    for (size_t i = 0; references[i]; i++)
        text_format(name, "S%c_E", references[i]);
}

static void survives_hostile_names(void **state)
{
    (void)state;
    struct text names[5] = {{0}};
    text_add_string(&names[0], "_Z1f");
    add_doubling_type(&names[0]);
    text_add_string(&names[1], "_Z1fDp");
    add_doubling_type(&names[1]);
    text_add_string(&names[2], "_Z1f");
    text_add_repeated(&names[2], 'P', 1000000);
    text_add_string(&names[3], "_RNvMINvC1a1bFGzzzzzzzzzz_EuEu1f");
    text_add_string(&names[4], "_RINvC1a1b");
    text_add_repeated(&names[4], 'P', 16000);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct text out = {0};
        name_demangle(text_slice(&names[i]), &out);
        assert_string_equal(text_string(&out), i < 3 ? "f(...)" : "");
        text_free(&out);
        text_free(&names[i]);
    }
}

#endif

static void makes_names_stable(void **state)
{
    static const struct rewrite cases[] = {
        {"app::run::h0123456789abcdef (.llvm.123)", "app::run"},
        {"app[123456789abcdef]::run", "app::run"},
        {"run.llvm.874101", "run"},
        {"a.B$$Lambda$12/0x0000000800c0a000.run", "a.B$$Lambda.run"},
        {"a.B$$Lambda+0x00007f3c.1831932724.run", "a.B$$Lambda.run"},
        {"java.lang.invoke.LambdaForm$MH.0x7f3c.invoke", "java.lang.invoke.LambdaForm$MH.invoke"},
        {"jdk.proxy.$Proxy12.get", "jdk.proxy.$Proxy.get"},
        {"a.B$$EnhancerByCGLIB$$f3a1.get", "a.B$$EnhancerByCGLIB$$.get"},
        {"a.B.lambda$run$0", NULL},
        {"app::hash", NULL},
        {"_ZN3app3runEi", NULL},
    };
    (void)state;
    check_rewrites(name_make_stable, cases, COUNT_OF(cases));
}

/* A name, then what it is at levels 3, 4 and 5. NULL is the same as before. */
static const char *const shortenings[][4] = {
    {"cmd/compile/internal/ssa.(*regAllocState).regalloc", "ssa.(*regAllocState).regalloc",
     "(*regAllocState).regalloc", "regalloc"},
    {"example.com/a/tree/v2.Walk[go.shape.struct { example.com/a/b.n int }].func1.2",
     "tree.Walk.func1.2", NULL, "Walk.func1.2"},
    {"net/http.serverHandler.ServeHTTP", "http.serverHandler.ServeHTTP", "serverHandler.ServeHTTP",
     "ServeHTTP"},
    {"std::__1::pair<int, a::B> a::Map<int>::find<a::B>(a::B const&) const", "a::Map::find",
     "Map::find", "find"},
    {"(anonymous namespace)::Pool::pop(void*) [clone .cold]", "Pool::pop", NULL, "pop"},
    {"a::B::operator<<(int)", "a::B::operator<<", "B::operator<<", "operator<<"},
    {"bool a::operator< <int>(a::B<int>)", "a::operator<", NULL, "operator<"},
    {"long a::operator-<int*, b::C<int> >(int*)", "a::operator-", NULL, "operator-"},
    {"bool a::operator><b::C<int> >(int)", "a::operator>", NULL, "operator>"},
    {"a::B::operator a::C() const", "a::B::operator a::C", "B::operator a::C", "operator a::C"},
    {"operator new[](unsigned long)", "operator new[]", NULL, NULL},
    {"a::run(int)::{lambda(char)#1}::operator()(char) const", "a::run::{lambda#1}::operator()",
     NULL, "run::{lambda#1}::operator()"},
    {"non-virtual thunk to Pool::Run()", "thunk to Pool::Run", NULL, "Run"},
    {"<alloc::vec::Vec<T> as core::ops::Drop>::drop::h0123456789abcdef", "<Vec as Drop>::drop",
     "Vec::drop", "drop"},
    {"core::ptr::drop_in_place::<fn() -> a::B>", "core::ptr::drop_in_place", "ptr::drop_in_place",
     "drop_in_place"},
    {"a::b::run::{{closure}}", NULL, "b::run::{{closure}}", "run::{{closure}}"},
    {"java.util.Arrays.copyOf(int[], int)", "Arrays.copyOf", NULL, "copyOf"},
    {"java/util/HashMap.<init>(Ljava/util/Map;)V", "HashMap.<init>", NULL, NULL},
    {"|lm:App |ns:App.Data |ct:Store |cg: |fn:Load |fg: |sg:(Int32 id)", "Store.Load", NULL,
     "Load"},
    {"load (/srv/app/store.py:12)", "load (store.py:12)", "load", NULL},
    {"<module> (/srv/app/main.py:3)", "<module> (main.py:3)", NULL, NULL},
    {"block in each - /srv/app/list.rb:7", "block in each - list.rb:7", "block in each", NULL},
    {"app/store.py:-1 - load", "store.py:-1 - load", "load", NULL},
    {"./lib/route.js:next:137", "route.js:next:137", "next", NULL},
    {"(::Sums.Add{Float64, 2})(::Int64)", "(::Sums.Add)", NULL, NULL},
    {"io/net/Buffer:.release_[j]", "Buffer.release_[j]", NULL, "release_[j]"},
    {"Lio/net/Buffer;.release", "Buffer.release", NULL, "release"},
    {"libjvm.so.Thread::run", "Thread::run", NULL, "run"},
    {"App.Data!Store.<Load>d__4.MoveNext", "Store.<Load>d__4.MoveNext", "<Load>d__4.MoveNext",
     "MoveNext"},
    {"<std::thread::JoinHandle<T>>::join", "JoinHandle::join", NULL, "join"},
    {"Array#<<", NULL, NULL, "<<"},
    {"JS:*parse /srv/app/index.js:3:14", "JS:*parse index.js:3:14", "JS:*parse", NULL},
    {"closure #1 in View.render<A>(in:)", "closure #1 in View.render", NULL, "render"},
    {"-[NSView(Layout) draw:with:]", "-[NSView draw:with:]", "-[NSView draw:]", "draw:"},
    {"libc.so.6+0x1f", NULL, NULL, NULL},
    {"[unknown]", NULL, NULL, NULL},
    {"(garbage collector)", NULL, NULL, NULL},
    {"kworker/0:1", NULL, NULL, NULL},
    {"do_syscall_64_[k]", NULL, NULL, NULL},
};

static void shortens_by_sense(void **state)
{
    (void)state;
    struct text out = {0};
    for (size_t i = 0; i < COUNT_OF(shortenings); i++) {
        const char *expected = shortenings[i][0];
        for (int step = 0; step < 4; step++) {
            expected = shortenings[i][step] ? shortenings[i][step] : expected;
            text_clear(&out);
            name_shorten(slice_of(shortenings[i][0]), step ? NAME_SHORT_LEVEL + step - 1 : 0, &out);
            assert_string_equal(text_string(&out), expected);
        }
    }
    text_free(&out);
}

static void keeps_type_arguments_at_one_level(void **state)
{
    static const char *const cases[][2] = {
        {"void std::vector<shop::Order>::push_back(shop::Order const&)",
         "std::vector<Order>::push_back"},
        {"core::ptr::drop_in_place::<alloc::string::String>", "core::ptr::drop_in_place::<String>"},
        {"example.com/shop/heap.Push[go.shape.int]", "heap.Push[int]"},
        {"bool a::operator< <b::c>(b::c)", "a::operator< <c>"},
    };
    (void)state;
    struct text out = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text_clear(&out);
        name_shorten(slice_of(cases[i][0]), NAME_TYPED_LEVEL, &out);
        assert_string_equal(text_string(&out), cases[i][1]);
    }
    text_free(&out);
}

static void spell_apart(struct distinct_names *names, struct slice full, struct text *out)
{
    text_clear(out);
    name_shorten(full, NAME_SHORT_LEVEL, out);
    name_distinguish(names, full, out);
}

static void marks_what_tells_names_apart(void **state)
{
    static const char *const cases[][2] = {
        {"Box<int, Heap>::put(int)", "Box::put [int]"},
        {"Box<shop::Order, Heap>::put(int)", "Box::put [shop::Order Heap]"},
        {"Box<shop::Order, Pool>::put(int)", "Box::put [shop::Order Pool]"},
        {"Box<int, Heap>::get()", "Box::get"},
        {"parse(char*)", "parse [char*]"},
        {"parse(char&)", "parse [char&]"},
        {"List::size()", "List::size"},
        {"List::size() const", "List::size [const]"},
        {"math/rand.Int", "rand.Int"},
        {"example.com/a/util.Do", "a/util.Do"},
        {"example.com/b/util.Do", "b/util.Do"},
        {"sync.(*Mutex).Lock", "sync.(*Mutex).Lock"},
        {"internal/sync.(*Mutex).Lock", "internal/sync.(*Mutex).Lock"},
        {"f<a<b>, c>()", "f"},
        {"f<a<b, c> >()", "f [#2]"},
    };
    (void)state;
    struct distinct_names names = {0};
    struct text out = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        spell_apart(&names, slice_of(cases[i][0]), &out);
    assert_true(names.outdated);
    names.outdated = false;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        spell_apart(&names, slice_of(cases[i][0]), &out);
        assert_string_equal(text_string(&out), cases[i][1]);
    }
    assert_false(names.outdated);
    distinct_names_free(&names);
    text_free(&out);
}

static void different_names_never_look_alike(void **state)
{
    static const char *const pieces[] = {"a", "b", "a::b", "b::a", "f",
                                         "*", "&", ", ",   "<a>",  " const"};
    (void)state;
    struct interner fulls = {0}, spellings = {0};
    struct distinct_names names = {0};
    struct text text = {0};
    uint32_t random = 1;
    for (int round = 0; round < 5000; round++) {
        text_clear(&text);
        text_add_string(&text, "f<");
        for (int i = 0; i <= round % 6; i++) {
            random = random * 1664525 + 1013904223;
            text_add_string(&text, pieces[(random >> 16) % COUNT_OF(pieces)]);
        }
        text_add_string(&text, ">()");
        uint32_t full = interner_add(&fulls, text_slice(&text));
        spell_apart(&names, fulls.keys.items[full], &text);
    }
    for (size_t i = 0; i < fulls.keys.count; i++) {
        spell_apart(&names, fulls.keys.items[i], &text);
        assert_int_equal(interner_add(&spellings, text_slice(&text)), i);
    }
    interner_free(&fulls);
    interner_free(&spellings);
    distinct_names_free(&names);
    text_free(&text);
}

/* Each level doubles the type, so these grow from 50 bytes to far more than any real name. */
static void bounds_a_demangled_name(void **state)
{
    (void)state;
    struct text name = {0}, out = {0};
    for (int levels = 1; levels < 14; levels++) {
        text_clear(&name);
        text_clear(&out);
        text_add_string(&name, "_Z1f1aI");
        for (int i = 0; i < levels; i++)
            text_add_string(&name, "S_I");
        text_add_string(&name, "iE");
        for (int i = 0; i < levels; i++)
            text_format(&name, "S%X_E", (unsigned)i);
        assert_true(name_demangle(text_slice(&name), &out));
        assert_in_range(out.length, 1, 256 + 32 * name.length);
        assert_int_equal(slice_is(text_slice(&out), "f(...)"), levels > 7);
    }
    text_free(&name);
    text_free(&out);
}

/* Names made of random pieces of syntax. */
static void never_empties_or_lengthens_a_name(void **state)
{
    static const char *const pieces[] = {"(",    ")",      "<",        ">",  "[",    "]",
                                         "{",    "}",      "::",       ".",  "/",    " ",
                                         "a",    "B",      "operator", "-[", " as ", "<impl ",
                                         "|lm:", " |fn:",  ":1",       "v2", "$",    "#",
                                         "@@",   " const", "func1"};
    (void)state;
    struct text name = {0};
    struct text out = {0};
    uint32_t random = 1;
    for (int round = 0; round < 20000; round++) {
        text_clear(&name);
        for (int i = 0; i <= round % 9; i++) {
            random = random * 1664525 + 1013904223;
            text_add_string(&name, pieces[(random >> 16) % COUNT_OF(pieces)]);
        }
        text_clear(&out);
        name_shorten(text_slice(&name), 1 + round % NAME_SHORTEST_LEVEL, &out);
        assert_in_range(out.length, 1, name.length);
    }
    text_free(&name);
    text_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finishes_half_demangled_rust),
#ifdef HAVE_LIBIBERTY
        cmocka_unit_test(demangles),
        cmocka_unit_test(makes_mangled_rust_stable),
        cmocka_unit_test(survives_hostile_names),
#endif
        cmocka_unit_test(makes_names_stable),
        cmocka_unit_test(shortens_by_sense),
        cmocka_unit_test(keeps_type_arguments_at_one_level),
        cmocka_unit_test(marks_what_tells_names_apart),
        cmocka_unit_test(different_names_never_look_alike),
        cmocka_unit_test(bounds_a_demangled_name),
        cmocka_unit_test(never_empties_or_lengthens_a_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
