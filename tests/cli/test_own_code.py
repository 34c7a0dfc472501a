"""Own code and libraries, packages, generics and inlined frames."""
from pprof_records import message, profile_of
from screen_case import ScreenCase
from support import Case

# Frames are [MODULE!]NAME[@FILE].
OWN = [
    "main.run@/src/app/main.go", "example.com/shop/cart.(*Cart).Add", "go.etcd.io/etcd/raft.Step@/src/raft/raft.go",
    "cmd/compile/internal/ssa.Compile@/go/src/cmd/compile/internal/ssa/compile.go", "github.com/Shop/cart.Add",
    "main.main@/go/pkg/mod/example.com/tool/main.go", "/bin/app!parse", "/bin/app!time.part.0",
    "/usr/lib/firefox/libxul.so!mozilla::dom::Run()", "/bin/app!_ZN4shop4Cart3addEv", "Shop!-[Doc save:]",
    "net.shop.Cart.add", "io/shop/Cart.add", "com/shop/Cart:.add_[j]", "Main.fib", "work@/srv/app/json.py",
    "<module>@app.py", "run@file:///srv/app/index.js", "/tmp/perf-1.map!LazyCompile:*run /srv/app.js:3",
    "add@/src/vector.s", "/bin/app!boot@System.cpp", "Shop!Shop.Cart.Add()", "Cart#add@/srv/app/cart.rb",
    "add - /srv/app/cart.rb:3", "solve@/home/a/.julia/dev/Heat/src/solve.jl",
]
LIBRARY = [
    "runtime.mallocgc", "net/http.(*conn).serve", "net.IP.String", "memeqbody@/go/src/internal/bytealg/equal.s",
    "example.com/dep.F@/go/pkg/mod/example.com/dep/f.go", "golang.org/x/sync/errgroup.Go", "__libc_start_main",
    "/usr/lib/x86_64-linux-gnu/libpng16.so.16!png_read", "libc-2.31.so!qsort_r", "[kernel.kallsyms]!schedule",
    "/bin/app!_ZNSt6vectorIiSaIiEE9push_backERKi", "/bin/app!void std::sort<int*>(int*, int*)",
    "/bin/app!<alloc::vec::Vec<T> as core::ops::Drop>::drop", "/bin/app!next@/rustc/abc/library/core/src/iter.rs",
    "libsystem_kernel.dylib!mach_msg_trap", "AppKit!-[NSApplication run]", "java.util.HashMap.get",
    "/System/Library/Frameworks/MapKit.framework/MapKit!draw", "org/apache/Log.info", "java/lang/String:.trim",
    "loads@/usr/lib/python3.12/json/__init__.py", "get@/v/site-packages/yaml/a.py", "run@threading.py",
    "emit@node:events", "next@/srv/node_modules/express/router.js", "(garbage collector)", "StubRoutines",
    "/tmp/perf-1.map!LazyCompile:*use /srv/node_modules/a/b.js:3", "gcWriteBarrier", "asyncPreempt@runtime/preempt_amd64.s",
    "System.Private.CoreLib!Dispatch", "System.Threading.Thread.Sleep(int32)", "/app/Newtonsoft.Json.dll!Parse",
    "/tmp/perf-1.map!void [System.Net.Http] System.Net.Http.HttpClient::Send()", "Kernel#require@<cfunc>",
    "Rack::Lint#call@gem:rack-3.0.0:lib/rack/lint.rb", "parse - /usr/lib/ruby/3.1.0/json/common.rb:216",
    "each [c function] - (unknown)", "getindex@./array.jl", "map@/opt/julia-1.10/share/julia/base/tuple.jl",
    "mul@/home/a/.julia/packages/StaticArrays/MSJcA/src/mul.jl", "ijl_apply_generic",
]


class Stacks(Case):
    def left(self, stacks, *options):
        return self.stacks(self.write("p", profile_of(stacks)), *options)


class OwnCode(Stacks):
    def test_the_table(self):
        frames = OWN + LIBRARY
        stacks = {f"/bin/app!caller{number};{frame}": 1 for number, frame in enumerate(frames)}
        charged = [stack for stack in self.left(stacks, "--mine") if ";" not in stack]
        self.assertCountEqual([frames[int(stack[len("caller"):])] for stack in charged], LIBRARY)

    def test_mine_loses_no_weight(self):
        stacks = {"runtime.main;main.a;sort.Slice;main.b;runtime.memmove": 3, "runtime.gcBgMarkWorker;runtime.scan": 2}
        self.assertEqual(self.left(stacks, "--mine"), {"main.a;main.b": 3, "runtime.gcBgMarkWorker": 2})

    def test_a_profile_with_no_own_code_stays_whole(self):
        stacks = {"testing.run;sort.Slice": 1}
        self.assertEqual(self.left(stacks, "--mine"), stacks)
        self.assertIn("--own=RE", self.output("p", "--mine", "--info"))

    def test_a_pattern_replaces_the_table(self):
        stacks = {"main.a;sort.Slice;runtime.memmove": 1}
        self.assertEqual(self.left(stacks, "--mine", r"--own=^sort\."), {"sort.Slice": 1})
        self.assertIn("own", self.refusal("p", "--own=(", status=2))

    def test_own_code_leads_among_equal_growth(self):
        for minute in range(8):
            stacks = {"main.leak;runtime.chanrecv;runtime.gopark": 10 + 50 * minute}
            time = message((9, (1700000000 + 60 * minute) * 10**9))
            self.write(f"series/{minute}", profile_of(stacks, "goroutine/count") + time)
        self.assertEqual(self.table("--top", "--sort=growth", "series")[0]["function"], "main.leak")

    def test_noinlines(self):
        self.assertEqual(self.left({"a+b;c+d+e": 1, "a;e": 2}, "--noinlines"), {"a;c": 1, "a;e": 2})


