"""Taking the benchmark's figures, each set in a scratch project of its own."""

import urllib.request
from collections.abc import Sequence
from functools import partial

from harness import hosts
from harness.base import jsonl
from harness.test_bed import scratch, transcripts
from harness.test_bed.bench import data, rows, timing
from harness.test_bed.bench.report import HookFigures, ReportFigures, Row
from harness.test_bed.scratch import Scratch
from harness.test_bed.script import Failure

_MANY_SESSIONS = data.Size(recall=2000, archived=1000, transcript=500 * data.MB, rules=0, sessions=1000)
_COMMANDS = ("sessions", f"pass-rate {data.SKILL}")
_PAGES = ("", f"sessions/{data.PAST_SESSION}", "memory?q=refund", "skills", f"pass-rate?skill={data.SKILL}")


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


def reports() -> ReportFigures:
    """Return the times of commands and pages that read every session, and the memory of a long import."""
    with scratch.fresh() as place:
        data.fill(place, _MANY_SESSIONS)
        harness = str(place.launchers / "harness")
        seconds = _command_seconds(place, harness) | _page_seconds(place, harness)
        log = transcripts.begin(hosts.NAMES[0], place.folder / "long.jsonl", "long", place.project)
        log.grow_to(_MANY_SESSIONS.transcript)
        peak = timing.peak_mb(place, [harness, "import", str(log.path)])
        return ReportFigures(seconds, log.path.stat().st_size // data.MB, peak)


def _command_seconds(place: Scratch, harness: str) -> dict[str, float]:
    return {line: timing.median_seconds(partial(timing.seconds, place, [harness, *line.split()])) for line in _COMMANDS}


def _page_seconds(place: Scratch, harness: str) -> dict[str, float]:
    with place.start([harness, "serve", "--port", "0"], place.project, place.variables) as server:
        assert server.stdout
        address = server.stdout.readline().split()[1]
        browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
        _fetch(browser, address)  # its token becomes the cookie
        root = address.partition("?")[0]
        return {f"GET /{page}": timing.median_seconds(partial(_fetch, browser, root + page)) for page in _PAGES}


def _fetch(browser: urllib.request.OpenerDirector, address: str) -> None:
    with browser.open(address) as response:
        response.read()
