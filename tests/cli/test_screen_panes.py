"""Each pane of the browser, and moving about in it."""
import shlex

from screen_case import ScreenCase
from stack_profiles import HEAP, pprof
from support import FIXTURES

SAMPLE = FIXTURES / "apple/render.sample.txt"
GPROF = FIXTURES / "gprof/shop.gprof.txt"


class Tree(ScreenCase):
    def test_the_first_screen_is_all_that_fits_with_the_callers(self):
        self.open_shop()
        self.expect("""
            shop · samples · 100 ? help
            «1 Tree» 2 Flat 3 Callers 4 Flame 5 Source 6 Stacks 7 Time I: 1 note
             TOTAL▼     SELF     FUNCTION
             95 95.0%   -        ├▾ main
             79 79.0%   -        │├▾ serve
             55 55.0%   5  5.0%  ││├▾ render
            «30 30.0%  30 30.0%  │││├· escape»
             20 20.0%  20 20.0%  │││└· write
             24 24.0%  14 14.0%  ││└▾ parse
             10 10.0%  10 10.0%  ││ · read
             16 16.0%   -        │└▾ load
             16 16.0%  16 16.0%  │ · read
              5  5.0%   5  5.0%  └· collect
            ...
            ─ called by ─ calls nothing ─
             30 100% render
            ...
            escape
            s sort / search f focus m merge d drop x explain i invert q quit""")

    def test_opening_and_closing(self):
        self.open_shop()
        self.press("- e h", "«55 55.0% 5 5.0% ││├▾ render»")
        self.press("Left", "«55 55.0% 5 5.0% ││├▸ render»\n24 24.0% 14 14.0% ││└▸ parse")
        self.press("j Right Right", "24 24.0% 14 14.0% ││└▾ parse\n«10 10.0% 10 10.0% ││ · read»")
        self.press("BSpace Space", "«24 24.0% 14 14.0% ││└▸ parse»\n16 16.0% - │└▸ load")
        self.press("-", "«95 95.0% - ├▸ main»\n5 5.0% 5 5.0% └· collect")
        self.press("Enter", "«95 95.0% - ├▾ main»\n79 79.0% - │├▸ serve")
        self.press("e", "«30 30.0% 30 30.0% │││├· escape»")
        self.press("g * G", "16 16.0% - │└▾ load\n16 16.0% 16 16.0% │ · read\n«5 5.0% 5 5.0% └· collect»")

    def test_inverted(self):
        self.open_shop()
        self.press("i - j Space", """
             30 30.0%  30 30.0%  ├▸ escape
            «26 26.0%  26 26.0%  ├▾ read»
             16 16.0%   -        │├▸ load
             10 10.0%   -        │└▸ parse""")
        self.press("i", "«16 16.0% 16 16.0% │ · read»")

    def test_sorting_keeps_the_cursor(self):
        self.open_shop()
        self.press("s", """
             TOTAL     SELF▼     FUNCTION
              5  5.0%   5  5.0%  ├· collect
             95 95.0%   -        └▾ main
            ...
            «30 30.0%  30 30.0%  │ ├· escape»""")

    def test_the_small_lists_follow_the_cursor_and_take_it(self):
        self.open_shop()
        self.press("k", "─ called by ─ calls ─\n55 100% serve 30 54.5% escape\n20 36.4% write")
        self.press("Tab", "«55 100% serve» 30 54.5% escape")
        self.press("Tab j", "55 100% serve 30 54.5% escape\n«20 36.4% write»")
        self.press("Enter", "«20 20.0% 20 20.0% write»\n─ called by ─")
        self.press("BSpace", "«55 55.0% 5 5.0% ││├▾ render»")

    def test_depth_700_with_a_branch_at_every_level_stays_readable(self):
        names = [f"function_at_depth_{depth}" for depth in range(1, 701)]
        sides = "".join(f"{';'.join(names[:depth])};side 1\n" for depth in range(1, 700))
        self.open(self.write("deep", f"{sides}{';'.join(names)} 9301\n"))
        self.expect_words("10,000 100% - ▾ function_at_depth_1", "▾ …686 function_at_depth_689",
                          "«9,301 93.0% 9,301 ││· function_at_depth_700")
        self.press("g j j Right /_700 Enter")
        self.expect_words("· function_at_depth_700»", "▾ function_at_depth_695")
        self.press("g")
        self.expect_words("▾ function_at_depth_1»", "▾ function_at_depth_5")

    def test_a_long_name_is_shortened_and_shown_whole_below(self):
        name = "storage::Table<std::pair<int, long>, std::less<int> >::insert(std::pair<int, long> const&)"
        self.open(self.write("long", f"main;{name} 100\n"))
        lines = self.expect("«100 100% 100 100% · storage::Table::insert»")
        self.assertEqual((lines[-3][1:] + lines[-2][1:]).strip(), name)

    def test_no_samples(self):
        self.open(self.write("empty", pprof({})))
        for key in "123456":
            self.press(key)
            self.expect_words(f"«{key} ", "This profile has no samples.")


