"""What the scripts in bench/ share. `cargo xtask bench SHARED [NAME...]` runs each with `uv run --script`.

    from harness import Bench, Table, race

    bench = Bench.from_arguments(__doc__)
    ours, peer = race(
        lambda: bench.run([bench.tool("extract"), pdf]),
        lambda: bench.run(["pdftotext", pdf, "-"]),
    )
    table = Table("extract")
    table.add("Seconds", ours.wall, peer.wall, peer_name="pdftotext", at_most=0.75, of_peer=True)
    table.finish()
"""

from __future__ import annotations

import argparse
import hashlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

Command = Sequence[str | int | float | Path]
NO_HUB = "http://127.0.0.1:9"
"""For `REACHKIT_HUGGINGFACE_URL`, where a tool is to do without a model."""


@dataclass(frozen=True)
class Run:
    """What a command printed and cost. `a + b` is the two in a row: times add, the peak is the larger."""

    wall: float = 0.0
    cpu: float = 0.0
    """User and system seconds, with those of the children that it waited for."""
    peak_mb: float = 0.0
    """Of its largest single process. Linux never reports less than this script's own size."""
    code: int = 0
    stdout: bytes = b""
    stderr: bytes = b""

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="replace")

    def __add__(self, other: Run) -> Run:
        return Run(
            self.wall + other.wall,
            self.cpu + other.cpu,
            max(self.peak_mb, other.peak_mb),
            self.code or other.code,
            self.stdout + other.stdout,
            self.stderr + other.stderr,
        )


def total(runs: Iterable[Run]) -> Run:
    """The cost of one process a file, run one after another."""
    return sum(runs, Run())


def race(*contestants: Callable[[], Run], rounds: int = 3) -> list[Run]:
    """Runs the contestants in turn, so that a busy spell hits all alike, and gives each one's fastest round."""
    results = [[contestant() for contestant in contestants] for _ in range(rounds)]
    return [min(runs, key=lambda run: run.wall) for runs in zip(*results)]


