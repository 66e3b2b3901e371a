"""`init --global`, `uninstall --global`, and doctor on them."""

import json

from harness.test_bed.driver import NO_MODEL
from harness.test_bed.stage import Stage
from tests.everywhere.support import GLOBAL, before_shell, fire, opening
from tests.support import context_of, init_in_process, need, rejected, tree

OWN_FILES = {
    ".claude/settings.json": b'\xef\xbb\xbf{\r\n\t"permissions": {"allow": ["Bash(ls *)"]},\r\n\t"model": "x"\r\n}',
    ".codex/hooks.json": b'{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"true"}]}]}}\n\n',
    ".claude/commands/review.md": b"Review it my way.\n",
}


def of_hosts(place):
    return {name: content for name, content in tree(place.home).items() if not name.startswith(".local/")}


def problems(place, **options):
    return " ".join(each["what"] for each in report(place, **options)["problems"])


def report(place, **options):
    return json.loads(place.attempt("doctor", "--json", PATH="/usr/bin:/bin", **options).stdout)


def test_uninstall_gives_the_users_files_back_byte_for_byte(bare):
    for name, content in OWN_FILES.items():
        (bare.home / name).parent.mkdir(parents=True, exist_ok=True)
        (bare.home / name).write_bytes(content)
    before = of_hosts(bare)
    bare.harness("init", "--global")
    assert "harness-hook" in (bare.home / ".codex/hooks.json").read_text()
    bare.harness("uninstall", "--global")
    assert of_hosts(bare) == before


def test_uninstall_removes_just_the_folders_that_init_made(bare):
    (bare.home / ".claude").mkdir()
    init_in_process(bare, "--global")
    bare.harness("uninstall", "--global", cwd=bare.home)
    assert sorted(path.name for path in bare.home.iterdir()) == [".claude", ".gitconfig", ".local"]


def test_a_second_init_changes_nothing(guest):
    before = tree(guest.home)
    assert "No file needed a change." in guest.harness("init", "--global")
    assert tree(guest.home) == before


def test_a_broken_settings_file_stops_init_before_any_write(bare):
    (bare.home / ".codex").mkdir()
    (bare.home / ".codex/hooks.json").write_text("{oops")
    before = tree(bare.home)
    assert "hooks.json:1: not valid JSON" in rejected(bare, "init", "--global")
    assert tree(bare.home) == before


def test_the_hosts_own_variables_name_their_folders(bare):
    bare.harness("init", "--global", "--host", "codex", CODEX_HOME=str(bare.folder / "elsewhere"))
    assert (bare.folder / "elsewhere/hooks.json").exists()
    assert list(of_hosts(bare)) == [".gitconfig"]


def test_after_uninstall_nothing_happens_and_memory_waits(guest):
    guest.harness("remember", "Kept for later")
    guest.harness("uninstall", "--global")
    assert opening(guest) == ""
    init_in_process(guest, "--global")
    assert "Kept for later" in opening(guest)


def test_of_two_levels_the_first_to_come_acts(guest):
    guest.harness("rule", "add", "--global", "--command", "ls", "--warn", "--because", "look first")
    levels = [("--global",), (), (), ("--global",)]
    told = [bool(before_shell(guest, "ls", *level, host="codex")) for level in levels]
    assert told == [True, False, True, False]


def test_one_level_acts_every_time_if_the_other_never_comes(guest):
    guest.harness("rule", "add", "--global", "--command", "ls", "--because", "look first")
    assert [bool(before_shell(guest, "ls", host="codex")) for _ in range(2)] == [True, True]


def test_a_typed_skill_is_left_to_a_project_that_has_one_of_that_name(guest):
    assert "harness review" in context_of(fire(guest, "user-prompt-submit", host="codex", prompt="$review it"))
    guest.put(".agents/skills/review/SKILL.md", "Ours.")
    assert context_of(fire(guest, "user-prompt-submit", host="codex", prompt="$review again")) == ""


def test_doctor_names_a_user_level_file_that_lost_our_hooks(guest):
    assert "user level" not in problems(guest, cwd=guest.home)
    (guest.home / ".claude/settings.json").write_text("{}")
    assert ".claude/settings.json" in problems(guest, cwd=guest.home)


def test_doctor_names_the_users_broken_slots(guest):
    (guest.home / GLOBAL / "constitution.md").write_text("```toml\nexclude = 'x'\n```\n")
    assert "global/constitution.md: slot exclude" in problems(guest)


def test_doctor_says_that_shipped_files_wait_for_init(guest):
    guest.put(".harness/VERSION", "1\n")
    assert "have no effect" in report(guest)["notes"][0]["what"]


def test_doctor_in_a_trusted_project_says_that_codex_skips_the_user_level(bare):
    need("codex")
    codex = Stage(bare, "codex").install("hosts=['codex']")
    init_in_process(bare, "--global", "--host", "codex")
    printed = bare.attempt("doctor", **codex.variables(NO_MODEL)).stdout
    assert "Codex, at user level: Your user-level hooks are not trusted yet" in printed


def test_a_further_host_is_wired_if_it_is_installed(bare):
    need("copilot")
    init_in_process(bare, "--global")
    assert (bare.home / ".copilot/hooks/harness.json").exists()
