"""Taking the benchmark's figures, each set in a scratch project of its own."""

import time
import urllib.request
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from harness import hosts
from harness.base import jsonl
from harness.test_bed import scratch, transcripts
from harness.test_bed.bench import data, past_sessions, report, rows, timing
from harness.test_bed.bench.report import HookFigures, ReportFigures, Row
from harness.test_bed.scratch import Scratch
from harness.test_bed.script import Failure

_LONG_TRANSCRIPT = 500 * data.MB
_COMMANDS = ("audit", "sessions", f"pass-rate {data.SKILL}")
_PAGES = ("patterns", "", f"sessions/{data.PAST_SESSION}", "memory?q=refund", "skills", f"pass-rate?skill={data.SKILL}")


def hooks(row_names: Sequence[str], size_names: Sequence[str], host_names: Sequence[str], rounds: int) -> HookFigures:
    """Return a column for each size and host."""
    figures = HookFigures()
    for size_name in size_names:
        size = data.SIZES[size_name]
        with scratch.fresh() as place:
            data.fill(place, size)
            for host in host_names:
                log = rows.begin_session(place, host, size.transcript)
                figures.columns.append(f"{hosts.facts(host).TITLE}, {size_name}")
                _add_column(figures, place, rows.jobs(place, log, row_names, size_name), rounds)
            fail_on_hook_errors(place)
    return figures


def _add_column(figures: HookFigures, place: Scratch, jobs: dict[str, timing.Job], rounds: int) -> None:
    for name, job in jobs.items():
        if name in rows.HOOKS:
            figures.peaks.append(timing.peak_mb(place, job.command, job.prepare()))
    timed = timing.against_floor(place, jobs, rounds)
    figures.floors.append(timed.floor)
    for name, job in jobs.items():
        row = figures.rows.setdefault(name, Row(job.label, job.target))
        if job.target != row.target:
            row.other_targets[len(row.ratios)] = job.target
        row.ratios.append(timed.ratios[name])


def fail_on_hook_errors(place: Scratch) -> None:
    """A hook that crashes exits 0 and is quick, so only its log can tell."""
    errors = [row for path in place.home.rglob("errors.jsonl") for row in jsonl.read(str(path))]
    if errors:
        raise Failure(f"A hook failed, so its time means nothing: {errors[0]}")


def reports(counts: Sequence[int] = (270, 2700), skill_logs: int = 1000) -> ReportFigures:
    """Return the times of commands and pages that read every session, as the sessions grow in number."""
    figures = ReportFigures(list(counts))
    with scratch.fresh() as place:
        data.fill(
            place, data.Size(recall=2000, archived=1000, transcript=0, rules=0, sessions=2, skill_logs=skill_logs)
        )
        harness = str(place.launchers / "harness")
        for before, count in pairwise([2, *counts]):
            data.add_sessions(place, range(before, count), with_history=True)
            started = time.perf_counter()
            figures.learn_peak_mb = timing.peak_mb(place, [harness, "learn"])
            seconds = {report.LEARN: time.perf_counter() - started}
            seconds |= _command_seconds(place, harness) | _page_seconds(place, harness)
            seconds |= _search_seconds(place, harness, forgetting=f"copy-{count - 1}")
            for label, taken in seconds.items():
                figures.seconds.setdefault(label, []).append(taken)
    return figures


def import_peak() -> tuple[int, float]:
    """Return the size of a long transcript, and the memory that importing it takes, in MB."""
    with scratch.fresh() as place:
        place.harness("init", "--yes")
        log = transcripts.begin(hosts.NAMES[0], place.folder / "long.jsonl", "long", place.project)
        log.grow_to(_LONG_TRANSCRIPT)
        peak = timing.peak_mb(place, [str(place.launchers / "harness"), "import", str(log.path)])
        return log.path.stat().st_size // data.MB, peak


def _search_seconds(place: Scratch, harness: str, forgetting: str) -> dict[str, float]:
    search = partial(timing.seconds, place, [harness, "search", past_sessions.QUESTION])
    usual = timing.median_seconds(search)  # the first of its runs builds the index
    place.harness("forget", "--session", forgetting)
    return {report.SEARCH: usual, report.SEARCH_AFTER_FORGETTING: search()}


def _command_seconds(place: Scratch, harness: str) -> dict[str, float]:
    return {
        f"`{line}`": timing.median_seconds(partial(timing.seconds, place, [harness, *line.split()]))
        for line in _COMMANDS
    }


def _page_seconds(place: Scratch, harness: str) -> dict[str, float]:
    with place.start([harness, "serve", "--port", "0"], place.project, place.variables) as server:
        assert server.stdout
        address = server.stdout.readline().split()[1]
        browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
        _fetch(browser, address)  # its token becomes the cookie
        root = address.partition("?")[0]
        return {f"`GET /{page}`": timing.median_seconds(partial(_fetch, browser, root + page)) for page in _PAGES}


def _fetch(browser: urllib.request.OpenerDirector, address: str) -> None:
    with browser.open(address) as response:
        response.read()
