"""The objective and the title, composed from the prompts of the current piece of work and from what it calls itself."""

from collections.abc import Iterable

from harness.base import tokens
from harness.session import pieces, prose, quoting, tasks
from harness.session.summary import Exchange, Summary

_ALONE_TOKENS = 110
_OPENER_TOKENS = 55
_STEER_TOKENS = 40
_RECAP_TOKENS = 55
_NAME_TOKENS = 22
_TITLE_TOKENS = 22
_WORDS_OF_A_TITLE = 6
_ROOM = 140
_ON_SUBJECT = 0.3
_WEIGHTY = 3  # subjects
_FRESH_FOR = 1  # prompts that are more than a chore or a yes


def lines(summary: Summary, branch: str, inherited: list[str]) -> list[str]:
    """`branch` is empty if it names no feature. `inherited` is the objective that the session was given."""
    piece = pieces.current(summary["exchanges"])
    if not piece:
        return _as_released(summary) or inherited
    if inherited and _carries_on(summary, piece):
        return _carried_on(inherited, piece)
    opener = piece[0]
    rest = [*_steers(piece), *_recap(summary)]
    room = _ROOM - _OPENER_TOKENS - tokens.upper_estimate(" ".join(rest))
    rest = [*_first_answer(summary, piece), *rest, *_names(summary, piece, branch, room)]
    allowance = max(_OPENER_TOKENS, _ALONE_TOKENS - tokens.upper_estimate(" ".join(rest)))
    return [prose.abridged(opener["text"], allowance, tasks.asks_for_something), *rest]


def title(summary: Summary, inherited: list[str]) -> str:
    """Return one line that names the current piece of work, by the best name that it has."""
    piece = pieces.current(summary["exchanges"])
    if not piece and _only_asked(summary["exchanges"]) and not (inherited and _was_told_to_go_on(summary)):
        return as_title(summary["exchanges"][0]["text"])
    if not piece or (inherited and _carries_on(summary, piece)):
        return as_title("".join((_as_released(summary) or inherited)[:1]) or summary["host_title"])
    commits = list(filter(tasks.subjects_of, _commits(piece)))  # "Address the review" names nothing
    candidates = (
        summary["name"] if " " in summary["name"] else "",
        _last(exchange["pull_request"] for exchange in piece),
        piece[0]["text"] if piece[0]["brings_plan"] else "",
        _last(exchange["plan"] for exchange in piece),
        summary["host_title"] if _is_first(summary, piece) else "",
        commits[0] if commits else "",
        _request_in(piece),
    )
    return as_title(next(filter(None, candidates), ""))


def as_title(text: str) -> str:
    """Return what fits a line. Chinese takes twice the tokens to fill one."""
    is_wide = prose.is_wide(text[:_TITLE_TOKENS])
    return prose.clipped(text, 2 * _TITLE_TOKENS if is_wide else _TITLE_TOKENS)


def is_recap_fresh(summary: Summary) -> bool:
    later = [exchange for exchange in summary["exchanges"] if exchange["number"] > summary["recap_turn"]]
    telling = [exchange for exchange in later if exchange["role"] not in ("go-on", "chore")]
    return bool(summary["recap"]) and summary["recap_turn"] >= summary["task_turn"] and len(telling) <= _FRESH_FOR


def _as_released(summary: Summary) -> list[str]:
    """Return the objective of a session that release 0.1 folded, and whose transcript is gone."""
    found = [prose.clipped(summary["objective"], _ALONE_TOKENS)] if summary["objective"] else []
    if summary["follow_up"]:
        found.append(f"Latest: {prose.clipped(summary['follow_up'], _STEER_TOKENS)}")
    return found


def _carries_on(summary: Summary, piece: list[Exchange]) -> bool:
    """Return whether the session began with something like "now commit it", which leans on what it was shown."""
    opener = piece[0]
    is_weak = opener["role"] in ("chore", "follow-up") or opener["leans"]
    return is_weak and _is_first(summary, piece)


def _carried_on(inherited: list[str], piece: list[Exchange]) -> list[str]:
    """Return the objective that the session was given, with what it has been asked since."""
    steers = _steers(piece)
    if not steers and piece[0]["edited"] and piece[0]["role"] != "chore":
        steers = [f"Latest: {prose.clipped(piece[0]['text'], _STEER_TOKENS)}"]
    kept = [line for line in inherited if not (steers and line.startswith(("Latest: ", "Then: ")))]
    return [*kept, *steers]


def _only_asked(exchanges: list[Exchange]) -> bool:
    """Return whether all that happened was something like "where were we?"."""
    worked = [
        each for each in exchanges if each["edited"] or (each["calls"] and not tasks.asks_for_something(each["text"]))
    ]
    return bool(exchanges) and not worked


def _was_told_to_go_on(summary: Summary) -> bool:
    return any(tasks.says_to_go_on(exchange["text"]) for exchange in summary["exchanges"])


def _is_first(summary: Summary, piece: list[Exchange]) -> bool:
    earlier = [exchange for exchange in summary["exchanges"] if exchange["number"] < piece[0]["number"]]
    is_whole = len(earlier) == piece[0]["number"] - 1
    return is_whole and all(exchange["role"] in ("go-on", "chore") for exchange in earlier)


