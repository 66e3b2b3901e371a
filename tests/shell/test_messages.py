import pytest

from harness.shell.steps import finish, shell_step

TEXT = "Fix the total\n\nIt left out tax."
URL = "https://example.com/shop/cart/pull/7"


def ran(line, output="", *, succeeded=True):
    return finish(shell_step(line, "/p"), succeeded=succeeded, output=output)


@pytest.mark.parametrize(
    "line",
    [
        "git commit -am 'Fix the total' -m 'It left out tax.'",
        f"git add . && git -C a commit -m \"$(cat <<'EOF'\n{TEXT}\nEOF\n)\"",
        f"git commit -F - <<EOF\n{TEXT}\nEOF",
        f"cat > note <<EOF\n{TEXT}\nEOF\ngit commit -F note",
        f"echo '{TEXT}' | git commit --file=-",
    ],
)
def test_a_commit_gives_its_whole_message(line):
    assert ran(line)["messages"] == [{"kind": "commit", "text": TEXT}]


@pytest.mark.parametrize(
    ("line", "output", "succeeded"),
    [
        ("git commit -m Fix", "the hook said no", False),
        ("git commit -m Fix | tail -1", "nothing to commit, working tree clean", True),
        ("git commit --dry-run -m Fix", "", True),
        ("echo git commit -m Fix", "", True),
        ("gh pr create -t Fix", f"a pull request already exists:\n{URL}", False),
    ],
)
def test_what_was_not_made_gives_no_message(line, output, succeeded):
    assert ran(line, output, succeeded=succeeded)["messages"] == []


def test_a_commit_counts_although_the_push_after_it_failed():
    step = ran("git commit -m Fix && git push", "[main 1a2b3c4] Fix\nerror: failed to push", succeeded=False)
    assert step["messages"] == [{"kind": "commit", "text": "Fix"}]


@pytest.mark.parametrize(
    "line",
    [
        "gh pr create --title 'Fix the total' --body 'It left out tax.'",
        "gh pr edit 7 -t 'Fix the total' --body-file - <<EOF\nIt left out tax.\nEOF",
        "glab mr create --title='Fix the total' -d 'It left out tax.'",
    ],
)
def test_a_pull_request_gives_its_title_and_body(line):
    assert ran(line, URL)["messages"] == [{"kind": "pr", "text": TEXT}]


def test_a_new_pull_request_gives_its_address():
    assert ran("gh pr create --fill", f"Creating a pull request\n{URL}\n")["pull_request"] == URL


def test_a_pull_request_that_was_only_viewed_is_not_the_calls():
    assert ran("gh pr view 7", URL)["pull_request"] == ""


def test_a_quiet_commit_counts_although_the_status_after_it_has_nothing_to_commit():
    step = ran("git commit -qm Fix && git status", "nothing to commit, working tree clean")
    assert step["messages"] == [{"kind": "commit", "text": "Fix"}]
