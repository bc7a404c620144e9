"""Builds the programs that profix is compared with."""

import json
import shutil
from pathlib import Path

from tools.benchmark.work import Work, output

_SOURCES = Path(__file__).resolve().parent

_DEBIAN_CRATES = """
[source.crates-io]
replace-with = "debian"
[source.debian]
directory = "/usr/share/cargo/registry"
"""


def gimli(work: Work) -> Path:
    def build(folder: Path) -> None:
        shutil.copytree(_SOURCES / "gimli", folder, dirs_exist_ok=True)
        (folder / "config.toml").write_text(_DEBIAN_CRATES)
        environment = {"PATH": "/usr/bin:/bin", "CARGO_HOME": str(folder)}
        output("cargo", "build", "--quiet", "--offline", "--release", cwd=folder, env=environment)

    return work.made("gimli", build) / "target/release/gimli-addr2line"


def go_root(work: Work) -> Path:
    return Path(output(work.go, "env", "GOROOT").strip())


def upstream_pprof(work: Work) -> Path:
    def build(folder: Path) -> None:
        module = go_root(work) / "src/cmd"
        overlay = folder / "overlay.json"
        added = {str(module / "plainpprof/main.go"): str(_SOURCES / "pprof/main.go")}
        overlay.write_text(json.dumps({"Replace": added}))
        options = ["-overlay", overlay, "-o", folder / "pprof"]
        output(work.go, "build", *options, "./plainpprof", cwd=module)

    return work.made("pprof", build) / "pprof"


def go_pprof(work: Work) -> Path:
    """What `go tool pprof` runs, without the time that the go command takes to find it."""

    def build(folder: Path) -> None:
        output(work.go, "build", "-o", "pprof", "cmd/pprof", cwd=folder)

    return work.made("go-pprof", build) / "pprof"
