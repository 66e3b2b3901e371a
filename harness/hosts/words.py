"""Telling what the person typed from what a host, an editor or an automation put into the same message."""

import re

_AUTOMATIC = (
    "<task-notification",
    "<agent-notification",
    "<subagent_notification",
    "<teammate-message",
    "<cross-session-message",
    "<heartbeat",
    "<tick>",
    "<scheduled-task",
    "<local-command-",
    "<bash-",
    "<user_shell_command",
    "<user_action",
    "<turn_aborted",
    "<hook_prompt",
    "<skill>\n<name>",
    "[Request interrupted by user",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "Unknown slash command:",
    "Unknown skill:",
    "Another Claude session sent a message",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "# AGENTS.md instructions for ",
)
_CONTEXT_TAGS = (
    "ide_",
    "system-reminder",
    "system_instruction",
    "system-instruction",
    "user-prompt-submit-hook",
    "environment_context",
    "user_instructions",
    "recommended_plugins",
    "goal_context",
    "codex_internal_context",
    "in-app-browser-context",
)
_CONTEXT_ELEMENT = rf"(?s)<((?:{'|'.join(_CONTEXT_TAGS)})\w*)[^<>]*>.*?</\1>"
_TASK_RECORD = r'(?s)\{"task_id":.*"task_type":"\w+".*\}\s*'  # of a background task; it passes through the prompt queue
_PASTE_TAG = r"</?pasted_content[^<>]*>"
_REQUEST_HEADINGS = ("\n## My request for Codex:", "\n## My request:")
_PLAN_ORDERS = ("Implement the following plan:", "PLEASE IMPLEMENT THIS PLAN:")
_AFTER_PLAN = "\nIf you need specific details from before exiting plan mode"
_PLAN_FEEDBACK = "\nUser feedback on this plan:"


def typed_part(message: str) -> str:
    """Return the person's own words. A message that nobody typed has none."""
    text = _without_context(message)
    start = text.lstrip()
    if start.startswith(_AUTOMATIC) or (start.startswith("Automation: ") and "\nAutomation ID: " in start):
        return ""
    if re.fullmatch(_TASK_RECORD, start):
        return ""
    if start.startswith("# "):  # an editor's list of open tabs, selections or attached files
        for heading in _REQUEST_HEADINGS:
            text = text.rpartition(heading)[2]
    return text if text == message and start else text.strip()


def split_plan(prompt: str) -> tuple[str, str]:
    """Return the prompt and no plan. If it hands over an approved plan, return its order and heading, and the plan."""
    if not prompt.startswith(_PLAN_ORDERS):
        return prompt, ""
    order, _, rest = prompt.partition(":")
    body, _, feedback = rest.partition(_PLAN_FEEDBACK)
    plan = body.partition(_AFTER_PLAN)[0].strip()
    if not plan.startswith("#"):  # with no heading, only the whole text names the work
        return f"{order}:\n{plan}\n{feedback}".strip(), plan
    heading = plan.partition("\n")[0].lstrip("# ")
    return f"{order}: {heading}\n{feedback.strip()}".strip(), plan


def _without_context(message: str) -> str:
    """Drop the elements that hold context, and the tags round a paste. A tag that is only mentioned stays."""
    if "<" not in message:
        return message
    return re.sub(_PASTE_TAG, "", re.sub(_CONTEXT_ELEMENT, "", message))