class OtherPanes(ScreenCase):
    def test_flat(self):
        self.open_shop()
        self.press("2 j", """
             SELF▼     SUM     TOTAL     FUNCTION
             30 30.0%  30.0%   30 30.0%  escape
            «26 26.0%  56.0%   26 26.0%  read»
             20 20.0%  76.0%   20 20.0%  write
             14 14.0%  90.0%   24 24.0%  parse
            ...
            ─ called by ─ calls nothing ─
             16 61.5% load
             10 38.5% parse""", "Enter callers")
        self.press("s")
        self.expect_words("TOTAL▼", "95.0% main", "26.0% read»")

    def test_callers_walk_edges_and_come_back(self):
        self.open_shop()
        self.press("2 j Enter", """
            «26 26.0%  26 26.0%  read»
            ─ called by ─
             16 61.5%  16 61.5%  load
             10 38.5%  10 38.5%  parse
            ─ calls nothing ─""", "Enter walk Backspace back")
        self.press("j j Enter", """
            «24 24.0%  14 14.0%  parse»
            ─ called by ─
             24  100%  14 58.3%  serve
            ─ calls ─
             10 41.7%  10 41.7%  read""")
        self.press("BSpace", "16 61.5% 16 61.5% load\n«10 38.5% 10 38.5% parse»")
        self.press("BSpace", "«26 26.0% 56.0% 26 26.0% read»")

    def test_recursion_is_marked(self):
        self.open("--pane=callers", self.write("loop", "main;eval;apply;eval 100\n"))
        self.expect("─ called by ↺ recursive ─\n100 100% 100 100% ↺ apply\n100 100% - main")

    def test_the_flame_graph_without_colour(self):
        self.open_shop("--pane=flame", NO_COLOR="1")
        self.expect("""
            [all ]
            [main ][c…]
            [serve ][load ]
            [render ][parse ][read ]
            «[escape ]» [write ] [read ]
            ...
            30 30.0% 30 30.0% depth 4""", "Enter zoom")
        self.press("Right Right", "[escape ][write ] «[read ]»")
        self.press("Up Enter", "«[parse ]»\n[read ]\n...\n24 24.0% 14 14.0% depth 3, zoomed to 24.0%")
        self.press("BSpace BSpace BSpace /read Enter", "[render ][parse ] «[*read ]»\n[escape ][write ] [*read ]")
        self.press("Escape i", "[escape ] «[read ]» [write ][parse ][c…][r…]")

    def test_narrow_frames_are_gathered_and_can_be_reached_and_left(self):
        self.open("--pane=flame", self.write("p", "big 1000\ntiny;inner;leaf 2\nwee 1\n"), NO_COLOR="1")
        self.expect("[all ]\n«[big ]» ░")
        self.press("Right", "[big ] «░»\n...\n2 0.2% - depth 1")
        self.press("End", "[tiny ]\n[inner ]\n«[leaf ]»")
        self.press("BSpace", "[all ]\n[big ] «░»")

    def test_source_opens_at_the_hottest_line(self):
        self.write("src/scene.cpp", "".join(f"code({line});\n" for line in range(1, 50)))
        self.open(SAMPLE)
        self.press("k 5")
        self.expect_words("--source-path", "«- 70 35.0% 40»")
        self.command("source-path src", """
             20 90 45.0% all scene::trace
             src/scene.cpp
             ...
             20 20 10.0%  38 code(38);
                          39 code(39);
            « - 70 35.0%  40 code(40);»""")
        self.press("Right", "«- 40 20.0% 44 code(44);»")
        self.press("Left Left", "«20 20 10.0% 38 code(38);»")

    def test_stacks(self):
        self.open_shop()
        self.press("2 j 6", """
            «16 16.0% stack 1 of 2 ─»
            › read
              load
              main
             10 10.0% stack 2 of 2 ─
            › read
              parse
              serve
              main""", "p pick at random")
        self.press("p")
        self.expect_words("DRAWN AT RANDOM", "draw 1 of 10", "draw 2 of 10")
        self.press("P Right", "«10 10.0% stack 2 of 2 ─»")
        self.press("j j 3", "«24 24.0% 14 14.0% parse»")

    def test_a_call_graph_shows_calls_and_marks_estimates(self):
        self.open(GPROF)
        self.press("3", """
             TOTAL▼          SELF  CALLS SELF/CALL TOTAL/CALL  FUNCTION
            «250ms  56.8%   250ms     14    17.9ms     17.9ms  weigh»
            ─ called by ─
            ~160ms ~64.0%  ~160ms      9   ~17.8ms    ~17.8ms  glance""")
        self.press("2 s s")
        self.expect_words("CALLS▼", "17.9ms weigh» - ~160ms 9")

    def test_a_list_has_only_the_flat_pane(self):
        self.open(FIXTURES / "yourkit/list.yourkit.txt")
        self.press("4", "«1.20s 48.0% 2.20s 4,000 300us 550us shop.Cart.add»")
        self.expect_words("«2 Flat»", "No Flame pane", "records no callers")


