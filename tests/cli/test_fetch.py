"""ncprof-fetch, against servers on 127.0.0.1. No test names any other host."""
import base64
import csv
import gzip
import json
import os
import re
import resource
import shutil
import signal
import socket
import ssl
import subprocess
import threading
import unittest
from pathlib import Path

from loopback import Reply, Server
from support import NCPROF, ROOT, Case

FETCH = Path(NCPROF).with_name("ncprof-fetch")
TOKEN = "ya29.not-a-real-token_0123456789"
HEADINGS = "File,Name,ProfileType,Target,Duration,Labels,Zone,Version,StartTime".split(",")
NOW = {"Retry-After": "0"}


def contents(number):
    return gzip.compress(f"main;work{number} {number}\n".encode(), mtime=0)


def profile(number, **changes):
    return {"name": f"projects/demo/profiles/{number}", "profileType": "CPU", "duration": "10s",
            "deployment": {"target": "checkout", "labels": {"zone": "us-east1-c", "version": "1.2"}},
            "profileBytes": base64.b64encode(contents(number)).decode(),
            "startTime": "2024-01-02T03:04:05Z", **changes}


def page(*profiles, **more):
    listed = [profile(item) if isinstance(item, int) else item for item in profiles]
    return Reply(json.dumps({"profiles": listed, **more} if listed else more).encode())


def refusal(status, message="no", **headers):
    error = {"code": status, "message": message, "status": "REFUSED"}
    return Reply(json.dumps({"error": error}).encode(), status, headers)


@unittest.skipUnless(FETCH.exists(), "ncprof-fetch needs libcurl and jansson")
class FetchCase(Case):
    def setUp(self):
        super().setUp()
        # Only this PATH, so that a real gcloud is never found.
        self.environment = {"PATH": str(self.folder / "bin"), "NCPROF_TOKEN": TOKEN}
        self.environment |= {key: value for key, value in os.environ.items() if "SAN_OPTIONS" in key}

    def fetch(self, *args, status=0, **options):
        """Returns what it said on standard error, and keeps standard output in self.body."""
        done = subprocess.run([FETCH, *map(str, args)], cwd=self.folder, env=self.environment,
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=120, **options)
        said = done.stderr.decode()
        self.assertEqual(done.returncode, status, said)
        self.assertNotIn(TOKEN[:16], said)
        self.assertNotIn("\x1b", said)
        self.body = done.stdout
        return said


class CloudCase(FetchCase):
    def setUp(self):
        super().setUp()
        self.out = self.folder / "new" / "out"
        self.pages = {"": page(1, 2, nextPageToken="b+/=="), "b+/==": page(nextPageToken="c"),
                      "c": page(3, 4, nextPageToken="d"), "d": page(5)}
        self.faults = {}  # by page token: replies to give first
        self.server = Server(self, self.answer)

    def answer(self, request):
        token = request.query.get("pageToken", "")
        return self.faults[token].pop(0) if self.faults.get(token) else self.pages[token]

    def arguments(self):
        return ["cloud", "--project", "demo", "-o", self.out, "--endpoint", self.server.url]

    def cloud(self, *args, **options):
        self.server.requests.clear()
        return self.fetch(*self.arguments(), *args, **options)

    def asked(self):
        return [request.query.get("pageToken", "") for request in self.server.requests]

    def rows(self):
        with open(self.out / "metadata.csv", newline="", encoding="utf-8-sig") as file:
            headings, *rows = csv.reader(file)
        self.assertEqual(headings, HEADINGS)
        return [dict(zip(headings, row, strict=True)) for row in rows]

    def assert_holds(self, *numbers):
        """Each of these profiles once, under its own row, and no other file."""
        rows = self.rows()
        self.assertEqual(sorted((row["Name"], (self.out / row["File"]).read_bytes()) for row in rows),
                         [(f"projects/demo/profiles/{number}", contents(number)) for number in numbers])
        self.assertEqual(set(os.listdir(self.out)) - {".ncprof-fetch", "metadata.csv"},
                         {row["File"] for row in rows})


