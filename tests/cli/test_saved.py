"""Every text fixture gives the same figures however it was saved, packed or pasted."""
import gzip
import html
import re
import shutil
import subprocess

from optional import AnyFormatCase
from support import FIXTURES

TEXTS = sorted(FIXTURES.rglob("*.*.txt"))
BOM = "\ufeff"

# In these, any character may be part of a name, or a parser with its own rules reads the text.
VERBATIM = (".folded.txt", ".cpuprofile.txt", ".heapprofile.txt", ".speedscope.txt", "-xml.yourkit.txt",
            ".chrome.txt", ".firefox.txt")


def crlf(text):
    return text.replace("\n", "\r\n")


class SavedCase(AnyFormatCase):
    def figures(self, name, **options):
        return [self.table(report, name, **options) for report in ("--traces", "--top")]

    def assert_same(self, change, paths=TEXTS):
        self.assertGreater(len(paths), 10)
        for path in paths:
            with self.subTest(path.name):
                expected = self.figures(path)
                self.assertTrue(all(expected))
                self.assertEqual(self.figures(self.write("saved", change(path.read_text()))), expected)


class Saved(SavedCase):
    def test_crlf(self):
        self.assert_same(crlf)

    def test_cr_alone(self):
        self.assert_same(lambda text: text.replace("\n", "\r"))

    def test_byte_order_mark(self):
        self.assert_same(lambda text: BOM + text)

    def test_utf16_as_powershell_writes_it(self):
        self.assert_same(lambda text: (BOM + crlf(text)).encode("utf-16-le"))

    def test_utf16_big_endian(self):
        self.assert_same(lambda text: (BOM + text).encode("utf-16-be"))

    def test_blank_lines_first(self):
        self.assert_same(lambda text: "\n \r\n\n" + text)

    def test_no_final_newline(self):
        self.assert_same(lambda text: text.rstrip("\n"))

    def test_standard_input(self):
        for path in TEXTS:
            with self.subTest(path.name):
                self.assertEqual(self.figures("-", input=path.read_bytes()), self.figures(path))


class Packed(SavedCase):
    def pack(self, command, data):
        if not shutil.which(command[0]):
            self.skipTest(f"{command[0]} is not installed")
        return subprocess.run([*command, "-c"], input=data, capture_output=True, check=True).stdout

    def assert_same_after(self, *command):
        self.pack(command, b"")
        self.assert_same(lambda text: self.pack(command, text.encode()))

    def assert_whole_or_refused(self, *command):
        """Several blocks, and two files joined, are read whole. Any cut is refused."""
        lines = 1_000_000
        packed = self.pack(command, b"main;work 3\n" * lines)
        self.assertEqual(self.stacks(self.write("a", packed * 2)), {"main;work": 6 * lines})
        small = self.pack(command, b"main;work 3\nmain;rest 4\n")
        for cut in [packed[:-1], packed[:len(packed) // 2], *(small[:end] for end in range(13, len(small)))]:
            self.assertIn("cut short", self.refusal(self.write("a", cut)))

    def test_gzip_in_parts(self):
        self.assert_whole_or_refused("gzip")

    def test_pzstd(self):
        self.assert_whole_or_refused("pzstd", "-q")

    def test_zstd_with_a_long_window(self):
        self.assert_whole_or_refused("zstd", "--long=30")

    def test_legacy_lz4(self):
        self.assert_whole_or_refused("lz4", "-l")
        self.assertIn("damaged", self.refusal(self.write("a", b"\2\x21\x4c\x18\3\0\0\0\xff\xff\xff")))

    def test_gzip(self):
        self.assert_same(lambda text: gzip.compress(text.encode()))

    def test_gzip_of_utf16(self):
        self.assert_same(lambda text: gzip.compress((BOM + crlf(text)).encode("utf-16-le")))

    def test_zstd(self):
        self.assert_same_after("zstd")

    def test_lz4(self):
        self.assert_same_after("lz4")


class Pasted(SavedCase):
    DRESSED = [path for path in TEXTS if not path.name.endswith(VERBATIM)]

    def test_in_a_code_fence_among_prose(self):
        self.assert_same(lambda text: f"Seen on 2 machines:\n\n```text\n{text}```\n\nWell, 3 of us are stuck.\n")

    def test_indented_as_a_code_block(self):
        self.assert_same(lambda text: re.sub(r"(?m)^", "    ", text))

    def test_no_break_spaces(self):
        self.assert_same(lambda text: text.replace(" ", "\xa0"), self.DRESSED)

    def test_colour_codes(self):
        self.assert_same(lambda text: re.sub(r"(?m)^.+$", "\x1b[01;31m\x1b[K\\g<0>\x1b[m\x1b[K", text), self.DRESSED)

    def test_in_a_web_page(self):
        self.assert_same(lambda text: f"<pre><code>{html.escape(text)}</code></pre>\n", self.DRESSED)
