"""The data of this package."""

from harness.base.shapes import CallStep
from harness.hosts.shapes import ParserState


class CopilotState(ParserState):
    pending: dict[str, CallStep]  # by call id
    running: dict[str, CallStep]  # in the background, by shell id
    polls: dict[str, str]  # the id of a call that reads a shell's output, to the shell id
    todos: list[list[str]]  # the id, title and status of each
    typed_skill: list[str]  # the name and folder of the skill whose prompt is to come
    stop_reason: str  # the fingerprint of what a Stop hook said to keep the turn going
    compacting_from: int  # the size of the context, while a compaction is under way