class Download(CloudCase):
    def test_follows_every_page_even_an_empty_one(self):
        said = self.cloud()
        self.assert_holds(1, 2, 3, 4, 5)
        self.assertEqual(self.asked(), ["", "b+/==", "c", "d"])
        self.assertIn("page 3: 2 listed, 4 in the folder", said)
        self.assertIn("holds 5 profiles, 5 new", said)
        self.assertEqual(sorted(os.listdir(self.out)),
                         ["metadata.csv"] + [f"profile00000{n}.pb.gz" for n in range(1, 6)])
        for request in self.server.requests:
            self.assertEqual(request.path, "/v2/projects/demo/profiles")
            self.assertEqual(request.query["pageSize"], "1000")
            self.assertEqual(request.headers["authorization"], f"Bearer {TOKEN}")
            self.assertNotIn("x-goog-user-project", request.headers)

    def test_options_reach_the_server(self):
        self.cloud("--page-size=7", "--page-token=c", "--quota-project=example.com:payer", "--project=a/b?c")
        self.assert_holds(3, 4, 5)
        request = self.server.requests[0]
        self.assertEqual(request.path, "/v2/projects/a%2Fb%3Fc/profiles")
        self.assertEqual(request.query, {"pageSize": "7", "pageToken": "c"})
        self.assertEqual(request.headers["x-goog-user-project"], "example.com:payer")

    def test_metadata(self):
        self.pages = {"": page(
            profile(1, duration="10.012s", labels={"x": 'a,"b"', "instance": "pod"}),
            profile(2, duration="0.5s", profileType=7, deployment={"labels": {"region": "eu"}}))}
        self.cloud()
        first, second = self.rows()
        self.assertEqual(json.loads(first.pop("Labels")), {"x": 'a,"b"', "instance": "pod"})
        self.assertEqual(list(first.values()), [
            "profile000001.pb.gz", "projects/demo/profiles/1", "CPU", "checkout",
            "seconds:10 nanos:12000000", "us-east1-c", "1.2", "2024-01-02T03:04:05Z"])
        self.assertEqual(list(second.values())[2:8],
                         ["HEAP_ALLOC", "", "nanos:500000000", "null", "eu", ""])

    def test_both_base64_alphabets_with_or_without_padding(self):
        payloads = [b"\xfb\xff\xfe" * 2 + b"\xff" * extra for extra in range(3)]
        spellings = [encode(payload).decode().rstrip(strip) for payload in payloads
                     for encode in (base64.b64encode, base64.urlsafe_b64encode) for strip in ("", "=")]
        self.pages = {"": page(*(profile(n, profileBytes=text) for n, text in enumerate(spellings)))}
        self.cloud()
        self.assertEqual([(self.out / row["File"]).read_bytes() for row in self.rows()],
                         [payload for payload in payloads for _ in range(4)])

    def test_a_project_without_profiles(self):
        self.pages = {"": page()}
        self.assertIn("holds 0 profiles", self.cloud())
        self.assert_holds()

    def test_the_servers_text_is_no_path_formula_or_escape(self):
        self.pages = {"": page(profile(
            1, name="../../escape", profileType="@SUM(A1)", startTime=" -1+2", labels={"seen": TOKEN},
            deployment={"target": "=1+1", "labels": {"zone": "a\nb\x1b[2J", "version": "+3"}}))}
        self.cloud()
        row, = self.rows()
        self.assertEqual([row[key] for key in ("ProfileType", "Target", "Zone", "Version", "StartTime")],
                         ["'@SUM(A1)", "'=1+1", "a\\nb\\x1b[2J", "'+3", "'-1+2"])
        self.assertNotIn(TOKEN, row["Labels"])
        self.assertEqual({path.name for path in self.folder.rglob("*") if path.is_file()},
                         {"metadata.csv", "profile000001.pb.gz"})

    def test_ncprof_opens_the_folder(self):
        self.cloud()
        self.assertEqual(self.stacks(self.out, "--select=service=checkout", "--select=zone=us-east1-c"),
                         {f"main;work{n}": n for n in range(1, 6)})


