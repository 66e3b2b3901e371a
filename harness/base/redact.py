"""Taking secrets out of text before it is cut or stored."""

import re
from collections.abc import Callable
from typing import Any, Literal

from harness.base.text import one_line

_Sort = Literal["password", "sure", "likely"]

MASK = "[REDACTED]"
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))"
_QUOTED = r"""(?:"[^"\n]+"|'[^'\n]+')"""
_UNQUOTED_CHARACTER = r"""(?:[^\s"',;&]|[,;&](?![\w-]+[=:])(?=[^\s"'&]))"""
_VALUE = f"(?P<secret>{_QUOTED}|{_UNQUOTED_CHARACTER}+)"
_KEY_BODY = r"(?:.{0,8000}?-----END [A-Z ]*-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})*)"

# Compiling is what costs a hook its time, so a pattern is tried only on text that holds one of its cues.
_PREFIXED = (
    (("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_\w{10,}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"(?:gh[pousr]|github_pat)_\w{16,}"),
    (("glpat-", "pypi-age", "xapp-", "xox"), r"(?:glpat-|pypi-AgE|xapp-|xox[a-z]-)[\w-]{10,}"),
    (("npm_", "hf_", "gsk_", "xai-", "dop_v1_", "shpat_"), r"(?:npm_|hf_|gsk_|xai-|dop_v1_|shpat_)[A-Za-z0-9]{24,}"),
    (("akia", "asia"), r"A[KS]IA[A-Z0-9]{16,}"),
    (("aiza", "ya29."), r"(?:AIza|ya29\.)[\w-]{20,}"),
    (("sg.",), r"SG\.[\w-]{16,}\.[\w-]{16,}"),
)
# The branch after each secret passes over the rest of a word that holds none. Without it, a word that repeats the
# prefix is read once for each repeat.
_NAMED_SK = r"sk-(?:ant|proj|svcacct|or)-"
_SK_KEY = (
    rf"{_START}(?:(?P<secret>{_NAMED_SK}[\w-]{{12,}}|sk-(?=[\w-]*[A-Za-z0-9]{{16}})[\w-]{{20,}})"
    rf"|sk-(?:(?!{_START}{_NAMED_SK})[\w-])*)"
)
_WEB_TOKEN = _START + r"(?:(?P<secret>eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?)|eyJ[\w-]*)"
# A credential has a digit or padding. One that is very long is masked without looking further for them.
_CREDENTIAL = r"""(?P<secret>(?=\S{0,500}[\d=]|\S{500})[^\s"'$<]{12,})"""
_PATTERNS = (
    (("private key",), rf"(?s)(?P<secret>-----BEGIN (?=[A-Z ]*PRIVATE KEY)[A-Z ]*-----{_KEY_BODY})"),
    (("hooks.slack.com", "/api/webhooks/"), r"(?:hooks\.slack\.com/services|/api/webhooks)/(?P<secret>[\w/-]{16,})"),
    (("authorization",), rf"""(?i)authorization["']?: *["']?(?:\w+ )?{_CREDENTIAL}"""),
    (("cookie",), r"""(?i)cookie["']?: *["']?[\w-]+=(?P<secret>[^\s"';]{12,})"""),
    (("bearer ",), r"(?i)bearer +(?P<secret>(?=\S*\d)[\w.~+/=-]{12,})"),
    (("curl ",), r"""curl [^\n|;&]{0,300}?(?:-u|--user)[ =]?["']?[^\s:"']+:(?P<secret>[^\s"']+)"""),
    (("mysql ", "mysqldump ", "mariadb "), rf"(?:mysql|mariadb)[^\n|;&]{{0,200}}? -p{_VALUE}"),
    (("sshpass", "docker login"), rf"(?:sshpass|docker login)[^\n|;&]{{0,200}}? -p +{_VALUE}"),
    (("redis-cli",), rf"redis-cli[^\n|;&]{{0,200}}? -a +{_VALUE}"),
    (("密码", "密钥"), r"密[码钥](?:是|为|[:：=]) *(?P<secret>[!-~]{6,})"),
    (("<password>",), r"(?i)<password>(?P<secret>[^<\s]+)</"),
    (("sk-",), _SK_KEY),
    *((cues, f"{_START}(?P<secret>{pattern})") for cues, pattern in _PREFIXED),
    (("eyj",), _WEB_TOKEN),
)
_IN_URLS = (
    # After http, digits and a slash are a port, and the @ belongs to the path.
    r"""(?:https?://[^\s/:@]*:(?!\d+[/?])|(?<!http)(?<!https)://[^\s/:@]*:)(?P<secret>[^\s"']{1,200})@(?=[\w\[])""",
    r"://(?P<secret>[\w-]{20,})@",
)

# A name in front of a value is also everyday code and prose, so the value must look the part.
_NAMES = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "sig")
_LINK = r"(?P<link>: ?\w+ = |\s*(?::=|=>|:\*\*|[:=])\s*| (?:for \w+ )?is +| +)"
_BEFORE_VALUE = rf"""(?i)(?:{"|".join(_NAMES)})[\w-]{{0,30}}\\?["']?\]?{_LINK}\\?(?={_QUOTED}|{_UNQUOTED_CHARACTER})"""
_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "_pass", "_pwd")
_SURE_ENDINGS = ("secret", "token", "apikey", "api_key", "secretkey", "secret_key", "access_key", "private_key")
_LIKELY_ENDINGS = ("key", "keys", "tokens", "secrets", "credential", "credentials", "auth", "sig", "signature")
_QUALIFIERS = ("prod", "production", "dev", "staging", "test", "live", "local", "base", "value", "old", "new")
_PLACEHOLDER_STARTS = ("<", "{", "-", "=", "~/", "./", "${", MASK[:-1])
_END_LENGTH = 200


