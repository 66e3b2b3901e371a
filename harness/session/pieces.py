"""Which of a session's exchanges make up the piece of work in hand.

A prompt's own words are weak evidence, since people write "yes, that one". The agent's answer is strong evidence: on
a new subject, three quarters of what it names have not come up in the last turns. Files, commits and branches settle
what the words leave open.
"""

from collections.abc import Iterator

from harness.session import prose, tasks
from harness.session.summary import Exchange

# Shares of subjects that have come up before.
_NEW = 0.28
_NEW_AT_THE_START = 0.17  # little has come up yet, so anything looks new
_DRIFTING = 0.4
_FAMILIAR = 0.5
_STILL_ABOUT = 0.4

_LOOK_BACK = 6  # exchanges
_FOCUS = 3
_ENOUGH_SUBJECTS = 12  # for an answer to count as evidence
_SELF_CONTAINED = 3  # subjects of a prompt
_LASTING_TALK = 3  # exchanges on another subject, after which it is no side question
_INQUIRY_CALLS = 3
_TERSE = 8  # words


def current(exchanges: list[Exchange]) -> list[Exchange]:
    """Return the exchanges of the latest piece, the one that opened it first."""
    end = len(exchanges)
    for at in range(end - 1, 0, -1):
        if exchanges[at]["changes_subject"]:
            if _is_work(exchanges[at:end], exchanges[:at]):
                return _from_its_opener(exchanges[at:])
            end = at  # a side question
    return _from_its_opener(exchanges)


def weigh_latest(exchanges: list[Exchange]) -> None:
    """Judge the last exchange by how much of its prompt, and of its answer so far, has come up before."""
    latest = exchanges[-1]
    before = exchanges[-1 - _LOOK_BACK : -1]
    known = _words_of(before)
    latest["familiar"] = _share(latest["subjects"], known)
    latest["cohesion"] = _share(latest["said"].split(), known)
    latest["changes_subject"] = bool(before) and _changes_subject(latest, before)


def bearings_on_latest(piece: list[Exchange]) -> Iterator[int]:
    """Yield, for each prompt, how many of its subjects the piece's other last turns are still about."""
    focus = {each["number"]: _words_of([each]) for each in piece[-_FOCUS:]}
    for exchange in piece:
        others = " ".join(words for number, words in focus.items() if number != exchange["number"])
        yield sum(subject in others for subject in exchange["subjects"])


def edited_in(piece: list[Exchange]) -> list[str]:
    return [path for exchange in piece for path in exchange["edited"]]


def can_open(exchange: Exchange) -> bool:
    return exchange["role"] in ("task", "question", "remark")


def is_errand(exchange: Exchange) -> bool:
    """Return whether it only had something run, as "restart the server" does."""
    return not exchange["edited"] and tasks.operates(exchange["text"])


def _changes_subject(exchange: Exchange, before: list[Exchange]) -> bool:
    if exchange["brings_plan"] or (can_open(exchange) and tasks.changes_subject(exchange["text"])):
        return True
    if exchange["interjected"] or exchange["role"] in ("go-on", "paste"):
        return False
    is_answered = _weight(exchange["said"].split()) >= _ENOUGH_SUBJECTS
    is_condition = tasks.sets_a_condition(exchange["text"]) and not _is_delivered(before)
    if exchange["leans"] or is_condition:  # "can you also look at" may bring anything
        return is_answered and exchange["cohesion"] < _NEW and _has_new_words(exchange, _ENOUGH_SUBJECTS)
    # Uncommitted work goes along to a new branch, and a request that edits its files belongs to it.
    is_unfinished = bool(edited_in(before)) and not _is_delivered(before)
    if not can_open(exchange):  # "review this one too"
        is_elsewhere = exchange["switched"] and not is_unfinished and not exchange["committed"]
        return is_elsewhere and is_answered and exchange["cohesion"] < _NEW
    if exchange["switched"] and not is_unfinished:
        return exchange["cohesion"] < _FAMILIAR or bool(exchange["edited"])
    if is_unfinished and not exchange["moves_on"] and _is_feedback(exchange, before):
        return False
    if not (is_answered or exchange["moves_on"] or _is_delivered(before)) and _is_a_small_job(exchange):
        return False
    return _is_new_by_its_answer(exchange, before) if is_answered else _is_new_by_its_prompt(exchange, before)


def _is_feedback(exchange: Exchange, before: list[Exchange]) -> bool:
    """Return whether it led back to the same files, or is too terse a remark to be understood without that work."""
    is_terse = exchange["role"] != "task" and prose.length_in_words(exchange["text"]) <= _TERSE
    is_mended = is_terse and bool(exchange["edited"])
    return is_mended or not set(exchange["edited"]).isdisjoint(edited_in(before))


def _is_a_small_job(exchange: Exchange) -> bool:
    """Return whether it names little and got a brief answer. One that only repeats the prompt shows nothing."""
    if any(map(str.isdigit, exchange["subjects"])):  # a ticket's number stands for any amount of work
        return False
    added = set(exchange["said"].split()).difference(exchange["subjects"])
    return len(added) >= _SELF_CONTAINED and _weight(exchange["subjects"]) < _SELF_CONTAINED


def _is_new_by_its_answer(exchange: Exchange, before: list[Exchange]) -> bool:
    bar = _NEW
    if _is_delivered(before):
        if exchange["role"] == "task" and _weight(exchange["subjects"]) > _SELF_CONTAINED:
            bar = _DRIFTING
    elif len(before) == 1:
        bar = _NEW_AT_THE_START
    return exchange["cohesion"] < bar and exchange["familiar"] < _FAMILIAR