class Faults(CloudCase):
    def test_unavailable_and_a_cut_reply_are_tried_again(self):
        self.faults["c"] = [refusal(503, **NOW), Reply(self.pages["c"].body, 200, NOW, cut_at=40)]
        self.assertIn("HTTP 503", self.cloud())
        self.assertEqual(self.asked().count("c"), 3)
        self.assert_holds(1, 2, 3, 4, 5)

    def test_backs_off_when_the_server_names_no_time(self):
        self.faults["d"] = [refusal(503)]
        self.assertIn("trying again in 0.5s", self.cloud())

    def test_trying_again_ends(self):
        self.pages[""] = refusal(503, **NOW)
        self.assertIn("still unavailable", self.cloud(status=1))
        self.assertEqual(len(self.asked()), 5)

    def test_refusals_stop_at_once_with_their_cause(self):
        for status, advice in (401, "expired"), (403, "profiles.list"), (429, "quota"), (404, "failed"):
            self.pages[""] = refusal(status, f"because \x1b[31m of\n{'.' * 260}{TOKEN}")
            said = self.cloud(status=1)
            self.assertRegex(said, f"{advice}.*HTTP {status}: REFUSED: because .* of ")
            self.assertEqual(len(self.asked()), 1)

    def test_replies_that_are_no_listing(self):
        for body in (b"", b"<html>Sign in</html>", b'{"profiles": [', b"[]", b'{"profiles": 3}', b"[" * 10**5,
                     b'{"status": "ok"}'):
            self.pages[""] = Reply(body)
            self.assertIn("the reply is not", self.cloud(status=1))

    def test_a_403_is_blamed_on_its_own_cause(self):
        def forbidden(reason):
            return json.dumps({"error": {"status": "PERMISSION_DENIED", "details": [{"reason": reason}]}}).encode()

        for body, advice in [(forbidden("SERVICE_DISABLED"), "services enable"),
                             (forbidden("USER_PROJECT_DENIED"), "quota project"),
                             (forbidden("ACCESS_TOKEN_SCOPE_INSUFFICIENT"), "scope"),
                             (forbidden("SOMETHING_NEW"), "was refused"),
                             (refusal(403, "The API has not been used before or it is disabled").body, "turned off"),
                             (b"<html><title>Blocked</title>", "proxy")]:
            self.pages[""] = Reply(body, 403)
            said = self.cloud(status=1)
            self.assertIn(advice, said)
            self.assertNotIn("profiles.list", said)
        self.pages[""] = Reply(forbidden("IAM_PERMISSION_DENIED"), 403)
        self.assertIn("profiles.list", self.cloud(status=1))

    def test_pages_that_bring_nothing_further_end(self):
        for listed in [], [1]:
            self.server.answer = lambda request: page(*listed, nextPageToken=request.query.get("pageToken", "") + "x")
            self.assertIn("100 pages in a row", self.cloud(status=1))
            self.assertEqual(len(self.asked()), 100 + len(listed))

    def test_any_escape_of_json_is_read(self):
        labels = {"a\0": "\0", "half": "\ud83d \ude00", "whole": "\U0001f600", "spelled": "\\u0000"}
        self.pages = {"": page(profile(1, labels=labels), 2)}
        self.cloud()
        self.assert_holds(1, 2)
        self.assertEqual(json.loads(self.rows()[0]["Labels"]),
                         {"a\ufffd": "\ufffd", "half": "\ufffd \ufffd", "whole": "\U0001f600", "spelled": "\\u0000"})

    def test_a_lasting_gap_does_not_hold_later_pages_back(self):
        self.pages[""] = page(1, 2, skippedProfiles=1, nextPageToken="b+/==")
        self.server.answer = lambda request: self.answer(request) if len(self.asked()) <= 2 else refusal(429)
        self.cloud(status=1)
        self.cloud(status=1)
        self.assertEqual(self.asked(), ["c", "d", ""])
        self.assert_holds(1, 2, 3, 4, 5)

    def test_pages_in_a_circle(self):
        self.pages["d"] = page(5, nextPageToken="c")
        self.assertIn("circle", self.cloud(status=1))
        self.assert_holds(1, 2, 3, 4, 5)

    def test_unusable_profiles_are_reported_and_the_rest_saved(self):
        self.pages = {"": page(profile(1, profileBytes="not base64!"), 2, {"name": "empty"})}
        self.assertIn("2 profiles could not be saved", self.cloud(status=1))
        self.assert_holds(2)

    def test_skipped_profiles_are_reported_and_asked_for_again(self):
        self.faults = {"c": [page(3, skippedProfiles=1, nextPageToken="d")], "d": [refusal(429)]}
        self.assertIn("skipped 1 profile ", self.cloud(status=1))
        self.assertNotIn("skipped", self.cloud())
        self.assert_holds(1, 2, 3, 4, 5)

    def test_a_folder_of_another_program_is_left_alone(self):
        theirs = "File,Name,ProfileType,Target,Duration,Labels\n"
        self.write("new/out/metadata.csv", theirs)
        self.assertIn("another program", self.cloud(status=1))
        self.assertEqual((self.out / "metadata.csv").read_text(), theirs)


