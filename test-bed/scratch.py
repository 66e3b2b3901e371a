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
from harness.project.paths import PACKAGE, USER_FOLDER
from harness.test_bed.script import expect

_PATIENCE = 90


class Scratch:
    def __init__(self, folder: Path, name: str = "seed shop") -> None:
        self.folder, self.home, self.project = folder, folder / "home", folder / name
        self.launchers = self.home / USER_FOLDER / "bin"
        for each in (self.home, self.project / "src", folder / "tmp", folder / "bin"):
            each.mkdir(parents=True)
        # Links to just these, so that the agent cannot find `harness` by luck.
        for program in (*hosts.NAMES, "node", "git"):
            if found := shutil.which(program):
                (folder / "bin" / program).symlink_to(os.path.realpath(found))
        self.variables = {"PATH": f"{folder}/bin:/usr/bin:/bin", "HOME": str(self.home), "LANG": "C.UTF-8"}
        self.variables |= {"TMPDIR": str(folder / "tmp"), "SHELL": "/bin/bash"}
        (self.home / ".gitconfig").write_text("[user]\nname = Test Bed\nemail = test-bed@example.invalid\n")
        (self.project / "src/cart.py").write_text("TOTAL = 0\n")
        self.git("init", "--quiet", "--initial-branch=main")
        self.commit("Start the shop")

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
        """Runs this very installation, which a `pip install --user` one would not find under another HOME."""
        folders = [os.path.dirname(PACKAGE), *(folder for folder in sys.path if folder.endswith("-packages"))]
        return self.run(
            sys.executable,
            "-P",
            "-m",
            "harness",
            *arguments,
            cwd=cwd,
            stdin=stdin,
            PYTHONPATH=":".join(folders),
            **variables,
        )

    def harness(self, *arguments: str, cwd: Path | None = None, **variables: str) -> str:
        done = self.attempt(*arguments, cwd=cwd, stdin="", **variables)
        expect(done.returncode == 0, f"`harness {arguments[0]}` failed: {done.stderr.strip() or done.stdout}")
        return done.stdout

    def json(self, *arguments: str, cwd: Path | None = None, **variables: str) -> Any:
        return json.loads(self.harness(*arguments, "--json", cwd=cwd, **variables))

    def worktree(self, branch: str) -> Path:
        self.git("worktree", "add", "--quiet", "-b", branch, str(self.folder / "side tree"))
        return self.folder / "side tree"

    def put(self, path: str, text: str) -> Path:
        target = self.project / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(text.encode())
        return target

    def prefix_launcher(self, line: str) -> None:
        launcher = self.launchers / "harness-hook"
        launcher.write_text(launcher.read_text().replace("\n", f"\n{line}\n", 1))

    @contextlib.contextmanager
    def start(self, command: list[str], cwd: Path, variables: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
        """A host, which is ended with all that it started. Its stderr goes into its stdout."""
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
    # Not under /tmp, which Codex's sandbox lets every command write to.
    base = "/var/tmp" if os.access("/var/tmp", os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="harness-test-bed-", dir=base, ignore_cleanup_errors=True) as folder:
        yield Scratch(Path(folder).resolve(), name)