def redact(text: str) -> str:
    """Return the text with a mask in place of each secret."""
    lowered = text.lower()
    for cues, pattern in _PATTERNS:
        if any(cue in lowered for cue in cues):
            text = re.sub(pattern, _masked, text)
    if "://" in text and "@" in text:
        for pattern in _IN_URLS:
            text = re.sub(pattern, _masked, text)
    if any(_may_be_assigned(lowered, name) for name in _NAMES):
        text = _mask_assigned(text)
    return text


def redact_all(value: Any) -> Any:
    """Return a JSON value with every string inside it redacted."""
    if isinstance(value, dict):
        return {key: redact_all(item) for key, item in value.items()}
    if isinstance(value, list):
        return [redact_all(item) for item in value]
    return redact(value) if isinstance(value, str) else value


def redacted_line(text: str, limit: int) -> str:
    """Return one redacted line. Far more is redacted than kept, so that no cut leaves half a secret."""
    return one_line(redact(text[: limit + 20_000]), limit)


def _masked(match: re.Match[str]) -> str:
    if match["secret"] is None:
        return match[0]
    before = match.string[match.start() : match.start("secret")]
    after = match.string[match.end("secret") : match.end()]
    return before + MASK + after


def _may_be_assigned(lowered: str, name: str) -> bool:
    """Tell cheaply whether a value may follow the name. Prose such as "the tests pass" is not worth a pattern."""
    before, *rest = lowered.split(name)
    for after in rest:
        is_option = "--" in before[-20:]
        if is_option or any(character in "=:\"'" or character.isdigit() for character in after[:60]):
            return True
        before = after
    return False


class _Value:
    """What follows a name.

    In `{key:0}{key:1}…` each value runs on to the same end. It is measured once, and then only its start moves.
    """

    def __init__(self, text: str, start: int) -> None:
        self.end = next(re.compile(_VALUE).finditer(text, start)).end()
        self.quote = text[start] if text[start] in "\"'" else ""
        self.ends_line = text[self.end : self.end + 1] in ("", "\n")
        self._start = start
        self._skipped = 0
        self._bare = text[start : self.end].strip("\"'").rstrip(".:)`")
        self._last_digit = _last_index(self._bare, str.isdigit)
        self._last_letter = _last_index(self._bare, str.isalpha)
        self._last_block = _last_block(self._bare) if self.is_mixed else -1

    def move_start_to(self, start: int) -> None:
        self._skipped = start - self._start

    @property
    def bare(self) -> str:
        """The value without its quotes and closing punctuation. Of a very long one, only both ends."""
        start = self._skipped
        if len(self._bare) - start <= 2 * _END_LENGTH:
            return self._bare[start:]
        return f"{self._bare[start : start + _END_LENGTH]}…{self._bare[-_END_LENGTH:]}"

    @property
    def is_mixed(self) -> bool:
        """Whether it has both digits and letters."""
        return min(self._last_digit, self._last_letter) >= self._skipped

    @property
    def is_random(self) -> bool:
        """Whether it looks generated, and not like a file's name."""
        bare = self.bare
        return self.is_mixed and self._last_block >= self._skipped and len(bare) >= 16 and "." not in bare[-5:]


