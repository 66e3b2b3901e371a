"""Tokens and money: `harness sessions --by`, `--until`, and the cost in `harness show`."""

import pytest

from harness.base import jsonl
from harness.test_bed import transcripts
from harness.test_bed.script import delegate, say, shell
from tests.promises import used
from tests.session.past import imported, listed
from tests.support import Agent, keep_only_story, rejected

SONNET = "claude-sonnet-4-5"  # a million: $3 input, $15 output, $0.30 read, $3.75 written, $6 for an hour
HAIKU = "claude-haiku-4-5"  # a third of that
SUNDAY = "2026-03-01T12:00:00.000Z"
MONDAY = "2026-03-02T12:00:00.000Z"


def begun(place, name="one", host="claude", time=SUNDAY):
    log = transcripts.begin(host, place.folder / f"{name}.jsonl", name, place.project, branch="main", time=time)
    return log.prompt("Round the cart")


def answer(log, message_id, *, model=SONNET, text="Done.", stop="end_turn", time=SUNDAY, branch="main", **usage):
    message = {"id": message_id, "model": model, "stop_reason": stop, "usage": usage}
    message["content"] = [{"type": "text", "text": text}]
    log.time = time
    return log.row({"type": "assistant", "gitBranch": branch, "message": message})


def by(place, grouping, *options):
    found = place.json("sessions", "--by", grouping, *options)
    return {total["key"]: (total["tokens"], total["cost"]["usd"]) for total in found}


@pytest.fixture
def spanning(shop):
    """One session that goes on after a night, on another branch and with another model."""
    log = answer(begun(shop), "m1", input_tokens=100_000)
    imported(shop, answer(log, "m2", model=HAIKU, time=MONDAY, branch="fix/vat", input_tokens=50_000))
    return shop


def test_a_session_is_split_by_what_was_spent_when_and_where(spanning):
    first, second = (100_000, 0.3), (50_000, 0.05)
    assert by(spanning, "day") == {"2026-03-02": second, "2026-03-01": first}
    assert by(spanning, "week") == {"2026-03-02": second, "2026-02-23": first}
    assert by(spanning, "branch") == {"main": first, "fix/vat": second}
    assert by(spanning, "model") == {SONNET: first, HAIKU: second}
    assert by(spanning, "host") == {"claude": (150_000, 0.35)}
    assert "$0.35, an estimate at list prices" in spanning.harness("show", "one")


def test_just_the_span_and_the_branch_count(spanning):
    assert by(spanning, "host", "--until", "2026-03-01") == {"claude": (100_000, 0.3)}
    assert by(spanning, "host", "--since", "2026-03-02", "--until", "March 2026") == {"claude": (50_000, 0.05)}
    assert by(spanning, "host", "--until", "2026-03-02 11:00") == {"claude": (100_000, 0.3)}
    assert by(spanning, "day", "--branch", "fix/vat") == {"2026-03-02": (50_000, 0.05)}
    assert listed(spanning, "--until", "2026-03-01") == ["one"]
    assert listed(spanning, "--until", "2026-02-28") == []
    assert "before it starts" in rejected(spanning, "sessions", "--since", "today", "--until", "3d", code=2)


def test_days_and_weeks_are_local(spanning):
    spanning.variables["TZ"] = "XXX+13"
    assert list(by(spanning, "day")) == ["2026-03-01", "2026-02-28"]
    assert by(spanning, "week") == {"2026-02-23": (150_000, 0.35)}


def test_the_split_outlasts_all_but_the_story_and_a_second_reading_adds_nothing(spanning):
    before = by(spanning, "day")
    keep_only_story(spanning, "one")
    assert by(spanning, "day") == before
    spanning.harness("import", str(spanning.folder / "one.jsonl"))
    assert by(spanning, "day") == before


def test_each_kind_of_token_has_its_rate(shop):
    hour = {"ephemeral_1h_input_tokens": 10_000}
    usage = {"input_tokens": 1000, "cache_read_input_tokens": 100_000, "cache_creation_input_tokens": 30_000}
    imported(shop, answer(begun(shop), "m1", **usage, cache_creation=hour, output_tokens=2000))
    assert shop.json("show", "one")["cost"]["usd"] == pytest.approx(0.003 + 0.03 + 0.075 + 0.06 + 0.03)


def test_just_a_long_request_pays_the_higher_rate(shop):
    log = answer(answer(begun(shop), "m1", input_tokens=150_000), "m2", input_tokens=150_000)
    answer(log, "m3", input_tokens=300_000, stop=None)
    imported(shop, answer(log, "m3", input_tokens=300_000, output_tokens=1000))
    assert shop.json("show", "one")["cost"]["usd"] == pytest.approx(0.9 + 1.8 + 0.0225)


def test_each_pass_is_priced_by_its_own_model(shop):
    own = {"type": "message", "input_tokens": 150_000}
    advice = {"type": "advisor_message", "model": SONNET, "input_tokens": 10_000}
    log = answer(begun(shop), "m1", model=HAIKU, input_tokens=150_000, stop=None)
    imported(shop, answer(log, "m1", model=HAIKU, input_tokens=300_000, iterations=[own, advice, own]))
    assert by(shop, "model") == {HAIKU: (300_000, 0.3), SONNET: (10_000, 0.03)}


def test_a_model_without_a_price_is_named_and_not_free(shop):
    log = answer(begun(shop), "m1", input_tokens=100_000)
    imported(shop, answer(log, "m2", model="house-model", input_tokens=7000))
    assert by(shop, "model")["house-model"] == (7000, None)
    assert "at least $0.30, an estimate at list prices · no price for house-model" in shop.harness("show", "one")
    assert "There is no price for house-model" in shop.harness("sessions", "--by", "week")


