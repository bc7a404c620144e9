"""Interrupted runs, odd targets, and input past the limits."""

import gzip
import os
import pty
import random
import resource
import signal
import stat
import subprocess
import time
import unittest
import zlib
from pathlib import Path

from tools.e2e import shop
from tools.e2e.shop import BINARIES, ShopTest
from tools.testing import PROFIX, SANITIZED, build_profile, pprof, run_profix, wire


def limit(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


def bulky_profile(size):
    """A profile that does not compress, so that writing it takes a while."""
    profile = shop.profile()
    profile.comment.append(profile.intern(random.Random(1).randbytes(size).hex()))
    return pprof.encode(profile)


class InterruptionTest(ShopTest):
    def interrupted_runs(self, signal_number):
        """Signals runs of -i at moments spread over a run, and as soon as one begins to write."""
        old = bulky_profile(1 << 20)
        path = self.write("in/cpu.pb.gz", old)
        start = time.monotonic()
        run_profix(*BINARIES, "-i", path)
        duration, new = time.monotonic() - start, path.read_bytes()
        self.assertNotEqual(new, old)
        killed = 0
        for step in range(16):
            for leftover in path.parent.iterdir():
                leftover.unlink()
            path.write_bytes(old)
            command = ["env", "--default-signal=INT", PROFIX, *BINARIES, "-qi", path]
            with subprocess.Popen(command) as process:
                if step % 2:
                    time.sleep(duration * step / 16)
                while step % 2 == 0 and process.poll() is None and len(os.listdir("in")) == 1:
                    pass
                process.send_signal(signal_number)
            killed += process.returncode == -signal_number
            self.assertTrue(path.read_bytes() in (old, new))
            yield os.listdir("in")
        self.assertGreater(killed, 0)

    def test_kill_leaves_the_old_file_or_the_new_one(self):
        for files in self.interrupted_runs(signal.SIGKILL):
            self.assertIn("cpu.pb.gz", files)

    def test_interrupt_leaves_no_temporary_file(self):
        for signal_number in signal.SIGINT, signal.SIGTERM:
            for files in self.interrupted_runs(signal_number):
                self.assertEqual(files, ["cpu.pb.gz"])


class TargetTest(ShopTest):
    def setUp(self):
        super().setUp()
        self.input = self.write("in/cpu.pb.gz", shop.profile())

    def assert_untouched(self):
        self.assertEqual(pprof.read(self.input), shop.profile())
        self.assertEqual(os.listdir("in"), ["cpu.pb.gz"])

    def test_write_that_fails_midway_leaves_the_old_file(self):
        small = limit(resource.RLIMIT_FSIZE, 100)
        run = run_profix(*BINARIES, "-i", self.input, status=1, preexec_fn=small)
        self.assertIn("cpu.pb.gz: cannot write", run.stderr)
        self.assert_untouched()

    def test_full_disk_leaves_the_old_file(self):
        Path("disk").mkdir()
        mount = "mount -t tmpfs -o size=16k none disk"
        isolated = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
        if subprocess.run([*isolated, mount], capture_output=True, check=False).returncode:
            self.skipTest("this system lets no test mount a small file system")
        script = (
            f'{mount}; cp in/* disk; cat /dev/zero >disk/fill; "$@"; rm disk/fill; cp -a disk/. in'
        )
        command = [*isolated, script, "sh", PROFIX, *BINARIES, "-i", "disk/cpu.pb.gz"]
        run = subprocess.run(command, capture_output=True, text=True, check=True)
        self.assertIn("cpu.pb.gz: cannot write: No space left", run.stderr)
        self.assert_untouched()

    def test_read_only_folder_leaves_the_old_file(self):
        Path("in").chmod(0o555)
        self.addCleanup(os.chmod, self.scratch / "in", 0o755)
        # Root may write anywhere, unless it gives that up.
        humble = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
        run = subprocess.run([*humble, PROFIX, "-i", self.input], capture_output=True, check=False)
        self.assertRegex(run.stderr, b"^profix: .*cpu.pb.gz: cannot create .*Permission denied\n$")
        self.assertEqual(run.returncode, 1)
        self.assert_untouched()

    def test_standard_output_by_name_is_written_through(self):
        want = run_profix(self.input, "-o", "-").stdout
        Path("stdout").symlink_to("/proc/self/fd/1")
        self.assertEqual(run_profix(self.input, "-o", "stdout").stdout, want)
        with self.write("log", b"earlier").open("ab") as log:
            subprocess.run([PROFIX, "-q", self.input, "-o", "stdout"], stdout=log, check=True)
        self.assertEqual(Path("log").read_bytes(), b"earlier" + want)
        self.assertTrue(Path("stdout").is_symlink())

    def test_named_pipe_is_written_to_and_not_replaced(self):
        os.mkfifo("pipe")
        reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        run_profix(*BINARIES, self.input, "-o", "pipe")
        self.assert_true_names(pprof.decode(os.read(reader, 1 << 16)))
        self.assertTrue(Path("pipe").is_fifo())

    def test_device_is_written_to_and_not_replaced(self):
        try:
            os.mknod("full", stat.S_IFCHR | 0o600, os.makedev(1, 7))
            os.close(os.open("full", os.O_WRONLY))
            device = Path("full")
        except PermissionError:
            # A pseudo-terminal is a device that anyone may make.
            screen, terminal = pty.openpty()
            self.addCleanup(os.close, screen)
            self.addCleanup(os.close, terminal)
            device = Path(os.ttyname(terminal))
            self.write("one.pb.gz", build_profile([[0x10]]))
            run_profix("one.pb.gz", "--format=folded", "-o", device)
            with open(screen, "rb", closefd=False) as shown:
                self.assertEqual(shown.readline(), b"0x10 1\r\n")
        else:
            self.assertIn("No space left", run_profix(self.input, "-o", device, status=1).stderr)
        self.assertTrue(device.is_char_device())

    def test_closed_pipe_ends_quietly(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for arguments in [self.input, "-o", "-"], ["lookup", "-e", shop.SHOP.path, "0x10"]:
            pipes = {"stdout": writer, "stderr": subprocess.PIPE}
            run = subprocess.run([PROFIX, *arguments], restore_signals=False, check=False, **pipes)
            self.assertEqual((run.returncode, run.stderr), (-signal.SIGPIPE, b""))

    def test_binary_output_is_not_written_to_a_terminal(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        for target in "-", os.ttyname(terminal):
            pipes = {"stdout": terminal, "stderr": subprocess.PIPE}
            run = subprocess.run([PROFIX, self.input, "-o", target], check=False, **pipes)
            self.assertEqual(run.returncode, 2)
            self.assertIn(b"terminal", run.stderr)


@unittest.skipIf(SANITIZED, "a sanitizer needs more address space than these tests allow")
class LimitTest(ShopTest):
    START = pprof.encode(build_profile([[0x10]]), gzipped=False)

    def assert_refused(self, message, memory=1 << 30):
        small = limit(resource.RLIMIT_AS, memory)
        run = run_profix("big", "-j1", status=1, preexec_fn=small, timeout=60)
        self.assertRegex(run.stderr, f"^profix: big: .*{message}")

    def test_gzip_bomb(self):
        member = gzip.compress(bytes(16 << 20))
        self.write("big", member * 4096)
        self.assert_refused("not a profile")
        self.write("big", gzip.compress(self.START) + member * 4096)
        self.assert_refused("inflates to more than the limit")

    def test_too_many_records(self):
        self.write("big", gzip.compress(self.START) + gzip.compress(b"\x12\x00" * 10**6) * 51)
        self.assert_refused("more than the limit of 50000000 records")

    def test_one_deep_stack_shared_by_very_many_threads(self):
        counts = ": 1: 8 [0: 0]\n"
        threads = "".join(f"t{number}{counts}" for number in range(50000))
        self.write("big", f"heap_v2/1\nt*{counts}@{' 0x10' * 50000}\nt*{counts}{threads}")
        self.assert_refused("pass the limit of 200000000 frames")

    def test_file_past_the_limit(self):
        os.truncate(self.write("big", self.START), 1 << 32)
        self.assert_refused("larger than the limit")

    def test_five_million_samples(self):
        profile = build_profile([stack[:3] for stack in shop.STACKS[:5]], [shop.STORE.code])
        samples = wire.encode(pprof.Profile(sample=profile.sample), True)
        profile.sample = []
        self.write("big", samples * 10**6 + pprof.encode(profile, gzipped=False))
        run = run_profix(shop.STORE.path, "big", "-o", "-")
        self.assertIn(" 5000000 samples", run.stderr)
        written = zlib.decompress(run.stdout, wbits=31)
        self.assertEqual(written.count(samples), 10**6)