def _is_new_by_its_prompt(exchange: Exchange, before: list[Exchange]) -> bool:
    is_start = len(before) == 1 and not _is_delivered(before)
    if is_start and exchange["familiar"] >= _NEW_AT_THE_START and not exchange["moves_on"]:
        return False
    if _has_new_words(exchange, 0 if exchange["role"] == "task" or exchange["edited"] else _SELF_CONTAINED):
        return True
    return exchange["familiar"] <= _FAMILIAR and _has_left(exchange, before)


def _has_new_words(exchange: Exchange, at_least: int) -> bool:
    return exchange["familiar"] < _NEW and _weight(exchange["subjects"]) >= at_least


def _has_left(exchange: Exchange, before: list[Exchange]) -> bool:
    return exchange["moves_on"] or (_is_delivered(before) and set(exchange["edited"]).isdisjoint(edited_in(before)))


def _is_work(stretch: list[Exchange], before: list[Exchange]) -> bool:
    """Return whether a stretch on a new subject is more than a side question."""
    first = stretch[0]
    if _leads_to_work(stretch):
        return True
    if not any(each["role"] in ("task", "chore", "follow-up") or each["edited"] for each in before):
        return True  # there is no task to displace
    is_over = _is_delivered(before) or not edited_in(before)
    is_report = first["role"] == "remark" and first["calls"] >= _INQUIRY_CALLS
    return is_over and (is_report or sum(map(can_open, stretch)) >= _LASTING_TALK)


def _leads_to_work(stretch: list[Exchange]) -> bool:
    if is_errand(stretch[0]):  # later edits are likelier to be for the work that it served
        return any(each["edited"] and each["role"] in ("go-on", "task") for each in stretch[1:2])
    is_talk = stretch[0]["role"] in ("question", "remark")
    return not is_talk or any(each["edited"] and each["role"] != "paste" for each in stretch)


def _from_its_opener(stretch: list[Exchange]) -> list[Exchange]:
    """Leave out greetings and errands at the start, and whatever a long stretch has drifted away from."""
    while stretch and _is_preamble(stretch):
        stretch = stretch[1:]
    if len(stretch) <= _FOCUS or not stretch[0]["subjects"]:
        return stretch
    if next(bearings_on_latest(stretch)) >= _STILL_ABOUT * len(stretch[0]["subjects"]):
        return stretch
    turns = [at for at in range(1, len(stretch)) if _could_have_opened(stretch[at:], stretch[:at])]
    return _from_its_opener(stretch[min(turns, key=lambda at: stretch[at]["cohesion"]) :]) if turns else stretch


def _could_have_opened(stretch: list[Exchange], before: list[Exchange]) -> bool:
    first = stretch[0]
    stands_alone = can_open(first) and _weight(first["subjects"]) > _SELF_CONTAINED
    if first["interjected"] or (first["leans"] and _weight(first["subjects"]) < _ENOUGH_SUBJECTS):
        return False
    is_half_new = first["familiar"] < _FAMILIAR and 0 < first["cohesion"] < _DRIFTING
    is_answered = _weight(first["said"].split()) >= _ENOUGH_SUBJECTS
    return stands_alone and is_answered and is_half_new and _is_work(stretch, before)


def _is_preamble(stretch: list[Exchange]) -> bool:
    first = stretch[0]
    if first["role"] == "go-on" or (len(stretch) > 1 and _only_sets_the_scene(first, stretch[1])):
        return True
    is_slight = first["role"] == "chore" and not first["edited"] and len(first["said"].split()) < _ENOUGH_SUBJECTS
    was_cut_off = bool(first["subjects"]) and not first["said"]  # the next prompt only adds to it
    return is_slight and not was_cut_off and any(map(can_open, stretch)) and not stretch[1]["answers"]


def _only_sets_the_scene(first: Exchange, second: Exchange) -> bool:
    """Return whether a small question comes before a request that names the same things, and more."""
    is_small = first["role"] == "question" and not first["edited"] and _weight(first["subjects"]) < _SELF_CONTAINED
    is_request = second["role"] in ("task", "remark") and not second["leans"] and bool(second["edited"])
    names_more = _weight(second["subjects"]) > _SELF_CONTAINED
    return is_small and is_request and names_more and not set(first["subjects"]).isdisjoint(second["subjects"])


def _is_delivered(exchanges: list[Exchange]) -> bool:
    """Return whether they end in a commit, with no edit since."""
    acted = [exchange for exchange in exchanges if exchange["edited"] or exchange["committed"]]
    return bool(acted) and acted[-1]["committed"]


def _words_of(exchanges: list[Exchange]) -> str:
    return " ".join(f"{_named_in(exchange)} {exchange['said']}" for exchange in exchanges)


def _named_in(exchange: Exchange) -> str:
    files = ["/".join(path.split("/")[-2:]) for path in exchange["edited"]]
    names = [exchange["text"], exchange["plan"], exchange["pull_request"], *exchange["commits"], *files]
    return " ".join(names).lower()


def _share(subjects: list[str], text: str) -> float:
    if not subjects:
        return 0.0
    known = sum(subject in text for subject in subjects)
    return round(known / (known + _weight([subject for subject in subjects if subject not in text])), 2)


def _weight(subjects: list[str]) -> float:
    """Return how many words they stand for. Of the pairs of Chinese characters, every other straddles two words."""
    return sum(0.5 if prose.is_wide(subject) else 1 for subject in subjects)
