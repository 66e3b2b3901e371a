"""When and where a session ran."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Step
    from harness.session.shapes import Facts


def advance(facts: Facts, step: Step) -> None:
    facts["started"] = facts["started"] or step["ts"]
    facts["updated"] = max(facts["updated"], step["ts"])
    if step["kind"] == "session":
        facts["session"] = step["session"]
        facts["cwd"] = step["cwd"]
        facts["first_cwd"] = facts["first_cwd"] or step["cwd"]
        facts["branch"] = step["branch"]
        facts["headless"] = step["headless"]
        facts["subagent"] = step["subagent"]
