import pytest

from harness.guard import commit_check, gate
from harness.project import Project
from harness.shell.line import commands_of
from tests.guard.conftest import BAN
from tests.support import Agent, configure, context_of, refusal_of, watched_place


@pytest.fixture(scope="module")
def judge():
    with watched_place() as place:
        configure(place, BAN)
        place.put(".husky/pre-commit", "")
        place.git("init", "--quiet", "../other")
        project = Project(str(place.project))
        slots = place.json("slots")

        def refusal_for(line):
            refusal, _ = commit_check.judge(project, slots, commands_of(line, project.root))
            return refusal

        yield refusal_for


@pytest.mark.parametrize(
    "line",
    [
        "git commit --no-verify -m x",
        "git commit -anm x",
        "git commit -m x --no-verif",
        "git -C src commit -n",
        "git -c user.name=x commit -n",
        "/usr/bin/git commit -n",
        "sh -c 'git commit -n'",
        "A=1 env B=2 git commit -n",
        "(cd src && git commit -n)",
        "git add -A\ngit commit -n -m x",
        "git commit -m \"$(cat <<'EOF'\nIt's done (at last)\nEOF\n)\" --no-verify",
        "git commit -n -F - <<EOF\nx\nEOF",
        "git -c core.hooksPath=/dev/null commit -m x",
        "git config core.hookspath x && git commit -m x",
        "export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x; git commit -m x",
        "HUSKY=0 git commit -m x",
        "uv run git commit -n",
        "git -C no-such-folder commit -n",
        "pushd ../other; popd; git commit -n",
        "function f { git commit -n; }; f",
    ],
)
def test_a_commit_that_skips_the_gate_is_refused(judge, line):
    assert "would skip this project's commit checks" in judge(line)


@pytest.mark.parametrize(
    "line",
    [
        "git commit -m x",
        "echo git commit -n",
        "git log --grep commit -n 3",
        'git commit -m "-n"',
        "git commit -mn -uno -- -n",
        "cat > notes <<EOF\ngit commit --no-verify\nEOF",
        "git commit -m \"$(cat <<'EOF'\nNever git commit -n\nEOF\n)\"",
        'M="about core.hooksPath"; git commit -m "$M"',
        "git -C ../other commit -n",
        "git commit -n --verify",
        "git config --get core.hooksPath x; git commit -m x",
    ],
)
def test_other_lines_are_left_alone(judge, line):
    assert judge(line) == ""


def test_the_hook_refuses_a_commit_that_skips_a_check(banning, host):
    assert "-n would skip" in refusal_of(Agent(banning, host).before_shell("git commit -n"))


def test_the_hook_says_nothing_to_a_plain_commit(banning):
    assert Agent(banning).before_shell("git commit") == {}


def test_with_no_check_on_a_commit_may_skip_the_hook(shop):
    assert Agent(shop).before_shell("git commit -n") == {}


def test_a_missing_git_hook_gets_a_warning(banning):
    (banning.project / ".git/hooks/pre-commit").unlink()
    assert "lacks the git hook" in context_of(Agent(banning).before_shell("git commit"))


def test_a_git_hook_that_is_not_executable_does_not_count(banning):
    (banning.project / ".git/hooks/pre-commit").chmod(0o644)
    assert not gate.is_hooked(Project(str(banning.project)))


def test_a_folder_outside_git_is_not_hooked(tmp_path):
    assert not gate.is_hooked(Project(str(tmp_path)))
