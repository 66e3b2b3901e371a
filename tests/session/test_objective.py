"""The objective and the title, on small made-up sessions."""

import pytest

from harness.session import objective as composing
from tests.session.pads import begin, folded, pad_of, title_of

TASK = "Add partial refunds to the cart"
ABOUT_REFUNDS = (
    "Partial refunds split the captured payment by line item, restock the warehouse inventory, and email the "
    "customer a credit receipt. The ledger records each refunded amount with its currency and reason."
)
ABOUT_IMAGES = (
    "Thumbnails render lazily through an intersection observer, and the gallery decodes progressive images off "
    "the main thread. The carousel preloads two neighbours, with blurred placeholders on slow networks."
)


@pytest.fixture
def log(tmp_path, host):
    return begin(host, tmp_path)


@pytest.fixture
def working(log):
    return log.prompt(TASK).edit("src/refunds.py").reply(ABOUT_REFUNDS)


def objective(log):
    return pad_of(log)["objective"]


@pytest.mark.parametrize(
    "prompt",
    [
        "create a PR",
        "ok, can you commit and push?",
        "stash the notes and drafts we made",
        "rebase on main and fix the conflicts",
        "lint is failing",
        "taskrunner run lint is still failing",
        "/simplify",
        "option C",
        "yes please",
        "exit",
        "what does --frozen-lockfile do?",
        "can you give me the docker command for pruning volumes?",
        "src/tax.ts:4:1: error TS2304: Cannot find name 'rate'.\nsrc/tax.ts:9:2: error TS2322: Wrong type.",
        "this fails:\n```\nthread 'main' panicked at 'index out of bounds', src/lib.rs:4:5\n```",
        "gh api -X PATCH repos/shop/site --input settings.json\ndoes not work",
        "提交代码并推送",
        "好的，继续吧",
        "为什么要用互斥锁？",
        "run clippy",
        "cmmit",
        "update the readme",
        "rebase feat/vouchers onto feat/gallery",
        "fix src/tax.ts:4:1: the name 'rate' is assigned a value but is never used anywhere in this module",
        "error[E0502]: cannot borrow\nFor more information about this error, try `rustc --explain E0502`.",
        "加个单元测试",
        "跑一下 lint 和类型检查",
        "解释一下 Arc 和 Rc 的区别",
        "辛苦了，今天先到这里",
    ],
)
def test_a_chore_an_answer_a_side_question_or_a_paste_leaves_it_alone(working, prompt):
    assert objective(working.prompt(prompt).reply("Done.")) == [TASK]


@pytest.mark.parametrize(
    "prompt",
    [
        "fix the type errors",
        "make clippy happy",
        "ugh, build failing again",
        "I mean, the widget is gone already",
        "I was wrong, the widget stays",
        "CI failed on windows, please look",
        "resolve the merge conflicts in package-lock.json",
        "regenerate the lockfile",
        "clean up temp files and debug prints",
        "move the changes to a new branch",
        "回滚刚才的修改",
        "save this to memory",
        "add that to CLAUDE.md so you don't forget",
        "把这个写到 AGENTS.md 里",
        "write a handoff note for tomorrow",
        "bump the version and publish",
        "发布一个新版本",
        "add .env to .gitignore",
        "close the issue",
        "sync with upstream",
        "delete the worktree and branch",
        "take a screenshot and verify",
        "address the robot's comments",
        "can you fix the robot review feedback?",
    ],
)
def test_housekeeping_after_a_commit_leaves_it_alone(working, prompt):
    working.shell("git commit -m 'Split payments by line'", "[main 1a2b3c4] Split payments by line")
    assert objective(working.prompt(prompt).edit("NOTES.md").reply(ABOUT_IMAGES))[0] == TASK


@pytest.mark.parametrize(
    "prompt",
    [
        "Fix the memory leak",
        "Add a version flag",
        "Lint the failed uploads",
        "Build a dashboard for failing tests",
        "Publish the release calendar on the intranet",
        "Fix nested comments",
        "Fix the type errors in the gallery uploader",
        "Document the deployment pipeline in AGENTS.md",
        "Write the changelog",
        "Add a commit hook for spelling",
        "Push notifications should reach tablets",
        "/fix the expired token bug",
        "No, forget that. Build the login page",
        "修复登录页面的验证码",
    ],
)
def test_a_request_on_another_subject_replaces_it(working, prompt):
    assert objective(working.prompt(prompt).edit("src/other.py").reply("Done.")) == [prompt]


@pytest.mark.parametrize(
    "prompt", ["Use Decimal instead", "also cover gift vouchers", "The receipt must show the refunded currency"]
)
def test_a_steer_is_added(working, prompt):
    assert objective(working.prompt(prompt).edit("src/receipt.py").reply("Done.")) == [TASK, f"Latest: {prompt}"]


