"""What a prompt does, judged by its own words alone. `pieces` weighs that against what came before and after."""

from harness.session import prose
from harness.session.summary import Role


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FILLER = _words("""
a agreed ahead all alright and approved awesome b both bye c can carry clear compact confirm confirmed continue cool
correct d do done exactly exit fine finish first for from go going good got great hand handoff hello here hey hi hm hmm
i it its just k keep last left let lets lgtm looks makes me my n next nice no nope now of off offload ok okay on one
option perfect pick please pls proceed q quit rest resume retry right s second sense should so sounds status step stop
sure thank thanks that the then there third this thx to try again until up us wait we were what where why with work
works y ya yeah yep yes you yup
""")
# Words that name no subject: grammar, and the talk of any coding session.
_GENERAL = _FILLER | _words("""
about actually add added adding address after also an another any anything apply approach are around as ask at back bad
be because been before being better bit broken but by change changed changes check code could did didn different does
doesn doing don each either else even ever everything file files find fix fixed fixes fixing get give had has have
having he help how idea if implement implementation in instead into is isn issue issues know like ll look looking m make
maybe mean might more most much must need needs new not only or other our out over plan probably problem put quite re
read really remove revert review same say see seems short simple small some something start still stuff suggested
suggestion t take tell than their them these they thing things think those too two understand undo update use used using
ve very want was way well when which while who will without wonder would write wrong your
""")
_CHORE_WORDS = _words("""
amend ci commit commits committed lint linter linting merge pr prs push pushed rebase rerun squash stash
conflicts tests test build pull format fmt typecheck clippy eslint prettier tsc mypy ruff pytest vitest jest
""")
_GIT_WORDS = _words("commit commits push pr rebase merge stash conflicts")
_ABOUT_CHORES = _CHORE_WORDS | _words("""
base body branch branches checks clean comment comments create description draft error errors fail failed failing fails
feedback git github green latest locally main master meaningful message messages name open origin passing remote reply
request resolve respond run separate ship stage staged summary title upstream when
cargo npm pnpm onto warning warnings
""")
# What rounds off any piece of work.
_FINISHING = _words("""
changeset cleanup console docs docstring docstrings documentation imports logs readme types unit unused
down far tomorrow ignore edge cases hints double learned
""")
_OPERATING = _words("run rerun start restart stop kill deploy install reinstall switch watch monitor open launch use")
_LEANING = (
    *(f"{word} " for word in _words("yes yeah yep yup sure no nope also and but so then oh oops whoops sorry that it")),
    *(f"{word} " for word in _words("this these those option hmm wait still actually continue not instead")),
    *("go ahead ", "carry on ", "keep going ", "one more ", "never mind ", "don t ", "do not ", "go with "),
    *("i mean ", "i meant ", "i was wrong ", "i was mistaken ", "my bad ", "my mistake "),
    *_words("继续 好的 还有 另外 还是 不要 不对 但是 改成 换成 加上 顺便 这个 那个 也 再"),
)
_CONSTRAINING = (
    *("keep ", "leave ", "avoid ", "make sure ", "be careful ", "remember ", "note that ", "never ", "without "),
    *("保持", "注意", "别", "记得", "确保"),
)
_POINTING_BACK = _words("it them instead again also too these those")
_MOVING_ON = (
    *("now ", "next ", "forget ", "new task", "new change", "new topic", "another task", "different ", "unrelated"),
    *("separately ", "现在", "接下来", "下一个", "另外一个", "另一个"),
)
_OTHER_SUBJECT = (
    *("next one ", "next task ", "next issue ", "new task ", "unrelated ", "forget that "),
    *("下一个任务", "换个话题", "换个任务", "新任务", "新需求", "另外一个问题", "另一个问题"),
)
_GOING_ON = (" go on ", " carry on ", " keep going ", " continue ", " proceed ", " resume ", "继续", "接着")
_PLEASANTRIES = _words("ok okay alright great good nice cool perfect thanks thank you sounds looks")
_ASKING = _words("why what which where when who how is are was were does did has isn doesn would should will question")
_ASKING_TO_BE_TOLD = _words("explain tell give show remind describe summarize summarise think understand")
_REQUESTS = (
    *("can you ", "could you ", "would you ", "will you ", "can we ", "could we ", "please ", "let s ", "lets "),
    *("i want ", "i need ", "i d like ", "i would like ", "we need ", "we should ", "能不能", "可以帮", "请", "帮我"),
)
_STATING = _words("i my we our the a an he she they there you in for if on some")
_DESCRIBING = _words("is are isn aren was doesn looks seems still")
_OWN_SKILLS = ("recall", "remember", "handoff", "offload", "learn", "compact")
_LONGEST_CHORE = 30
_SHORT_ERRAND = 12
_STEM = 5
_WORDS_TO_A_RUN = 6  # a prompt with fewer runs of Chinese only quotes them