class Selection(ScreenCase):
    def test_it_follows_from_pane_to_pane(self):
        self.open_shop()
        self.press("j j")
        for key, row in [("2", "«14 14.0% 90.0% 24 24.0% parse»"), ("3", "«24 24.0% 14 14.0% parse»"),
                         ("4", "render «parse» read"), ("6", "› parse"),
                         ("1", "«24 24.0% 14 14.0% ││└▾ parse»")]:
            self.press(key, row)

    def test_it_outlasts_a_metric_under_which_it_has_no_row(self):
        self.open(self.write("heap", pprof({"main;churn": (768, 0), "main;cache": (256, 256)}, HEAP)))
        self.press("v k", "«768B 75.0% 768B 75.0% ├· churn»")
        self.press("v", "«256B 100% - ▾ main»", "inuse_space")
        self.press("v", "«768B 75.0% 768B 75.0% ├· churn»", "alloc_space")

    def test_after_a_drop_it_is_the_row_under_the_cursor(self):
        self.open_shop()
        self.press("d 3", "«25 25.0% 5 5.0% render»")

    def test_search_opens_nodes_and_counts_each_sample_once(self):
        self.open_shop()
        first = self.press("- e", "16 16.0% - │└▸ load")
        self.press("/rea", "16 16.0% - │└▾ load\n«16 16.0% 16 16.0% │ · read»", "/rea")
        self.expect_words("/rea 26.0%")
        self.press("Escape")
        self.wait_until(lambda lines: lines == first)
        self.press("/r.ad Enter n", "«10 10.0% 10 10.0% ││ · read»")
        self.press("N", "«16 16.0% 16 16.0% │ · read»")
        self.press("/parse|read Enter")
        self.expect_words("/parse|read 40.0%")
        self.press("/absent Enter", bottom="No match")

    def test_search_takes_a_pasted_name_as_it_stands(self):
        self.open(self.write("p", "main;big 90\nmain;io.(*Reader).Read 10\n"))
        self.press("2 /(*Reader).Read Enter", "«10 10.0% 100% 10 10.0% io.(*Reader).Read»")

    def test_search_ignores_case_beyond_ascii(self):
        self.open(self.write("p", "main;big 90\nmain;(*CAFÉ).pour 10\n"))
        self.press("/(*café) Enter", "«10 10.0% 10 10.0% └· (*CAFÉ).pour»")

    def test_the_mouse(self):
        def click(column, row, button=0):
            return f"\x1b[<{button};{column};{row}M\x1b[<{button};{column};{row}m"
        self.open_shop("--mouse", TERM="xterm-256color")
        self.press(click(50, 9), "«24 24.0% 14 14.0% ││└▾ parse»")
        self.press(click(50, 9), "«24 24.0% 14 14.0% ││└▸ parse»")
        self.press(click(12, 2), "«14 14.0% 90.0% 24 24.0% parse»")
        self.press("\x1b[<64;9;9M", "«30 30.0% 30.0% 30 30.0% escape»")
        self.press(click(30, 2), "«escape» write read")
        self.press(click(70, 5), "serve «load»")


