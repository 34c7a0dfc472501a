"""The browser on a dump of goroutines."""
from screen_case import ScreenCase

DUMP = """\
goroutine 1 [chan receive]:
main.wait(0x1)
\t/src/app/main.go:12 +0x20
main.main()
\t/src/app/main.go:30 +0x40

goroutine 7 [select]:
main.wait(0x1)
\t/src/app/main.go:15 +0x20
main.serve()
\t/src/app/serve.go:20 +0x20
created by main.main in goroutine 1
\t/src/app/main.go:28 +0x40
"""


class Goroutines(ScreenCase):
    def test_the_status_line_says_where_one_stands_if_that_is_one_line(self):
        self.open(self.write("dump", DUMP))
        self.press("g", "main.main main.go:30")
        self.press("j", "main.wait main.go:12")
        self.press("G", "main.wait main.go:15")
        self.press("2 g", "main.wait main.go")
        self.press("G", "main.serve serve.go:20")

    def test_an_explanation_counts_them_in_good_english(self):
        self.open("--pane=flat", self.write("dump", DUMP))
        self.press("G x")
        self.expect_words("Total 1 goroutine (50.0%)", "Self 0 goroutines (0%)")
