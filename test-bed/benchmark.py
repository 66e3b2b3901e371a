"""Times every registered command against `python -c "import json"`: python -m harness.test_bed.benchmark"""

import json
import os
import platform
import random
import shutil
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import click

from harness import hosts
from harness.base import clock, files, jsonl
from harness.base.shapes import Json
from harness.hosts.wire import EVENT_TITLES
from harness.memory import entries, places
from harness.project.paths import Project
from harness.test_bed import scratch as scratches
from harness.test_bed import transcripts
from harness.test_bed.scratch import Scratch
from harness.test_bed.stage import DRIVERS

_MB = 1024 * 1024
_WORDS = (
    "cart total refund ledger invoice coupon tax search index cache session token retry webhook queue export import"
)
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
"""


@dataclass
class Size:
    recall: int
    archived: int
    transcript: int
    rules: int
    sessions: int


@dataclass
class Job:
    label: str
    target: float | None
    command: list[str]
    prepare: Callable[[], str] = str  # not timed; returns the input


SIZES = {"usual": Size(100, 1000, 2 * _MB, 5, 20), "stated": Size(2000, 100_000, 200 * _MB, 50, 2000)}


def _note(number: int, days_old: float, chance: random.Random) -> Json:
    words = chance.choices(_WORDS.split(), k=3) + [f"word{int(chance.paretovariate(0.4)) % 20_000}" for _ in range(16)]
    fields = {"summary": " ".join(words[:9]), "details": " ".join(words[9:]), "feature": words[0], "tags": []}
    named = {
        "files": [f"src/{words[1]}/m{number % 500}.py" if number % 50 else f"lib/{words[1]}/**/*.py"],
        "source": "manual",
    }
    return entries.make(chance.choice(entries.NOTE_KINDS), fields | named, ts=clock.ago(days_old * clock.DAY))


def _fill(place: Scratch, size: Size) -> None:
    place.put("pyproject.toml", "[tool.black]\n")
    place.harness("init", "--yes", "--set", "format_on_edit=true")
    project, chance = Project(str(place.project)), random.Random(1)
    jsonl.append(places.recall_files(project)[0], (_note(n, chance.uniform(0, 28), chance) for n in range(size.recall)))
    for month in range(20):
        rows = [_note(n, 40 + 30 * month, chance) for n in range(size.archived // 20)]
        jsonl.append(f"{places.archive_folder(project)}/{rows[0]['ts'][:7]}.jsonl", rows)
    rules = (
        {"id": f"R-{n}", "because": "no"} | ({"path": f"gen{n}/**"} if n % 2 else {"command": f"tool{n} run"})
        for n in range(size.rules)
    )
    jsonl.append(project.committed("rules.jsonl"), rules)
    _add_sessions(place, size.sessions)


def _add_sessions(place: Scratch, count: int) -> None:
    """Each has 50 calls and 100 lines of skill outcomes."""
    log = transcripts.begin("claude", place.folder / "past.jsonl", "past", place.project)
    for number in range(13):
        log.turn(number)
    place.harness("import", str(log.path))
    folder = place.project / ".harness/state/sessions"
    row = {
        "timestamp": clock.now(),
        "skill": "tdd",
        "phase": "red",
        "final_status": "pass",
        "message": "",
        "duration_ms": 9,
    }
    for number in range(count - 1):
        shutil.copytree(folder / "past", folder / f"past-{number}")
    for number in range(min(count, 1000)):
        jsonl.append(f"{place.project}/.harness/metrics/sessions/past-{number}.jsonl", [row] * 100)


def _hook_jobs(place: Scratch, host: str, size: Size) -> list[Job]:
    log = transcripts.begin(host, place.folder / f"{host}.jsonl", f"{host}-session", place.project).grow_to(
        size.transcript
    )
    wired = json.loads((place.project / DRIVERS[host].hooks_file).read_text())["hooks"]
    base = {"session_id": log.session, "transcript_path": str(log.path), "cwd": str(place.project), "model": log.model}

    def job(event: str, target: float | None, fields: Callable[[], Json], note: str = "", *, turn: bool = False) -> Job:
        def prepare() -> str:
            if turn:
                log.turn(random.randrange(100))
            return json.dumps(base | {"tool_use_id": os.urandom(8).hex()} | fields())

        command = [
            "/bin/sh" if host == "claude" else "/bin/bash",
            "-c",
            wired[EVENT_TITLES[event]][0]["hooks"][0]["command"],
        ]
        return Job(f"{EVENT_TITLES[event]}{note}", target, command, prepare)

    def edit() -> Json:
        path = f"{place.project}/src/cart/m{random.randrange(10_000)}.py"
        if host == "claude":
            return {"tool_name": "Edit", "tool_input": {"file_path": path}}
        return {
            "tool_name": "apply_patch",
            "tool_input": {"command": f"*** Begin Patch\n*** Update File: {path}\n*** End Patch"},
        }

    jobs = [
        job(
            "session-start",
            2,
            lambda: {"source": "startup", "session_id": os.urandom(8).hex(), "transcript_path": None},
        ),
        job(
            "user-prompt-submit", 1.6, lambda: {"prompt": "Why does the refund webhook retry twice after word77 fails?"}
        ),
        job(
            "pre-tool-use",
            1.3,
            lambda: {"tool_name": "Bash", "tool_input": {"command": "cd src && pytest -q 2>&1 | tail"}},
            ", a command",
        ),
        job("pre-tool-use", 1.3, edit, ", a first edit"),
        job("post-tool-use", None, edit, ", nothing to format"),
        job(
            "stop", 1.6, lambda: {"last_assistant_message": "The totals add up now. All twelve tests pass."}, turn=True
        ),
        job("pre-compact", 6, dict, turn=True),
        job("session-end", None, dict),
    ]
    place.run(*jobs[1].command, stdin=jobs[1].prepare())
    place.harness("status", "--session", log.session)  # the long catch-up is not the usual path
    return jobs


def _seconds(place: Scratch, command: list[str], stdin: str = "") -> float:
    started = time.perf_counter()
    subprocess.run(
        command, cwd=place.project, env=place.variables, input=stdin.encode(), capture_output=True, check=True
    )
    return time.perf_counter() - started


def peak_mb(place: Scratch, command: list[str], stdin: str = "") -> float:
    peak = int(place.run(sys.executable, "-c", _PEAK, *command, stdin=stdin).stderr.split()[-1])
    return peak / (_MB if sys.platform == "darwin" else 1024)


def _ratios(place: Scratch, jobs: list[Job], rounds: int) -> tuple[list[float], float]:
    """Each job's median ratio to the floor that ran just before it, and the floor in seconds."""
    ratios: list[list[float]] = [[] for _ in jobs]
    floors = []
    for _ in range(rounds + 1):
        for job, found in zip(jobs, ratios, strict=True):
            stdin = job.prepare()
            floors.append(_seconds(place, [sys.executable, "-c", "import json"]))
            found.append(_seconds(place, job.command, stdin) / floors[-1])
    return [median(found[1:]) for found in ratios], median(floors)  # the first round fills the caches


