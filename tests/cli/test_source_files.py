"""Which file is shown for a function, and which line a comparison blames."""
from pprof_records import Profile
from support import Case

OWN_SERVER = "package main\n\nfunc serve() {\n\tours()\n}\n"
HTTP_SERVER = "/*\npackage main\n*/\npackage http\nfunc (c *conn) serve() {\n\ttheirs()\n}\n"


def profile_at(name, path, lines, start_line=0):
    """One function, with {line: value}."""
    profile = Profile("cpu/count").function(1, name, path, start_line=start_line)
    for line, value in lines.items():
        profile.location(line, (1, line), address=line).sample([line], value)
    return bytes(profile)


class Finding(Case):
    def listed(self, name, path, line, *args, start_line=0):
        return self.output("--list=.", self.write("p", profile_at(name, path, {line: 1}, start_line)), *args)

    def test_a_namesake_of_another_go_package_is_passed_over(self):
        self.write("server.go", OWN_SERVER)
        for path in "net/http/server.go", "/usr/local/go/src/net/http/server.go", "server.go":
            for args in [], ["--source-path=."]:
                shown = self.listed("net/http.(*conn).serve", path, 4, *args)
                self.assertNotIn("ours()", shown)
                self.assertIn("server.go is of another package", shown)

    def test_the_search_goes_on_past_it(self):
        self.write("ours/server.go", OWN_SERVER)
        self.write("theirs/server.go", HTTP_SERVER)
        self.assertIn("theirs()", self.listed("net/http.(*conn).serve", "net/http/server.go", 6,
                                              "-source_path=ours:theirs"))

    def test_a_folder_may_have_a_colon_in_its_name(self):
        self.write("a:b/server.go", OWN_SERVER)
        self.assertIn("ours()", self.listed("main.serve", "/app/server.go", 4, "--source-path=a:b"))

    def test_a_program_that_was_built_elsewhere_is_found_by_its_text(self):
        self.write("server.go", OWN_SERVER)
        for name in "main.serve", "main.serve.func1", "main.serve[go.shape.int]", "main.(*T).serve-fm":
            shown = self.listed(name, "/app/server.go", 4, start_line=3)
            self.assertRegex(shown, r"(?s) server\.go \(for /app/server\.go\)\n.*ours\(\)", name)

    def test_names_of_other_languages(self):
        self.write("a.x", "void draw() {\n ours();\n}\n")
        for name in ("_ZN5scene4drawEv", "scene::Mesh<int>::draw(int) const", "draw.cold", "draw.isra.0",
                     "-[View draw:]", "app::draw::{{closure}}", "(anonymous)", "<module>", "Shop.lambda$draw$0",
                     "_ZN3app4draw17h0123456789abcdefE", "Canvas.draw", "scene::operator<<(int)",
                     "_ZN5scene4drawB5cxx11Ev"):
            self.assertIn("ours()", self.listed(name, "/build/a.x", 2), name)

    def test_go_s_assembly(self):
        self.write("a.s", "TEXT ·Syscall6(SB),$0\n ours\n")
        self.assertIn("ours", self.listed("linux.Syscall6", "/build/a.s", 2, start_line=1))

    def test_a_text_that_does_not_fit_is_passed_over(self):
        self.write("src/util.c", "void redraw() {\n ours();\n}\n" + "\n" * 40 + "void paint() {\n}\n")
        for name, line, start in ("draw", 2, 0), ("redraw", 900, 0), ("redraw", 31, 30), ("paint", 2, 0):
            for path in "/opt/other/src/util.c", "/opt/other/src/../src/util.c":
                shown = self.listed(name, path, line, start_line=start)
                self.assertIn("src/util.c does not fit the function", shown)
                self.assertNotIn("ours()", shown)

    def test_the_very_file_is_shown_with_a_remark_once_it_is_edited(self):
        self.write("src/util.c", "\n" * 40 + "void paint() {\n}\n")
        self.assertIn("src/util.c (the function has moved", self.listed("paint", "src/util.c", 2, start_line=1))

    def test_a_library_s_file_must_be_in_that_library(self):
        self.write("lib/index.js", "function handle() {\n ours()\n}\n")
        for path in ("/app/node_modules/express/lib/index.js", "/venv/lib/python3.12/site-packages/x/lib/index.js",
                     "/go/pkg/mod/example.org/x@v1.2.0/lib/index.js", "/usr/lib/python3.12/lib/index.js"):
            self.assertIn("not in that library", self.listed("handle", path, 2), path)
            self.assertIn("ours()", self.listed("handle", path, 2, "--source-path=."), path)
        self.assertIn("ours()", self.listed("handle", f"/go/pkg/mod/{self.folder.name}@v1.2.0/lib/index.js", 2))

    def test_java_packages(self):
        self.write("Thread.java", "package forum.model;\nclass Thread { void run() {\n ours();\n} }\n")
        for name in "java.lang.Thread.run", "java/lang/Thread.run", "forum.models.Thread.run":
            self.assertIn("another package", self.listed(name, "Thread.java", 3))
        for name in "forum.model.Thread.run", "forum/model/Thread.run", "Thread.run":
            self.assertIn("ours()", self.listed(name, "Thread.java", 3))

    def test_dots_in_a_path_make_no_other_file(self):
        self.write("lib/a.c", "void f() {\n ours();\n}\n")
        profile = Profile("cpu/count")
        for path in "lib/a.c", "./lib/a.c", "lib/./a.c", "././lib/a.c":
            profile.stack(f"f@{path}@2", 1)
        row, = self.table("--list=f", self.write("p", bytes(profile)))
        self.assertEqual((row["file"], row["self"], row["source"]), ("lib/a.c", "4", "ours();"))
        self.assertEqual(self.top("--by=files", "p"), {"lib/a.c": (4, 4)})


