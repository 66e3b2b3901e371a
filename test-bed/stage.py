"""A scratch project with harness installed and the hosts ready to run."""

import shutil
from dataclasses import dataclass

from harness import hosts
from harness.base import clock, jsonl
from harness.memory import entries, places
from harness.project.paths import Project
from harness.test_bed.claude import Claude
from harness.test_bed.codex import Codex
from harness.test_bed.driver import Driver
from harness.test_bed.scratch import Scratch

DRIVERS: dict[str, type[Claude | Codex]] = {"claude": Claude, "codex": Codex}


class Skipped(Exception):
    pass


@dataclass
class Stage:
    scratch: Scratch
    host: str
    broken_hook: str = ""  # made to do nothing, to show that a case can fail

    def install(self, *assignments: str) -> Driver:
        self.scratch.harness("init", "--yes", *(word for each in assignments for word in ("--set", each)))
        self.scratch.commit("Add harness")
        if self.broken_hook:
            self.scratch.prefix_launcher(f'[ "$2" != {self.broken_hook} ] || exit 0')
        return self.driver(self.host)

    def driver(self, host: str) -> Driver:
        if not shutil.which(host):
            raise Skipped(f"`{host}` is not on PATH")
        driver = DRIVERS[host](self.scratch)
        driver.trust()
        return driver

    def other_driver(self) -> Driver:
        return self.driver(next(host for host in hosts.NAMES if host != self.host))

    def plant(self, kind: str, summary: str, *, details: str = "", days_old: float = 0) -> str:
        """An entry as it would stand had it been saved that long ago. Returns its id."""
        entry = entries.make(kind, {"summary": summary, "details": details}, ts=clock.ago(days_old * clock.DAY))
        project = Project(str(self.scratch.project))
        jsonl.append(places.shared_file(project) if kind == "decision" else places.recall_files(project)[0], [entry])
        return str(entry["id"])