def role_of_words(text: str) -> Role:
    """Return the role of a prompt from which the pasted parts are gone."""
    words = [word for word in prose.words_of(text) if not word.isdigit()]
    if not text.strip():
        return "paste"
    if _is_command(text):
        return _role_of_command(text, words)
    if all(map(_is_filler, words)) and not _names_a_ticket(text):
        return "go-on"
    if _is_housekeeping(text, words):
        return "follow-up"
    subjects = subjects_of(text)
    if sum(map(prose.is_wide, words)) * _WORDS_TO_A_RUN >= max(len(words), 1):
        from harness.session import chinese

        return chinese.role_of(text, words, subjects)
    if _is_chore(text, words):
        return "chore"
    if words and _is_question(text, words):
        return "question"
    if (not subjects or text.isalpha()) and "#" not in text:  # a lone word is an outcry or a slip of the finger
        return "follow-up"
    return "remark" if _states(_without_pleasantries(words)) and not is_request(text) else "task"


def subjects_of(text: str) -> list[str]:
    """Return the starts of the words that name something, to be looked for in other text."""
    found = []
    for word in prose.words_of(text):
        if prose.is_wide(word):
            from harness.session import chinese

            found += chinese.subjects_of(word)
        elif len(word) > 2 and word not in _GENERAL and word not in _ABOUT_CHORES and word not in _FINISHING:
            found.append(word.removesuffix("s")[:_STEM])
    return list(dict.fromkeys(found))


def operates(text: str) -> bool:
    """Return whether the prompt asks, in a few words, to have something run rather than made."""
    words = prose.words_of(without_courtesy(text))
    if not words or prose.length_in_words(text) > _SHORT_ERRAND:
        return False
    if any(map(prose.is_wide, words)):
        from harness.session import chinese

        return chinese.operates(text)
    return words[0] in _OPERATING


def only_points(text: str) -> bool:
    """Return whether the prompt names its work by a ticket, link or file alone, or not at all."""
    words = [word for word in text.split() if "/" not in word and not any(map(str.isdigit, word))]
    return len(subjects_of(" ".join(words))) < 2 and (len(words) < len(text.split()) or not subjects_of(text))


def leans_back(text: str) -> bool:
    """Return whether the prompt makes sense only after the turn before it."""
    words = _without_pleasantries(prose.words_of(text))
    if moves_on(text) or _is_command(text) or text.startswith(("No ", "This repo", "This project")):
        return False
    first_clause = words[: words.index("and") if "and" in words else None]
    points_back = len(first_clause) <= 8 and not _POINTING_BACK.isdisjoint(first_clause)
    adds = "also" in words[:5] or (len(words) <= _SHORT_ERRAND and words[-2:] == ["as", "well"])
    return points_back or adds or f"{' '.join(words)} ".startswith(_LEANING)


def sets_a_condition(text: str) -> bool:
    """Return whether the prompt says how to do some work, rather than what to do."""
    return f"{' '.join(_without_pleasantries(prose.words_of(text)))} ".startswith(_CONSTRAINING)


def moves_on(text: str) -> bool:
    """Return whether the prompt itself says that something else comes now."""
    words = prose.words_of(text)[:6]
    return any(f"{' '.join(words[at:])} ".startswith(_MOVING_ON) for at in range(3))


def changes_subject(text: str) -> bool:
    """Return whether the prompt says so outright. A plain "now" may also bring the next part of the same work."""
    opening = prose.spaced(prose.words_of(text)[:5])
    return any(f" {phrase}" in opening for phrase in _OTHER_SUBJECT)


def says_to_go_on(text: str) -> bool:
    spaced = prose.spaced(prose.words_of(text))
    return any(phrase in spaced for phrase in _GOING_ON)


def is_request(sentence: str) -> bool:
    spaced = prose.spaced(prose.words_of(sentence))
    return any(f" {phrase}" in spaced for phrase in _REQUESTS)


def asks_for_something(sentence: str) -> bool:
    return sentence.endswith(prose.QUESTION_MARKS) or is_request(sentence)


