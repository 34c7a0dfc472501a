"""Steps by key and from the prompt, undo, and threads and labels."""
from screen_case import ScreenCase
from support import FIXTURES

SAMPLE = FIXTURES / "apple/render.sample.txt"


class StepKeys(ScreenCase):
    def check(self, keys, screen):
        """Takes a step; then undo and redo must each bring back the screen, but for its last line."""
        before = self.lines()[:-1]
        after = self.press(keys, screen, "u undo")[:-1]
        self.press("u", bottom="Undone")
        self.assertEqual(self.lines()[:-1], before)
        self.press("U")
        self.wait_until(lambda lines: lines[:-1] == after, "\n".join(after))

    def open_at_render(self):
        self.open_shop()
        self.press("k", "«55 55.0% 5 5.0% ││├▾ render»\n...\n55 100% serve 30 54.5% escape")

    def test_focus(self):
        self.open_at_render()
        self.check("f", """
            55.0% left: focus render
             TOTAL▼     SELF     FUNCTION
             55 55.0%   -        ▾ main
             55 55.0%   -        ▾ serve
            «55 55.0%   5  5.0%  ▾ render»""")
        self.press("%", "55.0% left, shown as 100%: focus render\n...\n«55 100% 5 9.1% ▾ render»")

    def test_focus_on_a_path(self):
        self.open_shop()
        self.press("j j l", "«10 10.0% 10 10.0% ││ · read»")
        self.check("F", "10.0% left: path to read\n...\n10 10.0% - ▾ parse\n«10 10.0% 10 10.0% · read»")

    def test_drop(self):
        self.open_at_render()
        self.check("d", "45.0% left: ignore render\n...\n«24 24.0% - │├▾ serve»\n24 24.0% 14 14.0% ││▾ parse")

    def test_merge(self):
        self.open_at_render()
        self.check("m", "100% left: hide render\n...\n«79 79.0% 5 5.0% │├▾ serve»\n30 30.0% 30 30.0% ││├· escape")

    def test_collapse(self):
        self.open_at_render()
        self.check("c", "100% left: collapse render\n...\n«55 55.0% 55 55.0% ││├· render»")

    def test_collapse_module(self):
        self.open(SAMPLE)
        self.expect("«40 40.0% 28.6% ││├▾ scene::trace»")
        self.check("C", "100% left: collapse-module render\n...\n«100 100% 71.4% │▾ main»")

    def test_collapse_recursion(self):
        self.open(SAMPLE)
        self.check("r", "«90 90.0% 64.3% │├▾ scene::trace»\n40 40.0% 28.6% ││├· sqrt")

    def test_hide_waiting(self):
        self.open(SAMPLE)
        self.expect_words("30.0% waiting", "100 idle 28.6% └▾ tile worker in Queue.wait; 40.0% running", "w hide waiting")
        self.check("w", "70.0% left, shares of the busy samples: no-waiting\n...\n"
                        "40 running 28.6% └▾ tile worker: 1 (Thread_902) in sqrt")
        self.press("w", bottom="w hide waiting")

    def test_undo_in_a_scrolled_list(self):
        self.open("--pane=flat", self.write("p", "".join(f"main;f{i} {i}\n" for i in range(1, 100))))
        self.press("NPage NPage k k k k")
        self.expect_words("FUNCTION 31 of 100", "f69»")
        self.check("f", "1.4% left: focus f69")

    def test_several_steps_are_undone_in_turn(self):
        self.open_at_render()
        first = self.lines()[:-1]
        self.press("d m c", "45.0% left: ignore render › hide serve › collapse main")
        self.press("u u u u", bottom="No step to undo")
        self.assertEqual(self.lines()[:-1], first)

    def test_a_step_that_leaves_nothing(self):
        self.open_shop()
        self.press("f")
        self.command("ignore main", "nothing left: focus escape › ignore main\n...\n"
                                    "The steps leave nothing. Press u to undo the last one.")
        self.press("u", "«30 30.0% 30 30.0% · escape»")

    def test_grouping(self):
        self.open(SAMPLE)
        self.press("k b", "«70 70.0% 50.0% │├▾ scene::trace scene.cpp:40»")
        self.press("b", "«90 90.0% 64.3% │├▾ scene.cpp»")
        self.press("b", "«100 100% 71.4% │▾ render»")
        self.expect_words("by modules")


class Prompt(ScreenCase):
    def test_steps_and_settings_in_the_words_of_the_options(self):
        self.open_shop()
        self.command("hide ^(serve|render)$", "100% left: hide ^(serve|render)$")
        self.command("--show-from='parse'", "24.0% left: hide ^(serve|render)$ › show-from parse")
        self.command("pane callers", "«24 24.0% 14 14.0% parse»\n─ called by nothing ─")

    def test_a_bad_command_changes_nothing_and_says_why(self):
        self.open_shop()
        before = self.lines()[:-2]
        for line, cause in [("focus (", "parenthesis"), ("frobnicate", "no command frobnicate"),
                            ("metric absent", "samples"), ("by colour", "functions")]:
            self.command(line)
            self.expect_words(line.split()[-1], cause)
            self.assertEqual(self.lines()[:-2], before)

    def test_history_and_editing(self):
        self.open_shop()
        self.command("hide serve")
        self.command("focus load")
        self.press("u u : Up", bottom=":focus load")
        self.press("Up", bottom=":hide serve")
        self.press("Down Home DC DC DC DC DC ignore End BSpace BSpace .d", bottom=":ignore lo.d")
        self.press("Enter", "84.0% left: ignore lo.d")
        self.press(":focus Space main C-w", bottom=":focus")
        self.press("Escape", "84.0% left: ignore lo.d", "q quit")

    def test_completion_of_commands_and_names(self):
        self.open_shop()
        self.press(":sh Tab", "«show Hide every frame that does not match»", ":show")
        self.press("Tab", bottom=":show-from")
        self.press("re Tab", "«=render»\n=read", ":show-from =render")
        self.press("Tab Enter", "26.0% left: show-from read")


class Labels(ScreenCase):
    def test_choosing_threads(self):
        self.open(SAMPLE)
        self.press("t j", """
             2 threads: 1 running, 1 idle ─
             100 50.0% [ ] running com.apple.main-thre… in scene::trace
            «100 50.0% [ ] idle tile worker: 1 (Thr… in Queue.wait; 40.0% running …»
             queue ─""", "Space mark")
        self.press("Space", "100 50.0% [x] idle tile worker: 1 (Thr… in Queue.wait; 40.0% running …")
        self.press("Enter")
        self.expect_words("«1 Tree»", "50.0% left: tagfocus", "▾ tile worker")
        self.press("u t d")
        self.expect_words("«1 Tree»", "50.0% left: tagignore", "▾ tile worker")

    def test_a_label_as_the_first_level(self):
        self.open(SAMPLE)
        self.press("t G r", "100% left: tagroot queue")
        self.press("g -")
        self.expect_words("▸ queue=com.apple.main-thread")

    def test_merging_the_threads(self):
        self.open(SAMPLE)
        self.press("g m", "100% left: threads merged")
        self.press("-")
        self.expect_words("▸ main", "▸ thread_start")

    def test_none(self):
        self.open_shop()
        self.press("t", "No sample in this view has a thread or any other label.", "q close")
