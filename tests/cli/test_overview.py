"""--threads and --summary."""
import random
from decimal import Decimal

from pprof_records import Profile
from support import FIXTURES, Case
from thread_dumps import CONDITION, DEADLOCK, HANG, LEAK, MAIN, MUTEX, QUEUE, sample_report


class Threads(Case):
    def rows(self, *args):
        return [tuple(row.values()) for row in self.table("--threads", *args)]

    def test_a_hang(self):
        self.assertEqual(self.rows(self.write("hang", HANG)), [
            ("1", "com.apple.main-thread (Thread_8)", "blocked", "on a mutex, in -[Doc save:]", "200"),
            ("1", "sync (Thread_6)", "blocked", "on another queue, in -[Sync flush]", "200"),
            ("1", "indexer (Thread_7)", "running", "in compare", "200"),
            ("5", "5 threads: worker", "idle", "on a condition variable, in work", "1000")])

    def test_hiding_the_call_that_waits_keeps_its_meaning(self):
        row = self.rows("--hide=psynch|pthread", self.write("hang", HANG))[0]
        self.assertEqual(row[2:4], ("blocked", "on a mutex, in -[Doc save:]"))

    def test_a_second_activity(self):
        name = self.write("a", sample_report([("tiles", {("wait", *CONDITION): 60, ("draw",): 40})]))
        self.assertEqual(self.rows(name)[0][2:4], ("idle", "on a condition variable, in wait; 40.0% running in draw"))

    def test_every_way_to_wait_for_events_is_named(self):
        for call in ("kevent", "__pselect_nocancel", "select$DARWIN_EXTSN$NOCANCEL", "sun.nio.ch.WEPoll.wait",
                     "sun.nio.ch.KQueueArrayWrapper.kevent0", "sun.nio.ch.Net.poll"):
            with self.subTest(call):
                row = self.rows(self.write("a", sample_report([("net", {("serve", call): 10})])))[0]
                self.assertEqual(row[2], "idle")
                self.assertRegex(row[3], "^for events")

    def test_goroutines(self):
        self.assertEqual(self.rows(self.write("leak", LEAK)), [
            ("1", "main goroutine", "blocked", "on a mutex, in main.credit", "1"),
            ("1899", "1,899 goroutines", "blocked",
             "on a channel send, in main.deliver, for up to 12 minutes, under main.leak", "1899"),
            ("1", "1 goroutine", "", "on a system call, in main.copy", "1"),
            ("1", "1 goroutine", "idle", "for a connection, in main.serve", "1")])
        self.assertIn("1,902 goroutines: 1,900 blocked, 1 idle, 1 unknown\n", self.output("--threads", "leak"))

    def test_those_that_wait_for_a_lock_come_before_the_other_blocked(self):
        lines = self.output("--threads", self.write("deadlock", DEADLOCK)).splitlines()
        self.assertEqual([line.split(", in ")[1].split(",")[0] for line in lines if ", in " in line][:4],
                         ["main.lookup", "main.charge", "main.restock", "main.loop0"])
        self.assertEqual(lines[-1], "300 wait for a lock; 2 wait elsewhere, and may hold it")

    def test_no_threads(self):
        self.assertEqual(self.rows(self.write("folded", "main;work 3\n")), [])
        self.assertIn("No sample in this view has a thread", self.output("--threads", "folded"))

    def test_every_thread_and_sample_is_in_one_row(self):
        chance = random.Random(5)
        for _ in range(20):
            threads = [(chance.choice(["", "io", "pool-1", "pool-2"]),
                        {(chance.choice("abc"), *chance.choice([MUTEX, CONDITION, QUEUE, []])): chance.randint(1, 9)
                         for _ in range(3)}) for _ in range(chance.randint(1, 30))]
            rows = self.table("--threads", self.write("a", sample_report(threads)))
            self.assertEqual(sum(int(row["count"]) for row in rows), len(threads))
            self.assertEqual(sum(Decimal(row["weight"]) for row in rows),
                             sum(sum(stacks.values()) for _, stacks in threads))


class Summary(Case):
    def words(self, *args):
        return [" ".join(line.split()) for line in self.output("--summary", *args).splitlines()]

    def test_a_hang(self):
        lines = self.words(self.write("hang", HANG))
        for line in ["process: Editor [7]", "8 threads: 2 blocked, 1 running, 5 idle",
                     "200 12.5% blocked com.apple.main-thread (Thread_8) on a mutex, in -[Doc save:]",
                     "110 55.0% compare (Editor)", "110 55.0% compare < scan",
                     "200 12.5% __psynch_mutexwait < _pthread_mutex_firstfit_lock_slow < -[Doc save:] < main"]:
            self.assertIn(line, lines)

    def test_it_is_short_whatever_the_profile(self):
        def deep(name):
            return [f"{name}_{depth}_{'x' * 90}" for depth in range(40)]
        threads = [(f"{'n' * 300}{chr(97 + i)}", {(*deep(f"f{i}"), *(MUTEX if i % 2 else [])): 50}) for i in range(20)]
        name = self.write("a", sample_report([(MAIN, {("main",): 5}), *threads]))
        text = self.output("--summary", *[f"--hide=absent{i}" for i in range(9)], name).splitlines()
        self.assertTrue(40 < len(text) <= 50, len(text))
        self.assertLessEqual(max(map(len, text)), 160)

    def test_every_format(self):
        for path in sorted(FIXTURES.glob("*/small.*")):
            with self.subTest(path.name):
                lines = self.words(path)
                self.assertLessEqual(len(lines), 50)
                self.assertTrue(any(line.startswith("Health") for line in lines))

    def test_own_code_is_charged_with_its_libraries(self):
        path = self.write("p", "main.main;main.clone;runtime.mallocgc 40\nmain.main;main.clone;runtime.memmove 30\nmain.main;main.rank 30\n")
        self.assertIn("70 70.0% main.clone", self.words(path))

    def test_functions_and_paths_have_their_hottest_lines(self):
        profile = Profile("samples/count")
        for stack, count in (("main@/s/m.c@5;work@/s/w.c@10", 30), ("main@/s/m.c@6;work@/s/w.c@11", 20),
                             ("main@/s/m.c@7;work@/s/w.c@11", 20), ("main@/s/m.c@8;rest@/s/r.c@0", 28), ("main@/s/m.c@9", 2)):
            profile.stack(stack, count)
        lines = self.words(self.write("p", bytes(profile)))
        for line in ("70 70.0% work at w.c:11", "28 28.0% rest", "2 2.0% main at m.c:9",
                     "70 70.0% work at w.c:11 < main at m.c:5", "28 28.0% rest < main at m.c:8"):
            self.assertIn(line, lines)
        self.assertIn("40 40.0% work w.c:11", self.words("--by=lines", "p"))

    def test_a_blocked_stack_has_the_lines_of_own_code(self):
        self.assertIn("1 0.1% sync.(*Mutex).Lock < main.credit at a.go:3 < main.main at a.go:3",
                      self.words(self.write("leak", LEAK)))

    def test_it_has_no_tsv(self):
        self.assertIn("only text", self.refusal("--summary", "--format=tsv", self.write("hang", HANG)))
