"""`harness why`, on a repository whose history is rewritten in the usual ways."""

import time

import pytest

from harness import api
from harness.base import clock
from harness.session import upkeep
from harness.store import sessions
from harness.test_bed import transcripts
from harness.test_bed.script import call_mcp, say, shell, write
from tests.mcp_server.test_real_hosts import PRESET, READ_ONLY
from tests.support import Agent, configure, keep_only_story, opened_record, plant, rejected, run_in_process, stored_rows

PAY = """def charge(order):
    key = idempotency_key(order, 'v2')
    if seen(key):
        return None
    return {
        'amount': gateway.charge(order.total, key),
    }
"""
TAX = "def tax_of(order):\n    rate = rates[order.country]\n    return order.total * rate\n"
BY_HAND = "def refund(order):\n    if order.is_open:\n        return None\n    gateway.refund(order)\n"


class Work:
    """Sessions and a person at work in the project, an hour apart."""

    def __init__(self, place, project):
        self.place = place
        self.project = project
        self.seconds = time.time() - 5 * clock.DAY
        self.commit("Start", "--amend")

    def session(self, name, host="claude", prompt="Stop the double charge"):
        self.seconds += 3600
        path = self.place.folder / f"{name}.jsonl"
        return transcripts.begin(host, path, name, self.place.project, time=clock.stamp(self.seconds)).prompt(prompt)

    def end(self, log):
        log.reply("A retry now reuses the key.")
        run_in_process(self.place, "import", *map(str, self.place.folder.glob("*.jsonl")))
        return log

    def write(self, name, path, text, host="claude"):
        self.place.put(path, text)
        return self.end(self.session(name, host).reply("The webhook is retried.").edit(path, text=text, new=True))

    def git(self, *arguments):
        self.seconds += 3600
        when = f"{int(self.seconds)} +0000"
        done = self.place.run("git", *arguments, GIT_AUTHOR_DATE=when, GIT_COMMITTER_DATE=when)
        assert done.returncode == 0, done.stderr

    def commit(self, title, *options):
        self.git("add", "--all")
        self.git("commit", "--no-verify", "--allow-empty", "--message", title, *options)

    def why(self, target):
        return api.why(self.project, None, target)["origins"]

    def who(self, target):
        return [origin["session"] for origin in self.why(target)]


@pytest.fixture
def work(shop, project):
    return Work(shop, project)


def test_a_line_tells_its_session_the_words_the_commit_and_the_decision(work, shop, host):
    work.write("payer", "src/pay.py", PAY, host).path.unlink()
    work.commit("Charge once")
    plant(shop, "decision", "Keys never expire", files=["src/*.py"])
    [origin] = shop.json("why", "pay.py:2", cwd=shop.project / "src")
    assert (origin["session"], origin["prompt"]) == ("payer", "Stop the double charge")
    assert origin["said"] == ["The webhook is retried.", "A retry now reuses the key."]
    assert origin["commit"]["title"] == "Charge once"
    assert "The webhook is retried." in shop.harness("recall", origin["id"])
    printed = shop.harness("why", "HEAD")
    assert "wrote 5 of the commit's 5 lines" in printed
    assert "Keys never expire" in printed


def test_a_bare_yes_comes_with_its_question_and_the_turns_own_answer(work, shop):
    log = work.session("payer").reply("Shall I add a key?").prompt("Yes").edit("src/pay.py", text=PAY).reply("Added.")
    work.end(log.prompt("Now the refunds"))
    shop.put("src/pay.py", PAY)
    assert "Agent: Shall I add a key?\n    User: Yes\n    Agent: Added.\n" in shop.harness("why", "src/pay.py:2")


def test_a_persons_line_and_a_lone_bracket_are_nobodys(work, shop):
    work.write("payer", "src/pay.py", PAY)
    shop.put("src/pay.py", PAY + BY_HAND)
    for _ in ("uncommitted", "committed"):
        assert [number for number in range(1, 12) if work.who(f"src/pay.py:{number}")] == [1, 2, 3, 4, 6]
        assert work.why("src/pay.py:5-9")[0]["evidence"] == "wrote 1 of these 3 lines"
        work.commit("Charge and refund")
    assert shop.json("why", "src/pay.py:8") == []
    assert "No session on record wrote this" in shop.harness("why", "src/pay.py:8")


def test_what_a_person_repeats_or_copies_later_is_nobodys(work, shop):
    work.write("payer", "src/pay.py", PAY)
    work.commit("Charge once")
    shop.put("src/pay.py", PAY + BY_HAND)
    shop.put("src/copy.py", PAY)
    work.commit("By hand")
    assert [work.who(target) for target in ("HEAD", "src/pay.py:10", "src/copy.py:2")] == [[], [], []]


def test_a_generated_file_does_not_hide_the_session(work, shop):
    work.write("payer", "src/pay.py", PAY + TAX + BY_HAND)
    shop.put("packages.lock", "".join(f"package {number}\n" for number in range(1000)))
    work.commit("Charge once")
    assert work.why("HEAD")[0]["evidence"] == "wrote 12 of the commit's 1,012 lines"


