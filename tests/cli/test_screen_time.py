"""The Time pane, the sparkline, and live endpoints as a series."""
import unittest
from pathlib import Path

from loopback import Reply, Server
from screen_case import ScreenCase, tidy
from support import NCPROF
from test_time import TimeCase, cpu, heap, perf_text, slow_phase


class TimePane(ScreenCase, TimeCase):
    def test_it_opens_on_the_spike_and_its_cause(self):
        self.open(self.write("p", slow_phase()))
        self.press("7", "...\n«75.0ms 75.0% 75.0ms 75.0% rebuild +75.0ms»")
        self.expect_words("3s to 4s", "spike")

    def test_enter_makes_a_step_and_undo_takes_it_back(self):
        self.open(self.write("p", slow_phase()))
        self.press("7 Enter", "12.5% left, shares of the range: time 3s:4s")
        self.press("Y")
        self.expect_words("--time=3s:4s")
        self.press("q u", bottom="Undone: time 3s:4s")

    def test_a_range_by_keys_and_then_another_in_its_place(self):
        self.open(self.write("p", slow_phase()))
        self.press("7 < < < < Space Right Right Enter", "4.8% left, shares of the range: time 0s:375ms")
        self.press("7 S D", "100% left: diff-time 3s:4s")
        self.expect_words("per second", "new", "rebuild")

    def test_a_range_by_the_mouse(self):
        self.open("--mouse", self.write("p", slow_phase()), TERM="xterm-256color")
        self.press("7", bottom="S spike")
        for column in 14, 21:
            self.pane("send-keys", "-l", f"\x1b[<0;{column};6M\x1b[<0;{column};6m")
        self.expect_words("0s to 875ms", "marking")

    def test_it_zooms_down_to_one_sample_and_out_again(self):
        self.open(self.write("p", perf_text((at, 1, f"f{at % 7}") for at in range(2000))))
        self.press("7 + + + + +")
        self.wait_until(lambda lines: "▲" not in lines[2] and any("1.00ms" in line for line in lines[2:3]) or ": 0" in lines[2])
        self.press("- - - - - < < < < < < <")
        self.expect_words("0s to 40ms")

    def test_a_lane_has_its_whole_name_or_else_both_ends(self):
        text = perf_text((at, 1 + at % 2, "f") for at in range(1000))
        for name, shown in ("render-worker", "render-worker (2)"), ("a-thread-with-a-very-long-name", "a-thread-with-a-very…(2)"):
            self.open(self.write("p", text.replace("app ", f"{name} ")))
            self.press("7", bottom="S spike")
            self.expect_words(shown)

    def test_each_busy_thread_has_a_lane_in_ascii_too(self):
        self.open("--ascii", self.write("p", perf_text((at, 1 + (at >= 500), "f") for at in range(1000))), NO_COLOR="1")
        lines = self.press("7", bottom="S spike")
        lanes = [line[13:].ljust(66) for line in lines if line.startswith(" app")]
        self.assertEqual(sorted(("#" in lane[:30], "#" in lane[36:]) for lane in lanes), [(False, True), (True, False)])
        self.assertTrue(all(line.replace("«", "").replace("»", "").isascii() for line in lines))

    def test_the_sparkline_follows_the_cursor(self):
        self.open("--ascii", "--pane=flat", self.write("p", slow_phase()))
        self.press("/rebuild Enter")
        self.wait_until(lambda lines: any(tidy(line).startswith("when ") and line[6:28].isspace() and "#" in line[30:42]
                                          and line[44:68].isspace() for line in lines))

    def test_a_spike_among_files(self):
        self.minutes(60, spike=41)
        self.open("cpu")
        self.expect_words("2.00s", "TOTAL")
        self.press("Enter 7", "...\n«6.00s 75.0% 6.00s 75.0% g +6.00s»")

    def test_a_leak_among_heaps(self):
        self.open(*self.leak(12))
        self.expect_words("leak grows steadily, by at least 6.84kB")
        self.press("7")
        self.wait_until(lambda lines: any("«" in line and "leak" in line for line in lines))
        self.expect_words("STEADY GROWTH")

    def test_a_row_is_explained_by_its_own_figures(self):
        self.open(self.write("p", slow_phase()))
        self.press("7 x")
        self.expect_words("75.0ms (75.0%)")

    def test_a_profile_without_times_says_so(self):
        self.open_shop()
        self.press("7 S Space Enter D + Left x")
        self.expect_words("does not say when")

    def test_a_base_at_the_prompt_and_the_other_basis(self):
        self.open(self.write("new", cpu({"f": 12}, 30)))
        self.command("diff " + self.write("old", cpu({"f": 10}, 15)))
        self.expect_words("-40.0% per second")
        self.press("=")
        self.expect_words("+20.0% per run (")


@unittest.skipUnless(Path(NCPROF).with_name("ncprof-fetch").exists(), "needs ncprof-fetch")
class Live(ScreenCase):
    def serve(self):
        server = Server(self, lambda request: Reply(heap({"leak": (0, 100 * len(server.requests))}, len(server.requests))))
        return server

    def test_a_fetch_shows_the_latest_and_keeps_the_earlier(self):
        self.open(self.serve().url)
        self.press("R", bottom="Fetch 2")
        self.press("R", bottom="Fetch 3")
        self.expect_words("inuse_space · 300B")
        self.press("L")
        self.expect_words("200B -> 300B")
        self.press("R")
        self.expect_words("300B -> 400B")
        self.press("7")
        self.expect_words("STEADY GROWTH", "+300B")

    def test_refresh(self):
        server = self.serve()
        self.open("--refresh=0.1", "--pane=time", server.url)
        self.wait_until(lambda lines: len(server.requests) > 4 and any("fetch " in line for line in lines))

    def test_refresh_is_for_a_url(self):
        self.assertIn("one URL", self.refusal("--refresh=1", "--top", self.write("p", "f 1\n"), status=2))
