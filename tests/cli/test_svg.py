"""--export=svg."""
import unittest
from collections import namedtuple
from xml.etree import ElementTree

from pprof_records import profile_of
from support import Case
from thread_dumps import HANG

SVG = "{http://www.w3.org/2000/svg}"
Box = namedtuple("Box", "x y width fill label tip")


class FlameGraph(Case):
    def draw(self, *args):
        """{name: Box}"""
        self.root = ElementTree.fromstring(self.output("--export=svg", *args).encode())
        boxes = {}
        for group in self.root.iter(SVG + "g"):
            name, _, tip = group.findtext(SVG + "title").partition("\n")
            rect = group.find(SVG + "rect")
            boxes[name] = Box(*(float(rect.get(key)) for key in ("x", "y", "width")), rect.get("fill"),
                              group.findtext(SVG + "text"), tip)
        return boxes

    def test_boxes_are_in_proportion_under_their_callers(self):
        boxes = self.draw(self.write("p", "main;a;b 25\nmain;a 25\nmain;c 40\nmain 10\n"))
        self.assertEqual({name: (box.x, box.width) for name, box in boxes.items()},
                         {"all": (10, 1200), "main": (10, 1200), "a": (10, 600), "b": (10, 300), "c": (610, 480)})
        self.assertTrue(boxes["main"].y < boxes["a"].y == boxes["c"].y < boxes["b"].y < float(self.root.get("height")))
        self.assertEqual(boxes["a"].tip, "total 50, 50.0%\nself 25, 25.0%")

    def test_steps_apply_and_are_named(self):
        self.assertEqual(set(self.draw(self.write("p", "m;a 1\nm;b 1\n"), "--focus=a")), {"all", "m", "a"})
        self.assertIn("Steps: focus a", list(self.root.itertext()))
        self.assertEqual(set(self.draw("p", "--focus=absent")), {"all"})

    def test_a_comparison_shows_what_grew_shrank_came_and_went(self):
        boxes = self.draw("--diff", self.write("old", "up 1000\ndown 3000\nsame 1000\ngone 1000\n"),
                          self.write("new", "up 3000\ndown 1000\nsame 1000\nfresh 1000\n"))
        self.assertEqual({box.label for box in boxes.values()}, 
                         {"all", "▲up +33.3%", "▼down -33.3%", "same", "▼gone -16.7%", "▲fresh"})
        self.assertEqual((boxes["up"].fill[:3], boxes["down"].fill[-2:], boxes["same"].fill), ("#ff", "ff", "#d4d4d4"))
        self.assertIn("total +2,000, +33.3%, from 1,000 to 3,000", boxes["up"].tip)

    def test_inverted(self):
        boxes = self.draw("--invert", self.write("p", "a;leaf 30\nb;leaf 20\nc 50\n"))
        self.assertEqual({name: box.width for name, box in boxes.items()}, {"all": 1200, "leaf": 600, "a": 360, "b": 240, "c": 600})
        self.assertTrue(boxes["leaf"].y == boxes["c"].y < boxes["a"].y)
        self.assertIn("Inverted", "".join(self.root.itertext()))

    def test_order_and_shares_follow_the_options(self):
        self.write("p", "m;a 1\nm;b 3\nother 4\n")
        boxes = self.draw("p", "--focus==m", "--sort=name", "--relative")
        self.assertEqual((boxes["a"].x, boxes["a"].label), (10, "a 25.0%"))
        self.assertEqual(self.draw("p", "--focus==m")["a"].label, "a 12.5%")

    def test_drop_negative_keeps_the_way_to_what_grew(self):
        boxes = self.draw("-drop_negative", "--diff", self.write("old", "m 9\nm;up 1\nm;down 5\n"), self.write("new", "m;up 2\n"))
        self.assertEqual(set(boxes), {"all", "m", "up"})

    def test_waiting_is_not_drawn_as_work(self):
        boxes = self.draw(self.write("hang", HANG))
        self.assertEqual(boxes["__psynch_mutexwait"].fill, "#bcd4e6")
        self.assertNotEqual(boxes["compare"].fill, "#bcd4e6")

    def test_names_stay_text(self):
        name = "</text><script>alert(1)</script>&amp]]>\x01\ufffe"
        boxes = self.draw(self.write("<p>", profile_of({name: 1})))
        self.assertIn(name[:-2] + "\\x01\\ufffe", boxes)
        self.assertEqual({element.tag.removeprefix(SVG) for element in self.root.iter()},
                         {"svg", "style", "rect", "text", "g", "title"})

    def test_labels_fit_and_slivers_are_left_out(self):
        name = "a_very_long_name_" * 5
        boxes = self.draw(self.write("p", f"wide 90000\n{name} 9999\nsliver 1\n"))
        self.assertNotIn("sliver", boxes)
        self.assertEqual(boxes[name].label, name[:13] + "..")

    def test_a_deep_stack(self):
        self.assertEqual(len(self.draw(self.write("p", ";".join(f"f{i}" for i in range(5000)) + " 1\n"))), 5001)

    def test_negative_values_are_refused(self):
        self.assertIn("negative", self.refusal("--export=svg", self.write("p", profile_of({"a": -1, "b": 2}))))


if __name__ == "__main__":
    unittest.main()
