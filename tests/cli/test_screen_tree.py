"""The tree's first screen, its folded rows, and the places that commands lead to."""
import collections
import json
import random
import re
import shlex

from screen_case import ScreenCase, tidy
from support import FIXTURES
from thread_dumps import CONDITION, DEADLOCK, LOCK, goroutine_dump
from thread_dumps import sample_report as report_of_stacks

CHAIN = ";".join(f"link{number}" for number in range(30))
# Too many rows for the screen: a chain, and 40 small siblings at its end.
FOLDED = (f"{CHAIN};fan;big 400\nother;leaf 200\n"
          + "".join(f"{CHAIN};fan;small{number:02} 10\n" for number in range(40)))


def random_stacks(seed):
    """Up to six heavy places, at the ends of chains that branch and lose a little on the way."""
    chance = random.Random(seed)
    names = (f"f{number}_" for number in range(10**6))
    count = 6 - seed % 6
    stacks, paths = collections.Counter(), [()]
    for _ in range(count):
        path = chance.choice(paths)
        for _ in range(chance.randint(1, 25)):
            path += (next(names),)
            paths.append(path)
        paths.pop()
        spread = chance.choice((1, 1, 30))
        for _ in range(spread):
            stacks[path + (next(names),) * (spread > 1)] += 1530 // spread
    while (left := 10000 - sum(stacks.values())) > 0:
        tail = tuple(next(names) for _ in range(chance.randint(1, 4)))
        stacks[chance.choice(paths) + tail] += min(left, chance.choice((5, 20, 300)))
    return stacks


def places(stacks):
    """The paths that have 15% of the weight, beyond what goes on to children that have as much."""
    totals = collections.Counter()
    for stack, weight in stacks.items():
        for depth in range(1, len(stack) + 1):
            totals[stack[:depth]] += weight
    least = 0.15 * sum(stacks.values())
    heavy = {path: total for path, total in totals.items() if total >= least}
    return {path: total for path, total in heavy.items()
            if total - sum(weight for child, weight in heavy.items() if child[:-1] == path) >= least}


def folded(stacks):
    return "".join(f"{';'.join(stack)} {weight}\n" for stack, weight in stacks.items())


class FirstScreen(ScreenCase):
    def expect_places(self, stacks, seed):
        rows = [rf"(?m)^«?{total:,} .*[▾▸·] (…\d+ )?{path[-1]}" for path, total in places(stacks).items()]
        self.assertGreaterEqual(len(rows), 6 - seed % 6)
        self.wait_until(lambda lines: all(re.search(row, "\n".join(map(tidy, lines))) for row in rows),
                        f"seed {seed}: {rows}")

    def test_every_place_where_15_percent_ends_up_is_on_it(self):
        for seed in range(36):
            stacks = random_stacks(seed)
            self.open(self.write(f"p{seed}", folded(stacks)))
            self.expect_places(stacks, seed)

    def test_and_with_a_long_name_under_the_cursor(self):
        for seed in (2, 3, 4, 5, 8, 9, 10, 11):
            stacks = {tuple(name + "x" * 230 for name in stack): weight for stack, weight in random_stacks(seed).items()}
            self.open(self.write(f"p{seed}", folded(stacks)))
            self.expect_places(random_stacks(seed), seed)

    def test_spare_rows_go_to_both_of_two_equal_callers(self):
        self.open("--invert", self.write("p", "idle 640\nserve;get;lock;park 212\na;append;lock;park 1\n"
                                              "b;size;lock;park 1\n"))
        self.expect_words("append", "size")

    def test_and_after_a_step_and_its_undo(self):
        for seed in range(18):
            stacks = random_stacks(seed)
            others = {("other", *(f"o{name}" for name in stack)): 50 * weight
                      for stack, weight in random_stacks(seed + 100).items()}
            self.open(self.write(f"p{seed}", folded(stacks | others)))
            first = self.lines()[:-1]
            self.command("ignore ^other$", bottom="u undo")
            self.expect_places(stacks, seed)
            self.press("u", bottom="Undone")
            self.wait_until(lambda lines: lines[:-1] == first)

    def test_and_under_another_grouping(self):
        self.open(self.write("p", FOLDED + "".join(f"pool<{number}>;drain 8\n" for number in range(40))))
        self.assertNotIn("drain", "".join(self.lines()))
        self.command("by generics")
        self.wait_until(lambda lines: any(re.match(r"320 .* 320 .*drain", tidy(line)) for line in lines))

    def test_a_resize_uses_the_new_rows(self):
        self.open(self.write("p", FOLDED))
        first = self.lines()
        self.resize(80, 44)
        self.expect_words("small30", "leaf")
        self.resize(80, 24)
        self.wait_until(lambda lines: lines == first)

    def test_what_is_opened_or_closed_by_hand_stays_so(self):
        tail = "".join(f"other;wide;part{number} 1\n" for number in range(3))
        self.open(self.write("p", FOLDED + tail + "spare 2\n"))
        self.press("/wide Enter Space")
        self.press("/fan Enter Left")
        self.expect_words("▸ …30 fan", "part2")
        self.press("/leaf Enter")
        self.command("ignore spare", bottom="u undo")
        self.expect_words("▸ …30 fan", "part2")
        self.resize(80, 60)
        self.wait_until(lambda lines: len(lines) == 60 and "q quit" in lines[-1])
        self.expect_words("▸ fan", "part2")

    def test_a_trace_opens_with_the_file_of_each_span(self):
        self.write("trace.json", json.dumps([
            {"ph": "X", "pid": 1, "tid": 1, "ts": start, "dur": 100 - 2 * start, "name": "Source", "args": {"detail": file}}
            for start, file in ((0, "/src/cart.h"), (10, "/usr/include/regex"))]))
        self.open("trace.json")
        self.expect_words("▾ Source cart.h", "· Source regex")
        self.open("--by=functions", "trace.json")
        self.expect_words("· Source»")
        self.press("Y")
        self.expect_words("--by=functions")

    def test_a_wide_screen_has_the_top_functions_and_the_callers_beside_the_tree(self):
        self.open_shop(size=(140, 30))
        self.expect_words("TOP FUNCTIONS", "▾ main │ 30 30.0% escape", "│ 30 100% render")
        self.press("k Tab")
        self.expect_words("«55 100% serve»")

    def test_hot_lines_follow_the_cursor(self):
        self.write("src/scene.cpp", "".join(f"code({line});\n" for line in range(1, 50)))
        self.open("--source-path=src", FIXTURES / "apple/render.sample.txt", size=(160, 40))
        self.press("/scene::trace Enter")
        self.expect_words("hot lines", "70 35.0% 40 code(40);")

    def test_a_scrolled_thread_says_how_many_rows_are_hidden(self):
        self.open(FIXTURES / "apple/render.sample.txt", size=(80, 12))
        self.press("g * j j j j j j")
        self.wait_until(lambda lines: "main-thread" in lines[3] and re.search(r"… \d+ rows above", lines[4]))


