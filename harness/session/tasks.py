"""Whether a prompt sets a new task, adds to the current one, asks about it, or only says to go on."""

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
_ANSWERS = ("yes", "yeah", "yep", "sure", "no", "nope", "sounds good", "go ahead")
_ADDITIONS = ("also ", "and ", "but ", "还有", "另外")
_REQUESTS = ("can you", "could you", "would you", "will you", "can we", "please", "能不能", "可以帮", "请")
_OWN_SKILLS = ("recall", "remember", "handoff", "offload", "learn", "review", "compact")
_SHORT = 20


def role_of(prompt: str) -> str:
    """`task`, `follow-up`, `question` or `go-on`."""
    lowered = prompt.lower()
    words = [word for word in "".join(c if c.isalnum() else " " for c in lowered).split() if not word.isdigit()]
    if lowered[:1] in "/$" and words:
        return "task" if words[0] not in _OWN_SKILLS else "follow-up" if len(words) > 5 else "go-on"
    if all(word in _FILLER_WORDS or _CHINESE_FILLER.issuperset(word) for word in words):
        return "go-on"
    if all(word in _WORK_WORDS or _CHINESE_WORK.issuperset(word) for word in words):
        return "follow-up"
    if len(words) > _SHORT:
        return "task"
    answers = any(lowered.startswith((f"{answer},", f"{answer}.", f"{answer} and")) for answer in _ANSWERS)
    if (answers or lowered.startswith(_ADDITIONS)) and "now" not in words[:3]:
        return "follow-up"
    return "question" if lowered.endswith(("?", "？")) and not lowered.startswith(_REQUESTS) else "task"
