"""Files that are known but not read are named."""
import bz2
import gzip
import lzma
import shutil

from support import Case

FOLDED = b"main;work 3\n"


class Foreign(Case):
    def test_each_is_named(self):
        packed = gzip.compress(FOLDED)
        for content, words in [
            ("\n<!DOCTYPE html>\n<HTML><title>Sign in</title>\nError 401\n", "login"),
            ("<!DOCTYPE html><html><h1>Flame Graph</h1>", "flame graph drawn in HTML"),
            ('<?xml version="1.0"?>\n<svg version="1.1">', "SVG"),
            ('{"meta":{"interval":1},"threads":[{"samples":{"schema":{}}}]}', "raw Gecko"),
            ('{"string_table":["f"],"data":[{"debug_id":"0"}]}', "samply's list of symbols"),
            ('{\n  "error": {\n    "code": 403\n  }\n}\n', "error message"),
            ('{"snapshot":{"meta":{"node_fields":[]}},"nodes":[1,2]}', "heap snapshot"),
            ('{"resourceProfiles":[]}', "OTLP"),
            ('{"name":"package"}', "JSON, but"),
            (b"go 1.22 trace\0\0\0\1", "go tool trace"),
            (b"JAVA PROFILE 1.0.2\0\0\0\0\x08", "hprof"),
            (b"Nettrace\x14\0\0\0", "dotnet-trace convert"),
            (b"\0\0\1\0" + bytes(68) + b"\2\0\2\xc0", "ETL"),
            (lzma.compress(FOLDED), "xz -dc"),
            (bz2.compress(FOLDED), "bzip2 -dc"),
            (packed.decode(errors="replace"), "converted as text"),
            (packed.decode("cp437").encode("utf-16"), "converted as text"),
            ("# Samples: 4K of event 'cycles'\n# Overhead  Command  Symbol\n  9.00%  a  [.] f\n", "perf report"),
            ("Type: cpu\n      flat  flat%   sum%        cum   cum%\n 1s 9% 9% 1s 9%  f\n", "pprof printed"),
            ("Process: a [1]\nCrashed Thread: 0\nException Type:  EXC_CRASH\n", "crash report"),
            ("Process: a [1]\n----\n\nleaks Report Version: 4.0\n", "leaks"),
            (gzip.compress(b"\xcf\xfa\xed\xfe\x0c\0\0\1"), "Mach-O"),
            (b"MZ\x90\0\3\0", "Windows"),
            ("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 12\n", "git lfs pull"),
        ]:
            with self.subTest(words):
                self.assertIn(words, self.refusal(self.write("a", content)))

    def test_a_short_text_is_quoted(self):
        for content, quoted in [("upstream connect error\r\n  try again\n", '"upstream connect error try again"'),
                                ('{"error": "quota used up"}', "quota used up"),
                                ("no \x1b]0;title", r'"no \x1b]0;title"'),
                                ("é" * 400, '"' + "é" * 240 + '..."')]:
            self.assertIn(quoted, self.refusal(self.write("a", content)))
        for content in ["long prose. " * 200, b"\0\1secret"]:
            self.assertNotIn("It says", self.refusal(self.write("a", content)))

    def test_archives(self):
        self.write("in/a", FOLDED)
        for kind, words in [("zip", "zip archive"), ("gztar", "tar archive")]:
            self.assertIn(words, self.refusal(shutil.make_archive(self.folder / "a", kind, self.folder / "in")))


    def test_a_profile_that_mentions_one_still_opens(self):
        name = self.write("a", "<html>;render 2\n<html>;flame 1\n")
        self.assertEqual(self.stacks(name), {"<html>;render": 2, "<html>;flame": 1})
