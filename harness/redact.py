"""Taking secrets out of text before it is cut or stored."""

from __future__ import annotations

import re

from harness.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MASK = "[REDACTED]"
_NAMES: tuple[str, ...] = (
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "api_key",
    "api-key",
    "apikey",
    "credential",
)
_NAMES += ("_key", "-key", "accesskey", "accountkey", "privatekey", "_pass", "_pwd")
_NAME = f"(?:{'|'.join(_NAMES)})"
_VALUE = r"""(?P<secret>"[^"\n]+"|'[^'\n]+'|[^\s"',;&]+)"""
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))"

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
    (("private key",), r"(?s)(?P<secret>-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\Z))"),
    (("@",), r"://[^\s/:@]*:(?P<secret>[^\s/]+|(?!\d+/)[^\s@]{1,100})@"),
    (("hooks.slack.com", "/api/webhooks/"), r"(?:hooks\.slack\.com/services|/api/webhooks)/(?P<secret>[\w/-]{16,})"),
    (("authorization", "cookie"), r"""(?i)(?:authorization|cookie)["']?: *["']?(?:\w+ )?(?P<secret>[^\s"']{12,})"""),
    (("bearer ",), r"(?i)bearer +(?P<secret>(?=\S*\d)[\w.~+/=-]{12,})"),
    (("curl ",), r"""(?:-u|--user)[ =]?["']?[^\s:"']+:(?P<secret>[^\s"']+)"""),
    (("mysql", "mariadb"), rf"(?:mysql|mariadb)[^\n|;]{{0,200}}? -p{_VALUE}"),
    (("sshpass", "docker login"), rf"(?:sshpass|docker login)[^\n|;]{{0,200}}? -p +{_VALUE}"),
    *((cues, f"{_START}(?P<secret>{pattern})") for cues, pattern in _PREFIXED),
)
# A name in front of a value is also everyday code and prose, so the value must look the part.
_ASSIGNED = rf"""(?i){_NAME}(?:_?key|s)?\\?["']?(?P<link>=|\s*[:=]\s*| +is +| +)\\?{_VALUE}"""


def redact(text: str) -> str:
    lowered = text.lower()
    for cues, pattern in _PATTERNS:
        if any(cue in lowered for cue in cues) and (cues != ("@",) or "://" in text):
            text = re.sub(pattern, _mask, text)
    if any(name in lowered for name in _NAMES):
        text = _mask_assigned(text)
    return text


def redact_all(value: Any) -> Any:
    """Every string inside a JSON value."""
    if isinstance(value, dict):
        return {key: redact_all(item) for key, item in value.items()}
    if isinstance(value, list):
        return [redact_all(item) for item in value]
    return redact(value) if isinstance(value, str) else value


def brief(text: str, limit: int) -> str:
    """One redacted line. Far more is redacted than kept, so that no cut leaves half a secret."""
    return one_line(redact(one_line(text[:200_000], limit + 8000)), limit)


def _mask(match: re.Match[str]) -> str:
    return match.string[match.start() : match.start("secret")] + MASK + match.string[match.end("secret") : match.end()]


def _mask_assigned(text: str) -> str:
    pattern, pieces, done, position = re.compile(_ASSIGNED), [], 0, 0
    while match := pattern.search(text, position):
        position = match.start("secret")  # a harmless value may be the next name: "token password=x"
        if _looks_secret(match):
            pieces += [text[done:position], MASK]
            done = position = match.end()
    return "".join(pieces) + text[done:]


def _looks_secret(match: re.Match[str]) -> bool:
    value, link = match["secret"], match["link"]
    bare = value.strip("\"'").rstrip(".:)`")
    if len(bare) < 4 or bare.startswith(("$", "<", "{", "-", "=", "/", "~/", "./", MASK)):
        return False
    if bare.lower() in ("true", "false", "none", "null") or (bare.isdigit() and "pass" not in match[0].lower()):
        return False
    name = match.string[max(match.start() - 40, 0) : match.start("link")].split()[-1]
    if link == "=" or (link.isspace() and name.startswith("--")):
        return value[0] in "\"'" or not any(mark in bare for mark in "([")
    random = any(c.isdigit() for c in bare) and any(c.isalpha() for c in bare) and "(" not in bare
    if link.isspace() or "is" in link:
        is_commit = len(bare) in (7, 8, 12, 40) and not bare.strip("0123456789abcdef")
        shortest = 7 if "pass" in name.lower() and "is" in link else 16
        return random and len(bare) >= shortest and not is_commit and "." not in bare[-5:]
    return value[0] in "\"'" or (random and len(bare) >= 6) or (bare.isalnum() and len(bare) >= 20)