class Pages(ScreenCase):
    def test_help_lists_every_key(self):
        self.open_shop(size=(102, 130))
        self.press("?", bottom="q close")
        self.expect_words(*(" ".join(line.split()) for line in self.output("--help=keys").splitlines()
                            if line.startswith(" ")))
        self.press("q", "«30 30.0% 30 30.0% │││├· escape»", "q quit")

    def test_a_long_command_is_shown_so_that_it_can_be_copied_by_hand(self):
        self.open_shop("--hide=" + "a" * 40, "--ignore=it's " + "b" * 40)
        lines = self.press("Y", bottom="q close")
        self.assertEqual(shlex.split("\n".join(lines[2:4]).replace("\\\n", "")),
                         ["ncprof", "--hide=" + "a" * 40, "--ignore=it's " + "b" * 40, "shop"])

    def test_the_header_points_to_the_notes(self):
        self.open_shop()
        self.press("I")
        self.expect_words(*self.info("shop")["note"], "format folded")

    def test_explaining_each_kind_of_row(self):
        self.open_shop()
        self.press("k x")
        self.expect_words("Total 55 samples (55.0%)", "on this one path", "Self 5 samples (5.0%)",
                          "rests on 55 samples", "less than 14.8", "2.22 times as fast")
        self.press("q 3 G x")
        self.expect_words("20 samples (20.0%) counted in write and all that it calls, when called by render",
                          "36.4% of the total of render")
        self.press("q 1 g i j l j x")
        self.expect_words("in the own code of")
        self.assertNotIn("Self", "".join(self.lines()))

    def test_explaining_a_sample_report(self):
        self.open(SAMPLE, size=(80, 40))
        self.press("j j x")
        self.expect_words("such as 30, is a count of samples", "+ 16 is a byte offset", "30.0% of its thread")

    def test_explaining_gprof(self):
        self.open(GPROF, size=(80, 40))
        self.press("x")
        self.expect_words("Total ~161ms", "~ marks an estimate", "Waiting is not measured")

    def test_a_clock_is_not_a_lock(self):
        for metric, words in (("cpu-clock", "spent in"), ("lock", "of blocking in")):
            self.open(self.write(metric, pprof({"main": (10**9,)}, [(metric, "nanoseconds")])))
            self.press("x")
            self.expect_words(f"Total 1.00s (100%) {words} this function")

    def test_memory_is_promised_no_speed(self):
        self.open(self.write("heap", pprof({"main;pool": (768, 768), "main;cache": (256, 256)}, HEAP)))
        self.press("x")
        self.expect_words("768B (75.0%) still in use", "could save is 75.0% of the profile.")
