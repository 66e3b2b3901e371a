"""Commands that write and read memory."""

import contextlib

import click

from harness.base import jsonl
from harness.base.errors import HarnessError, UsageError
from harness.base.redact import MASK
from harness.base.shapes import Json
from harness.base.text import counted
from harness.cli import common
from harness.cli.common import echo, example, json_option, session_option
from harness.memory import bodies, entries, places, search
from harness.memory.manifest import Manifest
from harness.memory.store import Memory
from harness.project import slots
from harness.project.paths import Project
from harness.session import allowance, lookup
from harness.session.folder import Session


@click.command(epilog=example("remember 'Prices are integer cents' --kind decision --file src/billing"))
@click.argument("text")
@click.option("--kind", type=click.Choice(entries.NOTE_KINDS), default="observation", show_default=True)
@click.option("--details", default="", help="The reason, or anything longer.")
@click.option("--feature", help="By default, from the branch's name.")
@click.option("--file", "paths", multiple=True, metavar="PATH", help="A path, folder or glob that it is about.")
@click.option("--tag", "tags", multiple=True)
@click.option("--personal", is_flag=True, help="Keep a decision out of the committed file.")
@click.option("--supersedes", metavar="ID", help="The entry that this one replaces.")
@json_option
def remember(
    text: str,
    kind: str,
    details: str,
    feature: str | None,
    paths: tuple[str, ...],
    tags: tuple[str, ...],
    personal: bool,
    supersedes: str | None,
    as_json: bool,
) -> None:
    """Save a note. A decision is shared and never ages."""
    from harness.memory import writer

    memory = common.memory()
    project, session = memory.project, lookup.calling(memory.project)
    fields: Json = {"details": details, "feature": feature or project.feature, "tags": list(tags)}
    fields |= {"files": list(map(project.typed_path, paths))} | ({"session": session.id} if session else {})
    entry = entries.note(kind, text, **fields | ({"personal": personal} if kind == "decision" else {}))
    writer.remember(memory, entry, personal=personal, supersedes=supersedes)
    if MASK in str(entry) and MASK not in text + details:
        echo(f"harness: something looked like a secret, and is stored as {MASK}. Reword it if it is none.", err=True)
    if (kind == "failure" and paths) or supersedes:
        _signal(project, regrets=True)
    if as_json:
        return common.echo_json(entry)
    shared = kind == "decision" and not personal
    return echo(entries.line(entry) + "\nSaved in .harness/memory/decisions.jsonl." * shared)


def _signal(project: Project, *, regrets: bool = False, recalled: Json | None = None) -> None:
    """Never fails the command. `harness learn` finds a missed regret by itself."""
    if "learn" in slots.current(project)["disable"]:
        return
    from harness.learn import sources
    from harness.learn.signals import Signals

    session = lookup.calling(project)
    found = sources.regrets_in_memory(common.memory()) if regrets else []
    found += [sources.memory_ref(project, session.id if session else None, recalled)] if recalled else []
    with contextlib.suppress(OSError, HarnessError):
        Signals(project).add(found, patience=1)


@click.command(epilog=example("forget DEC-20261225-1a2b3c4d"))
@click.argument("entry_id", metavar="ID")
def forget(entry_id: str) -> None:
    """Retire an entry. It leaves the manifest and stays on file."""
    from harness.memory import writer

    echo(entries.line(writer.forget(common.memory(), entry_id) | {"retired": True}))