def test_a_count_that_cannot_be_whole_is_a_least_until_the_reply_ends(shop):
    log = answer(begun(shop), "m1", text="word " * 80, stop=None, input_tokens=100_000, output_tokens=2)
    imported(shop, answer(log, "m1", stop=None, input_tokens=100_000, output_tokens=2))
    assert "tokens: at least 100K input" in shop.harness("show", "one")
    assert "≥$0.30" in shop.harness("sessions", "--by", "host")
    imported(shop, answer(log, "m1", input_tokens=100_000, output_tokens=90))
    assert "at least" not in shop.harness("show", "one")
    assert by(shop, "host") == {"claude": (100_090, 0.30135)}


def test_a_subagents_report_is_just_its_last_request(shop):
    usage = {"cache_read_input_tokens": 90_000, "output_tokens": 1000}
    report = {"agentId": "a1", "totalTokens": 91_000, "usage": usage, "resolvedModel": f"{HAIKU}[1m]"}
    imported(shop, begun(shop).tool("Agent", {"prompt": "Look"}, "Found", toolUseResult=report))
    assert by(shop, "model") == {HAIKU: (91_000, 0.014)}
    assert shop.json("show", "one")["at_least"]


def test_copilots_shutdown_rows_add_what_no_other_row_told(shop):
    def shutdown(read, written):
        usage = {"inputTokens": read, "outputTokens": written}
        log.event("session.shutdown", {"modelMetrics": {HAIKU: {"usage": usage}}})

    log = begun(shop, host="copilot")
    shutdown(12_000, 20)
    log.event("session.usage_record", {"usage": {"model": HAIKU, "inputTokens": 5000, "outputTokens": 10}})
    shutdown(17_000, 30)
    imported(shop, log)
    assert by(shop, "model") == {HAIKU: (17_030, 0.01715)}


def test_a_session_counts_once_on_each_host_as_its_hooks_saw_it(shop, host):
    agent = Agent(shop, host)
    agent.start()
    for _ in range(2):
        agent.prompt("Round the cart")
        agent.stop(tokens=4000)
    assert {model: tokens for model, (tokens, _) in by(shop, "model").items()} == {agent.log.model: 8000}


def test_the_stand_up_has_each_days_titles_commits_and_pull_requests(shop):
    log = begun(shop).shell("git commit -m 'Round half up'", "[main 1a2b3c4] Round half up")
    log.shell("gh pr create --title 'Rounding' --body x", "https://github.com/a/b/pull/7")
    imported(shop, answer(log, "m1", time=MONDAY, input_tokens=100_000))
    sunday, monday, *_ = shop.harness("sessions", "--by", "day").split("\n\n")
    assert sunday.splitlines()[1:] == [
        "  one       Rounding",
        "    commit  1a2b3c4 Round half up",
        "    PR      #7 Rounding",
    ]
    assert monday == "Mon 2026-03-02 · 1 session · 100K tokens · $0.30\n  one       Rounding"


def test_all_adds_up_the_projects_and_keeps_their_branches_apart(spanning):
    other = spanning.folder / "bank"
    spanning.git("clone", "--quiet", ".", str(other))
    spanning.harness("init", "--yes", cwd=other)
    log = transcripts.begin("claude", spanning.folder / "two.jsonl", "two", other, branch="main", time=SUNDAY)
    answer(log.prompt("Open an account"), "m1", input_tokens=100_000)
    spanning.harness("import", str(log.path), cwd=other)
    assert by(spanning, "host", "--all") == {"claude": (250_000, 0.65)}
    assert by(spanning, "branch", "--all")[f"{other}: main"] == (100_000, 0.3)
    assert "bank: Open an account" in spanning.harness("sessions", "--by", "day", "--all")


@pytest.mark.parametrize("kept", [True, False], ids=["transcripts", "no transcripts"])
def test_every_session_of_release_two_counts_once(kept):
    with used.unpacked(with_transcripts=kept) as place:
        rows = place.json("sessions")
        shares = [share for total in place.json("sessions", "--by", "host") for share in total["sessions"]]
    counted = {row["id"]: row["tokens"] if row["confidence"] == "REAL" else 0 for row in rows}
    assert {share["id"]: share["tokens"] for share in shares} == counted
    assert kept or all(share["at_least"] for share in shares if share["tokens"])


@pytest.mark.not_on("codex", reason="it records no total of its own")
@pytest.mark.every_host
def test_the_totals_are_the_real_hosts_own(stage):
    script = [shell("true", tokens=20_000), delegate("Look"), say("Done.", tokens=30_000)]
    run = stage.install().run("Look around", script, unrestricted=True, for_subagent=[shell("true"), say("Found.")])
    (path,) = (path for path in stage.scratch.home.rglob("*.jsonl") if run.session in (path.stem, path.parent.name))
    last = {row["type"]: row for row in jsonl.read(str(path))}
    (total,) = stage.scratch.json("sessions", "--by", "host")
    assert not total["cost"]["at_least"]
    if stage.host == "claude":
        assert total["cost"]["usd"] == pytest.approx(last["cost-state"]["totalCostUSD"], abs=1e-6)
    else:
        usages = [each["usage"] for each in last["session.shutdown"]["data"]["modelMetrics"].values()]
        assert total["tokens"] == sum(usage["inputTokens"] + usage["outputTokens"] for usage in usages)
