"""What the record says for a pattern: its signals, the person's words about it, and how it fares."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Self

from harness.base import clock, one_line
from harness.base.steps import TOOK_EFFECT
from harness.guard import rules
from harness.learn import contexts, repeats, signals, speech
from harness.learn.ledger import Ledger
from harness.learn.shapes import Context, Fitness, LedgerEntry, Signal
from harness.learn.signals import Candidate, Sighting, Signals
from harness.memory import entries, standing
from harness.memory.reader import Memory
from harness.project import Project, git, slots
from harness.session import Session
from harness.session.catch_up import catch_up_all
from harness.shell.steps import digest
from harness.store import learning, steps
from harness.store import record as records
from harness.store.learning import SessionFacts

_READY_SESSIONS = 5
_EXPIRY_SESSIONS = 20
_COMMIT_SECONDS = 600
_RIGHT_AFTER_SECONDS = 1800
_QUOTED_SIGNALS = 20  # the latest
_LONGEST_QUOTE = 300


class Evidence:
    """The signals on record. `gather` adds those that no hook could see."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.record = records.of(project)
        self._maker = Signals(project)
        self._lacking: dict[tuple[str, int], int] = {}
        self.signals: list[Signal] = learning.signals(self.record)

    @cached_property
    def memory(self) -> Memory:
        return Memory(self.project, slots.current(self.project)["archive_after_days"])

    @cached_property
    def _working(self) -> list[SessionFacts]:
        return [session for session in learning.sessions(self.record) if session.started]

    def sessions_since(self, moment: str) -> int:
        return sum(session.started > moment for session in self._working)

    # Signals

    def gather(self, *, dry_run: bool = False) -> Self:
        """Find and store a revert, the overrides of a session that died or was imported, and what was said often."""
        if not dry_run:
            catch_up_all(self.project)
            self._maker.save_key()
        found = [*signals.regrets_in_memory(self.project, self.memory.entries), *_reverts(self.project)]
        for session_id in learning.corrected_sessions(self.record):
            found += signals.overrides(Session(self.project, session_id))
        made = [self._maker.hashed(sighting) for sighting in found]
        self.signals = list({each["id"]: each for each in made[::-1] + self.signals}.values())
        said = self.find_said()
        if not dry_run:
            self._maker.add(found)
        if not dry_run and self.record.is_writable:
            with self.record.writing():
                learning.drop_signals(self.record, "said")
                steps.add_signals(self.record, said)
        return self

    def find_said(self) -> list[Signal]:
        """Read the `said` signals afresh from the prompts, and count them in place of the stored ones."""
        earlier = [signal for signal in self.signals if signal["type"] == "said"]
        said = list(map(self._maker.hashed, repeats.find(self.project, earlier)))
        self.signals = [signal for signal in self.signals if signal["type"] != "said"] + said
        return said

    def of_entry(self, entry: LedgerEntry) -> list[Signal]:
        """Return the signals of the pattern's type and context, oldest first."""
        own = [each for each in self.signals if each["context"] == entry["hash"] and each["type"] == entry["type"]]
        return sorted(own, key=lambda signal: (signal["ts"], signal["id"]))

    # What is worth proposing

    def context_to_propose(self, candidate: Candidate) -> Context | None:
        """Return the candidate's context, if the record bears out enough signals, and nothing says so already."""
        context = candidate.context()
        if context is None:
            return None
        if context["kind"] == "check":
            is_required = any(rule.get("require") == context["subject"] for rule in rules.load(self.project))
            return None if is_required else context
        if context["kind"] == "instruction":
            words = self.words(candidate.signals)
            return context if words and not any(repeats.says(given, words[0]) for given in self._given) else None
        key = (candidate.id, len(candidate.signals))  # with `--features` it has fewer
        if key not in self._lacking:
            self._lacking[key] = signals.lacking(self.project, candidate, context)
        return None if self._lacking[key] else context

    @cached_property
    def _given(self) -> list[str]:
        """The standing instructions, and what was typed with the refusals from which a rule is proposed."""
        found = [entries.headline(note) for note in standing.in_force(self.memory)]
        for candidate in signals.ranked(self.signals):
            if candidate.type == "override" and self.context_to_propose(candidate):
                found += self.words(candidate.signals)
        return found

    # The person's words. They are looked up each time, and go when their session is forgotten.

    def words(self, own: list[Signal]) -> list[str]:
        """Return what was said at these signals: the commonest first, and of an override's the questions last."""
        newest_first = [self._words_at(signal) for signal in reversed(own[-_QUOTED_SIGNALS:])]
        counts = Counter(filter(None, newest_first))
        return sorted(counts, key=lambda text: (speech.is_question(text), -counts[text]))

    def _words_at(self, signal: Signal) -> str:
        if signal["type"] == "said":
            return repeats.quote(self.project, signal)
        prompts = learning.prompts_after_overrides(self.record, signal["session"], signal["ts"])
        by_signal = {self._maker.id_of("override", call, signal["context"]): each for call, each in prompts.items()}
        prompt = by_signal.get(signal["id"]) or prompts.get("")
        if not prompt or prompt["origin"] in ("command", "answer"):
            return ""
        waited = (clock.to_seconds(prompt["ts"]) or 0) - (clock.to_seconds(signal["ts"]) or 0)
        words = " ".join(speech.sentences(prompt["text"]))
        is_too_late = prompt["origin"] != "refusal" and waited > _RIGHT_AFTER_SECONDS
        return "" if is_too_late or speech.only_assents(words) else one_line(words, _LONGEST_QUOTE)

    # How a pattern fares

    def overrides_per_session(self, feature: str | None) -> float:
        branches = {session.branch for session in self._working}
        of_feature = {branch for branch in branches if self.project.feature_of(branch) == feature}
        ids = {session.id for session in self._working if session.branch in of_feature}
        overrides = sum(signal["type"] == "override" and signal["session"] in ids for signal in self.signals)
        return round(overrides / len(ids), 3) if ids else 0.0

    def fitness(self, entry: LedgerEntry) -> Fitness:
        own = [signal for signal in self.signals if signal["context"] == entry["hash"]]
        met = {session.id for session in self._working}
        corrected = met & {signal["session"] for signal in own}
        if entry["context"]["kind"] != "instruction":
            met = corrected | {call.session for call in contexts.calls_with(self.project, entry["context"])}
        rule = entry["applied"].get("rule") if "applied" in entry else None
        hits = steps.hits(self.record).get(rule["id"], []) if rule else []
        last = max([signal["ts"] for signal in own] + [hit["ts"] for hit in hits], default="")
        # What was said need not be said again once it holds, and a rule that is obeyed has no hit.
        is_silent_by_nature = entry["type"] == "said" and entry["status"] == "applied"
        return {
            "layer1": self.overrides_per_session(entry["feature"]),
            "layer2": round(len(corrected) / len(met), 3) if met else None,
            "sessions": len(met),
            "ready": len(met) >= _READY_SESSIONS,
            "firings": len(hits),
            "expired": not is_silent_by_nature and self.sessions_since(last) >= _EXPIRY_SESSIONS,
        }

    def passed(self, entry: LedgerEntry) -> tuple[int, str]:
        """Return the unchallenged calls since the first signal, and the time now. It goes on from the entry's count."""
        own = self.of_entry(entry)
        now = clock.now()
        if not own or entry["type"] == "said":
            return 0, now
        count, since = entry.get("passed", (0, own[0]["ts"]))
        calls = contexts.unchallenged(self.project, entry["context"], since, "" if count else own[0]["session"])
        return count + sum(call["ts"] <= now for call in calls), now


