"""What in the rules file does not mean what it seems to."""

from harness.base import jsonl
from harness.base.shapes import Json
from harness.base.text import one_line
from harness.guard import rules
from harness.project.messages import say
from harness.project.paths import Project


def of(project: Project) -> list[str]:
    """Return one sentence for each line that is broken, repeats an id or has an unclear `warn`."""
    shown = {project.in_force(rules.FILE): rules.FILE, rules.users_file(): rules.users_file()}
    return [problem for path in shown for problem in _of_file(path, shown[path])]


def _of_file(path: str, shown: str) -> list[str]:
    found = []
    line_of_id: dict[str, int] = {}
    for number, row in jsonl.numbered(path):
        if row and rules.is_removal(row):
            line_of_id.pop(row["id"], None)
        elif row and rules.is_rule(row):
            found += _of_rule(row, shown, number, line_of_id.get(row["id"]))
            line_of_id[row["id"]] = number
        else:
            found.append(say("guard.line-broken" if row is None else "guard.line-no-rule", file=shown, line=number))
    return found


def _of_rule(row: Json, shown: str, number: int, earlier: int | None) -> list[str]:
    place = {"file": shown, "line": number, "id": one_line(row["id"], 40)}
    found = []
    if earlier:
        found.append(say("guard.line-repeats", **place, earlier=earlier))
    if not isinstance(row.get("warn", False), bool):
        found.append(say("guard.line-warn", **place, effect="warns" if rules.only_warns(row) else "refuses"))
    return found