class Resume(CloudCase):
    def test_goes_on_from_the_page_that_failed(self):
        self.faults["d"] = [refusal(429)]
        self.assertIn("the same command resumes", self.cloud(status=1))
        self.assertIn("1 new", self.cloud())
        self.assertEqual(self.asked(), ["d"])
        self.assert_holds(1, 2, 3, 4, 5)

    def test_after_a_kill_and_never_two_at_once(self):
        reached, released = threading.Event(), threading.Event()
        self.addCleanup(released.set)

        def stall(request):
            if request.query.get("pageToken") == "d":
                reached.set()
                released.wait()
            return self.answer(request)

        self.server.answer = stall
        with subprocess.Popen([FETCH, *self.arguments()], env=self.environment,
                              stderr=subprocess.DEVNULL) as first:
            try:
                self.assertTrue(reached.wait(120))
                self.assertIn("another ncprof-fetch", self.cloud(status=1))
            finally:
                first.kill()
        released.set()
        self.cloud()
        self.assert_holds(1, 2, 3, 4, 5)

    def test_after_a_full_disk_at_any_byte(self):
        for room in range(40, 600, 37):
            shutil.rmtree(self.out, ignore_errors=True)
            self.cloud(status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
            self.cloud()
            self.assert_holds(1, 2, 3, 4, 5)

    def test_max_profiles_stops_inside_a_page_and_loses_nothing(self):
        self.assertIn("--max-profiles", self.cloud("--max-profiles=3", "--page-size=2"))
        self.assert_holds(1, 2, 3)
        self.cloud("--page-size=2")
        self.assertEqual(self.asked(), ["c", "d"])
        self.assert_holds(1, 2, 3, 4, 5)

    def test_a_bookmark_serves_only_its_own_listing(self):
        self.cloud("--max-profiles=3", "--page-size=2")
        self.cloud("--page-size=3")
        self.assertEqual(self.asked()[0], "")
        self.assert_holds(1, 2, 3, 4, 5)

    def test_an_expired_bookmark(self):
        self.faults["c"] = [refusal(401), refusal(400)]
        self.cloud(status=1)
        self.cloud()
        self.assertEqual(self.asked(), ["c", "", "b+/==", "c", "d"])
        self.assert_holds(1, 2, 3, 4, 5)

    def test_a_later_run_adds_what_is_new_or_was_deleted(self):
        self.cloud()
        (self.out / "profile000002.pb.gz").unlink()
        metadata = self.out / "metadata.csv"
        metadata.write_bytes(b"\xef\xbb\xbf" + metadata.read_bytes().strip().replace(b"\n", b"\r\n"))
        self.pages["d"] = page(6, 1)
        self.assertIn("2 new", self.cloud())
        self.assert_holds(1, 2, 3, 4, 5, 6)

    def test_profiles_without_names_are_told_apart(self):
        self.pages = {"": page(profile(1, name=""), profile(2, name=""))}
        self.assertIn("holds 2 profiles, 2 new", self.cloud())
        self.assertIn("holds 2 profiles, 0 new", self.cloud())


class Token(CloudCase):
    def gcloud(self, script):
        del self.environment["NCPROF_TOKEN"]
        self.write("bin/gcloud", f"#!/bin/sh\n{script}\n")
        (self.folder / "bin/gcloud").chmod(0o755)

    def test_from_gcloud(self):
        self.gcloud(f'[ "$*" = "auth print-access-token" ] && echo {TOKEN}')
        self.cloud("--max-profiles=3")
        self.assertEqual(self.server.requests[0].headers["authorization"], f"Bearer {TOKEN}")
        for path in self.out.iterdir():
            self.assertNotIn(TOKEN.encode(), path.read_bytes())

    def test_gcloud_fails(self):
        self.gcloud("echo 'Please log in' >&2; exit 1")
        self.assertIn("Please log in", self.cloud(status=1))

    def test_none_to_be_had(self):
        del self.environment["NCPROF_TOKEN"]
        self.assertIn("set NCPROF_TOKEN", self.cloud(status=1))
        self.assertEqual(self.asked(), [])

    def test_must_be_one_word(self):
        self.environment["NCPROF_TOKEN"] = f"{TOKEN}\r\nX-Extra: 1"
        self.assertIn("one word", self.cloud(status=1))
        self.assertEqual(self.asked(), [])

    def test_is_not_an_option(self):
        self.assertIn("unknown option '--token'", self.cloud(f"--token={TOKEN}", status=2))

    def test_follows_no_redirect_to_another_origin(self):
        other = Server(self, lambda request: page(1))
        self.pages[""] = Reply(status=302, headers={"Location": f"{other.url}/?echo={TOKEN}"})
        self.assertIn("another host", self.cloud(status=1))
        self.assertEqual(other.requests, [])

    def test_follows_a_redirect_within_the_origin(self):
        self.pages[""] = Reply(b"moved", 307, {"Location": "/moved?pageToken=d"})
        self.cloud()
        self.assert_holds(5)

    def test_goes_to_loopback_past_any_proxy(self):
        proxy = Server(self, lambda request: page())
        self.environment |= {"http_proxy": proxy.url, "ALL_PROXY": proxy.url}
        self.cloud()
        self.assertEqual(proxy.requests, [])


class Get(FetchCase):
    def test_copies_the_body_and_sends_no_token(self):
        body = bytes(range(256)) * 4000
        server = Server(self, lambda request: Reply(body))
        self.assertEqual(self.fetch("get", f"{server.url}/debug/pprof/profile?seconds=1"), "")
        self.assertEqual(self.body, body)
        self.assertEqual(server.requests[0].query, {"seconds": "1"})
        self.assertNotIn("authorization", server.requests[0].headers)

    def test_an_error_is_one_line_with_the_start_of_a_text_body(self):
        for body, cause in [(b"profiling already\nin use\n", ": profiling already in use"),
                            (b"<html><title>Bad Gateway</title>...", ": Bad Gateway"),
                            (b"x" * 10**6, ": " + "x" * 300 + "..."), (contents(1), ""), (b"", "")]:
            server = Server(self, lambda request: Reply(body, 500))
            self.assertEqual(self.fetch("get", server.url, status=1), f"ncprof-fetch: HTTP 500{cause}\n")
            self.assertEqual(self.body, b"")

    def test_a_cut_body_and_a_closed_port_fail(self):
        server = Server(self, lambda request: Reply(b"x" * 100, cut_at=10))
        self.assertEqual(self.fetch("get", server.url, status=1).count("\n"), 1)
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            said = self.fetch("get", f"http://127.0.0.1:{closed.getsockname()[1]}/", status=1)
        self.assertIn("connect", said)

    def test_redirects(self):
        target = Server(self, lambda request: Reply(b"here"))
        places = {"/on": target.url, "/loop": "/loop", "/file": (self.folder / self.write("a", "a")).as_uri()}
        server = Server(self, lambda request: Reply(b"moved", 302, {"Location": places[request.path]}))
        self.fetch("get", f"{server.url}/on")
        self.assertEqual(self.body, b"here")
        self.assertIn("more than 10", self.fetch("get", f"{server.url}/loop", status=1))
        self.assertIn("http:// or https://", self.fetch("get", f"{server.url}/file", status=1))
        self.assertIn("http:// or https://", self.fetch("get", places["/file"], status=1))

    @unittest.skipUnless(shutil.which("openssl"), "openssl makes the certificate")
    def test_certificates_are_verified(self):
        subprocess.run("openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem "
                       "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1".split(),
                       cwd=self.folder, check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.folder / "cert.pem", self.folder / "key.pem")
        plain = Server(self, lambda request: Reply(b"plain"))
        replies = {"/": Reply(b"secure"), "/down": Reply(status=302, headers={"Location": plain.url})}
        server = Server(self, lambda request: replies[request.path], tls)
        self.assertIn("certificate", self.fetch("get", server.url, status=1))
        self.environment["SSL_CERT_FILE"] = str(self.folder / "cert.pem")
        self.fetch("get", server.url)
        self.assertEqual(self.body, b"secure")
        self.assertIn("plain HTTP", self.fetch("get", f"{server.url}/down", status=1))

    def test_ncprof_opens_a_url(self):
        replies = {"/profile": Reply(contents(7)), "/typo": Reply(b"Unknown profile\n", 404)}
        server = Server(self, lambda request: replies[request.path])
        self.assertEqual(self.stacks(f"{server.url}/profile?seconds=1"), {"main;work7": 7})
        self.assertIn("HTTP 404: Unknown profile", self.refusal(f"{server.url}/typo"))

    def test_it_ends_with_ncprof_however_that_ends(self):
        for number in signal.SIGTERM, signal.SIGKILL:
            with socket.create_server(("127.0.0.1", 0)) as silent:
                silent.settimeout(60)
                url = f"http://127.0.0.1:{silent.getsockname()[1]}/profile?seconds=600"
                with subprocess.Popen([NCPROF, "--top", url], stdin=subprocess.DEVNULL) as ncprof:
                    connection, _ = silent.accept()
                    ncprof.send_signal(number)
                with connection:
                    connection.settimeout(60)
                    while connection.recv(4096):
                        pass
                self.assertEqual(ncprof.returncode, -number)


class Usage(CloudCase):
    def test_help_and_version(self):
        self.fetch("--version")
        self.assertRegex(self.body, rb"^ncprof-fetch \d")
        self.fetch("--help")
        self.assertLessEqual(max(map(len, self.body.splitlines())), 80)

    def test_the_man_page_has_every_option(self):
        self.fetch("--help")
        manual = (ROOT / "docs" / "ncprof-fetch.1").read_text().replace("\\-", "-")
        for option in re.findall(r"--[a-z-]+", self.body.decode()):
            self.assertIn(option, manual)

    def test_mistakes(self):
        for extra in "--page-size=0", "--page-size=1001", "--max-profiles=x", "--project=", "more", "-o", \
                "--quota-project=a\r\nX-Extra: 1":
            self.assertIn("--help", self.cloud(extra, status=2))
        for arguments in [], ["get"], ["put"], ["get", self.server.url, "-o", "file"]:
            self.assertIn("--help", self.fetch(*arguments, status=2))
        self.assertEqual(self.asked(), [])
