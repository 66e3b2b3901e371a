"""A story as lines of text, for a person's screen or quoted for a model."""

import textwrap

from harness import hosts
from harness.base import clock, counted, one_line, tokens_at_most
from harness.history import excerpts
from harness.project import say
from harness.session import story as stories
from harness.session.story import Cost, Delivery, Listed, Story, Totals
from harness.store.sessions import Overview, Section

_PROMPT_LINES = 48  # for all prompts and answers together
_MOST_LINES_EACH = 3
_MODEL_WIDTH = 130
_MODEL_TOKENS = 1500
_FEWEST_PROMPTS = 5
_FOR_A_MODEL: Totals = {"prompts": 16, "files": 12, "commits": 4, "pull_requests": 2, "failures": 3}
_STANDING: dict[Section, str] = {"last": "Last", "next": "Next", "blockers": "Open", "context": "Context"}


def lines(story: Story, width: int, *, whole: bool = False) -> list[str]:
    """Return the story in lines of that width. Unless it is `whole`, the more prompts it has, the less of each."""
    lines_each = min(max(_PROMPT_LINES // (2 * story["totals"]["prompts"] or 1), 1), _MOST_LINES_EACH)
    blocks = [
        _header(story, width),
        _headed("Prompts", story, "prompts", _prompts(story, width, None if whole else lines_each)),
        _headed("Files edited", story, "files", _wrapped(", ".join(story["files"]), width, "  ", None)),
        _headed("Commits", story, "commits", _deliveries(story["commits"], width)),
        _headed("Pull requests", story, "pull_requests", _deliveries(story["pull_requests"], width)),
        _headed("Calls that failed", story, "failures", _failures(story, width, None if whole else 1)),
        _standing(story, width),
    ]
    return [line for block in blocks if block for line in ("", *block)][1:]


def for_a_model(story: Story) -> Story:
    """Return as much of the story as an agent is given."""
    for prompts in range(_FOR_A_MODEL["prompts"], _FEWEST_PROMPTS - 1, -1):
        shorter = stories.abridged(story, {**_FOR_A_MODEL, "prompts": prompts})
        if tokens_at_most(quoted(shorter)) <= _MODEL_TOKENS:
            break
    return shorter


def quoted(story: Story) -> str:
    """Return the story under a heading that calls it history, with every line marked as a quotation."""
    body = excerpts.quoted("\n".join(lines(story, _MODEL_WIDTH)))
    return f"{say('story.quoted')}\n{body}"


def short_count(count: int) -> str:
    """Return a count such as 950, 12K or 3.4M."""
    for size, unit in ((10**9, "B"), (10**6, "M"), (1000, "K")):
        if count >= size:
            digits = 1 if count < 10 * size else 0
            return f"{count / size:.{digits}f}{unit}"
    return str(count)


def spent_in_words(shown: Overview) -> str:
    split = {"input": shown["tokens_input"], "cache": shown["tokens_cache"], "output": shown["tokens_output"]}
    known = [f"{short_count(count)} {name}" for name, count in split.items() if count is not None]
    lead = "tokens: at least " if shown["at_least"] else "tokens: "
    return lead + (", ".join(known) or f"{short_count(shown['tokens'])} {shown['confidence']}")


def money(cost: Cost, at_least: str = "at least ") -> str:
    if cost["usd"] is None:
        return "no price"
    digits = 4 if cost["usd"] < 0.01 else 2
    return f"{at_least if cost['at_least'] else ''}${cost['usd']:,.{digits}f}"


def cost_in_words(cost: Cost) -> str:
    priced = "" if cost["usd"] is None else f"{money(cost)}, an estimate at list prices"
    unpriced = f"no price for {', '.join(cost['unpriced'])}" if cost["unpriced"] else ""
    return " · ".join(filter(None, (priced, unpriced)))


def _header(story: Story, width: int) -> list[str]:
    facts: list[list[str | None]] = [
        [story["title"] or "(no prompt)"],
        [story["id"], period(story)],
        [host_title(story["host"]), story["model"], story["branch"]],
        [counted(story["calls"], "call"), spent_in_words(story)],
        [cost_in_words(story["cost"]) if story["cost"] else None],
    ]
    texts = [" · ".join(fact for fact in row if fact) for row in facts]
    return [line for text in texts for line in _wrapped(text, width, "", 2)]


def period(shown: Overview) -> str:
    start = clock.to_the_minute(shown["started"] or shown["updated"])
    end = clock.to_the_minute(shown["updated"])
    return f"{start} to {end.removeprefix(start[:11])}"


def host_title(host: str) -> str:
    return hosts.facts(host).TITLE if host in hosts.NAMES else host


def _headed(name: str, story: Story, kind: Listed, body: list[str]) -> list[str]:
    shown = len(story[kind])
    total = story["totals"][kind]
    count = total if shown == total else f"{shown} of {total}"
    return [f"{name} ({count})", *body] if shown else []


def _prompts(story: Story, width: int, lines_each: int | None) -> list[str]:
    found = []
    for prompt in story["prompts"]:
        taken_back = "(taken back) " if prompt["rewound"] else ""
        unfinished = "(unfinished) " if prompt["answer"] and not prompt["finished"] else ""
        found += _wrapped(taken_back + prompt["text"], width, f"{prompt['turn']:>3}. ", lines_each)
        found += _wrapped(unfinished + prompt["answer"], width, "     → ", lines_each)
    return found


def _deliveries(deliveries: list[Delivery], width: int) -> list[str]:
    texts = [f"{delivery['ref']} {delivery['title'] or '(its message was not seen)'}" for delivery in deliveries]
    return [line for text in texts for line in _wrapped(text, width, "  ", 2)]


def _failures(story: Story, width: int, most: int | None) -> list[str]:
    """Return each with at most so many errors, of so many lines."""
    found = []
    for failure in story["failures"]:
        times = f"{failure['times']} times, last " if failure["times"] > 1 else ""
        found += _wrapped(f"({times}in turn {failure['turn']}) {failure['command']}", width, "  ", most)
        for error in failure["errors"][:most]:
            found += _wrapped(error, width, "      ", most)
    return found


def _standing(story: Story, width: int) -> list[str]:
    """Return where it stopped. The objective and the files, which follow the last step, have been told above."""
    sections = story["scratchpad"] | {"last": story["scratchpad"].get("last", [])[:1]}
    found = []
    for section, label in _STANDING.items():
        lead = f"  {label + ':':<9}"
        for text in sections.get(section, []):
            found += _wrapped(text, width, lead, _MOST_LINES_EACH)
            lead = " " * len(lead)
    return ["Where it stopped", *found] if found else []


def _wrapped(text: str, width: int, lead: str, most_lines: int | None) -> list[str]:
    """Return the text in lines behind the lead. The last one is cut within a word, which may be a long path."""
    room = width - len(lead)
    pieces = textwrap.wrap(one_line(text), room, break_on_hyphens=False)
    if most_lines and len(pieces) > most_lines:
        kept = pieces[: most_lines - 1]
        rest = one_line(text)
        for piece in kept:
            rest = rest.removeprefix(piece).lstrip()
        pieces = [*kept, one_line(rest, room)]
    return [(" " * len(lead) if at else lead) + piece for at, piece in enumerate(pieces)]