def test_it_holds_after_a_rebase_and_a_squash(work, shop):
    work.git("switch", "--create", "topic")
    work.write("payer", "src/pay.py", PAY)
    work.commit("Charge once")
    work.write("taxer", "src/tax.py", TAX, "codex")
    work.commit("Add tax")
    work.git("switch", "main")
    shop.put("src/refund.py", BY_HAND)
    work.commit("By hand")
    work.git("rebase", "main", "topic")
    assert [work.who(name) for name in ("topic", "topic~", "main")] == [["taxer"], ["payer"], []]
    work.git("switch", "main")
    work.git("merge", "--squash", "topic")
    work.commit("Payments (#7)")
    assert [(origin["session"], origin["lines"]) for origin in work.why("HEAD")] == [("payer", 5), ("taxer", 3)]
    assert work.who("src/tax.py:2") == ["taxer"]


@pytest.mark.parametrize("committed_first", [True, False])
def test_it_follows_a_rename(work, shop, committed_first):
    work.write("payer", "src/pay.py", PAY)
    if committed_first:
        work.commit("Charge once")
    (shop.project / "src/pay.py").rename(shop.project / 'src/the "büro".py')
    assert work.who('src/the "büro".py:2') == ["payer"]
    work.commit("Rename")
    assert work.who('src/the "büro".py:2') == ["payer"]


def test_it_sees_through_a_formatter_whose_commit_is_nobodys(work, shop):
    work.write("payer", "src/pay.py", PAY)
    work.commit("Charge once")
    shop.put("src/pay.py", "\ufeff\r\n" + PAY.replace("    ", "\t").replace("'", '"').replace("\n", "\r\n"))
    assert work.who("src/pay.py:3") == ["payer"]
    work.commit("Format")
    assert work.why("src/pay.py:3")[0]["commit"]["title"] == "Charge once"
    assert work.who("HEAD") == []


@pytest.mark.parametrize(
    "line",
    [
        f"cat > src/pay.py <<'EOF'\n{PAY}EOF\npytest",
        f"cd src && cat <<'EOF' | tee pay.py\n{PAY}EOF",
        f"cat > /tmp/draft <<'EOF'\n{PAY}EOF\nmv /tmp/draft src/pay.py",
        f"python3 - <<'EOF'\nopen('src/pay.py', 'w').write('''\\\n{PAY}''')\nEOF",
        "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: src/pay.py\n+" + PAY.replace("\n", "\n+") + "\nEOF",
    ],
    ids=["cat", "tee", "moved", "script", "patch"],
)
def test_a_shell_line_writes_too_even_if_it_fails_later(work, shop, line):
    work.end(work.session("payer").shell(line, "1 failed", "failed"))
    shop.put("src/pay.py", PAY)
    assert work.who("src/pay.py:2") == ["payer"]


def test_a_subagents_edit_is_its_sessions_and_a_refused_one_is_nobodys(work, shop, host):
    log = work.session("payer", host).edit("src/tax.py", "refused", text=TAX)
    log.subagent("helper").prompt("Write it").edit("src/pay.py", text=PAY)
    work.end(log)
    shop.put("src/pay.py", PAY)
    shop.put("src/tax.py", TAX)
    assert [(each["session"], each["prompt"]) for each in work.why("src/pay.py:2")] == [
        ("payer", "Stop the double charge")
    ]
    assert work.who("src/tax.py:2") == []


def test_a_session_that_writes_a_file_again_gets_only_its_new_lines(work):
    work.write("payer", "src/pay.py", PAY)
    work.write("taxer", "src/pay.py", PAY + TAX)
    assert [work.who(f"src/pay.py:{number}") for number in (2, 9)] == [["payer"], ["taxer"]]


def test_an_edit_within_a_line_counts_for_the_whole_line(work, shop):
    arguments = {"file_path": str(shop.project / "src/cart.py"), "old_string": "0", "new_string": "cents(0)"}
    patch = {"structuredPatch": [{"lines": ["-TOTAL = 0", "+TOTAL = cents(0)"]}]}
    work.end(work.session("payer").tool("Edit", arguments, "", "ok", toolUseResult=patch))
    shop.put("src/cart.py", "TOTAL = cents(0)\n")
    assert work.who("src/cart.py:1") == ["payer"]


def test_a_commit_that_only_deletes_is_known_by_its_title_and_time(work, shop):
    work.end(work.session("tidier").shell("git rm src/cart.py && git commit -qm 'Drop the cart'"))
    (shop.project / "src/cart.py").unlink()
    work.seconds -= 2 * 3600
    work.commit("Drop the cart")
    assert work.who("HEAD") == ["tidier"]
    work.commit("Drop the cart")
    assert work.who("HEAD") == []


def test_a_secret_is_masked_before_its_line_is_hashed(work, shop):
    for name in ("a1B2", "c3D4"):
        work.write(name, f"src/{name}.py", f"client = connect('ghp_{name * 9}')\n")
    first, second = stored_rows(shop, "edits")
    assert first["hashes"] == second["hashes"]
    assert "connect" not in str(first)
    assert work.who("src/c3D4.py:1") == ["c3D4"]