def _steers(piece: list[Exchange]) -> list[str]:
    """Return the last thing that the person asked for or agreed to, after the earlier one that still bears most."""
    is_talk = not pieces.edited_in(piece)
    steers = {at: text for at in range(1, len(piece)) if (text := _as_steer(piece[at : at + 2], is_talk=is_talk))}
    steers = {at: text for at, text in steers.items() if piece[at]["text"] != piece[0]["text"]}  # sent again
    if not steers:
        return []
    latest = max(steers)
    lines = [f"Latest: {steers[latest]}"]
    bearing = list(pieces.bearings_on_latest(piece))
    earlier = [at for at in steers if steers[at] != steers[latest]]
    weightiest = max(reversed(earlier), key=bearing.__getitem__, default=None)
    if weightiest is not None and bearing[weightiest] >= _WEIGHTY:
        lines.insert(0, f"Then: {steers[weightiest]}")
    return lines


def _as_steer(pair: list[Exchange], *, is_talk: bool) -> str:
    """Return how the first of two prompts steered the work, or nothing. Where all was talk, a question counts."""
    exchange, *following = pair
    is_telling = len(exchange["subjects"]) > 1
    if exchange["answers"] and exchange["edited"] and not is_telling and exchange["role"] != "chore":
        offer = prose.clipped(prose.sentences_of(exchange["answers"])[-1], _STEER_TOKENS - 8)
        if len(tasks.subjects_of(offer)) > 1:
            return f'"{prose.clipped(exchange["text"], 12)}" to "{offer}"'
    is_on_subject = is_telling and max(exchange["familiar"], exchange["cohesion"]) >= _ON_SUBJECT
    was_agreed = any(each["answers"] and each["role"] == "go-on" for each in following)
    led_to_work = exchange["edited"] or (is_telling and (exchange["interjected"] or was_agreed))
    is_errand = bool(exchange["calls"] or exchange["interjected"]) and len(exchange["subjects"]) < _WEIGHTY
    is_order = exchange["role"] == "task" and not is_errand and not (exchange["calls"] and pieces.is_errand(exchange))
    if is_order or (pieces.can_open(exchange) and (led_to_work or (is_talk and is_on_subject))):
        return prose.abridged(exchange["text"], _STEER_TOKENS, tasks.asks_for_something)
    return ""


def _first_answer(summary: Summary, piece: list[Exchange]) -> list[str]:
    """Return what "fix #142" turned out to be about, once the last step no longer tells it and until it has a name."""
    is_named = _commits(piece) or any(each["plan"] or each["pull_request"] for each in piece) or is_recap_fresh(summary)
    if is_named or not piece[0]["gist"] or summary["reply_turn"] == piece[0]["number"]:
        return []
    return [f"First answer: {piece[0]['gist']}"]


def _recap(summary: Summary) -> list[str]:
    if not is_recap_fresh(summary):
        return []
    standing, _ = quoting.split_recap(summary["recap"])
    return [f"Recap: {prose.clipped(standing, _RECAP_TOKENS)}"]


def _names(summary: Summary, piece: list[Exchange], branch: str, room: float) -> list[str]:
    """Return one line of what the work has called itself. The first name is given even where there is no room."""
    plan = _last(exchange["plan"] for exchange in piece)
    request = _last(exchange["pull_request"] for exchange in piece)
    named = [("Plan", plan), ("PR", request), *(("Commit", title) for title in reversed(_commits(piece)[-2:]))]
    if _is_first(summary, piece):
        named.append(("Title", summary["host_title"]))
    found: list[str] = []
    seen = [piece[0]["text"].lower()]
    for label, name in named:
        part = f'{label}: "{prose.clipped(name, _NAME_TOKENS)}"'
        fits = not found or tokens.upper_estimate(" ".join([*found, part])) <= room
        if name and fits and not any(name.lower() in earlier for earlier in seen):
            found.append(part)
            seen.append(name.lower())
    if branch:
        found.append(f"Branch: {prose.clipped(branch, _NAME_TOKENS)}")
    return ["; ".join(found)] if found else []


def _commits(piece: list[Exchange]) -> list[str]:
    return [title for exchange in piece for title in exchange["commits"] if not title.startswith("Merge ")]


def _last(names: Iterable[str]) -> str:
    return "".join(list(filter(None, names))[-1:])


def _request_in(piece: list[Exchange]) -> str:
    """Return the first sentence of the piece that says enough, and rather one that asks for something."""
    openers = [exchange for exchange in piece if pieces.can_open(exchange)] or piece[:1]
    prompts = [each["text"] for each in openers if each is openers[0] or each["role"] != "question"]
    for prompt in prompts[:3]:
        sentences = prose.sentences_of(prompt)
        telling = [each for each in sentences if len(tasks.subjects_of(each)) > 1]
        requests = [each for each in telling if tasks.is_request(each) and not tasks.leans_back(each)]
        if telling:
            opening = [each for each in sentences[:1] if len(each.split()) >= _WORDS_OF_A_TITLE]
            return tasks.without_courtesy((requests or opening or telling)[0])
    return tasks.without_courtesy(prompts[0])