def without_courtesy(sentence: str) -> str:
    """Return the request itself: "ok, can you add a cache?" gives "Add a cache"."""
    words = sentence.split()
    while len(words) > 2 and words[0].lower().strip(",.!") in (*_PLEASANTRIES, "please", "now", "let's", "lets", "so"):
        del words[0]
    if len(words) > 3 and f"{words[0]} {words[1]} ".lower() in _REQUESTS[:6]:
        words = words[3:] if words[2] in ("please", "maybe") else words[2:]
        words[-1] = words[-1].rstrip("?")
    request = " ".join(words).rstrip(".")
    return request[:1].upper() + request[1:] if words and words[0].isalpha() else request


def opens_like_speech(line: str) -> bool:
    first = "".join(prose.words_of(line[:40])[:1])
    is_everyday = first in _GENERAL and first not in ("exit", "file", "files", "to", "from", "on", "in", "use", "ok")
    return prose.is_wide(first) or is_everyday or first in ("investigate", "debug", "please")


def _is_command(text: str) -> bool:
    """A skill or a custom command, and not a path."""
    first = text.split()[0] if text.strip() else ""
    return first[:1] in ("/", "$") and first[1:2].isalpha() and not any(mark in first[1:] for mark in "/.")


def _role_of_command(text: str, words: list[str]) -> Role:
    if words[0] in _OWN_SKILLS:
        return "go-on"
    arguments = text.partition(" ")[2]
    return "task" if subjects_of(arguments) else "chore"


def _is_filler(word: str) -> bool:
    if not prose.is_wide(word):
        return word in _FILLER
    from harness.session import chinese

    return chinese.is_filler(word)


def _names_a_ticket(text: str) -> bool:
    """As "#142" does, whereas "#2" picks an option."""
    number = text.partition("#")[2][:2]
    return len(number) == 2 and number.isdigit()


def _states(words: list[str]) -> bool:
    is_described = not _DESCRIBING.isdisjoint(words[1:3]) and words[0] not in _GENERAL
    return is_described or not _STATING.isdisjoint(words[:1])


def _is_housekeeping(text: str, words: list[str]) -> bool:
    if not words or len(words) > _SHORT_ERRAND or _is_question(text, words) or _is_chore(text, words):
        return False
    from harness.session import housekeeping

    return housekeeping.is_chore(words, subjects_of)


def _is_chore(text: str, words: list[str]) -> bool:
    if "rebase" in words:  # the names of branches are no subjects
        text = " ".join(word for word in text.split() if "/" not in word)
        words = prose.words_of(text)
    if not words:
        return False
    subjects = subjects_of(text)
    if words[0] == "checkout" and len(words) <= _SHORT_ERRAND:
        return True
    if len(words) > _LONGEST_CHORE or _CHORE_WORDS.isdisjoint(words) or "review" in words[:4]:
        return False
    if _without_pleasantries(words)[0] in _ASKING:
        return False
    # In "a commit hook", the word is part of a subject.
    pairs = zip(words, [*words[1:], ""], strict=True)
    is_about_git = any(word in _GIT_WORDS and not subjects_of(following) for word, following in pairs)
    if not is_about_git or (words[0] in _STATING and not is_request(text)):
        return not subjects
    if words[0] in ("commit", "push", "stash", "rebase") and len(words) <= _SHORT_ERRAND and "then" not in words:
        return True
    # "Add the scheme, and commit" is a task with a chore at its end.
    first_git_word = next(at for at, word in enumerate(words) if word in _GIT_WORDS)
    return len(subjects) <= 1 + len(words) // 8 and len(subjects_of(" ".join(words[:first_git_word]))) <= 1


def _is_question(text: str, words: list[str]) -> bool:
    opening = _without_pleasantries(words)
    starts_asking = opening[0] in _ASKING or (opening[0] in ("do", "can") and opening[1:2] == ["i"])
    if starts_asking and not any(f" {phrase}" in prose.spaced(words) for phrase in _REQUESTS[:3]):
        return True
    if is_request(text):
        return not _ASKING_TO_BE_TOLD.isdisjoint(opening[:5])
    return opening[0] in _ASKING_TO_BE_TOLD or text.endswith(prose.QUESTION_MARKS)


def _without_pleasantries(words: list[str]) -> list[str]:
    for at, word in enumerate(words):
        if word not in _PLEASANTRIES:
            return words[at:]
    return words
