"""The overview of threads on the screen, and labels in the stacks pane."""
import re

from screen_case import ScreenCase
from support import FIXTURES
from thread_dumps import HANG, LEAK


class Overview(ScreenCase):
    def check(self, keys, *sentences):
        self.press(keys)
        self.expect_words(*sentences)

    def test_like_threads_open_and_are_chosen_together(self):
        self.open(self.write("hang", HANG))
        self.check("t j j j", "8 threads: 2 blocked, 1 running, 5 idle", "«1,000 62.5% [ ] idle ▸ 5 threads: worker")
        self.check("Right j", "«200 12.5% [ ] idle worker-0 (Thread")
        self.check("Left Enter", "62.5% left: tagfocus")

    def test_search_opens_a_row(self):
        self.open(self.write("hang", HANG))
        self.check("t / worker-3 Enter", "«200 12.5% [ ] idle worker-3 (Thread")
        self.check("Enter", "12.5% left: tagfocus")

    def test_the_remainder(self):
        self.open(self.write("hang", HANG))
        self.check("t G", "«1,400 87.5% [ ] (no queue)»")
        self.check("Enter", "87.5% left: tagignore")

    def test_goroutines_are_chosen_by_their_function(self):
        self.open(self.write("leak", LEAK))
        self.check("t j", "«1,899 99.8% [ ] blocked 1,899 goroutines on a channel send")
        self.check("d", "0.2% left: ignore main.deliver")

    def test_perf_names_a_thread_once(self):
        self.open(FIXTURES / "perf/work.perf.txt")
        self.check("t", "▸ command, 1 value", "▸ tid, ")

    def test_sizes_are_scaled(self):
        self.open(FIXTURES / "legacy/work.heap.txt")
        self.press("t")
        self.wait_until(lambda lines: any(re.search(r"\[ \] [\d.]+[kM]B", line) for line in lines))

    def test_stacks_that_differ_in_labels_are_one(self):
        self.open("--focus=deliver", self.write("leak", LEAK))
        self.check("6", "stack 1 of 1 under several labels")
