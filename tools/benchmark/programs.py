"""The real programs that the goals are measured on. Packages are unpacked, never installed."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from tools.benchmark import peers
from tools.benchmark.work import Work, output


@dataclass(frozen=True)
class Program:
    binary: Path
    dwarf: Path  # The binary itself, or a file under the .build-id/ beside it.

    @property
    def build_id(self) -> str:
        found = re.search(r"Build ID: (\w+)", output("readelf", "--notes", self.binary))
        return found[1] if found else ""


def _unpack(folder: Path, package: str, member: str, target: Path) -> None:
    output("apt-get", "-qq", "-o", "APT::Sandbox::User=root", "download", package, cwd=folder)
    (archive,) = folder.glob("*.deb")
    output("dpkg-deb", "--extract", archive, folder / "root")
    target.parent.mkdir(parents=True, exist_ok=True)
    (folder / "root" / member).rename(target)
    shutil.rmtree(folder / "root")
    archive.unlink()


def _debug_name(binary: Path) -> str:
    build_id = Program(binary, binary).build_id
    return f".build-id/{build_id[:2]}/{build_id[2:]}.debug"


def _ceph_in(folder: Path) -> Program:
    return Program(folder / "ceph-osd", folder / _debug_name(folder / "ceph-osd"))


def large_compressed(work: Work) -> Program:
    """ceph-osd as Debian ships it, with zlib-compressed DWARF in a file of its own."""

    def fetch(folder: Path) -> None:
        _unpack(folder, "ceph-osd", "usr/bin/ceph-osd", folder / "ceph-osd")
        name = _debug_name(folder / "ceph-osd")
        _unpack(folder, "ceph-osd-dbg", f"usr/lib/debug/{name}", folder / name)

    return _ceph_in(work.made("ceph-compressed", fetch))


def large_plain(work: Work) -> Program:
    def inflate(folder: Path) -> None:
        compressed = large_compressed(work)
        shutil.copy(compressed.binary, folder)
        plain = _ceph_in(folder).dwarf
        plain.parent.mkdir(parents=True)
        output("objcopy", "--decompress-debug-sections", compressed.dwarf, plain)

    return _ceph_in(work.made("ceph-plain", inflate))


def small(work: Work) -> Program:
    def fetch(folder: Path) -> None:
        _unpack(folder, "python3.11-dbg", "usr/bin/python3.11d", folder / "python3.11d")

    binary = work.made("python", fetch) / "python3.11d"
    return Program(binary, binary)


def go_compiler(work: Work) -> Program:
    (binary,) = peers.go_root(work).glob("pkg/tool/*/compile")
    return Program(binary, binary)
