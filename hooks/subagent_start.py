#!/usr/bin/env python3
"""SubagentStart: give a subagent the standing instructions, since what its parent was told need not reach it."""

from harness.hooks.run import Hook, main
from harness.memory import standing
from harness.memory.reader import Memory


def handle(hook: Hook) -> None:
    memory = Memory(hook.project, hook.slots["archive_after_days"])
    hook.tell_model(standing.block(standing.in_force(memory)))


if __name__ == "__main__":
    main("subagent-start", handle)
