"""Taking secrets out of text before it is cut or stored."""

from __future__ import annotations

import re

from harness.base.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MASK = "[REDACTED]"
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))"
_VALUE = r"""(?P<secret>"[^"\n]+"|'[^'\n]+'|(?:[^\s"',;&]|[,;&](?![\w-]+[=:])(?=[^\s"'&]))+)"""
_KEY_BODY = r"(?:.{0,8000}?-----END [A-Z ]*-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})*)"

# Compiling is what costs a hook its time, so a pattern is tried only on text that holds one of its cues.
_PREFIXED = (
    (("sk-",), r"sk-(?:(?:ant|proj|svcacct|or)-[\w-]{12,}|(?=[\w-]*[A-Za-z0-9]{16})[\w-]{20,})"),
    (("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_\w{10,}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"(?:gh[pousr]|github_pat)_\w{16,}"),
    (("glpat-", "pypi-age", "xapp-", "xox"), r"(?:glpat-|pypi-AgE|xapp-|xox[a-z]-)[\w-]{10,}"),
    (("npm_", "hf_", "gsk_", "xai-", "dop_v1_", "shpat_"), r"(?:npm_|hf_|gsk_|xai-|dop_v1_|shpat_)[A-Za-z0-9]{24,}"),
    (("akia", "asia"), r"A[KS]IA[A-Z0-9]{16,}"),
    (("aiza", "ya29."), r"(?:AIza|ya29\.)[\w-]{20,}"),
    (("sg.",), r"SG\.[\w-]{16,}\.[\w-]{16,}"),
    (("eyj",), r"eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?"),
)
_PATTERNS = (
    (("private key",), rf"(?s)(?P<secret>-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----{_KEY_BODY})"),
    (("hooks.slack.com", "/api/webhooks/"), r"(?:hooks\.slack\.com/services|/api/webhooks)/(?P<secret>[\w/-]{16,})"),
    (("authorization",), r"""(?i)authorization["']?: *["']?(?:\w+ )?(?P<secret>(?=\S*[\d=])[^\s"'$<]{12,})"""),
    (("cookie",), r"""(?i)cookie["']?: *["']?[\w-]+=(?P<secret>[^\s"';]{12,})"""),
    (("bearer ",), r"(?i)bearer +(?P<secret>(?=\S*\d)[\w.~+/=-]{12,})"),
    (("curl ",), r"""curl [^\n|;&]{0,300}?(?:-u|--user)[ =]?["']?[^\s:"']+:(?P<secret>[^\s"']+)"""),
    (("mysql ", "mysqldump ", "mariadb "), rf"(?:mysql|mariadb)[^\n|;&]{{0,200}}? -p{_VALUE}"),
    (("sshpass", "docker login"), rf"(?:sshpass|docker login)[^\n|;&]{{0,200}}? -p +{_VALUE}"),
    (("redis-cli",), rf"redis-cli[^\n|;&]{{0,200}}? -a +{_VALUE}"),
    (("密码", "密钥"), r"密[码钥](?:是|为|[:：=]) *(?P<secret>[!-~]{6,})"),
    (("<password>",), r"(?i)<password>(?P<secret>[^<\s]+)</"),
    *((cues, f"{_START}(?P<secret>{pattern})") for cues, pattern in _PREFIXED),
)
_IN_URLS = (
    # After http, digits and a slash are a port, and the @ belongs to the path.
    r"""(?:https?://[^\s/:@]*:(?!\d+[/?])|(?<!http)(?<!https)://[^\s/:@]*:)(?P<secret>[^\s"']{1,200})@(?=[\w\[])""",
    r"://(?P<secret>[\w-]{20,})@",
)

# A name in front of a value is also everyday code and prose, so the value must look the part.
_NAMES = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "sig")
_LINK = r"(?P<link>: ?\w+ = |\s*(?::=|=>|:\*\*|[:=])\s*| (?:for \w+ )?is +| +)"
_ASSIGNED = rf"""(?i)(?:{"|".join(_NAMES)})[\w-]{{0,30}}\\?["']?\]?{_LINK}\\?{_VALUE}"""
_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "_pass", "_pwd")
_SURE_ENDINGS = ("secret", "token", "apikey", "api_key", "secretkey", "secret_key", "access_key", "private_key")
_LIKELY_ENDINGS = ("key", "keys", "tokens", "secrets", "credential", "credentials", "auth", "sig", "signature")
_QUALIFIERS = ("prod", "production", "dev", "staging", "test", "live", "local", "base", "value", "old", "new")


