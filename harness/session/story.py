"""A session's story: each prompt with the gist of its answer, and what was edited, delivered and failed."""

from collections import Counter
from itertools import accumulate
from typing import Literal, TypedDict

from harness.base import one_line
from harness.history.reading import Part
from harness.session import quoting
from harness.store.sessions import Listing, Overview, Sections
from harness.store.steps import PartKind

Listed = Literal["prompts", "files", "commits", "pull_requests", "failures"]
Totals = dict[Listed, int]


class Prompt(TypedDict):
    """A prompt, with what came of it."""

    number: int  # from 1
    turn: int  # several prompts share one if the person typed while the agent worked
    ts: str
    text: str
    origin: str
    answer: str  # its gist
    finished: bool  # False if the answer is only the last thing that was said before an interruption
    rewound: bool  # the person took it back
    files: int  # how many were edited


class Delivery(TypedDict):
    """A commit or a pull request."""

    ts: str
    prompt: int
    ref: str  # the hash or the URL, if it was printed
    title: str


class FailedCommand(TypedDict):
    """A command, or another tool's call, that failed, as of the last time that it did."""

    ts: str
    prompt: int
    turn: int
    command: str
    errors: list[str]
    times: int


class Cost(TypedDict):
    """An estimate at list prices."""

    usd: float | None  # None if nothing has a price
    at_least: bool  # some tokens were not recorded, or have no price
    unpriced: list[str]  # the models that it leaves out


class Story(Overview):
    cost: Cost | None  # `api.story` works it out
    prompts: list[Prompt]
    files: list[str]
    commits: list[Delivery]
    pull_requests: list[Delivery]
    failures: list[FailedCommand]
    totals: Totals  # how many there are. An abridged story lists fewer
    scratchpad: Sections  # where it stopped


class Carried(TypedDict):
    """What a new session is given of the one that it continues."""

    text: str
    inherited: Sections
    origins: dict[str, str]


class Continuation(TypedDict):
    """How to start a host on a session."""

    host: str
    command: list[str]
    folder: str
    carried: Carried | None  # None for the host's own resume


class Forgotten(TypedDict):
    id: str
    snapshots: int
    notes_kept: list[str]  # their ids


SCREENFUL: Totals = {"prompts": 24, "files": 12, "commits": 6, "pull_requests": 4, "failures": 4}
_FIRST_PROMPTS = 1
_LAST_PROMPTS = 3
_TELLING_LENGTH = 80  # a prompt of this many characters says enough; a longer one is no more important
_TITLE_LIMIT = 200

Numbered = list[tuple[int, Part]]


def of(row: Listing, parts: list[Part]) -> Story:
    """Return the whole story."""
    # Each part gets the number of the prompt before it. An answer typed within a turn counts as a prompt too.
    numbered = list(zip(accumulate(int(part["kind"] == "prompt") for part in parts), parts, strict=True))
    groups: dict[int, list[Part]] = {}
    for number, part in numbered:
        groups.setdefault(number, []).append(part)
    edits = Counter(part["text"] for part in parts if part["kind"] == "edit")
    story: Story = {
        **row["overview"],
        "cost": None,
        "prompts": [_prompt(number, group[0], group[1:]) for number, group in groups.items() if number],
        "files": sorted(row["files"], key=lambda path: (path.startswith("/"), -edits[path])),  # a host's own plans last
        "commits": _deliveries(numbered, "commit"),
        "pull_requests": _deliveries(numbered, "pr"),
        "failures": _failures(numbered),
        "totals": {},
        "scratchpad": row["scratchpad"],
    }
    story["totals"] = {kind: len(story[kind]) for kind in SCREENFUL}
    return story


def abridged(story: Story, most: Totals) -> Story:
    """Return the story with at most so many of each thing, still in order."""
    telling_last = sorted(story["failures"], key=lambda failure: bool(failure["errors"]))
    return {
        **story,
        "prompts": _most_telling(story["prompts"], most["prompts"]),
        "files": story["files"][: most["files"]],
        "commits": story["commits"][-most["commits"] :],
        "pull_requests": story["pull_requests"][-most["pull_requests"] :],
        "failures": sorted(telling_last[-most["failures"] :], key=lambda failure: failure["ts"]),
    }


def _prompt(number: int, asked: Part, following: list[Part]) -> Prompt:
    read = quoting.read_prompt(asked["text"])
    text = read["text"] or quoting.prompt_line(asked["text"])
    return {
        "number": number,
        "turn": asked["turn"],
        "ts": asked["ts"],
        "text": f"(a plan) {text}" if read["brings_plan"] else text,
        "origin": asked["origin"],
        "answer": _answer(following),
        "finished": any(part["final"] or part["kind"] == "plan" for part in following),
        "rewound": asked["rewound"],
        "files": len({part["text"] for part in following if part["kind"] == "edit"}),
    }


def _answer(parts: list[Part]) -> str:
    """Return the gist of the final reply. A turn without one ended on a plan, or was cut short."""
    replies = [part for part in parts if part["kind"] == "reply" and not part["agent"]]
    finals = [part for part in replies if part["final"]]
    plans = [part for part in parts if part["kind"] == "plan"]
    if plans and not finals:
        return f"(a plan) {quoting.plan_heading(plans[-1]['text']) or quoting.reply_gist(plans[-1]['text'])}"
    if not replies:
        return ""
    text = (finals or replies)[-1]["text"]
    return quoting.reply_gist(text) or one_line(text.replace("```", ""), _TITLE_LIMIT)  # it is all code


def _deliveries(numbered: Numbered, kind: PartKind) -> list[Delivery]:
    """An amendment gives the commit before it a new hash, and a new title if it has one."""
    found: list[Delivery] = []
    for number, part in numbered:
        if part["kind"] != kind:
            continue
        title = one_line(part["text"].strip().partition("\n")[0], _TITLE_LIMIT)
        if part["amends"] and found:
            found[-1]["ref"] = part["ref"]
            found[-1]["title"] = title or found[-1]["title"]
        else:
            found.append({"ts": part["ts"], "prompt": number, "ref": part["ref"], "title": title})
    return found


def _failures(numbered: Numbered) -> list[FailedCommand]:
    by_command: dict[str, FailedCommand] = {}
    for number, part in numbered:
        if part["kind"] != "failure":
            continue
        earlier = by_command.pop(part["text"], None)
        by_command[part["text"]] = {
            "ts": part["ts"],
            "prompt": number,
            "turn": part["turn"],
            "command": part["text"],
            "errors": part["errors"],
            "times": earlier["times"] + 1 if earlier else 1,
        }
    return list(by_command.values())


def _most_telling(prompts: list[Prompt], most: int) -> list[Prompt]:
    """Return the first, the last few, and the weightiest of each stretch between, so that no part is passed over."""
    if len(prompts) <= most:
        return prompts
    middle = prompts[_FIRST_PROMPTS:-_LAST_PROMPTS]
    count = most - _FIRST_PROMPTS - _LAST_PROMPTS
    stretches = [middle[len(middle) * at // count : len(middle) * (at + 1) // count] for at in range(count)]
    chosen = [max(stretch, key=_weight) for stretch in stretches]
    return [*prompts[:_FIRST_PROMPTS], *chosen, *prompts[-_LAST_PROMPTS:]]


def _weight(prompt: Prompt) -> float:
    if prompt["rewound"]:
        return 0
    return min(len(prompt["text"]) / _TELLING_LENGTH, 1) + 0.5 * bool(prompt["answer"]) + bool(prompt["files"])
