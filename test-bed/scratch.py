"""A scratch HOME and project, and running programs in them with nothing of the caller's environment."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import hosts
from harness.project import PACKAGE, USER_FOLDER
from harness.test_bed.script import expect

_PATIENCE = 90  # seconds


class Scratch:
    """A git repository with one commit, and a HOME of its own. A folder that already has them is taken as it is."""

    def __init__(self, folder: Path, name: str = "seed shop") -> None:
        self.folder = folder
        self.home = folder / "home"
        self.project = folder / name
        self.launchers = self.home / USER_FOLDER / "bin"
        self.variables = {
            "PATH": f"{folder}/bin:/usr/bin:/bin",
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "TMPDIR": str(folder / "tmp"),
            "SHELL": "/bin/bash",
        }
        if not self.project.exists():
            self._create()

    def _create(self) -> None:
        for each in (self.home, self.project / "src", self.folder / "tmp", self.folder / "bin"):
            each.mkdir(parents=True)
        self._link_programs()
        (self.home / ".gitconfig").write_text("[user]\nname = Test Bed\nemail = test-bed@example.invalid\n")
        self.put("src/cart.py", "TOTAL = 0\n")
        self.git("init", "--quiet", "--initial-branch=main")
        self.commit("Start the shop")

    def _link_programs(self) -> None:
        """Put just these on the PATH, so that the agent cannot find `harness` by luck."""
        executables = [hosts.facts(host).EXECUTABLE for host in hosts.NAMES]
        for program in (*executables, "node", "git"):
            if found := shutil.which(program):
                (self.folder / "bin" / program).symlink_to(os.path.realpath(found))

    def run(
        self, *command: str | Path, cwd: Path | None = None, stdin: str = "", **variables: str
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=cwd or self.project,
            env=self.variables | variables,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=_PATIENCE,
        )

    def git(self, *arguments: str, cwd: Path | None = None) -> str:
        done = self.run("git", *arguments, cwd=cwd)
        expect(done.returncode == 0, f"git {arguments[0]} failed: {done.stderr}")
        return done.stdout

    def commit(self, message: str) -> None:
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)

    def attempt(
        self, *arguments: str, cwd: Path | None = None, stdin: str = "", **variables: str
    ) -> subprocess.CompletedProcess[str]:
        """Run a harness command that may fail."""
        # A `pip install --user` installation would not find itself under another HOME.
        libraries = [folder for folder in sys.path if folder.endswith("-packages")]
        search_path = os.pathsep.join([os.path.dirname(PACKAGE), *libraries])
        command = [sys.executable, "-P", "-m", "harness", *arguments]
        return self.run(*command, cwd=cwd, stdin=stdin, PYTHONPATH=search_path, **variables)

    def harness(self, *arguments: str, cwd: Path | None = None, **variables: str) -> str:
        """Run a harness command that must succeed, and return its output."""
        done = self.attempt(*arguments, cwd=cwd, stdin="", **variables)
        expect(done.returncode == 0, f"`harness {arguments[0]}` failed: {done.stderr.strip() or done.stdout}")
        return done.stdout

    def json(self, *arguments: str, cwd: Path | None = None, **variables: str) -> Any:
        return json.loads(self.harness(*arguments, "--json", cwd=cwd, **variables))

    def worktree(self, branch: str) -> Path:
        """Add a worktree on a new branch, and return its folder."""
        folder = self.folder / "side tree"
        self.git("worktree", "add", "--quiet", "-b", branch, str(folder))
        return folder

    def put(self, path: str, text: str) -> Path:
        target = self.project / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(text.encode())
        return target

    def prefix_launcher(self, line: str) -> None:
        """Make this line of shell the first that every hook runs."""
        launcher = self.launchers / "harness-hook"
        launcher.write_text(launcher.read_text().replace("\n", f"\n{line}\n", 1))

    @contextlib.contextmanager
    def start(self, command: list[str], cwd: Path, variables: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
        """Start a program, and afterwards end it with all that it started. Its stderr goes into its stdout."""
        with subprocess.Popen(
            command,
            cwd=cwd,
            env=variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        ) as process:
            watchdog = threading.Timer(_PATIENCE, os.killpg, (process.pid, signal.SIGKILL))
            watchdog.start()
            try:
                yield process
            finally:
                watchdog.cancel()
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)


@contextlib.contextmanager
def fresh(name: str = "seed shop") -> Iterator[Scratch]:
    """Yield a new scratch project, and remove it afterwards."""
    with new_folder() as folder:
        yield Scratch(folder, name)


@contextlib.contextmanager
def new_folder() -> Iterator[Path]:
    # Not under /tmp, which Codex's sandbox lets every command write to.
    base = "/var/tmp" if os.access("/var/tmp", os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="harness-test-bed-", dir=base, ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()
