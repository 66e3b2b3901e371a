"""Commands about the project's skills."""

import click

from harness.base import counted, files, jsonl, one_line
from harness.cli import common
from harness.cli.common import echo, example, json_option
from harness.hosts import stream
from harness.insight import routing, skill_files, skill_use
from harness.project import slots
from harness.session import listing
from harness.session.summary import of_steps


@click.group(epilog=example("skills report"))
def skills() -> None:
    """See how skills are loaded, and test their descriptions."""


@skills.command("marker", epilog=example("skills marker session.jsonl"))
@click.argument("transcript", type=common.EXISTING_FILE)
@json_option
def marker_command(transcript: str) -> None:
    """Print the skill-load marker of any transcript."""
    project = common.find_project()
    prefix = slots.current(project)["marker_prefix"] if project else listing.DEFAULT_MARKER_PREFIX
    folded = of_steps(stream.whole(transcript))
    text = listing.marker_of(folded, prefix)
    common.echo_json({"marker": text or None, "skills": folded["skills"], "docs": folded["docs"]})
    if text:
        echo(text)


@skills.command(epilog=example("skills instrument tdd --phases red,green,refactor"))
@click.argument("name")
@click.option("--phases", required=True, metavar="A,B,...")
def instrument(name: str, phases: str) -> None:
    """Add or update the Logging section of a skill, given by name or path."""
    project = common.project()
    phase_names = [phase.strip() for phase in phases.split(",") if phase.strip()]
    for path in skill_files.instrument(project, name, phase_names):
        echo(f"{project.relative(str(path))} logs {phases}.")


@skills.command(epilog=example("skills report"))
@json_option
def report() -> None:
    """List unused skills, likely misroutes and unopened docs."""
    found = skill_use.report(common.project())
    common.echo_json(found)
    misroutes = [
        f"{each['first']}, then {', '.join(each['then'])}: {one_line(each['prompt'], 70)!r} ({each['session']})"
        for each in found["misroutes"]
    ]
    unopened = [f"{load['skill']} ({load['session']})" for load in found["docs_unopened"]]
    echo(f"From {counted(found['sessions'], 'session')}.")
    _show_section("Never loaded (look at their descriptions)", found["never_loaded"])
    _show_section("Likely misroutes", misroutes)
    _show_section("Loaded without opening any of their docs", unopened)


def _show_section(heading: str, lines: list[str]) -> None:
    echo("\n  ".join([f"\n{heading}:", *(lines or ["none"])]))


@skills.command("eval", epilog=example("skills eval --strict", "skills eval --llm --llm-min 90"))
@click.argument("path", metavar="[FILE]", required=False, type=common.EXISTING_FILE)
@click.option("--verbose", is_flag=True, help="Print the cases that pass too.")
@click.option("--strict", is_flag=True, help="Let the tier `hard` gate too.")
@click.option("--llm", is_flag=True, help="Also have a host's model judge both tiers.")
@click.option(
    "--llm-min", type=click.FloatRange(0, 100), default=93, show_default=True, help="The percentage to reach."
)
@click.option("--host", type=common.HOST, help="The judge; by default the auditor.")
@json_option
def evaluate(path: str | None, verbose: bool, strict: bool, llm: bool, llm_min: float, host: str | None) -> int:
    """Test the skills' descriptions on .harness/evals/routing.jsonl."""
    project = common.project()
    result = routing.evaluate(project, path or routing.cases_file(project), strict=strict)
    if llm and not result["problems"]:
        result["llm"] = routing.judge(project, slots.current(project), result["cases"], llm_min, host)
        result["ok"] = result["ok"] and result["llm"]["ok"]
    common.echo_json(result)
    for problem in result["problems"]:
        echo(f"Problem: {problem}", colour="red")
    for tier in routing.TIERS:
        heading = tier if strict or tier != "hard" else f"{tier} (does not gate)"
        _show_cases(heading, [case for case in result["cases"] if case["tier"] == tier], verbose)
    if "llm" in result and not common.wants_json():
        judged = result["llm"]
        heading = f"{judged['host']} as judge ({judged['percent']}%, minimum {judged['minimum']:g}%)"
        _show_cases(heading, judged["cases"], verbose)
        for line in judged["masked"]:
            echo(f"Masked before sending: {line}", err=True)
    return 0 if result["ok"] else 1


def _show_cases(heading: str, cases: list[routing.CaseResult], verbose: bool) -> None:
    if cases:
        echo(f"{heading}: {sum(case['passed'] for case in cases)} / {len(cases)}")
    for case in cases:
        if not case["passed"]:
            echo(f"  FAIL {case['prompt']!r}: expected {case['expect']}, the winner is {case['winner']}", colour="red")
            echo(f"       why: {case['why'] or '(not given)'}")
        elif verbose:
            echo(f"  ok   {case['prompt']!r}: {case['winner']}")


@skills.command(epilog=example("skills harvest"))
@click.option("--yes", "-y", is_flag=True, help="Write every proposal without asking.")
@json_option
def harvest(yes: bool) -> None:
    """Propose hard cases from likely misroutes.

    They hold your prompts and the file is committed, so each is written only when you confirm it.
    """
    project = common.project()
    proposed = routing.proposals(project)
    can_ask = common.is_terminal() and not common.wants_json()
    written = []
    for case in proposed:
        echo(f"{case['prompt']!r} -> {case['expect']}\n  {case['why']}")
        if yes or (can_ask and click.confirm("  Write this case?")):
            jsonl.append(routing.cases_file(project), [case], files.SHARED)
            written.append(case)
    common.echo_json([{**case, "written": case in written} for case in proposed])
    hint = " Run it in a terminal, or with --yes, to write them." if proposed and not (yes or can_ask) else ""
    echo(f"{len(proposed)} proposed, {len(written)} written.{hint}")