def _hooks(rounds: int) -> bool:
    cells: dict[tuple[str, float | None], list[float]] = {}
    floors, peak = [], 0.0
    for size in SIZES.values():
        with scratches.fresh() as place:
            _fill(place, size)
            for host in hosts.NAMES:
                jobs = _hook_jobs(place, host, size)
                peak = max(peak, *(peak_mb(place, job.command, job.prepare()) for job in jobs))
                question = "why does the refund webhook retry word77?"
                jobs.append(
                    Job("`recall --deep`", 20, [str(place.launchers / "harness"), "recall", "--deep", question])
                )
                ratios, floor = _ratios(place, jobs, rounds)
                floors.append(floor)
                for job, ratio in zip(jobs, ratios, strict=True):
                    cells.setdefault((job.label, job.target), []).append(ratio)
            if errors := [row for path in place.home.rglob("errors.jsonl") for row in jsonl.read(str(path))]:
                raise click.ClickException(f"A hook failed, so its time means nothing: {errors[0]}")
    columns = [f"{hosts.facts(host).TITLE}, {name}" for name in SIZES for host in hosts.NAMES]
    click.echo(f"| Command | Target | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 2)}")
    for (label, target), ratios in cells.items():
        click.echo(
            f"| {label} | {f'{target}×' if target else 'none'} | {' | '.join(f'{ratio:.2f}×' for ratio in ratios)} |"
        )
    click.echo(
        f"\nThe floor was {median(floors) * 1000:.1f} ms. The peak memory of a hook was {peak:.0f} MB (target 60)."
    )
    return peak <= 60 and all(max(ratios) <= target for (_, target), ratios in cells.items() if target)


def _reports() -> None:
    with scratches.fresh() as place:
        _fill(place, Size(2000, 1000, 0, 0, 1000))
        harness = str(place.launchers / "harness")
        click.echo("\n| With 1,000 sessions and 100,000 log lines | Seconds |\n|---|---|")
        for words in (["sessions"], ["pass-rate", "tdd"]):
            click.echo(f"| `{' '.join(words)}` | {median(_seconds(place, [harness, *words]) for _ in range(5)):.2f} |")
        with place.start([harness, "serve", "--port", "0"], place.project, place.variables) as server:
            assert server.stdout
            address, opener = (
                server.stdout.readline().split()[1],
                urllib.request.build_opener(urllib.request.ProxyHandler({})),
            )
            for page in ("", "sessions/past", "memory?q=refund", "skills", "pass-rate?skill=tdd"):
                times = []
                for _ in range(5):
                    started = time.perf_counter()
                    opener.open(address + page).read()
                    times.append(time.perf_counter() - started)
                click.echo(f"| `GET /{page}` | {median(times):.2f} |")
        log = transcripts.begin("claude", Path(place.folder, "long.jsonl"), "long", place.project).grow_to(500 * _MB)
        peak = peak_mb(place, [harness, "import", str(log.path)])
        click.echo(
            f"\nImporting a transcript of {files.size(str(log.path)) // _MB} MB peaked at {peak:.0f} MB (target 100)."
        )


@click.command()
@click.option("--rounds", default=41, show_default=True)
@click.option("--hooks-only", is_flag=True)
def main(rounds: int, hooks_only: bool) -> None:
    """Print the tables of docs/performance.md. Exits 1 if a hook misses its target."""
    click.echo(
        f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores\n"
    )
    met = _hooks(rounds)
    if not hooks_only:
        _reports()
    sys.exit(not met)


if __name__ == "__main__":
    main()