@pytest.mark.parametrize("prompt", ["Keep the mobile API as it is", "make sure old clients work", "注意别改接口"])
def test_a_condition_on_unfinished_work_is_a_steer(working, prompt):
    assert objective(working.prompt(prompt).edit("src/api.py").reply("Done.")) == [TASK, f"Latest: {prompt}"]


@pytest.mark.parametrize("prompt", ["button is misaligned", "the admin page crashes", "手机号要脱敏"])
def test_a_terse_remark_on_unfinished_work_is_a_steer(working, prompt):
    assert objective(working.prompt(prompt).edit("web/page.ts").reply(ABOUT_IMAGES)) == [TASK, f"Latest: {prompt}"]


@pytest.mark.parametrize("prompt", ["restart the dev server", "deploy to staging", "把服务启动一下"])
def test_an_errand_leaves_it_alone_whatever_is_edited_later(working, prompt):
    working.prompt(prompt).shell("./serve").reply(ABOUT_IMAGES)
    assert objective(working.prompt("still broken").edit("src/refunds.py").reply("Done.")) == [TASK]


@pytest.mark.parametrize("prompt", ["create the alembic migration", "handle vouchers as well"])
def test_a_small_job_on_unfinished_work_is_a_steer(working, prompt):
    working.prompt(prompt).edit("db/0002.py").reply("Generated a revision with a unique index.")
    assert objective(working) == [TASK, f"Latest: {prompt}"]


def test_a_session_that_carries_on_adds_what_it_was_asked(log):
    session = folded(log.prompt("update the readme").edit("README.md").reply("Done."))
    lines = composing.lines(session.summary, "", [TASK, "Latest: cover vouchers"])
    assert lines == [TASK, "Latest: update the readme"]


def test_a_small_question_gives_way_to_the_request_that_it_led_up_to(log):
    request = "Make the receipt list refunded items, with their currency"
    log.prompt("what is on the receipt?").reply(ABOUT_REFUNDS)
    assert objective(log.prompt(request).edit("src/receipt.py").reply(ABOUT_REFUNDS)) == [request]


def test_a_small_question_stays_if_the_request_leans_on_it(log):
    log.prompt("what is on the receipt?").reply(ABOUT_REFUNDS)
    log.prompt("also make the receipt list refunded items, with their currency").edit("src/receipt.py")
    assert objective(log.reply(ABOUT_REFUNDS))[0] == "what is on the receipt?"


def test_a_prompt_that_is_sent_again_is_no_steer(working):
    assert objective(working.prompt(TASK).edit("src/refunds.py").reply("Done.")) == [TASK]


def test_a_bare_ticket_opens_work_that_its_first_answer_names(working):
    working.prompt("#142").edit("web/gallery.ts").reply("The gallery loads every thumbnail at once.")
    working.prompt("continue").edit("web/gallery.ts").reply("Done.")
    assert objective(working) == ["#142", "First answer: The gallery loads every thumbnail at once."]


def test_a_condition_after_a_commit_can_open_other_work(working):
    working.shell("git commit -m 'Split payments by line'", "[main 1a2b3c4] Split payments by line")
    working.prompt("Make sure thumbnails load lazily").edit("web/gallery.ts").reply("Done.")
    assert objective(working) == ["Make sure thumbnails load lazily"]


def test_one_shared_subject_ties_the_second_prompt_to_the_first(log):
    log.prompt("Find out why refunds are paid twice").shell("cat src/refunds.py").reply("It is a race.")
    log.prompt("Derive the refund key from the basket on the server").edit("src/keys.py").reply("Done.")
    assert objective(log)[0] == "Find out why refunds are paid twice"


def test_a_request_that_edits_the_unfinished_files_is_a_steer(working):
    working.prompt("Handle negative quantities").edit("src/refunds.py").reply("Done.")
    assert objective(working) == [TASK, "Latest: Handle negative quantities"]


def test_the_answer_shows_that_a_prompt_in_new_words_is_on_the_subject(working):
    working.prompt("Think about chargebacks").reply(f"Chargebacks change little. {ABOUT_REFUNDS}")
    assert objective(working)[0] == TASK


def test_a_question_that_leads_to_other_work_opens_it(working):
    working.prompt("why is the gallery slow on phones?").reply(f"{ABOUT_IMAGES} Want me to switch that on?")
    working.prompt("yes").edit("web/gallery.ts").reply("Done.")
    assert objective(working)[0] == "why is the gallery slow on phones?"


def test_an_offer_that_was_accepted_is_the_steer(working):
    working.reply("Want me to lock the order row during a refund?").prompt("yes").edit("src/refunds.py").reply("Done.")
    assert objective(working)[1] == 'Latest: "yes" to "Want me to lock the order row during a refund?"'