class Comparison(Case):
    def blamed(self, before, after):
        """{line: (before, after)}"""
        rows = self.table("--list=f", "--diff", self.write("old", before), self.write("new", after))
        return {int(row["line"]): (int(row["total_before"]), int(row["total_after"])) for row in rows}

    def test_a_function_that_moved_is_aligned_on_its_start(self):
        for old_path in "/v2/a.c", "/v1/a.c":
            self.assertEqual(self.blamed(profile_at("f", old_path, {11: 5, 13: 70, 14: 2}, 10),
                                         profile_at("f", "/v2/a.c", {13: 5, 15: 90}, 12)),
                             {13: (5, 5), 15: (70, 90), 16: (2, 0)})

    def test_files_of_one_name_in_different_folders_stay_apart(self):
        self.assertEqual(self.blamed(profile_at("f", "lib/a.c", {11: 5}, 10), profile_at("f", "src/a.c", {21: 7}, 20)),
                         {11: (5, 0), 21: (0, 7)})

    def test_rows_by_line_are_aligned_too(self):
        self.blamed(profile_at("f", "a.c", {11: 5, 13: 70}, 10), profile_at("f", "a.c", {13: 5, 15: 90}, 12))
        self.assertEqual({name: own for name, (own, _) in self.top("--by=lines", "--diff=old", "new").items() if own},
                         {"f a.c:15": 20})

    def test_with_no_start_only_the_new_side_has_lines(self):
        self.assertEqual(self.blamed(profile_at("f", "a.c", {11: 5, 13: 70}), profile_at("f", "a.c", {13: 5, 15: 90})),
                         {0: (75, 0), 13: (0, 5), 15: (0, 90)})
        self.assertIn("may have moved", self.output("--list=f", "--diff=old", "new"))

    def test_unless_the_lines_agree(self):
        self.assertEqual(self.blamed(profile_at("f", "a.c", {11: 5, 13: 70}), profile_at("f", "a.c", {13: 90})),
                         {11: (5, 0), 13: (70, 90)})
