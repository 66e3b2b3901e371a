"""Whether a prompt sets a new task, adds to the current one, asks about it, or only says to go on."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.session.shapes import Role

_FILLER = """
a agreed ahead all alright and approved awesome b both c can carry compact confirm confirmed continue cool correct do
done exactly fine finish first for from go going good got great hand handoff here hi hello hm hmm i it just k keep
left let lets lgtm looks makes me my n next nice no nope now of off offload ok okay on one option perfect pick please
pls proceed rest resume retry right s second sense should so sounds status step stop sure thank thanks that the then
there this thx to try again until up us wait we were what where why with work works y ya yeah yep yes you yup
"""
# Words about the work in hand. A prompt with no other word names no new subject.
_ABOUT_THE_WORK = """
add also apply approach as broken build but change changes check commit did didn does doesn don error errors failing
fails fix idea implement in instead is its lint make merge not open plan pr push rerun revert run same ship short
simple small still suggested t test tests them these those too undo use way wrong your
"""
_FILLER_WORDS = frozenset(_FILLER.split())
_WORK_WORDS = _FILLER_WORDS | frozenset(_ABOUT_THE_WORK.split())
_CHINESE_FILLER = frozenset("好的是对可以行继续吧请谢嗯确认没问题了啊呀下一步接着做不用完成剩就这样开始")
_CHINESE_WORK = _CHINESE_FILLER | frozenset("运跑测试提交还失败报错再次")
_OPENERS = "yes yeah yep sure nope thanks thank sounds looks go_ahead carry_on continue keep_going also and but that it"
_OPENINGS = (*(f"{words.replace('_', ' ')} " for words in _OPENERS.split()), "继续", "好的", "还有", "另外", "还是")
_POINTING_BACK = frozenset(("it", "them", "instead", "again"))
_MOVING_ON = frozenset(("now", "next", "forget"))
_ASKING = ("why", "what", "which", "where")
_REQUESTS = ("can you", "could you", "would you", "will you", "can we", "please", "能不能", "可以帮", "请")
_OWN_SKILLS = ("recall", "remember", "handoff", "offload", "learn", "review", "compact")
_SHORT = 20


def role_of(prompt: str) -> Role:
    lowered = prompt.lower()
    words = "".join(c if c.isalnum() or c == "#" else " " for c in lowered).split()
    words = [word for word in words if not word.isdigit()]
    if words and lowered[0] in "/$" and not any(mark in lowered.split()[0][1:] for mark in "/."):
        return "task" if words[0] not in _OWN_SKILLS else "follow-up" if len(words) > 5 else "go-on"
    if all(word in _FILLER_WORDS or _CHINESE_FILLER.issuperset(word) for word in words):
        return "go-on"
    if all(word in _WORK_WORDS or _CHINESE_WORK.issuperset(word) for word in words):
        return "follow-up"
    if len(words) > _SHORT or len(lowered) > 10 * _SHORT or not _MOVING_ON.isdisjoint(words[:3]):
        return "task"
    if (lowered.endswith(("?", "？")) or words[0] in _ASKING) and not lowered.startswith(_REQUESTS):
        return "question"
    return "follow-up" if _leans_on_the_last_turn(lowered, words) else "task"


def _leans_on_the_last_turn(lowered: str, words: list[str]) -> bool:
    if f"{' '.join(words)} ".startswith(_OPENINGS) or lowered.startswith(("no,", "no.")):
        return True
    first_clause = words[: words.index("and") if "and" in words else None]
    return len(first_clause) <= 6 and not _POINTING_BACK.isdisjoint(first_clause)
