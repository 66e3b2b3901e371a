"""The boundary of every hook: it reads the event, runs the handler, answers, and exits 0 whatever happens."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from harness import hosts
from harness.base import HarnessError, Json, clock, files, jsonl
from harness.base.jsonl import LONGEST_LINE
from harness.hosts import events
from harness.hosts.events import EVENTS, OUTPUT_LIMIT, Event, EventName, Reply
from harness.project import Part, Project, health, is_wired_globally, nearest_project, paired_runs_folder, say, slots
from harness.session import COMPACTING, Session
from harness.store import record as records
from harness.store import sessions

# Seconds to wait for the record. A refusal comes within one, and a host gives SessionEnd three.
USUAL_PATIENCE = 3.0
_PATIENCE = {"pre-tool-use": 0.5, "session-end": 1.0}


class Hook:
    """One run of a hook."""

    def __init__(self, name: EventName, event: Event, project: Project) -> None:
        self.name = name
        self.event = event
        self.project = project
        self.reply = Reply()
        self.is_repeat = False  # the hook has already run for this event, from another of the host's files
        self.session = Session(project, event.session)
        self.slots, self.constitution_problem = slots.load(project)

    def open_session(self) -> None:
        """Save where the session runs. If the record cannot be read, the hook goes on without it."""
        try:
            sessions.get(self.session.record, self.session.id)
        except (OSError, HarnessError) as error:
            health.report(self.project, f"{self.event.host} {self.name}", error)
            records.do_without(self.project, error)
            if self.name == "session-start":
                self.tell_user(f"harness: {error}")
            return
        with self.part("session state"):
            self.is_repeat = bool(self.event.run_mark) and not self.session.claim(f"run-{self.event.run_mark}")
            self.session.save_assumed()

    def wants(self, part: Part) -> bool:
        return slots.wants(self.slots, part)

    def part(self, name: str) -> AbstractContextManager[None]:
        return health.guarded(self.project, f"{self.event.host} {self.name}: {name}")

    def tell_model(self, text: str) -> None:
        if text:
            self.reply.context.append(text)

    def tell_user(self, text: str) -> None:
        if text:
            self.reply.notices.append(text)


def main(name: str = "", handle: Callable[[Hook], None] | None = None) -> None:
    """As `harness-hook HOST EVENT`, or as an event's own file with `HOST` alone."""
    started = time.monotonic() - time.process_time()
    host = "".join(sys.argv[1:2])
    name = name or "".join(sys.argv[2:3])
    try:
        _run(host, name, handle, started)
    except Exception as error:
        with health.guarded(None, f"{host} {name}"):  # even the working folder may be gone
            health.report(_find(os.getcwd()), f"{host} {name}", error)
    os._exit(0)  # the interpreter's own shutdown takes a tenth of a hook's time


class _Oversized(HarnessError):
    harmless = True  # for `health.report`


def _run(host: str, name: str, handle: Callable[[Hook], None] | None, started: float) -> None:
    if host not in hosts.NAMES or name not in EVENTS:
        raise HarnessError(f"Unknown host or event in `harness-hook {host} {name}`. Run `harness init` again.")
    event = _event(host, name)
    if not event:
        return
    host = event.host
    project = _project_of(event)
    if not project or _is_second_run(event, name):
        return
    if project.paused:
        if name == "session-start":
            _tell_of_pause(project, event)
        return
    if not event.session:
        raise HarnessError("The host's payload has no session id.")
    with health.guarded(project, f"{host} {name}"):
        hook = _hook(name, event, project)
        with health.running(hook.project, host, name):
            _fire(hook, handle, started)


def _is_second_run(event: Event, name: str) -> bool:
    if not os.path.isdir(paired_runs_folder(event.host)):
        return False
    from harness.hooks import _user_level

    return _user_level.is_second_run(event, name, "user" if "--global" in sys.argv else "project")


def _hook(name: EventName, event: Event, project: Project) -> Hook:
    """Open the project. One whose files stop harness is still held to the person's own rules."""
    try:
        project.check_format()
        project.settle()
        return Hook(name, event, project)
    except Exception as error:
        from harness.guard import rules
        from harness.project.everywhere import GlobalOnly

        if name != "pre-tool-use" or not rules.of_user():
            raise
        health.report(project, f"{event.host} {name}", error)
        return Hook(name, event, GlobalOnly(project.root))


