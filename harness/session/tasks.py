"""What a prompt does, judged by its own words alone. `pieces` weighs that against what came before and after."""

from __future__ import annotations

from harness.session import prose

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.session.shapes import Role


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
conflicts tests test build pull format
""")
_GIT_WORDS = _words("commit commits push pr rebase merge stash conflicts")
_ABOUT_CHORES = _CHORE_WORDS | _words("""
base body branch branches checks clean comment comments create description draft error errors fail failed failing fails
feedback git github green latest locally main master meaningful message messages name open origin passing remote reply
request resolve respond run separate ship stage staged summary title upstream when
""")
_CHINESE_FILLER = frozenset(
    "好的是对可以行继续吧请谢嗯确认没问题了啊呀下一步接着做不用完成剩就这样开始方案选第个二三退出"
)
_CHINESE_CHORES = ("提交", "推送", "合并", "跑测试", "运行测试", "跑一下测试", "变基")
_CHINESE_GENERAL = _CHINESE_FILLER | frozenset(
    "运跑测试提交还失败报错再次推送合并代码创建帮我你把和到在那们能要改修加吗呢"
)
_LEANING = (
    *(f"{word} " for word in ("yes", "yeah", "yep", "yup", "sure", "no", "nope", "also", "and", "but", "so", "then")),
    *(
        f"{word} "
        for word in (
            "oh",
            "oops",
            "whoops",
            "sorry",
            "that",
            "it",
            "this",
            "these",
            "those",
            "option",
            "hmm",
            "wait",
            "still",
            "actually",
        )
    ),
    *(
        "go ahead ",
        "carry on ",
        "continue ",
        "keep going ",
        "one more ",
        "never mind ",
        "don t ",
        "do not ",
        "not ",
        "go with ",
        "instead ",
    ),
    *("继续", "好的", "还有", "另外", "还是", "不要", "不对", "但是", "改成", "顺便", "这个", "那个", "也"),
)
_CONSTRAINING = (
    *("keep ", "leave ", "avoid ", "make sure ", "be careful ", "remember ", "note that ", "never ", "without "),
    *("保持", "注意", "别", "记得", "确保"),
)
_POINTING_BACK = _words("it them instead again also too these those")
_MOVING_ON = (
    "now ",
    "next ",
    "forget ",
    "new task",
    "new change",
    "new topic",
    "another task",
    "different ",
    "unrelated",
    "separately ",
    "现在",
    "接下来",
    "下一个",
)
_OTHER_SUBJECT = (
    "next one ",
    "next task ",
    "next issue ",
    "new task ",
    "unrelated ",
    "forget that ",
    "下一个任务",
    "换个",
)
_PLEASANTRIES = _words("ok okay alright great good nice cool perfect thanks thank you sounds looks")
_ASKING = _words("why what which where when who how is are was were does did has isn doesn would should will question")
_CHINESE_ASKING = ("为什么", "什么", "怎么", "是不是", "哪", "吗")
_ASKING_TO_BE_TOLD = _words("explain tell give show remind describe summarize summarise think understand")
_REQUESTS = (
    *("can you ", "could you ", "would you ", "will you ", "can we ", "could we ", "please ", "let s ", "lets "),
    *("i want ", "i need ", "i d like ", "i would like ", "we need ", "we should ", "能不能", "可以帮", "请", "帮我"),
)
_STATING = _words("i my we our the a an he she they there you in for if on some")
_OWN_SKILLS = ("recall", "remember", "handoff", "offload", "learn", "compact")
_LONGEST_CHORE = 30
_SHORT_ERRAND = 12
_STEM = 5


def role_of_words(text: str) -> Role:
    """Return the role of a prompt from which the pasted parts are gone."""
    words = [word for word in prose.words_of(text) if not word.isdigit()]
    if not text.strip():
        return "paste"
    if _is_command(text):
        return _role_of_command(text, words)
    if all(word in _FILLER or _CHINESE_FILLER.issuperset(word) for word in words):
        return "go-on"
    subjects = subjects_of(text)
    if _is_chore(text, words, subjects):
        return "chore"
    if _is_question(text, words):
        return "question"
    if not subjects and "#" not in text:
        return "follow-up"
    opening = _without_pleasantries(words)
    return "remark" if opening[0] in _STATING and not is_request(text) else "task"


def subjects_of(text: str) -> list[str]:
    """Return the starts of the words that name something, to be looked for in other text."""
    found = []
    for word in prose.words_of(text):
        if prose.is_wide(word):
            pairs = (word[at : at + 2] for at in range(len(word) - 1))
            found += [pair for pair in pairs if _CHINESE_GENERAL.isdisjoint(pair)]
        elif len(word) > 2 and word not in _GENERAL and word not in _ABOUT_CHORES:
            found.append(word.removesuffix("s")[:_STEM])
    return list(dict.fromkeys(found))


def leans_back(text: str) -> bool:
    """Return whether the prompt makes sense only after the turn before it."""
    words = _without_pleasantries(prose.words_of(text))
    if moves_on(text) or _is_command(text) or text.startswith(("No ", "This repo", "This project")):
        return False
    first_clause = words[: words.index("and") if "and" in words else None]
    points_back = len(first_clause) <= 8 and not _POINTING_BACK.isdisjoint(first_clause)
    return points_back or "also" in words[:5] or f"{' '.join(words)} ".startswith(_LEANING)


def sets_a_condition(text: str) -> bool:
    """Return whether the prompt says how to do some work, rather than what to do."""
    return f"{' '.join(_without_pleasantries(prose.words_of(text)))} ".startswith(_CONSTRAINING)


def moves_on(text: str) -> bool:
    """Return whether the prompt itself says that something else comes now."""
    words = prose.words_of(text)[:6]
    return any(f"{' '.join(words[at:])} ".startswith(_MOVING_ON) for at in range(3))


def changes_subject(text: str) -> bool:
    """Return whether the prompt says so outright. A plain "now" may also bring the next part of the same work."""
    opening = f" {' '.join(prose.words_of(text)[:5])} "
    return any(f" {phrase}" in opening for phrase in _OTHER_SUBJECT)


def is_request(sentence: str) -> bool:
    spaced = f" {' '.join(prose.words_of(sentence))} "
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


def _is_chore(text: str, words: list[str], subjects: list[str]) -> bool:
    if any(phrase in text for phrase in _CHINESE_CHORES):
        return len(subjects) <= 1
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
    if starts_asking and not any(f" {phrase}" in f" {' '.join(words)} " for phrase in _REQUESTS[:3]):
        return True
    if is_request(text):
        return not _ASKING_TO_BE_TOLD.isdisjoint(opening[:5])
    if opening[0] in _ASKING_TO_BE_TOLD or opening[-1].endswith("吗"):
        return True
    return text.endswith(prose.QUESTION_MARKS) or (len(text) < 40 and any(word in text for word in _CHINESE_ASKING))


def _without_pleasantries(words: list[str]) -> list[str]:
    for at, word in enumerate(words):
        if word not in _PLEASANTRIES:
            return words[at:]
    return words