def sample_report(*threads):
    """Each thread is a name and the one stack that it has in all 100 samples."""
    lines = ["Analysis of sampling shop (pid 7) every 1 millisecond", "Call graph:"]
    for number, (name, stack) in enumerate(threads, 1):
        lines.append(f"    100 Thread_{number}{name}")
        for depth, function in enumerate(stack.split()):
            module = "libsystem_kernel.dylib" if function.startswith("__") else "shop"
            lines.append(f"    + {'  ' * depth}100 {function}  (in {module}) + 4  [0x{1000 + depth:x}]")
    return "\n".join(lines) + "\n\nTotal number in stack (recursive counted multiple, when >=5):\n"


class Threads(ScreenCase):
    def test_a_blocked_main_thread_leads_and_like_threads_share_a_row(self):
        self.open(self.write("hang", sample_report(
            ("   DispatchQueue_1: com.apple.main-thread  (serial)", "main save __psynch_mutexwait"),
            (": painter", "paint blend"), *[(": worker", "serve __psynch_cvwait")] * 5)))
        self.expect_words("100 blocked - ├▾ com.apple.main-thread (Thread_1) on a mutex, in save",
                          "▾ save»",
                          "100 running 100% ├▾ painter", "500 idle - └▸ 5 threads: worker")
        self.press("G Space")
        self.wait_until(lambda lines: sum("idle" in line and "worker" in line for line in lines) == 5)

    def test_like_threads_lead_if_they_are_busiest_together(self):
        def thread(name, entry, work, busy):
            return name, {(entry, work): busy, (entry, *CONDITION): 1000 - busy}
        for timer, leads in (40, "decode"), (70, "fire"):
            self.open(self.write("player", report_of_stacks([
                thread("timer", "tick", "fire", timer), thread("", "serve", "decode", 30),
                thread("", "serve", "decode", 29)])))
            self.expect_words(f"{leads}»")

    def test_the_few_goroutines_that_wait_for_a_lock_apart_from_the_crowd(self):
        self.open(self.write("deadlock", DEADLOCK))
        self.expect_words("300 blocked on a mutex, in main.lookup", "main.charge blocked on a mutex»",
                          "main.restock blocked on a mutex", "300 wait for a lock; 2 wait elsewhere, and may hold it")
        self.assertIn("main.worker idle on a select\n", "\n".join(map(tidy, self.lines())))
        self.press("t")
        self.expect_words("THREADS AND LABELS", "300 wait for a lock; 2 wait elsewhere, and may hold it")

    def test_keeping_another_goroutine_shows_its_stack(self):
        self.open(self.write("deadlock", DEADLOCK))
        self.press("6")
        self.command("focus restock", bottom="u undo")
        self.expect_words("STACKS, leaf first", "› internal/sync.(*Mutex).Lock")

    def test_a_narrow_list_of_threads_says_where_they_idle(self):
        self.open(self.write("a", sample_report((": worker", "take_the_next_job_from_the_queue __psynch_cvwait"),
                                                (": painter", "paint"))))
        self.press("t")
        self.expect_words("idle worker (Thread_", "in take_the_next")

    def test_and_the_few_threads(self):
        self.open(self.write("deadlock", sample_report(
            *[(f": reader{letter}", f"pump_{letter} __recvfrom") for letter in "abcdefghijklmnopqrst"],
            *[(": view", "lookup __psynch_mutexwait")] * 30, (": painter", "paint"),
            (": order", "charge __psynch_mutexwait"), (": refund", "restock __psynch_mutexwait"))))
        self.expect_words("on a mutex, in charge", "charge»", "on a mutex, in restock", "30 threads: view",
                          "30 wait for a lock; 2 wait elsewhere")

    def test_both_sides_of_a_deadlock_show_where_they_wait(self):
        dump = self.write("deadlock", goroutine_dump([
            *[("sync.RWMutex.RLock", ["sync.(*RWMutex).RLock", "main.lookup", "main.handle"])] * 700,
            ("sync.Mutex.Lock", [*LOCK, "main.rate", "main.reindex"]),
            ("sync.Mutex.Lock", [*LOCK, "sync.(*RWMutex).Lock", "main.touch", "main.refresh"])]))
        self.open(dump)
        self.expect_words("main.refresh blocked on a read-write lock", "▸ main.touch", "▸ main.rate")
        self.assertIn("700 wait for a lock; 2 wait elsewhere", self.output("--summary", dump))

    def test_a_deadlock_without_a_crowd_among_other_goroutines(self):
        self.open(self.write("deadlock", goroutine_dump([
            *[("chan receive", [f"main.page{i % 30}", "main.serve"]) for i in range(3000)],
            *[("sync.Mutex.Lock", [*LOCK, name, "main.serve"]) for name in ("main.charge", "main.restock")]])))
        self.expect_words("main.charge blocked on a mutex", "main.restock blocked on a mutex", "f focus")

    def test_a_step_on_like_threads_takes_them_all(self):
        self.open(self.write("hang", sample_report(
            (": painter", "paint blend"), *[(": worker", "serve __psynch_cvwait")] * 4)))
        self.press("G d")
        self.expect_words("20.0% left: tagignore")
        self.open("hang")
        self.press("G f")
        self.expect_words("80.0% left: tagfocus")