def _fire(hook: Hook, handle: Callable[[Hook], None] | None, started: float) -> None:
    records.wait_as_a_hook(_PATIENCE.get(hook.name, USUAL_PATIENCE))
    hook.session.assume(hook.event)
    if hook.name != "pre-tool-use":  # it guards first, whatever the state of the record
        hook.open_session()
    if hook.is_repeat:
        return
    if hook.name == "session-start" and (hook.project.is_global_only or hook.event.cwd != hook.project.root):
        from harness.project import inbox

        with hook.part("inbox"):
            inbox.expect_from(hook.project, hook.event.cwd)
    if any(map(files.names, hook.project.inboxes)):
        from harness.session.upkeep import take_in_inbox

        with hook.part("inbox"):
            take_in_inbox(hook.project)
    with hook.part("handler"):
        handle = handle or __import__(f"harness.hooks.{hook.name.replace('-', '_')}", fromlist=["handle"]).handle
        handle(hook)
    is_in_a_turn = hook.name in ("user-prompt-submit", "pre-tool-use", "post-tool-use")
    reaches_the_model = is_in_a_turn and not hook.event.agent and not hook.reply.deny and not hook.is_repeat
    with hook.part("after compaction"):
        if reaches_the_model and hook.session.has(COMPACTING):
            from harness.session.opening import follow_compaction

            hook.tell_model(follow_compaction(hook.session, hook.slots))
    _answer(hook)
    if hook.name != "pre-tool-use":  # it writes nothing that needs a new copy at once
        hook.project.back_up()
    _leave_heartbeat(hook, started)


def _leave_heartbeat(hook: Hook, started: float) -> None:
    path = health.heartbeat(hook.project, hook.event.host, hook.name)
    beat = {"ts": clock.now(), "ms": round((time.monotonic() - started) * 1000), "session": hook.session.id}
    files.overwrite(path, files.encode(beat).ljust(200))
    if hook.name == "session-start":
        delivered = "\n\n".join(hook.reply.context)
        sessions.set_flag(hook.session.record, sessions.PROJECT, sessions.DELIVERED + hook.event.host, delivered)


def _tell_of_pause(project: Project, event: Event) -> None:
    last_told = project.outside("pause-told")
    has_uninstalled = files.size(project.outside("paused"))
    if has_uninstalled or event.source == "compact" or files.read_text(last_told) == event.session:
        return
    reply = Reply()
    reply.notices.append(f"harness: {say('guard.paused')}")
    _print(event.host, "session-start", reply)
    files.replace(last_told, event.session.encode(errors="replace"))


def _event(registered: str, name: str) -> Event | None:
    """Return nothing if the caller is no host."""
    data = sys.stdin.buffer.read(LONGEST_LINE + 1)
    if len(data) <= LONGEST_LINE:
        if (payload := jsonl.parse(data)) is None:
            raise HarnessError(f"The hook's input was {'not a JSON object' if data.strip() else 'empty'}.")
        return _read(events.caller_of(payload, registered), payload)
    end = data
    while more := sys.stdin.buffer.read(LONGEST_LINE):  # a host takes a closed pipe for a failed hook
        end = end[-events.SALVAGED_BYTES :] + more
    event = _read(events.caller_of(events.salvaged_head(data), registered), events.salvaged(data, end))
    if not event:
        return None
    if name != "pre-tool-use" or not event.session:
        raise _Oversized("Skipped a payload of over 4 MB.")
    event.oversized = True
    return event


def _read(caller: str, payload: Json) -> Event | None:
    if caller in hosts.NAMES:
        return hosts.payloads(caller).read(payload)
    if project := _find(events.folder_of_caller(payload)):
        health.note_caller(project, caller)
    return None


def _project_of(event: Event) -> Project | None:
    """A session stays with the project that it started in when the agent changes folder."""
    here = _find(event.cwd)
    if event.start_folder in ("", event.cwd):
        return here
    origin = _find(event.start_folder)
    if not origin and here and here.is_global_only:
        from harness.project import everywhere

        return None if everywhere.is_excluded(os.path.realpath(event.start_folder)) else here
    if not origin or (here and here.personal_root == origin.personal_root):
        return here
    return origin


def _find(folder: str) -> Project | None:
    if not is_wired_globally():
        return nearest_project(folder)
    from harness.project import everywhere

    return everywhere.find(folder)


def _answer(hook: Hook) -> None:
    reply = hook.reply
    write = hosts.payloads(hook.event.host).write
    lines = "\n\n".join(reply.context).split("\n")
    while lines and len(files.encode(write(hook.name, reply))) > OUTPUT_LIMIT:
        lines.pop()
        reply.context = ["\n".join(lines), say("start.cut")]
    _print(hook.event.host, hook.name, reply)


def _print(host: str, name: EventName, reply: Reply) -> None:
    payloads = hosts.payloads(host)
    for output in filter(None, (*payloads.preamble(reply), payloads.write(name, reply))):
        sys.stdout.buffer.write(files.encode(output))
    sys.stdout.buffer.flush()