@dataclass
class Bench:
    shared: Path
    """The folder with corpus/ and tools/."""
    bin: Path
    """The folder with our binaries."""
    work: Path
    """Kept between runs, outside the checkout: for peers, models and generated inputs."""
    options: argparse.Namespace
    _scratch: tempfile.TemporaryDirectory[str] = field(
        default_factory=lambda: tempfile.TemporaryDirectory(prefix="reachkit-bench-")
    )

    @classmethod
    def from_arguments(cls, description: str | None = None, parser: argparse.ArgumentParser | None = None) -> Bench:
        """Reads `SHARED --bin DIR [--work DIR]`. A script with flags of its own brings a parser that has them."""
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        parser = parser or argparse.ArgumentParser(description=description)
        parser.add_argument("shared", type=Path, help="the folder with corpus/ and tools/")
        parser.add_argument("--bin", type=Path, required=True, help="the folder with our binaries")
        parser.add_argument("--work", type=Path, default=cache / "reachkit-bench", help="where peers are kept")
        options = parser.parse_args()
        if not (options.shared / "corpus").is_dir():
            parser.error(f"{options.shared} has no corpus/ folder")
        options.work.mkdir(parents=True, exist_ok=True)
        return cls(options.shared.resolve(), options.bin.resolve(), options.work.resolve(), options)

    @property
    def corpus(self) -> Path:
        return self.shared / "corpus"

    def tool(self, name: str) -> Path:
        """One of our binaries."""
        path = self.bin / name
        if not path.is_file():
            sys.exit(f"{path} is missing: cargo build --release -p reachkit-{name}")
        return path

    def folder(self, name: str = "run") -> Path:
        """A new empty folder that is removed when the script ends."""
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self._scratch.name))

    def environment(self, **settings: str | Path) -> dict[str, str]:
        """Has none of the user's keys or settings, makes no paid call, and starts with an empty cache."""
        kept = {name: value for name, value in os.environ.items() if not name.startswith("REACHKIT_")}
        ours = {
            "REACHKIT_FREE": "1",
            "REACHKIT_CACHE_DIR": self.folder("cache"),
            "REACHKIT_MODEL_DIR": self.work / "models",
            "TMPDIR": self.folder("tmp"),
        }
        return kept | {name: str(value) for name, value in (ours | settings).items()}

    def run(
        self,
        command: Command,
        *,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        stdin: bytes = b"",
        check: bool = True,
        timeout: float = 3600,
    ) -> Run:
        """Runs and measures a command, in a new `environment()` unless given one. With `check`, a failure is fatal."""
        words = [str(word) for word in command]
        env = self.environment() if env is None else env
        # Files, not pipes: nothing of ours then has to run while the command is timed.
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            given.write(stdin)
            given.seek(0)
            started = time.perf_counter()
            child = subprocess.Popen(words, stdin=given, stdout=out, stderr=err, env=env, cwd=cwd)
            watchdog = threading.Timer(timeout, os.kill, (child.pid, signal.SIGKILL))
            watchdog.daemon = True
            watchdog.start()
            _, status, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - started
            watchdog.cancel()
            child.returncode = os.waitstatus_to_exitcode(status)
            out.seek(0)
            err.seek(0)
            peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
            run = Run(wall, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6, child.returncode, out.read(), err.read())
        if check and run.code != 0:
            sys.exit(f"{' '.join(words)[:300]} exited with {run.code}:\n{run.stderr.decode(errors='replace')[-2000:]}")
        return run

    def script(self, name: str) -> list[str | Path]:
        """The start of a command that runs SHARED/tools/NAME with its dependencies."""
        return [_uv(), "run", "--quiet", "--no-project", "--script", self.shared / "tools" / name]

    def score(self, name: str, *arguments: str | Path) -> str:
        """What a scorer from SHARED/tools prints."""
        env = self.environment(PYTHONDONTWRITEBYTECODE="1")
        return self.run([*self.script(name), *arguments], env=env).text

    def peer(self, *requirements: str) -> Path:
        """Installs PyPI packages once, and gives the folder that holds their commands and `python`."""
        home = self.work / "peers" / hashlib.sha256("\n".join(requirements).encode()).hexdigest()[:16]
        finished = home / "requirements.txt"
        if not finished.is_file():
            print(f"installing {' '.join(requirements)}", file=sys.stderr)
            shutil.rmtree(home, ignore_errors=True)
            self.run([_uv(), "venv", "--quiet", "--no-project", "--python", sys.executable, home])
            self.run([_uv(), "pip", "install", "--quiet", "--python", home / "bin" / "python", *requirements])
            finished.write_text("\n".join(requirements) + "\n")
        return home / "bin"

    def system_peer(self, program: str, *, apt: str) -> Path:
        """A peer from the system's packages. Where there is apt, a missing one is installed."""
        if not shutil.which(program) and shutil.which("apt-get"):
            root = [] if os.geteuid() == 0 else ["sudo"]
            apt_get = [*root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
            self.run([*apt_get, "update"])
            self.run([*apt_get, "install", "--yes", "--no-install-recommends", *apt.split()])
        return Path(shutil.which(program) or sys.exit(f"{program} is missing; Debian has it in {apt}"))


def _uv() -> str:
    # `uv run` names itself in UV, which finds it when it is not on PATH.
    return os.environ.get("UV") or shutil.which("uv") or sys.exit("uv is missing: use cargo xtask bench")


class Table:
    """Our figures beside a peer's and a target, printed as Markdown."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._rows = [["Figure", "Ours", "Peer", "Target", "Met"]]
        self._missed: list[str] = []

    def add(
        self,
        figure: str,
        ours: float | str,
        peer: float | str | None = None,
        *,
        peer_name: str = "",
        at_least: float | None = None,
        at_most: float | None = None,
        aim: float | None = None,
        of_peer: bool = False,
        lower_is_better: bool = False,
    ) -> None:
        """Adds a row. `at_least` and `at_most` are musts, and `aim` is hoped for in the same direction.

        With `of_peer` they bound ours divided by the peer's. An aim without a must is a floor unless
        `lower_is_better`.
        """
        lower = lower_is_better or at_most is not None
        shown, unit = _number(ours), "x" if of_peer else ""
        targets: list[str] = []
        verdicts: list[str] = []
        if not isinstance(ours, str):
            value = ours
            if of_peer:
                value = ours / float(peer) if peer else float("inf")
                shown += f" ({value:.2f}x)"
            for word, bound, is_ceiling in [("must", at_least, False), ("must", at_most, True), ("aim", aim, lower)]:
                if bound is None:
                    continue
                met = value <= bound if is_ceiling else value >= bound
                targets.append(f"{word} {'<=' if is_ceiling else '>='} {bound:g}{unit}")
                verdicts.append("yes" if met else "NO" if word == "must" else "no")
                if word == "must" and not met:
                    self._missed.append(figure)
        theirs = "" if peer is None else f"{_number(peer)} {peer_name}".strip()
        self._rows.append([figure, shown, theirs, ", ".join(targets), ", ".join(verdicts)])

    def check(self, figure: str, met: bool, detail: str = "") -> None:
        """Adds a must that is no number."""
        self._rows.append([figure, detail, "", "must", "yes" if met else "NO"])
        if not met:
            self._missed.append(figure)

    def print(self) -> None:
        rows = [[cell.replace("|", "\\|") for cell in row] for row in self._rows]
        widths = [max(map(len, column)) for column in zip(*rows)]
        rows.insert(1, ["-" * width for width in widths])
        print(f"\n## {self._title}\n")
        for row in rows:
            print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |", flush=True)

    def finish(self) -> NoReturn:
        """Prints the table and ends the script, with status 1 if a must was missed."""
        self.print()
        sys.exit(f"missed: {'; '.join(self._missed)}" if self._missed else 0)


def _number(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:.3f}"
