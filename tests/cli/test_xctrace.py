"""The XML that `xctrace export` writes."""
import re
import shlex

from optional import AnyFormatCase
from sample_states import modules, states
from support import FIXTURES

EXPORT = (FIXTURES / "apple" / "small.xctrace.txt").read_text()
MS = 1_000_000
STACKS = {"main;trace(Ray const&)": 2 * MS, "main;render+0x804": MS, "[no stack]": MS}


def table(columns, *rows):
    schema = "".join(f"<col><mnemonic>{column}</mnemonic></col>" for column in columns.split())
    return (f"<trace-query-result><node><schema>{schema}</schema>"
            + "".join(f"<row>{row}</row>" for row in rows) + "</node></trace-query-result>")


class Export(AnyFormatCase):
    def test_stacks(self):
        name = self.write("a", EXPORT)
        self.assertEqual(self.stacks(name), STACKS)
        self.assertEqual(sum(self.stacks("--metric=samples", name).values()), 4)
        info = self.info(name)
        self.assertEqual((info["format"], info["metric"], info["duration"]), ("xctrace", "cpu", str(10 * MS)))

    def test_labels_lines_and_modules(self):
        name = self.write("a", EXPORT)
        self.assertEqual(self.stacks("--tagfocus=thread=tiles", "--tagfocus=process=412", name),
                         {"main;render+0x804": MS})
        self.assertIn("scene.cpp:40", self.output("--top", "--by=lines", name))
        self.assertIn(("/usr/local/bin/render", 0x100000000, "0a1b2c3d000000000000000000000001"), modules(self, name))

    def test_later_forms_of_a_stack(self):
        tagged = EXPORT.replace("<backtrace", "<tagged-backtrace").replace("</backtrace", "</tagged-backtrace")
        nested = re.sub(r'(<tagged-backtrace id="\d+">)(.*)(</tagged)', r"\1<backtrace>\2</backtrace><uint64>0</uint64>\3",
                        tagged)
        for text in (tagged, nested):
            self.assertEqual(self.stacks(self.write("a", text)), STACKS)

    def test_addresses_alone_and_columns_in_another_order(self):
        name = self.write("a", table(
            "stack weight",
            '<backtrace fmt="f ← (2 other frames)"><text-addresses>16</text-addresses>'
            '<text-addresses id="1">32 48 0</text-addresses></backtrace><cycle-weight>700</cycle-weight>',
            '<backtrace fmt="0x40 ← (2 other frames)"><text-addresses>64</text-addresses>'
            '<text-addresses ref="1"/></backtrace><cycle-weight>90</cycle-weight>'))
        self.assertEqual(self.stacks(name), {"0x30;0x20;f": 700, "0x30;0x20;0x40": 90})
        self.assertEqual(self.info(name)["metric"], "cycles")

    def test_threads_that_wait_are_not_cpu_time(self):
        name = self.write("a", table("thread-state weight stack", *(
            f'<thread-state fmt="{state}"/><weight>{weight}</weight><backtrace><frame name="{leaf}"/></backtrace>'
            for state, weight, leaf in [("Running", 5, "work"), ("Blocked", 70, "mach_msg2_trap"),
                                        ("Blocked", 20, "__psynch_mutexwait"), ("Running", 3, "kevent")])))
        self.assertEqual(self.stacks("--metric=cpu", name), {"work": 5, "kevent": 3})
        self.assertEqual([self.info(name)[key] for key in ("metric", "total", "waiting")], ["wall", "98", "90"])
        self.assertEqual(states(self, name), {"running": 2, "idle": 1, "blocked": 1})

    def test_refusals(self):
        causes = {
            "line 7: truncated": EXPORT[:EXPORT.index("<sentinel")],
            "line 4: bad XML": EXPORT.replace("&amp;", "&"),
            "line 5: no <backtrace> above has the id 9": EXPORT.replace('<backtrace ref="8"', '<backtrace ref="9"'),
            'line 4: "-1" is not a number': EXPORT.replace(">1000000<", ">-1<"),
            "no row of this export has a stack": EXPORT.replace("frame", "call"),
            "time-profile": table("time cp-user-callstack", "<sample-time>1</sample-time><sentinel/>"),
            "second document": EXPORT + EXPORT,
        }
        for cause, text in causes.items():
            with self.subTest(cause):
                self.assertIn(cause, self.refusal(self.write("a", text)))


class Advice(AnyFormatCase):
    def command(self, name):
        return shlex.split(re.search("`(.*?)`", self.refusal(name))[1])

    def test_a_bundle(self):
        self.write("it's.trace/form.template", b"bplist00")
        self.assertEqual(self.command("it's.trace")[:6], [
            "xctrace", "export", "--input", "it's.trace", "--xpath",
            '/trace-toc/run[@number="1"]/data/table[@schema="time-profile"]'])

    def test_a_table_of_contents(self):
        name = self.write("a", '<trace-toc><run number="1"><data><table schema="cpu-profile"/></data></run></trace-toc>')
        self.assertIn('"cpu-profile"', self.command(name)[5])