def test_the_work_is_named_by_its_plan_commit_and_pull_request(working):
    working.plan("# Refund by line item\n\nFirst the ledger.").prompt("commit it and open a PR")
    working.shell("git commit -m 'Split payments by line'", "[main 1a2b3c4] Split payments by line")
    working.shell("gh pr create --title 'Refund single items' --body Done", "https://example.invalid/shop/pull/7")
    names = objective(working.reply("Done."))[1]
    assert names == 'Plan: "Refund by line item"; PR: "Refund single items"; Commit: "Split payments by line"'


def test_a_commit_in_a_throwaway_repository_names_nothing(working):
    working.shell("cd /tmp/try && git init && git commit -m 'Initial commit'", "[main 1a2b3c4] Initial commit")
    assert objective(working) == [TASK]


def test_saying_so_changes_the_subject_whatever_the_answer_holds(working):
    assert objective(working.prompt("next one: refund vouchers").reply(ABOUT_REFUNDS)) == ["next one: refund vouchers"]


def test_a_feature_branch_is_named(tmp_path, host):
    log = begin(host, tmp_path, branch="feat/refunds").prompt(TASK).reply("Done.")
    assert objective(log) == [TASK, "Branch: feat/refunds"]


def test_the_names_of_finished_work_are_dropped_with_it(working):
    working.shell("git commit -m 'Split payments by line'", "[main 1a2b3c4] Split payments by line")
    working.prompt("Make the gallery load faster").edit("web/gallery.ts").reply(ABOUT_IMAGES)
    assert objective(working) == ["Make the gallery load faster"]


def test_the_opener_outlasts_any_number_of_follow_ups(working):
    for _ in range(40):
        working.prompt("continue").edit("src/refunds.py").reply("Done.")
    assert objective(working) == [TASK]


def test_a_plan_that_is_handed_over_gives_its_heading(tmp_path):
    log = begin("claude", tmp_path).prompt(
        "Implement the following plan:\n\n# Plan: Refund by line\n\n## Context\nText"
    )
    assert objective(log) == ["Refund by line"]


def test_the_request_after_a_pasted_log_is_kept_without_it(log):
    assert objective(log.prompt("at line 7 of cart.py\n" * 200 + "Fix refunds.")) == ["Fix refunds."]


def test_a_greeting_is_no_objective(log):
    assert objective(log.prompt("hi").reply("Hello.").prompt(TASK)) == [TASK]


def test_a_fresh_recap_is_shown(tmp_path):
    log = begin("claude", tmp_path).prompt(TASK).reply("Done.").recap("Refunds work for one item. Next: add the lock.")
    assert objective(log) == [TASK, "Recap: Refunds work for one item."]


def test_a_recap_goes_stale(tmp_path):
    log = begin("claude", tmp_path).prompt(TASK).reply("Done.").recap("Refunds work for one item.")
    for steer in ("also cover gift vouchers", "and shipping fees too"):
        log.prompt(steer).edit("src/refunds.py").reply("Done.")
    assert not any("Recap" in line for line in objective(log))


def test_the_title_is_the_request_without_its_courtesies(log):
    assert title_of(log.prompt("ok, can you add partial refunds to the cart?")) == TASK


@pytest.mark.not_on("copilot", reason="its transcript has no title")
def test_the_hosts_title_names_the_first_piece(working):
    assert title_of(working.title("Cart refunds")) == "Cart refunds"


def test_a_title_in_chinese_fills_a_line(log):
    prompt = "订单结算的时候优惠券会被重复扣减，帮我查一下原因"
    assert title_of(log.prompt(prompt)) == prompt


def test_a_commit_without_a_subject_is_no_title(working):
    assert title_of(working.shell("git commit -m 'Address review'", "[main 1a2b3c4] Address review")) == TASK


def test_a_side_question_is_no_title(log):
    log.prompt("review the local changes").reply("Fine.").prompt("why does the registry need a mutex?").reply("Races.")
    assert title_of(log) == "Review the local changes"


def test_a_session_that_only_asked_where_it_stood_is_titled_so(log):
    assert title_of(log.prompt("Where were we?").shell("git status").reply("At the refunds.")) == "Where were we?"


@pytest.mark.parametrize(
    ("prompt", "title"), [("go on", TASK), ("can you continue?", TASK), ("继续", TASK), ("hello", "hello")]
)
def test_a_session_that_only_talks_takes_the_given_title_if_told_to_go_on(log, prompt, title):
    session = folded(log.prompt(prompt).reply("The ledger comes next."))
    assert composing.title(session.summary, [TASK]) == title


def test_the_title_follows_the_work(working):
    working.title("Cart refunds").prompt("Make the gallery load faster").edit("web/gallery.ts").reply(ABOUT_IMAGES)
    assert title_of(working) == "Make the gallery load faster"


def test_a_pull_request_gives_the_best_title(working):
    working.shell("gh pr create --title 'Refund single items' --body Done", "https://example.invalid/shop/pull/7")
    assert title_of(working.title("Cart refunds")) == "Refund single items"
