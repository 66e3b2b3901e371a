"""Whose words are whose, and what the work calls itself."""

import pytest

from harness import hosts
from harness.hosts import parsing
from tests.hosts.logs import begin, column, steps_of


def said(log):
    return [(step["origin"], step["text"]) for step in steps_of(log, "prompt")]


def labels(log):
    return [(step["label"], step["text"]) for step in steps_of(log, "label")]


@pytest.mark.parametrize(
    "message",
    [
        "<heartbeat>\n<automation_id>nightly</automation_id>\n</heartbeat>",
        '<teammate-message teammate_id="qa">Run it again</teammate-message>',
        "Operation stopped by hook: not on main",
        "Automation: Nightly\nAutomation ID: nightly\n\nLook for stale branches",
        "<ide_opened_file>The user opened a.py</ide_opened_file>",
        "<task-notification>\n<task-id>b1</task-id>\n</task-notification>\nRead the output file",
    ],
)
def test_an_automatic_message_is_no_prompt(tmp_path, host, message):
    assert said(begin(host, tmp_path).prompt(message)) == []


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("<ide_selection>lines 1 to 2:\nRATE = 19</ide_selection>\nRound this", "Round this"),
        ("<system-reminder>Plan mode</system-reminder>\nRound this", "Round this"),
        (
            "# Context from my IDE setup:\n\n## Active file: a.py\n\n## My request for Codex:\nRound this\n",
            "Round this",
        ),
        ('Why? <pasted_content id="1">KeyError</pasted_content id="1">', "Why? KeyError"),
        ("<task>Strip <ide_selection> tags</task>", "<task>Strip <ide_selection> tags</task>"),
    ],
)
def test_a_prompt_is_only_what_the_person_typed(tmp_path, host, message, words):
    assert said(begin(host, tmp_path).prompt(message)) == [("typed", words)]


def test_a_hook_gets_only_what_the_person_typed(host):
    event = hosts.payloads(host).read({"prompt": "<ide_selection>RATE = 19</ide_selection>\nRound this"})
    assert event.prompt == "Round this"


def test_a_prompt_typed_in_mid_turn_is_given_once(tmp_path, host):
    log = begin(host, tmp_path).prompt("Round it").queued("Half up").queued("Half up")
    assert said(log) == [("typed", "Round it"), ("queued", "Half up"), ("queued", "Half up")]


@pytest.mark.parametrize(("operation", "expected"), [("remove", [("queued", "Half up")]), ("popAll", [])])
def test_the_queue_alone_tells_of_a_prompt_on_older_versions(tmp_path, operation, expected):
    log = begin("claude", tmp_path)
    log.row({"type": "queue-operation", "operation": "enqueue", "content": "Half up"})
    log.row({"type": "queue-operation", "operation": operation})
    assert said(log) == expected


def test_a_custom_command_is_a_prompt_and_a_built_in_is_not(tmp_path):
    log = begin("claude", tmp_path).prompt("<command-name>/model</command-name><command-args>opus</command-args>")
    log.prompt("<local-command-stdout>Set</local-command-stdout>").command("fix", "the <b>bold</b> total").reply("Done")
    assert said(log) == [("command", "/fix the <b>bold</b> total")]


def test_the_words_of_a_refusal_are_a_prompt(tmp_path):
    assert said(begin("claude", tmp_path).refusal("npm i", "Use pnpm")) == [("refusal", "Use pnpm")]


def test_a_question_is_a_reply_before_it_is_answered(tmp_path, host):
    log = begin(host, tmp_path).question("Round how?", ["Up", "Even"])
    assert column(log, "reply", "text") == ["Round how? (Up / Even)"]


def test_an_answer_is_a_prompt(tmp_path, host):
    assert said(begin(host, tmp_path).question("Round how?", ["Up", "Even"], "Even")) == [("answer", "Even")]


@pytest.mark.not_on("copilot", reason="its transcript has no title")
def test_a_repeated_title_and_an_approved_plan_are_each_given_once(tmp_path, host):
    log = begin(host, tmp_path).title("Rounding").plan("# Round half up\n1. Edit").title("Rounding")
    assert labels(log) == [("title", "Rounding"), ("plan", "# Round half up\n1. Edit")]


def test_a_recap_comes_without_the_hosts_hint(tmp_path):
    log = begin("claude", tmp_path).name("vat").recap("Next: the tests.")
    assert labels(log) == [("name", "vat"), ("recap", "Next: the tests.")]


def test_a_plan_that_is_handed_over_is_not_the_persons_words(tmp_path):
    after = "If you need specific details from before exiting plan mode, read t.jsonl"
    log = begin("claude", tmp_path).prompt(f"Implement the following plan:\n\n# Round half up\n1. Edit\n\n{after}")
    assert said(log) == [("typed", "Implement the following plan: Round half up")]
    assert labels(log) == [("plan", "# Round half up\n1. Edit")]


def test_an_edit_tells_the_names_that_it_defines(tmp_path, host):
    log = begin(host, tmp_path).edit("a.py", text="class Cart:\n    def total(self):\n        rate = 19")
    assert column(log, "call", "defines") == [["Cart", "total"]]


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("func (c *Cart) Total(rate int) error {", ["Total"]),
        ("    pub async fn total<T>(&self) -> u32 {", ["total"]),
        ("export const useCart = () => {", ["useCart"]),
        ("export default interface CartProps {", ["CartProps"]),
        ("    public static int addUp(int a, int b) {", ["addUp"]),
        ("MAX_ITEMS = 3", ["MAX_ITEMS"]),
        ("    const total = 3", []),
        ("    } else if (ready) {", []),
        ('describe("cart", () => {', []),
        ("type something into the box", []),
    ],
)
def test_definitions_are_found_by_their_shape(line, names):
    assert parsing.defined_in_edit("a", line) == names