@click.command(epilog=example("recall --deep 'why did magic links break?'", "recall DEC-20261225-1a2b3c4d"))
@click.argument("words", metavar="[ID | WORDS]", nargs=-1)
@click.option("--deep", is_flag=True, help="Search the archive too.")
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, help="The most lines of a search.")
@session_option
@json_option
def recall(words: tuple[str, ...], deep: bool, limit: int, session_id: str | None, as_json: bool) -> None:
    """Print the manifest, one entry, or the results of a search.

    Inside an agent's session, 3 bodies and 1 deep search are allowed between two compactions.
    """
    memory, query = common.memory(), " ".join(words).strip()
    session = lookup.named(memory.project, session_id) if session_id else lookup.calling(memory.project)
    for path in (places.shared_file(memory.project), *places.recall_files(memory.project)):
        if bad := [str(number) for number, row in jsonl.numbered(path) if row is None]:
            echo(f"harness: {memory.project.relative(path)}:{bad[0]}: skipped, as it is not one JSON object.", err=True)
    if deep and not query:
        raise UsageError("--deep needs words to search for.")
    ids = [word.strip("[],") for word in query.split()]
    if ids and all(map(memory.is_id, ids)):
        return _fetch(memory, session, ids, as_json)
    found = (
        search.search(memory, query, deep=deep, limit=min(limit, 25) if session else limit)
        if query
        else Manifest(memory).entries
    )
    if deep and found and session and not allowance.take(session, "search", " ".join(sorted(query.lower().split()))):
        raise HarnessError(
            "Refused: this session has used its 1 deep search. Work with what you have, or ask the user to type "
            "the recall skill."
        )
    if as_json:
        return common.echo_json([_outline(entry) for entry in found] if session else found)
    nothing = (
        "Memory is empty. Add to it with `harness remember`."
        if not query
        else "Nothing matches." + " --deep searches the archive too." * (not deep)
    )
    return echo("\n".join(map(entries.line, found)) or nothing)


def _outline(entry: Json) -> Json:
    """No more than the manifest line holds, or --json would be a way round the cap."""
    known = {key: entry.get(key) for key in ("id", "ts", "kind", "feature", "retired", "superseded_by")}
    return known | {"focus": entries.quoted(entries.headline(entry), 80)[1:-1]}


def _fetch(memory: Memory, session: Session | None, ids: list[str], as_json: bool) -> None:
    fetched: list[Json] = []
    try:
        for entry_id in ids:
            found = memory.find(entry_id)
            if not found:
                raise HarnessError(f"No entry has the id {entry_id}. Look for it with `harness recall WORDS`.")
            if session and not allowance.take(session, "body", found[0]["id"]):
                raise HarnessError(
                    f"Refused {entry_id}: this session has used its 3 fetches. Work with what you have, or ask "
                    "the user to type the recall skill."
                )
            fetched += found
            _signal(memory.project, recalled=found[0])
    finally:
        if fetched and as_json:
            common.echo_json(fetched[0] if len(fetched) == 1 else fetched)
        elif fetched:
            echo("\n\n".join(map(bodies.body, fetched)))


@click.command(epilog=example("handoff --focus 'Stop double submits' --next 'Add the row lock'"))
@click.option("--focus", required=True, help="The task, in one line.")
@click.option("--next", "next_step", required=True, help="The first thing to do next.")
@click.option("--decision", "decisions", multiple=True, help="Something that was settled.")
@click.option("--problem", "problems", multiple=True, help="Something that is still open.")
@click.option("--file", "paths", multiple=True, metavar="PATH", help="A file that matters.")
@session_option
@json_option
def handoff(
    focus: str,
    next_step: str,
    decisions: tuple[str, ...],
    problems: tuple[str, ...],
    paths: tuple[str, ...],
    session_id: str | None,
    as_json: bool,
) -> None:
    """Save where the work stands, for the next session on any host."""
    from harness.session.handoff import write

    if not focus.strip() or not next_step.strip():
        raise UsageError("--focus and --next must not be empty.")
    memory = common.memory()
    project = memory.project
    session = lookup.named(project, session_id) if session_id else lookup.calling(project)
    told = {"focus": focus, "next": next_step, "decisions": list(decisions), "problems": list(problems)}
    entry = write(memory, session, slots.current(project), told | {"files": list(map(project.typed_path, paths))})
    return common.echo_json(entry) if as_json else echo(entries.line(entry))


@click.command(epilog=example("archive"))
@json_option
def archive(as_json: bool) -> None:
    """Move personal entries that are due into the monthly files."""
    from harness.memory.archive import move_due

    moved = move_due(common.memory())
    return common.echo_json({"archived": moved}) if as_json else echo(f"Archived {counted(moved, 'entry', 'entries')}.")
