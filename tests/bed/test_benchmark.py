"""The benchmark's options and verdict. No test here depends on a time."""

import sys

import pytest

from harness import hosts
from harness.test_bed.bench import data, measure, report
from harness.test_bed.script import Failure
from tests.support import expect_hook_error


def figures(target, ratios, peak=20):
    rows = {"stop": report.Row("Stop", target, ratios)}
    return report.HookFigures(["One", "Two"], rows, floors=[0.02], peaks=[peak])


def test_ratios_up_to_the_target_meet_it():
    assert report.meets_targets(figures(1.3, [1.1, 1.3]))


def test_one_column_over_the_target_misses_it():
    assert not report.meets_targets(figures(1.3, [1.1, 1.31]))


def test_a_row_without_a_target_cannot_miss():
    assert report.meets_targets(figures(None, [9, 9]))


def test_too_much_memory_is_a_miss():
    assert not report.meets_targets(figures(1.3, [1, 1], peak=61))


def test_the_table_has_a_cell_for_each_column():
    assert report.of_hooks(figures(1.35, [1.2, 1.25])).splitlines()[:3] == [
        "| Command | Target | One | Two |",
        "|---|---|---|---|",
        "| Stop | 1.35× | 1.20× | 1.25× |",
    ]


def test_only_the_named_row_size_and_host_are_run(bare):
    host = hosts.NAMES[0]
    options = ["--row", "edit", "--size", "usual", "--host", host, "--rounds", "1"]
    done = bare.run(sys.executable, "-m", "harness.test_bed.benchmark", *options)
    head, _, row = [line for line in done.stdout.splitlines() if line.startswith("|")]
    assert head == f"| Command | Target | {hosts.facts(host).TITLE}, usual |"
    assert ", a first edit | 1.8× |" in row


def test_the_made_up_data_is_what_harness_reads(bare):
    data.fill(bare, data.Size(recall=5, archived=20, transcript=0, rules=2, sessions=3, skill_logs=3))
    assert len(bare.json("sessions")) == 3
    assert len(bare.json("rule", "list")) == 2
    assert bare.json("pass-rate", data.SKILL)["pass"] == 300


def test_the_made_up_sessions_have_refusals_and_repeated_prompts(bare):
    data.fill(bare, data.Size(recall=0, archived=20, transcript=0, rules=0, sessions=2))
    data.add_sessions(bare, range(2, 22), with_history=True)
    proposed = " ".join(row["proposal"] for row in bare.json("learn")["proposals"])
    wanted = ("npm install", "atomic commits", "make lint", "does this need a test?")
    assert [words for words in wanted if words not in proposed] == []
    assert data.OFTEN_ACCEPTED not in proposed


@pytest.mark.parametrize(
    ("label", "seconds", "scales"),
    [
        (report.LEARN, [1, 10], True),
        (report.LEARN, [1, 11], False),
        ("`audit`", [0.3, 0.7], False),
        (report.SEARCH_AFTER_FORGETTING, [0.2, 1.1], False),
        ("`sessions`", [0.1, 9], True),
    ],
)
def test_what_grows_faster_than_its_target_misses_it(label, seconds, scales):
    assert report.ReportFigures([270, 2700], {report.SEARCH: [0.2, 0.5], label: seconds}).meet_targets() is scales


def test_a_failed_hook_voids_the_figures(agent):
    expect_hook_error(agent.place, "")
    agent.place.run("sh", "-c", agent.command("stop"), stdin="not json")
    with pytest.raises(Failure, match="its time means nothing"):
        measure.fail_on_hook_errors(agent.place)
