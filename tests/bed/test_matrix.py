import pytest

from harness import hosts
from tests import matrix


@pytest.mark.parametrize(("host", "version"), matrix.entries())
def test_the_docs_give_the_result_of_each_tested_version(host, version):
    assert f"| {matrix.title(host, version)} | " in matrix.PAGE.read_text()


def test_the_tests_run_on_the_newest_version_of_the_matrix(host):
    facts = hosts.facts(host)
    assert f"{facts.NPM_PACKAGE}@{facts.TESTED_VERSIONS[-1]}" in (matrix.ROOT / "run-tests").read_text()


def test_a_row_shows_skipped_steps_and_failures():
    results = [
        {"case": "T1", "status": "passed", "detail": "", "skipped_steps": ["a step: a reason"]},
        {"case": "T2", "status": "failed", "detail": "it\nbroke", "skipped_steps": []},
    ]
    expected = "| Codex 1.2.3 | 1 of 2 | T1, a step: a reason. **T2 failed:** it broke |\n"
    assert matrix.row("codex", "1.2.3", results) == expected


def test_a_new_table_replaces_the_old_one_alone():
    page = f"Before\n{matrix.START}| old |\n| rows |\n\n| another |\n"
    assert matrix.with_table(page, ["| new |\n"]) == f"Before\n{matrix.START}{matrix.HEADER}| new |\n\n| another |\n"
