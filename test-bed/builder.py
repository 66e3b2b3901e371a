"""What every host's builder does: write a made-up transcript, and make the payloads of that session's hooks."""

import json
import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Self

from harness.base import Json, clock
from harness.base.steps import Outcome

FILE_CONTENTS = "FILE-CONTENTS"  # of every edit, so that a test can see whether contents were stored
_DISTINCT_TURNS = 40  # more than the parsers remember, so that copies of them do not count as repeats


def new_id(prefix: str = "") -> str:
    return prefix + os.urandom(8).hex()


class Builder(ABC):
    """One made-up session. A method that returns the builder has appended what the host would."""

    host: str
    model: str

    def __init__(
        self, path: Path, session: str, cwd: Path, *, headless: bool = False, branch: str = "main", time: str = ""
    ) -> None:
        self.path = path
        self.session = session
        self.cwd = cwd
        self.headless = headless
        self.branch = branch
        self.time = time  # of the next rows; empty is now
        self.last_call = ""
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("")

    @abstractmethod
    def prompt(self, text: str) -> Self:
        """Append what the person typed."""

    @abstractmethod
    def reply(self, text: str, tokens: int = 1000) -> Self:
        """Append an answer, given with a context of that size."""

    @abstractmethod
    def tool(
        self, name: str, arguments: Json, output: str = "", outcome: Outcome = "ok", call_id: str = "", **more: object
    ) -> Self:
        """Append a call of a tool, by the host's name for it. `more` goes into the row of its result."""

    @abstractmethod
    def shell(self, command: str, output: str = "", outcome: Outcome = "ok", call_id: str = "") -> Self:
        """Append a command and its result."""

    @abstractmethod
    def edit(self, path: str, outcome: Outcome = "ok", *, new: bool = False, text: str = FILE_CONTENTS) -> Self:
        """Append an edit of a file under the session's folder."""

    @abstractmethod
    def compact(self, before: int, after: int | None) -> Self:
        """Append a compaction, with the size of the context on each side of it."""

    @abstractmethod
    def title(self, text: str) -> Self:
        """Append the host's title for the session."""

    @abstractmethod
    def plan(self, text: str) -> Self:
        """Append a plan that the agent proposes."""

    @abstractmethod
    def question(self, text: str, options: list[str], answer: str = "") -> Self:
        """Append a question that is put through the host's tool, and its answer if there is one."""

    @abstractmethod
    def queued(self, text: str) -> Self:
        """Append what the person typed while the agent worked."""

    @abstractmethod
    def refusal(self, command: str, words: str) -> Self:
        """Append a command that the person refuses, and what they say to do instead."""

    @abstractmethod
    def launch(self, command: str) -> Self:
        """Append a command that goes on in the background."""

    @abstractmethod
    def end_launch(self, output: str = "", exit_code: int = 0) -> Self:
        """Append how the agent learns that the last such command has ended."""

    @abstractmethod
    def rewind(self, prompts: int = 1) -> Self:
        """Take back the last prompts. A host may show that only with the next one."""

    @abstractmethod
    def fork(self, session: str) -> Self:
        """Start a session, in the same folder, that goes on from here, and return its builder."""

    @abstractmethod
    def subagent(self, agent: str) -> Self:
        """Start a subagent's transcript where the host would, and return its builder."""

    @abstractmethod
    def bookkeeping(self, size: int) -> Self:
        """Append a row that holds no step. Such rows make up most of a real transcript."""

    def row(self, row: Json) -> Self:
        """Append a raw row, with its time."""
        stamped = row | {"timestamp": self.time or clock.now()}
        with self.path.open("a", encoding="utf-8") as file:
            print(json.dumps(stamped, separators=(",", ":"), ensure_ascii=False), file=file)
        return self

    def _another(self, path: Path, session: str) -> Self:
        return type(self)(path, session, self.cwd, headless=self.headless, branch=self.branch, time=self.time)

    def turn(self, number: int = 0) -> Self:
        """Append an ordinary turn, of 140 KB."""
        self.prompt(f"Make the totals of order {number} add up, and keep the tests green")
        self.bookkeeping(100_000)
        self.shell("rg -n total src", "src/cart.py:1:TOTAL = 0\n" * 40)
        self.shell("sed -n 1,80p src/cart.py", "TOTAL = 0\n" * 80)
        self.edit("src/cart.py")
        self.shell("pytest -q 2>&1 | tail -5", "12 passed")
        self.bookkeeping(32_000)
        return self.reply("The totals add up now. All twelve tests pass.", 40_000 + number % 100)

    def grow_to(self, size: int) -> Self:
        """Append turns until the file has at least that many bytes."""
        start = self.path.stat().st_size
        for number in range(_DISTINCT_TURNS):
            self.turn(number)
        block = self.path.read_bytes()[start:]
        with self.path.open("ab") as file:
            while file.tell() < size:
                file.write(block)
        return self

    # The payloads are in the form that hosts share. A host that differs overrides them.

    def payload(self, **fields: object) -> Json:
        """Return what every hook of this session gets, with these fields added."""
        return {"session_id": self.session, "transcript_path": str(self.path), "cwd": str(self.cwd)} | fields

    def start_payload(self, source: str = "startup") -> Json:
        return self.payload(source=source)

    def prompt_payload(self, text: str) -> Json:
        return self.payload(prompt=text)

    def shell_payload(self, command: str, call_id: str = "") -> Json:
        return self.payload(tool_name="Bash", tool_input={"command": command}, tool_use_id=call_id or new_id())

    @abstractmethod
    def edit_payload(self, path: str, call_id: str = "") -> Json:
        """Return the payload of an edit of a file under the session's folder."""

    def stop_payload(self, answer: str) -> Json:
        return self.payload(last_assistant_message=answer)

    def hook_variables(self) -> dict[str, str]:
        """Return what the host adds to a hook's environment."""
        return {}
