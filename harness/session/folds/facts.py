"""When and where a session ran."""

from harness.base.shapes import TOOK_EFFECT, Step
from harness.session.summary import Facts

_NEW_BRANCH = (["git", "checkout", "-b"], ["git", "switch", "-c"])


def advance(facts: Facts, step: Step) -> None:
    if not step["inherited"]:
        facts["started"] = facts["started"] or step["ts"]
    facts["updated"] = max(facts["updated"], step["ts"])
    if step["kind"] == "session":
        facts["session"] = step["session"]
        facts["cwd"] = step["cwd"]
        facts["first_cwd"] = facts["first_cwd"] or step["cwd"]
        facts["headless"] = step["headless"]
        facts["parent"] = step["parent"]
        facts["midway"] = bool(step["midway"])
        facts["subagent"] = step["subagent"]
        if step["branch"] != facts["told_branch"]:
            facts["told_branch"] = step["branch"]
            facts["branch"] = step["branch"]
    elif step["kind"] == "call" and step["outcome"] in TOOK_EFFECT and not step["agent"]:
        for words in step["runs"]:
            if words[:3] in _NEW_BRANCH and len(words) > 3 and "cd " not in step["summary"]:
                facts["branch"] = words[3]