def redact(text: str) -> str:
    lowered = text.lower()
    for cues, pattern in _PATTERNS:
        if any(cue in lowered for cue in cues):
            text = re.sub(pattern, _mask, text)
    for pattern in _IN_URLS if "://" in text and "@" in text else ():
        text = re.sub(pattern, _mask, text)
    return _mask_assigned(text) if any(_may_be_assigned(lowered, name) for name in _NAMES) else text


def redact_all(value: Any) -> Any:
    """Every string inside a JSON value."""
    if isinstance(value, dict):
        return {key: redact_all(item) for key, item in value.items()}
    if isinstance(value, list):
        return [redact_all(item) for item in value]
    return redact(value) if isinstance(value, str) else value


def redacted_line(text: str, limit: int) -> str:
    """One redacted line. Far more is redacted than kept, so that no cut leaves half a secret."""
    return one_line(redact(text[: limit + 20_000]), limit)


def _mask(match: re.Match[str]) -> str:
    return match.string[match.start() : match.start("secret")] + MASK + match.string[match.end("secret") : match.end()]


def _may_be_assigned(lowered: str, name: str) -> bool:
    """Prose such as "the tests pass" or "the auth page" is too common to compile a pattern for."""
    for at, after in enumerate(pieces := lowered.split(name)):
        near = after[:60]
        if at and (any(c in "=:\"'" or c.isdigit() for c in near) or "--" in pieces[at - 1][-20:]):
            return True
    return False


def _mask_assigned(text: str) -> str:
    pattern, pieces, done, position = re.compile(_ASSIGNED), [], 0, 0
    while match := pattern.search(text, position):
        position = match.start("secret")  # a harmless value may be the next name: "token password=x"
        if _looks_secret(match):
            pieces += [text[done:position], MASK]
            done = position = match.end()
    return "".join(pieces) + text[done:]


def _sort_of(name: str) -> str:
    """`password`, `sure`, `likely` or nothing, by how the name ends: `token_ttl` is about a secret, and is none."""
    parts = [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    while len(parts) > 1 and parts[-1] in _QUALIFIERS:
        parts.pop()
    spelt = "_" * name.isupper() + "_".join(parts)
    sorts = (("password", _PASSWORD_ENDINGS), ("sure", _SURE_ENDINGS), ("likely", _LIKELY_ENDINGS))
    return next((sort for sort, endings in sorts if spelt.endswith(endings)), "")


def _looks_secret(match: re.Match[str]) -> bool:
    value, link, text = match["secret"], match["link"], match.string
    bare, name = value.strip("\"'").rstrip(".:)`"), text[max(match.start() - 40, 0) : match.start("link")].split()[-1]
    sort, is_quoted, mixed = (
        _sort_of(name),
        value[0] in "\"'",
        any(map(str.isdigit, bare)) and any(map(str.isalpha, bare)),
    )
    if not sort or len(bare) < 4 or bare.startswith(("<", "{", "-", "=", "~/", "./", "${", MASK[:-1])):
        return False
    if bare.lower() in ("true", "false", "none", "null") or (bare.isdigit() and sort != "password"):
        return False
    is_code = not is_quoted and not mixed and (re.match(r"[\w.]+[(\[]", bare) or _sort_of(bare) or bare[0] == "/")
    is_commit = len(bare) in (7, 40) and not bare.strip("0123456789abcdef") and "=" not in link
    if is_code or (bare[0] == "$" and value[0] != "'") or (is_commit and (len(bare) == 7 or ":" not in link)):
        return False
    random = mixed and len(bare) >= 16 and "." not in bare[-5:] and bool(re.search(r"[A-Za-z0-9]{10}", bare))
    if sort == "likely" or (link.isspace() and not name.startswith("--")):
        return random
    if "=" in link or link.isspace() or is_quoted:
        return True
    if sort == "sure":
        return random or (mixed and len(bare) >= 12 and "is" not in link)
    ends_line = text[match.end() : match.end() + 1] in ("", "\n") and "is" not in link
    return (mixed and len(bare) >= 6) or (ends_line and len(bare) >= 9)