class Groupings(Stacks):
    def test_packages(self):
        for frame, package in {
            "Rack::Lint#call@lib/rack/lint.rb": "Rack", "solve@/a/Heat/src/solve.jl": "Heat",
            "mul@/a/.julia/packages/StaticArrays/MSJcA/src/mul.jl": "StaticArrays",
            "net/http.(*conn).serve": "net/http", "example.com/a/b.Map[example.com/c.T]": "example.com/a/b",
            "github.com/Shop/cart.Add": "github.com/Shop/cart", "java.util.Map$Entry.key": "java.util",
            "com/shop/Cart.add": "com.shop", "void shop::cart::Item<int>::add(a::b)": "shop::cart",
            "_ZN7WebCore4Node6removeEv": "WebCore", "/bin/app!Cart::add()": "app", "parse": "[no package]",
            "<T as shop::sum::Total>::total": "shop::sum", "f@/usr/lib/python3.12/json/decoder.py": "json.decoder",
            "f@/v/site-packages/yaml/__init__.py": "yaml", "f@/srv/app.py": "app",
            "f@/srv/node_modules/express/lib/router.js": "express", "f@node:fs": "node:fs",
        }.items():
            self.assertEqual(self.left({frame: 1}, "--by=packages"), {package: 1}, frame)

    def test_dotnet_namespaces(self):
        name = self.write("a", "Shop.Web!Cart.Add;|lm:mscorlib |ns:System.IO |ct:File |fn:Open |sg:() 1\n")
        self.assertEqual({row["function"] for row in self.table("--top", "--by=packages", name)},
                         {"Shop.Web", "System.IO"})

    def test_calls_within_a_package_are_one_frame(self):
        stacks = {"main.a;main.b;sort.c;sort.d;main.e": 1}
        self.assertEqual(self.left(stacks, "--by=packages"), {"main;sort;main": 1})
        self.assertEqual(self.left(stacks, "--collapse-module==packages:sort"), {"main.a;main.b;sort.c;main.e": 1})

    def test_generics(self):
        stacks = {"a.Max[go.shape.int]": 1, "a.Max[go.shape.string]": 2, "_Z3maxIiET_S0_S0_": 4,
                  "long max<long>(long, long)": 8, "f(std::vector<int>)": 16, "f(int)": 32,
                  "_ZN1a4drop17h0123456789abcdefE": 64, "_ZN1a4drop17hfedcba9876543210E": 128}
        self.assertEqual(self.left(stacks, "--by=generics"),
                         {"a.Max": 3, "max": 12, "f(std::vector<int>)": 16, "f(int)": 32, "a::drop": 192})


class Keys(ScreenCase):
    def open_program(self):
        self.open(self.write("p", profile_of({"main.run+main.step;sort.Slice;sort.swap": 3}, "samples/count")))
        self.expect_words("main.step [i]")

    def test_mine_and_the_pattern(self):
        self.open_program()
        self.press("M", "100% left: mine\n...\n«3 100% 3 100% · main.step [i]»")
        self.press(": o w n Space r u n Enter", "«3 100% 3 100% · main.run»")

    def test_inlined_frames_fold_away(self):
        self.open_program()
        self.press("E", "100% left: noinlines")
        self.assertNotIn("main.step", "\n".join(self.lines()))

    def test_c_collapses_a_go_package(self):
        self.open_program()
        self.press("2 / s w a p Enter C", "100% left: collapse-module sort")

    def test_the_flame_graph_first_opens_whole(self):
        self.open(self.write("p", profile_of({"main;wide": 1000, "main;thin;inner;needle": 1}, "samples/count")))
        self.press("2 / n e e d l e Enter 4")
        self.expect_words("wide", "depth 4")
        self.assertNotIn("zoomed", "\n".join(self.lines()))

    def test_own_code_is_bold_without_colour(self):
        self.open(self.write("p", profile_of({"main.run;sort.Slice;sort.swap": 3})), NO_COLOR="1")
        rows = self.pane("capture-pane", "-p", "-e")
        self.assertRegex(rows, r"\x1b\[(0;)?1m(\x1b\[\d+m)*main\.run")
        self.assertNotRegex(rows, r"\x1b\[(0;)?1m(\x1b\[\d+m)*sort\.Slice")
