"""A scratch project with harness installed and the hosts ready to run."""

import functools
import shutil
from dataclasses import dataclass, field

from harness import hosts
from harness.base import clock, jsonl
from harness.hosts.setup import version_in
from harness.memory import entries, places
from harness.project import Project
from harness.test_bed.claude import Claude
from harness.test_bed.codex import Codex
from harness.test_bed.copilot import Copilot
from harness.test_bed.driver import NO_MODEL, Driver
from harness.test_bed.scratch import Scratch, fresh

DRIVERS: dict[str, type[Driver]] = {Claude.name: Claude, Codex.name: Codex, Copilot.name: Copilot}


class Skipped(Exception):
    """A case cannot run on this machine."""


def is_present(host: str) -> bool:
    return shutil.which(hosts.facts(host).EXECUTABLE) is not None


def skip_unless_present(host: str) -> None:
    if not is_present(host):
        raise Skipped(f"`{hosts.facts(host).EXECUTABLE}` is not on PATH")


@functools.cache
def version_of(host: str) -> str:
    with fresh() as place:
        variables = DRIVERS[host](place).variables(NO_MODEL)
        return version_in(place.run(hosts.facts(host).EXECUTABLE, "--version", cwd=None, stdin="", **variables).stdout)


@dataclass
class Stage:
    scratch: Scratch
    host: str
    broken_hook: str = ""  # made to do nothing, to show that a case can fail
    skipped_steps: list[str] = field(default_factory=list)

    def skip_step(self, step: str, because: str) -> None:
        """Record a step of the case that this version of the host cannot do."""
        self.skipped_steps.append(f"{step}: {because}")

    @property
    def host_options(self) -> list[str]:
        """What `init` needs to wire this host beside the usual ones, whose hooks it may run too."""
        if self.host in hosts.USUAL:
            return []
        return ["--set", f"hosts={[*hosts.USUAL, self.host]}"]

    def install(self, *assignments: str) -> Driver:
        """Run `init` with these slots, commit what it wrote, and return the host's driver."""
        options = [word for assignment in assignments for word in ("--set", assignment)]
        self.scratch.harness("init", "--yes", *self.host_options, *options)
        self.scratch.git("add", "--all")
        self.scratch.git("commit", "--quiet", "--allow-empty", "--no-verify", "--message", "Add harness")
        if self.broken_hook:
            self.scratch.prefix_launcher(f'[ "$2" != {self.broken_hook} ] || exit 0')
        return self.driver(self.host)

    def driver(self, host: str) -> Driver:
        """Make a host trust the project and its present hooks, and return its driver."""
        skip_unless_present(host)
        driver = DRIVERS[host](self.scratch)
        driver.adapt_to(version_of(host))
        driver.trust()
        return driver

    def other_driver(self) -> Driver:
        """Return the driver of another host that is on PATH."""
        others = [host for host in hosts.NAMES if host != self.host]
        return self.driver(next(filter(is_present, others), others[0]))

    def other_drivers(self) -> list[Driver]:
        """Return the drivers of all other hosts that are on PATH. There must be one."""
        others = [host for host in hosts.NAMES if host != self.host]
        present = list(filter(is_present, others)) or others[:1]
        for host in others:
            if host not in present:
                self.skip_step(hosts.facts(host).TITLE, "it is not on PATH")
        return [self.driver(host) for host in present]

    def plant(self, kind: str, summary: str, *, details: str = "", days_old: float = 0) -> str:
        """Store an entry as if it had been saved that long ago, and return its id."""
        entry = entries.make(kind, {"summary": summary, "details": details}, ts=clock.ago(days_old * clock.DAY))
        project = Project(str(self.scratch.project))
        observations, _ = places.recall_files(project)
        jsonl.append(places.shared_file(project) if kind == "decision" else observations, [entry])
        return str(entry["id"])