def as_stored(ledger: Ledger) -> Evidence:
    """Return the evidence as `harness learn` last left it, with what the hooks have added. Nothing is written."""
    evidence = Evidence(ledger.project)
    waiting = ledger.with_status("pending", "deferred").values()
    if any(entry["type"] == "said" and not evidence.of_entry(entry) for entry in waiting):
        evidence.find_said()  # a sandbox could not store them
    return evidence


def _reverts(project: Project) -> Iterator[Sighting]:
    """Yield the files of the agents' commits that were reverted."""
    log = git.attempt(project.root, "log", "--all", "--grep=This reverts commit", "--format=%ct %B%x00").stdout
    calls = learning.calls_holding(records.of(project), ['"commit"']) if log else []
    # A chain that failed may have committed first.
    commits = [call for call in calls if call.step["outcome"] in (*TOOK_EFFECT, "failed")]
    for revert in log.split("\0") if commits else []:
        seconds, _, message = revert.strip().partition(" ")
        for sha in re.findall(r"This reverts commit ([0-9a-f]{7,64})", message):
            if session_id := _committer(project, sha, commits):
                feature = project.feature_of(Session(project, session_id).branch)
                paths = git.paths(project.root, "show", "--name-only", "--relative", "--format=", sha)
                for shape in contexts.of_files(project, paths):
                    yield Sighting("regret", sha, clock.stamp(int(seconds)), session_id, feature, shape)


def _committer(project: Project, sha: str, commits: list[learning.PlacedCall]) -> str | None:
    """Find the session by the hash, or by title and time: a quiet commit prints no hash, and a rebase changes it."""
    shown = git.attempt(project.root, "show", "--no-patch", "--format=%at %B", sha).stdout
    if not shown:  # this clone lacks the commit
        return None
    authored, _, message = shown.partition(" ")
    title = digest(message.partition("\n")[0])
    for session, _, call in commits:
        is_then = abs((clock.to_seconds(call["ts"]) or 0) - int(authored)) < _COMMIT_SECONDS
        if (call["commit"] and sha.startswith(call["commit"])) or (call["commit_title"] == title and is_then):
            return session
    return None