def test_hashes_stay_with_a_story_and_go_with_forgetting(work, shop):
    work.write("payer", "src/pay.py", PAY).path.unlink()
    keep_only_story(shop, "payer")
    assert work.who("src/pay.py:2") == ["payer"]
    shop.harness("forget", "--session", "payer")
    assert stored_rows(shop, "edits") == []


def test_hashes_expire_with_history(work, shop, project):
    work.write("payer", "src/pay.py", PAY)
    configure(shop, "history_days=1")
    upkeep.prune_daily(project)
    assert stored_rows(shop, "edits") == []


def test_no_hash_is_kept_while_history_is_off(work, shop):
    configure(shop, 'disable=["history"]')
    work.write("payer", "src/pay.py", PAY)
    assert stored_rows(shop, "edits") == []
    assert "switched off" in shop.harness("why", "src/pay.py:2")


@pytest.mark.parametrize("only_story", [True, False])
def test_a_session_of_an_earlier_release_gets_its_hashes(work, shop, only_story):
    work.write("payer", "src/pay.py", PAY)
    if only_story:
        keep_only_story(shop, "payer")
    with opened_record(shop) as record:
        record.change("DELETE FROM edits")
        sessions.update(record, "payer", summary_version=1)
    assert work.who("src/pay.py:2") == ["payer"]


def test_an_agent_gets_quoted_history_under_the_cap_of_search(work, shop):
    work.write("payer", "src/pay.py", PAY)
    configure(shop, "recall_caps={search = 1}")
    agent = Agent(shop)
    agent.start()
    assert "No session" in agent.harness("why", "src/cart.py:1")
    assert "> User: Stop the double charge" in agent.harness("why", "src/pay.py:2")
    assert "Refused" in rejected(shop, "search", "charge", **agent.variables)


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("../home/.gitconfig:1", "outside the project"),
        ("link:1", "outside the project"),
        ("src/cart.py:9", "ends at line 1"),
        ("src/cart.py:0", "at least 1"),
        ("src:1", "not a file"),
        ("--output=made", "neither a file nor a commit"),
        ("0123abc", "neither a file nor a commit"),
    ],
)
def test_a_wrong_target_is_told_its_cause(shop, project, target, cause):
    (shop.project / "link").symlink_to(shop.home / ".gitconfig")
    with pytest.raises(api.UsageError, match=cause):
        api.why(project, None, target)


def test_no_program_of_the_repositorys_config_runs(work, shop):
    work.write("payer", "src/pay.py", PAY)
    shop.put(".gitattributes", "*.py filter=own diff=own\n")
    work.commit("Charge once")
    shop.put("src/pay.py", PAY + BY_HAND)
    for key in ("filter.own.clean", "diff.own.textconv", "diff.own.command", "diff.external", "core.fsmonitor"):
        shop.git("config", key, f"touch '{shop.folder}/ran'; cat")
    shop.git("config", "blame.ignoreRevsFile", "missing")
    assert [work.who(target) for target in ("src/pay.py", "HEAD")] == [["payer"], ["payer"]]
    assert not (shop.folder / "ran").exists()


def test_a_partial_clone_fetches_nothing(work, shop):
    work.write("payer", "src/pay.py", PAY)
    work.commit("Charge once")
    blob = shop.git("rev-parse", "HEAD:src/pay.py").strip()
    (shop.project / ".git/objects" / blob[:2] / blob[2:]).unlink()
    shop.git("remote", "add", "origin", str(shop.project))
    shop.git("config", "remote.origin.promisor", "true")
    shop.git("config", "remote.origin.uploadpack", f"touch '{shop.folder}/ran'; false")
    with pytest.raises(api.HarnessError, match="git show failed"):
        work.why("HEAD")
    assert not (shop.folder / "ran").exists()
    shop.run("git", "show", "HEAD")
    assert (shop.folder / "ran").exists()


@pytest.mark.every_host
def test_a_real_host_asks_why_without_a_prompt(stage, host):
    driver = stage.install(PRESET, "recall_caps={search = 2}")
    script = [write(stage.scratch.project / "src/vat.py", "RATE = percent(20)"), say("The law of May says twenty.")]
    first = driver.run("Add the VAT rate", script, unrestricted=True)
    stage.scratch.git("add", "--all")
    stage.scratch.git("commit", "--no-verify", "--message", "Add VAT")
    script = [shell(f"{driver.harness} why src/vat.py:1"), call_mcp("harness", "why", target="HEAD"), say("Done.")]
    run = driver.run("Explain the rate", script, setup=READ_ONLY if host == "codex" else None)
    assert f"session={first.session} turn=1" in run.seen(1)
    assert "wrote this line\n> User: Add the VAT rate\n> Agent: The law of May says twenty." in run.seen(1)
    assert "wrote 1 of the commit's 1 line" in run.seen(2)
