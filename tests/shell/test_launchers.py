import pytest

from harness.guard import command_match
from harness.shell.line import commands_of
from harness.shell.steps import finish, shell_step

LAUNCHERS = [
    "rtk {}",
    "rtk proxy {}",
    "mise exec -- {}",
    "mise x node@22 python@3.12 -- {}",
    'mise x node@20 -c "{}"',
    'mise exec pnpm@9 jq --command "{}"',
    "zorblax x node@20 -c '{}'",
    "nix-shell -p git jq --run '{}'",
    "sg docker '{}'",
    "su - git -c '{}'",
    "npx --call '{}'",
    "direnv exec . {}",
    "aws-vault exec prod -- {}",
    "op run --env-file=.env -- {}",
    "dotenv -e .env.test {}",
    "conda run -n search {}",
    "flock /var/lock/shop {}",
    "taskset -c 0,1 {}",
    "nix develop -c {}",
    "nix-shell -p git --run '{}'",
    "doppler run --command 'cd . && {}'",
    "docker compose exec -T node {}",
    "./scripts/with-env.sh {}",
    "mise exec -- bash -c '{}'",
    "rtk sudo timeout 60 {}",
    "gtimeout -k 5 60 {}",
    "caffeinate -i -t 60 {}",
    "arch -arm64 {}",
    "npx cross-env CI=1 {}",
    "zorblax --fast {}",
    "zorblax use staging -- {}",
    "gosu app {}",
    "nx exec -- {}",
    "script -qc '{}' /dev/null",
    "pwsh -Command '{}'",
]
MENTIONS = [
    "echo {}",
    "rtk echo {}",
    "mise exec -- echo {}",
    "rtk grep '{}' README.md",
    "rtk grep -c '{}' README.md",
    "rtk grep -- {}",
    "git log --grep {}",
    "rtk git log --grep '{}'",
    "git commit -m '{}'",
    "gh issue create --title '{}'",
    "sg -p '{}' src",
    "stat {}",
    "mise x node@20 -- grep -c '{}' README.md",
    "uvx python@3.12 -c '{}'",
    "man {}",
    "espeak {}",
    "zorblax exec-env --note '{} is slow'",
    "true {}",
    "ugrep {}",
    "zorblax --grep {}",
    "which {}",
    "pkill -f {}",
    "harness rule test {}",
    "python3 explain.py {}",
    "python3 -c 'print(1)' {}",
    "zorblax search {}",
    "zorblax plugin add {}",
    "zorblax --title 'why {} fails'",
    "for word in {}; do :; done",
]


def is_met(rule, line):
    return command_match.named_by([rule], commands_of(line, "/p")) == [rule]


def verdicts(line, output="", *, succeeded=True):
    return [check["passed"] for check in finish(shell_step(line, "/p"), succeeded=succeeded, output=output)["checks"]]


@pytest.mark.parametrize("rule", ["git push --force", "npm install", "terraform apply", "rm -rf x", "curl"])
@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_rule_meets_the_command_behind_a_launcher(launcher, rule):
    assert is_met(rule, launcher.format(rule))


@pytest.mark.parametrize(
    "line",
    [
        "envchain shop npm install",
        "ssh build npm install",
        "ssh git@build npm install",
        "gh codespace ssh -- npm install",
        "aws ecs execute-command --command 'npm install'",
        "perf stat npm install",
        "npx npm@10 install",
        "corepack npm@latest i",
        "ssh build 'cd shop && rtk npm install'",
        "watch -n 5 'npm install'",
        "find . -name package.json -execdir npm install ;",
        "git submodule foreach 'npm install'",
        "git rebase -x 'npm install' main",
        "cargo watch -- npm install",
        "cargo watch -x check -s 'npm install'",
        "sops exec-env secrets.yaml 'npm install'",
        "gcloud compute ssh build --command='npm install'",
        "tmux new -d 'npm install'",
    ],
)
def test_a_rule_meets_a_command_behind_a_name_or_one_that_runs_elsewhere(line):
    assert is_met("npm install", line)


@pytest.mark.parametrize("mention", MENTIONS)
def test_a_rule_leaves_a_mention_alone(mention):
    assert not is_met("npm install", mention.format("npm install"))


@pytest.mark.parametrize(
    ("rule", "line"),
    [
        ("rm", "docker rm -f web"),
        ("curl", "cargo test -- curl"),
        ("rm -rf", "git rm -rf old"),
        ("rm", "zorblax bucket rm old"),
        ("curl", "apt-get -y install curl"),
        ("terraform", "mise use terraform"),
        ("terraform", "zorblax fetch terraform"),
    ],
)
def test_a_rule_leaves_another_tools_subcommand_or_operand_alone(rule, line):
    assert not is_met(rule, line)


@pytest.mark.parametrize("check", ["pytest", "go test ./...", "npm run lint", "python3 -m mypy ."])
@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_check_behind_a_launcher_has_its_exit_code(launcher, check):
    line = launcher.format(check)
    assert verdicts(line) + verdicts(line, succeeded=False) == [True, False]


@pytest.mark.parametrize("line", [*MENTIONS, "ssh build {}", "watch {}", "cargo watch -- {}", "docker exec -d web {}"])
def test_a_check_that_is_only_mentioned_or_left_to_run_has_not_passed(line):
    assert verdicts(line.format("pytest")) == []


@pytest.mark.parametrize(
    ("check", "output"),
    [("pytest", "1 failed, 2 passed in 0.1s"), ("make lint", "make: *** [lint] Error 1\nthe rest is in last.log")],
)
def test_a_launcher_that_swallows_the_exit_code_does_not_hide_a_failure(check, output):
    assert verdicts(f"zorblax {check}", output) == [False]


@pytest.mark.parametrize("line", ["rtk rm gen/a.py", "mise exec -- sed -i s/a/b/ gen/a.py", "rtk sh -c ': >gen/a.py'"])
def test_an_edit_behind_a_launcher_is_seen(line):
    assert shell_step(line, "/p")["edits"] == ["/p/gen/a.py"]


def test_a_commit_behind_a_launcher_keeps_its_message():
    step = shell_step("rtk git commit -m 'Add the cart'", "/p")
    assert step["messages"] == [{"kind": "commit", "text": "Add the cart"}]
