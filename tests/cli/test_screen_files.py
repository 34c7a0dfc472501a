"""The browser and files: comparing, choosing, exporting and reloading."""
import threading
import unittest
from pathlib import Path

from loopback import Reply, Server
from screen_case import SHOP, ScreenCase
from stack_profiles import HEAP, pprof
from support import NCPROF

OLD = "main;parse 400\nmain;render 300\nmain;legacy 100\nmain;log 200\n"
NEW = "main;parse 900\nmain;render 100\nmain;cache 50\nmain;log 210\n"


class Comparison(ScreenCase):
    def setUp(self):
        super().setUp()
        self.open("--diff", self.write("old", OLD), self.write("new", NEW))

    def test_it_opens_on_what_grew_most(self):
        self.expect("""
            old -> new · samples · 1,000 -> 1,260 (+26.0%) ? help
            ...
             TOTAL▼ BEFORE AFTER  SELF        FUNCTION
             +260    1,000 1,260     -        ▾ main
            «+500      400   900  +500        ├· parse»
             -200      300   100  -200        ├· render
             -100      100     -  -100   gone ├· legacy
              +50        -    50   +50    new ├· cache
              +10      200   210   +10  noise └· log""")

    def test_every_pane_has_both_sides(self):
        self.press("2", "«+500 +50.0% 400 900 +500 parse»")
        self.press("3", "─ called by ─\n+500 +125% 400 900 +500 main")
        self.press("4")
        self.expect_words("«+parse» -render", "+500 +50.0% 400 900")
        self.press("6", "«+500 +50.0% 400 900 stack 1 of 1 ─»")

    def test_steps_apply_to_both_sides(self):
        self.press("d", "«-240 600 360 - ▾ main»")

    def test_noise_is_explained(self):
        self.press("G x")
        self.expect_words("+10 samples (200 before, 210 after)", "40.5 either way", "dimmed as noise")


class Chooser(ScreenCase):
    def setUp(self):
        super().setUp()
        for name, milliseconds in (("a", 100), ("b", 300)):
            self.write(f"in/{name}", pprof({"main;work": (milliseconds // 10, milliseconds * 10**6)},
                                           time=1_700_000_000 * 10**9, duration=10**10))
        self.write("in/heap", pprof({"main;cache": (256, 256)}, HEAP))
        self.write("in/notes", "To do: profile it.\n")
        self.write("in/work.o", b"\x7fELF" + bytes(60))  # neither listed nor counted
        self.open("in", size=(100, 24))
        self.expect_words("other: 1 file", "CPU: 2 files", "[ ] 2023-11-14 22:13:20 10.0s", "HEAP: 1 file", "notes cannot be read")

    def test_opening_one_file_and_then_another(self):
        self.press("g j Enter", "«100ms 100% 100ms 100% · work»")
        self.press("o /heap Enter j Enter", "«256B 100% 256B 100% · cache»")

    def test_merging_the_marked_files(self):
        self.press("g j Space Space")
        self.wait_until(lambda lines: "".join(lines).count("[x]") == 2)
        self.press("Enter", "«400ms 100% 400ms 100% · work»")

    def test_comparing_with_a_base(self):
        self.press("g j b")
        self.expect_words("[base]")
        self.press("Enter")
        self.expect_words("100ms -> 300ms (+200%)")

    def test_a_bad_choice_says_why_and_stays(self):
        self.press("g j Space j j Space Enter")
        self.expect_words("FILES IN in", "in common")


class Export(ScreenCase):
    def test_the_view_is_written_with_its_steps(self):
        self.open_shop()
        self.press("f")
        for form in ("pprof", "folded", "speedscope"):
            self.command(f"export {form} my {form}", bottom=f"Wrote my {form}")
            self.assertEqual(self.stacks(f"my {form}"), {"main;serve;render;escape": 30})

    def test_a_file_is_replaced_only_when_asked_twice_and_an_input_never(self):
        self.open_shop()
        self.command(f"export folded {self.write('out', 'precious')}", bottom="out exists")
        self.assertEqual((self.folder / "out").read_text(), "precious")
        self.press(": Up Enter", bottom="Wrote out")
        self.press("f")
        self.command("export folded shop")
        self.press(": Up Enter", bottom="input")
        self.assertEqual((self.folder / "shop").read_text(), SHOP)

    def test_anything_else_declines_to_replace_it(self):
        self.open_shop()
        self.write("out", "precious")
        for between in "j", ": Escape", ":invert Enter", ":export Space pprof Space out Enter":
            self.command("export folded out", bottom="out exists")
            self.press(between, bottom="out exists" if "export" in between else "q quit")
            self.command("export folded out", bottom="out exists")
            self.press("k", bottom="q quit")
            self.assertEqual((self.folder / "out").read_text(), "precious")


class Reload(ScreenCase):
    def test_the_place_and_the_steps_stay(self):
        self.open_shop("--hide=serve")
        self.press("j", "«20 20.0% 20 20.0% ││└· write»")
        self.write("shop", "main;fresh 100\n" + SHOP)
        self.press("R", "100% left: hide serve\n...\n«20 10.0% 20 10.0% ││└· write»", "Reloaded")

    def test_a_file_gone_bad_leaves_the_old_profile(self):
        self.open_shop()
        self.write("shop", "")
        self.press("R", "«30 30.0% 30 30.0% │││├· escape»", "the old profile stays")
        self.expect_words("empty")

    @unittest.skipUnless(Path(NCPROF).with_name("ncprof-fetch").exists(), "needs ncprof-fetch")
    def test_a_slow_fetch_shows_progress_and_escape_cancels_it(self):
        may_answer = threading.Event()
        self.addCleanup(may_answer.set)
        server = Server(self, lambda request: may_answer.wait() and Reply(
            f"main;work {len(server.requests)}00\n".encode()))
        may_answer.set()
        self.open(server.url)
        may_answer.clear()
        self.press("R", bottom="Esc cancels")
        self.wait_until(lambda lines: len(server.requests) == 2)
        self.press("Escape", "«100 100% 100 100% · work»", "Cancelled")
        may_answer.set()
        self.press("R", "«300 100% 300 100% · work»", "Fetch 2")

    def test_standard_input_is_the_profile_and_keys_come_from_the_terminal(self):
        self.launch("sh", "-c", 'cat "$1" | "$0" -', NCPROF, self.write("shop", SHOP))
        self.expect(bottom="q quit")
        self.press("j", "«20 20.0% 20 20.0% │││└· write»")
        self.press("R", bottom="cannot be read again")
