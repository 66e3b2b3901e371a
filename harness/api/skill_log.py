"""Recording the outcomes from which pass rates are counted."""

from harness.api import arguments
from harness.base.errors import UsageError
from harness.project.paths import Project
from harness.session.folder import Session

_NO_SESSION = "terminal"


def log(
    project: Project,
    session: Session | None,
    skill: str,
    *,
    phase: str,
    status: str,
    message: str = "",
    duration_ms: int | None = None,
) -> None:
    """Record how one phase of a skill went. `status` is pass, fail or skip; ok, error and skipped mean the same."""
    from harness.insight import pass_rates

    if not skill.strip():
        raise UsageError("The skill's name is empty.")
    arguments.check_choice("status", status, pass_rates.STATUSES)
    arguments.check_at_least("duration_ms", duration_ms, 0)
    session_id = session.id if session else _NO_SESSION
    pass_rates.log(project, session_id, skill, phase, status, message, duration_ms)
