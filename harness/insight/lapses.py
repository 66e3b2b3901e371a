"""Finding the lapses in a session's calls that take more than one call to show."""

from collections import Counter

from harness.base.steps import TOOK_EFFECT, CallStep
from harness.insight import work
from harness.insight.scoring import LOOKUP_WINDOW
from harness.insight.work import FAILED, RAN

TOO_OFTEN = 3


def first_edited_unseen(calls: list[CallStep], *, may_have_seen_more: bool) -> str | None:
    """Return a file that was changed though nothing can have shown it. An edit that was turned down changed none."""
    seen: set[str] = set()
    ran = [call for call in calls if call["outcome"] in RAN]
    for call in ran:
        seen.update(call["reads"], call["searched"], call["created"])
        unseen = [path for path in call["edits"] if path not in seen]
        is_unprepared = call is ran[0]  # which has a flag of its own
        if unseen and call["outcome"] in TOOK_EFFECT and not is_unprepared and not may_have_seen_more:
            return unseen[0]
        seen.update(call["edits"])
        may_have_seen_more |= work.informs(call) and call["acts"] != ["list"]
    return None


def unrecovered(calls: list[CallStep], root: str) -> list[str]:
    """Return the calls that found nothing, after which the agent neither looked nor got it right."""
    found = []
    for after, call in enumerate(calls, 1):
        if call["outcome"] != "not_found" or work.is_scratch_work(call, root):
            continue
        own = [later for later in calls[after:] if later["agent"] == call["agent"]]
        following = [later for later in own if later["outcome"] not in ("denied", "cancelled")][:LOOKUP_WINDOW]
        if following and not any(_recovers(later, call) for later in following):
            found.append(call["summary"])
    return found


def _recovers(later: CallStep, failed: CallStep) -> bool:
    got_it_right = later["outcome"] in TOOK_EFFECT and later["acts"][-1:] == failed["acts"][-1:]
    return got_it_right or later["outcome"] == "refused" or not work.LOOKING.isdisjoint(later["acts"])


def first_blind_retry(calls: list[CallStep], prompt_times: list[str]) -> CallStep | None:
    """Return a call that failed again, with no edit, escalation or word from the person since it last did."""
    failed_at: dict[tuple[str | None, ...], str] = {}
    for call in calls:
        if _may_have_changed_something(call):
            failed_at.clear()
        if call["outcome"] not in FAILED:
            continue
        attempt = (call["agent"], call["tool"], call["summary"], call["digest"])
        since = failed_at.get(attempt)
        if since is not None and not call["escalated"] and not any(since < time <= call["ts"] for time in prompt_times):
            return call
        failed_at[attempt] = call["ts"]
    return None


def _may_have_changed_something(call: CallStep) -> bool:
    if call["shell"] and "change" in call["acts"]:
        return True
    changes = not {"change", "run", "commit"}.isdisjoint(call["acts"])
    return call["outcome"] in TOOK_EFFECT and (changes or work.is_report(call))


def first_guessed_at(calls: list[CallStep]) -> str | None:
    """Return a command that was tried in several forms, and failed each time, with nothing else in between."""
    command = ""
    forms: set[str] = set()
    for call in calls:
        is_miss = call["outcome"] == "failed" and call["acts"] == ["run"]
        tried = " ".join(call["runs"][0][:2]) if is_miss and call["runs"] else ""
        if tried != command:
            forms.clear()
        command = tried
        forms.add(call["digest"])
        if command and len(forms) == TOO_OFTEN:
            return command
    return None


def first_reread(calls: list[CallStep], fresh_starts: list[str]) -> str | None:
    """Return a long, unchanged file that one agent read whole again and again, between two prompts or compactions."""
    counts: Counter[tuple[str | None, int, str]] = Counter()
    for call in calls:
        for reading in [reading for reading in counts if reading[-1] in call["edits"]]:
            del counts[reading]
        is_one_read = call["outcome"] == "ok" and call["acts"] == ["read"] and len(call["reads"]) == 1
        if not is_one_read or call["partial"] or (call["chars"] or 0) < work.LONG:
            continue
        reading = (call["agent"], sum(time <= call["ts"] for time in fresh_starts), call["reads"][0])
        counts[reading] += 1
        if counts[reading] == TOO_OFTEN:
            return call["reads"][0]
    return None
