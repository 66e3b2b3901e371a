"""After a kill at any write, the same command again finishes the job."""

import pytest

from tests.killing import results_after_kills, run_forked
from tests.support import init_in_process


@pytest.fixture
def with_own_files(bare):
    bare.put(".claude/settings.json", '{"model": "mine"}\n')
    bare.put(".git/hooks/pre-commit", "#!/bin/sh\necho mine\n").chmod(0o755)
    return bare


def differing(results):
    """Return each kill after which the files differ from those of a whole run, with their names."""
    whole, *killed = results
    assert len(killed) > 5
    names = [sorted(name for name in whole | each if whole.get(name) != each.get(name)) for each in killed]
    return {write: found for write, found in enumerate(names) if found}


def test_a_first_init(with_own_files):
    assert differing(results_after_kills(with_own_files, "init", "--yes", "--host", "claude")) == {}


def test_an_init_that_removes_a_host(with_own_files):
    init_in_process(with_own_files)
    assert differing(results_after_kills(with_own_files, "init", "--yes", "--host", "codex")) == {}


def test_an_uninstall(with_own_files):
    init_in_process(with_own_files, "--host", "claude")
    assert differing(results_after_kills(with_own_files, "uninstall", "--yes")) == {}


def test_the_second_run_says_that_it_finished_the_first(shop):
    run_forked(shop, ["init", "--yes", "--host", "codex"], killed_at=3)
    assert "was interrupted" in shop.attempt("doctor").stdout
    said = shop.harness("init", "--yes", "--host", "codex")
    assert "Finished the changes of a run that was interrupted." in said
    assert "No file needed a change" not in said


def test_a_file_that_was_edited_after_the_kill_is_not_written_over(shop):
    run_forked(shop, ["uninstall"], killed_at=1)
    settings = shop.put(".claude/settings.json", '{"model": "mine"}\n')
    shop.harness("uninstall")
    assert settings.read_text() == '{"model": "mine"}\n'
