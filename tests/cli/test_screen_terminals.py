"""The browser on each kind and size of terminal."""
import re
import unicodedata

from screen_case import SHOP, ScreenCase
from support import NCPROF

SIZES = [(40, 10), (80, 24), (200, 60)]
SETTINGS = [{}, {"LC_ALL": "C"}, {"NO_COLOR": "1"}]
ROWS = {"1": r"«\W*30 .*escape *»", "2": r"«\W*30 .*escape *»", "3": r"«\W*30 .*escape *»", "4": r"«.escape",
        "5": r"all escape", "6": r"«\W*30 .*stack 1 of 1"}


class EveryPane:
    def check_panes(self, size, ascii_only, plain):
        for key, row in ROWS.items():
            self.press(key)
            lines = self.wait_until(lambda lines: f"« {key} " in lines[1] and "q quit" in lines[-1]
                                    and re.search(row, "\n".join(lines)), row)
            self.assertEqual(len(lines), size[1])
            if ascii_only:
                self.assertTrue(re.sub("[«»]", "", "".join(lines)).isascii(), lines)
            coloured = re.search(r"\x1b\[(\d+;)*[34][0-8][;m]", self.pane("capture-pane", "-p", "-e"))
            self.assertEqual(not coloured, plain)

    def test_in_each_locale_and_size(self):
        for settings in SETTINGS:
            self.open_shop(TERM=self.terminal, **settings)
            for size in SIZES:
                with self.subTest(size=size, **settings):
                    self.resize(*size)
                    self.check_panes(size, "LC_ALL" in settings or self.terminal in ("linux", "vt100"),
                                     "NO_COLOR" in settings or self.terminal == "vt100")
            self.press("1 Down End Home Down")
            self.wait_until(lambda lines: re.search("«.*serve", "\n".join(lines)))


class Xterm(EveryPane, ScreenCase):
    terminal = "xterm-256color"


class Screen(EveryPane, ScreenCase):
    terminal = "screen"


class Linux(EveryPane, ScreenCase):
    terminal = "linux"


class Vt100(EveryPane, ScreenCase):
    terminal = "vt100"


class Display(ScreenCase):
    def test_wide_and_combining_characters_line_up(self):
        names = ["plain", "解析する", "cafe\u0301", "漢" * 60, "x" + "漢" * 60]
        self.open(self.write("p", "".join(f"main;{name} 20\n" for name in names)))
        lines = self.press("g", "20 20.0% 20 └· 解析する")

        def width(text):
            return sum(0 if unicodedata.combining(c) or c in "«»" else
                       1 + (unicodedata.east_asian_width(c) == "W") for c in text)
        cut = [line.rstrip() for line in lines[3:9] if "漢" in line]
        self.assertEqual([(line[-1], width(line) in (79, 80)) for line in cut], [("…", True)] * 2)
        self.open(self.write("q", "".join(f"{name};leaf;{name}2 20\n" for name in names[:4])))
        self.press("/leaf Enter")
        lines = self.wait_until(lambda lines: "".join(lines[-6:-2]).count("25.0%") == 8)
        self.assertEqual(len({width(line[:line.rindex("25.0%")]) for line in lines[-6:-2]}), 1)

    def test_ascii_on_request(self):
        self.open("--ascii", self.write("p", "main;naïve 100\n"))
        self.assertTrue(re.sub("[«»]", "", "".join(self.lines())).isascii())

    def test_shrinking_to_nothing_and_back(self):
        self.open_shop()
        first = self.lines()
        self.resize(1, 1)
        self.press("j k")
        self.resize(20, 4)
        self.expect_words("escape»")
        self.resize(80, 24)
        self.wait_until(lambda lines: lines == first)

    def test_suspending_gives_the_shell_its_screen_back(self):
        self.write("shop", SHOP)
        self.launch("sh", "-i", PS1="ready>", PROGRAM=NCPROF)
        self.expect("ready>")
        self.press('"$PROGRAM" Space shop Enter', bottom="q quit")
        self.press("C-z")
        self.expect_words("Stopped", '"$PROGRAM" shop')
        self.press("echo Space $((6*7)) Enter", "42")
        self.press("fg Enter", "«30 30.0% 30 30.0% │││├· escape»", "q quit")
        self.press("Down", "«20 20.0% 20 20.0% │││└· write»")