def _last_index(text: str, is_wanted: Callable[[str], bool]) -> int:
    for index in reversed(range(len(text))):
        if is_wanted(text[index]):
            return index
    return -1


def _last_block(text: str) -> int:
    """Return where the last ten letters and digits in a row start, or -1."""
    block = re.search(r"[A-Za-z0-9]{10}", text[::-1])
    return len(text) - block.end() if block else -1


def _mask_assigned(text: str) -> str:
    before_value = re.compile(_BEFORE_VALUE)
    pieces = []
    copied = 0
    position = 0
    value: _Value | None = None
    while match := before_value.search(text, position):
        position = match.end()  # a harmless value may be the next name: "token password=x"
        if value and not value.quote and position < value.end:
            value.move_start_to(position)
        else:
            value = _Value(text, position)
        name = text[max(match.start() - 40, 0) : match.start("link")].split()[-1]
        if _looks_secret(name, match["link"], value):
            pieces += [text[copied:position], MASK]
            copied = value.end
            position = value.end
    return "".join(pieces) + text[copied:]


def _sort_of(name: str) -> _Sort | None:
    """Return what a name stands for, by how it ends: `token_ttl` is about a secret, and is none."""
    parts = [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    while len(parts) > 1 and parts[-1] in _QUALIFIERS:
        parts.pop()
    spelt = "_".join(parts)
    if name.isupper():  # `PASS` is a password, and `pass` is a word
        spelt = "_" + spelt
    if spelt.endswith(_PASSWORD_ENDINGS):
        return "password"
    if spelt.endswith(_SURE_ENDINGS):
        return "sure"
    return "likely" if spelt.endswith(_LIKELY_ENDINGS) else None


def _looks_secret(name: str, link: str, value: _Value) -> bool:
    sort = _sort_of(name)
    if sort is None or _is_plain_setting(value.bare, sort) or _is_code(value) or _is_commit(value.bare, link):
        return False
    is_option = name.startswith("--")
    if sort == "likely" or (link.isspace() and not is_option):
        return value.is_random
    return _suits_its_name(value, link, sort)


def _suits_its_name(value: _Value, link: str, sort: _Sort) -> bool:
    """Tell whether the value is a secret, given a name that promises one. After ":" or "is" it may be prose."""
    if "=" in link or link.isspace() or value.quote:
        return True
    length = len(value.bare)
    in_sentence = "is" in link
    if sort == "sure":
        return value.is_random or (value.is_mixed and length >= 12 and not in_sentence)
    if value.is_mixed and length >= 6:
        return True
    return value.ends_line and length >= 9 and not in_sentence


def _is_plain_setting(bare: str, sort: _Sort) -> bool:
    if len(bare) < 4 or bare.startswith(_PLACEHOLDER_STARTS):
        return True
    if bare.isdigit():
        return sort != "password"
    return bare.lower() in ("true", "false", "none", "null")


def _is_code(value: _Value) -> bool:
    """Tell whether it is a variable, a call, a path or another secret's name."""
    bare = value.bare
    if bare.startswith("$") and value.quote != "'":
        return True
    if value.quote or value.is_mixed:
        return False
    return bare.startswith("/") or re.match(r"[\w.]+[(\[]", bare) is not None or _sort_of(bare) is not None


def _is_commit(bare: str, link: str) -> bool:
    if "=" in link or bare.strip("0123456789abcdef"):
        return False
    return len(bare) == 7 or (len(bare) == 40 and ":" not in link)
