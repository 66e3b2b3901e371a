"""What a prompt in Chinese does. There are no spaces to find words by, so phrases are looked for in the text."""

from harness.session.summary import Role

_FILLER = frozenset("好的是对可以行继续吧请谢嗯确认没问题了啊呀下一步接着做不用完成剩就这样开始方案选第个二三退出")
_GENERAL = _FILLER | frozenset("运跑测试提交还失败报错再次推送合并代码创建帮我你把和到在那们能要改修加吗呢")
_PLEASANTRIES = ("你好", "您好", "辛苦", "今天", "明天", "先到这里", "先这样", "再见", "不错", "很好", "感谢")
_CHORES = (
    *("提交", "推送", "合并", "测试", "变基", "编译", "构建", "格式化", "类型检查", "分支", "冲突", "警告", "拉取"),
    *("新版本", "版本号", "发版", "记住"),
)
# The talk of any coding session.
_NO_SUBJECTS = (
    *_CHORES,
    *("单元", "用例", "文档", "注释", "更新", "删除", "删掉", "清理", "日志", "依赖", "最新", "远程", "本地", "仓库"),
    *("中文", "英文", "回答", "回复", "信息", "然后", "通过", "类型", "检查", "解决", "处理", "补充", "看看", "效果"),
    *("刚才", "改动", "撤销", "回滚"),
)
_ASKING = ("为什么", "为啥", "什么", "怎么", "如何", "哪", "吗", "是否", "是不是", "会不会", "有没有", "解释", "总结")
_REQUESTS = ("能不能", "可以帮", "能帮", "请", "帮我", "帮忙", "麻烦", "我想", "我要", "需要")
_ORDERS = (
    *("把", "给", "将", "写", "做", "加", "修", "改", "查", "用", "先", "现在"),
    *("接下来", "实现", "添加", "新增", "增加", "重构", "优化", "升级", "迁移", "支持", "创建"),
    *("设计", "开发", "排查", "分析", "调研", "审查", "删", "去掉", "集成"),
)
_OPERATING = ("跑", "运行", "执行", "启动", "重启", "部署", "安装", "切到", "切换到", "打开", "停掉")
_SHORT = 40  # characters


def is_filler(word: str) -> bool:
    return _FILLER.issuperset(_without(word, _PLEASANTRIES).replace(" ", ""))


def subjects_of(run: str) -> list[str]:
    """Return each pair of characters that may be a word with a subject."""
    pieces = _without(run, _NO_SUBJECTS).split()
    pairs = (piece[at : at + 2] for piece in pieces for at in range(len(piece) - 1))
    return [pair for pair in pairs if _GENERAL.isdisjoint(pair)]


def role_of(text: str, words: list[str], subjects: list[str]) -> Role:
    is_request = any(phrase in text for phrase in _REQUESTS)
    if _asks(text, is_request=is_request):
        return "question"
    if len(subjects) <= 1 and any(phrase in text for phrase in _CHORES):
        return "chore"
    if not subjects and "#" not in text:
        return "follow-up"
    is_order = any(word.startswith(_ORDERS) for word in words) or operates(text)
    return "task" if is_request or is_order else "remark"


def operates(text: str) -> bool:
    return any(phrase in text for phrase in _OPERATING)


def _asks(text: str, *, is_request: bool) -> bool:
    if is_request:
        return "解释" in text or "总结" in text
    return text.endswith(("?", "？", "吗", "呢")) or (len(text) < _SHORT and any(word in text for word in _ASKING))


def _without(run: str, phrases: tuple[str, ...]) -> str:
    for phrase in phrases:
        run = run.replace(phrase, " ")
    return run
