"""Which of the tests that hosts share run on Copilot CLI. On all of them, it would take CI past its time."""

import os

_ANOTHER_FORM = (  # tests/hosts/test_copilot_*.py has their counterparts
    "test_a_denial_goes_before_a_question",
    "test_one_more_step_with_a_notice",
    "test_a_hooks_file_that_the_host_skips_is_named",
    "test_local_changes_no_tracked_file_and_hides_its_own",
    "test_escape_on_a_running_command_is_an_override",
)
_NO_REWIND_ROWS = ("test_a_rewind_tells_how_many_prompts_it_drops", "test_a_compaction_right_after_a_rewind_shows_it")
_NO_SUBAGENT_FILES = (
    "test_only_a_sessions_own_subagents_are_found",
    "test_a_subagents_outcomes_come_from_its_own_transcript",
    "test_a_subagents_file_from_another_folder_joins_its_parent",
    "test_a_fork_inherits_its_parents_prompts_and_a_subagent_is_found",
)
_NO_TITLES = (
    "test_a_repeated_title_and_an_approved_plan_are_each_given_once",
    "test_the_hosts_title_names_the_first_piece",
)
_NOT_IN_THE_FIRST_RELEASE = (
    "test_a_session_with_its_transcript_goes_on_and_logs_no_call_twice",
    "test_a_session_without_its_transcript_keeps_its_work_through_every_hook",
)
_OVER_ITS_LIMIT_FOR_AN_UNKNOWN_MODEL = ("test_the_auditor_gets_the_constitution_the_focus_and_the_whole_change",)
_NEVER = {
    *_ANOTHER_FORM,
    *_NO_REWIND_ROWS,
    *_NO_SUBAGENT_FILES,
    *_NO_TITLES,
    *_NOT_IN_THE_FIRST_RELEASE,
    *_OVER_ITS_LIMIT_FOR_AN_UNKNOWN_MODEL,
}
_SLOW = ("test_a_case_fails_by_its_own_check_when_its_hook_does_nothing",)
_WORTH_A_PROJECT = (
    "test_the_every_turn_hooks_load_nothing_slow",
    "test_the_auditor_runs_apart_from_the_projects_model_hooks_and_servers",
    "test_import_takes_this_projects_transcripts_once",
    "test_the_firm_menu_comes_once",
)


def is_left_out(test):
    """Unless HARNESS_EVERY_HOST is set, it gets the cases, the tests that need no project, and a few more."""
    if not hasattr(test, "callspec") or test.callspec.params.get("host") != "copilot":
        return False
    name = test.originalname
    if name in _NEVER:
        return True
    is_slow = name in _SLOW or ("bare" in test.fixturenames and name not in _WORTH_A_PROJECT)
    return is_slow and not os.environ.get("HARNESS_EVERY_HOST")
