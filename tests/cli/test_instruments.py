"""Call trees copied from Instruments."""
import re

from support import FIXTURES, Case

COPY = (FIXTURES / "apple" / "render.instruments.txt").read_text(encoding="utf-8")

STACKS = {"main": 2_000_000, "main;trace(int)": 899_500_000, "main;trace(int);sqrt": 500_000,
          "main;-[Image save]": 331_000_000}


class DeepCopy(Case):
    def test_self_is_the_stated_one_within_rounding(self):
        self.assertEqual(self.stacks(self.write("a", COPY)), STACKS)

    def test_rows_left_out_count_for_their_caller(self):
        text = COPY + "1.00 ms    0.0%\t1.00 ms\t \t    write\n"
        self.assertEqual(self.top(self.write("a", text))["-[Image save]"],
                         (330_000_000, 331_000_000))

    def test_process_and_thread_are_labels(self):
        rows = self.table("--traces", self.write("a", COPY))
        self.assertEqual({row["labels"] for row in rows},
                         {"process=render (412), thread=Main Thread  0x385"})

    def test_other_spellings(self):
        copies = {
            "decimal comma": COPY.replace(".", ","),
            "version 16": COPY.replace("\t\tSymbol Name", "\tSymbol Names").replace("\t \t", "\t")
            .replace("s  ", "s\u2007\u2007"),
            "another column": COPY.replace("\n", "\tLibrary\n"),
            "padded cells": re.sub(r"(?m)^(.*?)\t(.*?)\t", lambda cells: f"{cells[1]:>24}\t{cells[2]:<14}\t", COPY),
            "no blank cell": COPY.replace("\t \t", "\t"),
            "more tabs": COPY.replace("%\t", "%\t\t"),
            "share in its own cell": re.sub(r" +([\d.]+%)", r"\t\1", COPY),
            "blank before the sign": COPY.replace(".", ",").replace("%", " %"),
            "grouped digits": COPY.replace("900.00 ms", "900 000.00 µs"),
            "prose": f"Slow:\n```\n{COPY}```\nAny ideas?\n",
        }
        for kind, text in copies.items():
            with self.subTest(kind):
                self.assertEqual(self.stacks(self.write("a", text)), STACKS)

    def test_allocations(self):
        name = self.write("a", "Bytes Used\tCount\t\tSymbol Name\n"
                               "   1.50 MB     100.0%\t1,200\t \tmain\n"
                               "   1.50 MB     100.0%\t1,199\t \t malloc\n")
        self.assertEqual(self.top(name)["malloc"], (1572864, 1572864))
        self.assertEqual(self.top(name, "--metric=objects")["main"], (1, 1200))

    def test_cycles(self):
        name = self.write("a", "Weight\tSelf Weight\t\tSymbol Name\n"
                               "2.50 Mc  100.0%\t-\t \tmain\n532 cycles  0.0%\t532 cycles\t \t f\n")
        self.assertEqual(self.top(name)["main"], (2_499_468, 2_500_000))

    def test_several_copies_add_up(self):
        self.assertEqual(self.stacks(self.write("a", COPY + COPY)), {stack: 2 * ns for stack, ns in STACKS.items()})

    def test_cut_short(self):
        name = self.write("a", COPY[:COPY.index("ace(int)")])
        self.assertIn("cut short", self.info(name))
        self.assertEqual(set(self.top(name)), {"main"})
        whole = COPY.replace("\t31.00 ms", "\t331.00 ms").rstrip()
        self.assertNotIn("cut short", self.info(self.write("a", whole)))

    def test_refusals(self):
        causes = {
            "tabs": COPY.expandtabs(),
            "no row": COPY[:COPY.index("\n")] + COPY[COPY.index("\n"):].expandtabs(),
            "line 3: this row is more than": re.sub(r"\t +", "\t", COPY),
            "blanks before the symbols": re.sub(r"\t +", "\t ", COPY),
            "line 7: this row": COPY.replace(" -[Image", "  -[Image"),
            "line 5: cannot read": COPY.replace("900.00 ms", "900.00 furlongs"),
            "inverted": "Weight\tSelf Weight\t\tSymbol Name\n"
                        "5.00 ms  100.0%\t5.00 ms\t \tsqrt\n5.00 ms  100.0%\t0 s\t \t main\n",
        }
        for cause, text in causes.items():
            with self.subTest(cause):
                self.assertIn(cause, self.refusal(self.write("a", text)))
