"""Whether a prompt sets a new task, adds to the current one, or only says to go on."""

_FILLER = """
a agreed ahead all alright and approved awesome both can carry compact confirm confirmed continue cool correct do done
exactly fine finish first for from go going good got great hand handoff here hi hello hm hmm i it just k keep left let
lets lgtm looks makes me my n next nice no nope now of off offload ok okay on one option perfect pick please pls
proceed resume retry right s second sense should so sounds step stop sure thank thanks that the then there this thx to
try again up us wait we were what where why with work works y ya yeah yep yes you yup
"""
_FILLER_WORDS = frozenset(_FILLER.split())
_CHINESE_FILLER = frozenset("好的是对可以行继续吧请谢嗯确认没问题了啊呀下一步接着做不用")
_FOLLOW_UP_OPENERS = ("yes", "yeah", "yep", "sure", "no", "nope", "also", "and", "but", "continue", "还有", "另外")
_OWN_SKILLS = ("recall", "remember", "handoff", "offload", "learn", "review", "compact")


def role_of(prompt: str) -> str:
    """`task`, `follow-up` or `go-on`."""
    lowered = prompt.lower()
    words = "".join(c if c.isalnum() else " " for c in lowered).split()
    if lowered[:1] in "/$" and words[:1] and words[0] in _OWN_SKILLS:
        return "go-on"
    if all(word in _FILLER_WORDS or word.isdigit() or _CHINESE_FILLER.issuperset(word) for word in words):
        return "go-on"
    opens = words[0] in _FOLLOW_UP_OPENERS or words[0][:2] in _FOLLOW_UP_OPENERS[-2:]
    return "follow-up" if opens and len(words) <= 15 and "now" not in words[:3] else "task"
