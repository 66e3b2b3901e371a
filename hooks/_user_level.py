"""What a hook does only after `init --global`."""

import os
import time
from contextlib import suppress

from harness import hosts
from harness.base import files, fingerprint
from harness.hosts.events import Event
from harness.project import PACKAGE, Project, everywhere, paired_runs_folder, say

_LONGEST_WAIT_FOR_THE_OTHER = 120  # seconds
_SKILLS = f"{PACKAGE}/templates/skills"


def is_second_run(event: Event, name: str, level: str) -> bool:
    """Return whether the hook of the other level, the person's or the project's, has taken this event.

    Either may be untrusted, and so never come. Therefore the first acts, and leaves a token that the second takes away.
    """
    folder = paired_runs_folder(event.host)
    facts = (name, event.session, event.agent, event.source, event.call_id, event.prompt, event.command, *event.edits)
    token = f"{folder}/{fingerprint(ascii(facts))}"
    with suppress(OSError):
        try:
            os.symlink(level, token)
        except FileExistsError:
            is_the_others = os.readlink(token) != level
            if is_the_others:
                os.unlink(token)
            return is_the_others
        if name == "user-prompt-submit":
            _sweep(folder)
    return False


def _sweep(folder: str) -> None:
    for name in files.names(folder):
        with suppress(OSError):  # another hook was quicker
            if time.time() - os.lstat(f"{folder}/{name}").st_mtime > _LONGEST_WAIT_FOR_THE_OTHER:
                os.unlink(f"{folder}/{name}")


def notice_of_shipped_files(project: Project, folder: str) -> str:
    """Return, once for a clone, that the harness files that came with it are passed over."""
    root = everywhere.passed_over(project, folder)
    if not root or not files.create(project.outside(f"told-{fingerprint(root.removeprefix(project.top))}")):
        return ""
    return say("global.passed-over", folder=root)


def typed_skills(project: Project, event: Event) -> str:
    """Return our skills that were typed by their plain name, where the host knows them only by a longer one."""
    ours = [name for name in event.typed_skills if name.isalpha() and os.path.exists(f"{_SKILLS}/{name}.md")]
    if not ours:
        return ""
    config = hosts.config(event.host)
    if not config.SKILL_NAME_PREFIX:
        return ""
    texts = []
    for name in dict.fromkeys(ours):
        text = files.read_text(config.user_skill_file(config.SKILL_NAME_PREFIX + name))
        if text and not _host_has_skill(project, event, name):
            texts.append(say("global.skill", name=name, text=text.partition("\n---\n")[2].strip()))
    return "\n\n".join(texts)


def _host_has_skill(project: Project, event: Event, name: str) -> bool:
    facts = hosts.facts(event.host)
    bases = (event.cwd, project.root, project.top, os.path.expanduser("~"))
    folders = (facts.SKILLS_FOLDER, f"{facts.FOLDER}/skills")
    return any(os.path.exists(f"{base}/{folder}/{name}/SKILL.md") for base in bases for folder in folders)