class FoldedRows(ScreenCase):
    def setUp(self):
        super().setUp()
        self.open(self.write("folded", FOLDED))

    def test_a_chain_opens_with_right_or_space(self):
        self.press("g", "«800 80.0% - ├▾ …30 fan via link29»")
        self.press("Right k", "«800 80.0% - │▾ link29»\n800 80.0% - │▾ fan")

    def test_the_parent_of_a_row_is_the_last_link_of_its_chain(self):
        self.press("g BSpace", "«800 80.0% - ├▾ …29 link29 via link28»\n800 80.0% - │▾ fan")

    def test_the_rest_adds_up_and_opens(self):
        self.press("G k", "«280 28.0% 280 │└▸ 28 more: small12, …»")
        self.press("Enter j", "10 1.0% 10 │├· small12\n«10 1.0% 10 │├· small13»")

    def test_search_sees_through_folds_and_leaves_them_as_they_were(self):
        first = self.lines()
        self.press("/link17", "«800 80.0% - ├▾ …17 link17 via link16»")
        self.press("Escape")
        self.wait_until(lambda lines: lines == first)
        self.press("/small33 Enter", "«10 1.0% 10 │├· small33»\n270 27.0% 270 │└▸ 27 more: small12, …")

    def test_a_step_on_the_rest_opens_it_to_choose_from(self):
        for key in "fFdmcC":
            self.open("folded")
            self.press(f"G k {key}", "«10 1.0% 10 │├· small12»\n10 1.0% 10 │├· small13", bottom="That was 28 rows in one")
        self.press("j d", "99.0% left: ignore small13")
        self.press("G k", "«10 1.0% 10 │└· small39»")


class Commands(ScreenCase):
    def test_the_flat_pane_first_opens_at_its_top(self):
        self.open(self.write("p", "main;a;x 30\nmain;a;y 25\nmain;a;z 5\nlone 40\n"))
        self.press("2", "«40 40.0% 40.0% 40 40.0% lone»")

    def test_reports_lead_to_their_panes(self):
        self.open_shop()
        self.command("peek ^pars", "«24 24.0% 14 14.0% parse»\n─ called by ─")
        self.command("top", "«30 30.0% 30.0% 30 30.0% escape»")
        self.command("list load")
        self.expect_words("«5 Source»", "all load")
        self.command("peek absent", bottom="No function matches absent")

    def test_the_command_reproduces_the_selection_and_the_zoom(self):
        for keys, place in (("/read Enter n", "--cursor=main;serve;parse;read"), ("2 j j", "--cursor=write"),
                            ("k 4 Enter Down", "--zoom=render")):
            self.open_shop(size=(120, 24))
            self.press(keys)
            words = shlex.split(self.press("Y", bottom="q close")[2])
            self.assertIn(place, words)
            screen = [line for line in self.press("q", bottom="q quit")[2:] if "«" in line or "zoomed" in line]
            self.open(*words[1:], size=(120, 24))
            self.wait_until(lambda lines: set(screen) <= set(lines), screen)
