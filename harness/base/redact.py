"""Taking secrets out of text before it is cut or stored."""

import re
from collections.abc import Callable
from typing import Any, Literal

from harness.base import one_line

# What a name stands for. A short one, such as `pass` or `pwd`, is also a word or a command.
_Sort = Literal["password", "short", "sure", "likely", "related"]

MASK = "[REDACTED]"
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))"
_QUOTED = r"""(?:"[^"\n]+"|'[^'\n]+')"""
_UNQUOTED_CHARACTER = r"""(?:[^\s"',;&<]|<(?!/)|[,;&](?![\w-]+[=:])(?=[^\s"'&]))"""
_VALUE = f"(?P<secret>{_QUOTED}|{_UNQUOTED_CHARACTER}+)"
_LITERAL = rf"""(?!"?[$<`{{-]){_VALUE}"""  # no variable, placeholder or further option
_ARGUMENTS = r"(?:[^\n|;&]|(?<=\\)\n){0,200}?"
_MIXED = r"""(?=[^\s"']{0,60}\d)(?=[^\s"']{0,60}[A-Za-z])"""  # a digit and a letter lie ahead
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
# A user's name, and then the password.
_USER_OPTION = r" (?:-[uUD]|--user(?:name)?)[ =]"
_AFTER_A_USER = (
    (("curl ",), r"""curl (?:[^\n|;&]|(?<=\\)\n){0,300}?(?:-u|--user)[ =]?["']?[^\s:"']+:(?P<secret>[^\s"']+)"""),
    (
        (" -u ", "-user ", "http -a ", "https -a "),
        rf"""(?: -[uU]|-user|https? -a) ["']?[\w.@-]{{1,60}}[:%,]{_MIXED}(?P<secret>[^\s"'$/]{{8}}[^\s"']*)""",
    ),
    (("@tcp(", "@unix("), r""":(?<=\w:)(?P<secret>[^\s"':]{1,200})@(?:tcp|unix)\("""),
    (("sqlplus ", "oracle:thin:"), r"""(?:sqlplus (?:-\w+ )?|oracle:thin:)\w+/(?P<secret>[^\s@$]{1,200})@"""),
    ((":5432:",), r":5432:[\w*-]+:[\w*-]+:(?P<secret>\S+)"),
    (("machine ",), rf"machine \S++[\s+-]+login \S++[\s+-]+password +{_LITERAL}"),
    (
        ("identified ",),
        rf"(?:IDENTIFIED|(?:(?i:(?:create|alter) user) \S+|@'[^'\s]*') identified)"
        rf"(?i:(?: with \w+)? by (?:password )?){_LITERAL}",
    ),
    (
        ("auth(", "auth=(", "auth = (", "login(", "credential(", "credentials("),
        rf"""(?i)(?:auth|login|credentials?)(?: ?= ?)?\({_QUOTED}, ?["'](?P<secret>[^\s"'$]+)["']\)""",
    ),
    # Elsewhere -p is a port, a path or a package.
    (
        (" -u ", " --user", " -d cn=", ' -d "cn=', " login "),
        rf"(?:{_USER_OPTION}| login(?= )){_ARGUMENTS} -[pPw] +"
        rf"""(?=(?:(?<=[pP] )["']|["']?{_MIXED})(?![\d.]+[:"']|[\w~-]*[./])){_LITERAL}""",
    ),
)
# The program tells that an argument is a secret.
_STORES_A_SECRET = r"secrets? (?:set|put|create|add)\b"
_GIVES_A_VALUE = r"(?:(?:-b|--body|--value)[ =]+|[A-Z_]+=)"
_READS_A_SECRET = rf"(?:(?:password|token)-stdin|--with-token|sudo -S|chpasswd|passwd --stdin|{_STORES_A_SECRET})"
_PASSWORD_OPTIONS = {
    "-p": ("docker login", "az login", "oc login", "twine", "cqlsh", "-keychain"),
    "-P": ("sqlcmd", "mosquitto_", "zip"),
    "-a": ("redis-cli",),
    "-w": ("ldapsearch", "ldapadd", "ldapmodify", "add-generic-password"),
    "-k": ("openssl enc",),
    "-N": ("ssh-keygen",),
}
_IN_COMMANDS = (
    *(
        (programs, rf"(?:{'|'.join(programs)}){_ARGUMENTS} {option}[ =]+{_LITERAL}")
        for option, programs in _PASSWORD_OPTIONS.items()
    ),
    (("mysql ", "mysqldump ", "mysqladmin ", "mariadb "), rf"(?:mysql|mariadb){_ARGUMENTS} -p{_VALUE}"),
    (("sshpass",), rf"sshpass(?: -v)? -p *{_LITERAL}"),
    (
        (" login ", "mongo"),
        r"(?:mongo(?:sh|dump|restore|import|export)"
        rf"|(?: login|mongo)(?>{_ARGUMENTS}{_USER_OPTION})){_ARGUMENTS} -p[ =]+(?!\d+:){_LITERAL}",
    ),
    (("7z ", "rar "), rf"\b(?:7z|rar|unrar) [aextl]\b{_ARGUMENTS} -p{_LITERAL}"),
    (
        ("convertto-securestring",),
        rf"(?i)ConvertTo-SecureString(?: -(?:AsPlainText|Force|String))* (?=[\"']){_LITERAL}",
    ),
    (("htpasswd -",), rf"htpasswd -(?=\w*b)(?:\w*n\w*|\w+ \S+) \S+ {_LITERAL}"),
    (("openssl ",), rf"""-pass\w{{0,4}} +["']?pass:{_LITERAL}"""),
    (("secret ", "secrets "), rf"{_STORES_A_SECRET}{_ARGUMENTS} {_GIVES_A_VALUE}{_LITERAL}"),
    (("--from-literal",), rf"create secret{_ARGUMENTS} --from-literal[ =][\w.-]+={_LITERAL}"),
    (
        ("-stdin", "--with-token", "sudo -s", "passwd", "secret ", "secrets "),
        rf"""(?:echo|printf)(?: -\w+| ["']?%s(?:\\n)?["']?)?+ (?>{_LITERAL}) *\|{_ARGUMENTS}{_READS_A_SECRET}""",
    ),
    (("<<<",), rf"{_READS_A_SECRET}{_ARGUMENTS}<<< *{_LITERAL}"),
)
# A word that nobody would write but as a password is one, wherever it stands in a line that is about logging in.
_LOGGING_IN = ("passw", "passphrase", "secret", "login", "connect", "new pdo", "net user", "add_user")
_STRONG_WORD = (
    rf"""(?<=[ "'])(?=[^\s"']{{0,60}}[a-z])(?=[^\s"']{{0,60}}[A-Z]){_MIXED}"""
    r"(?P<secret>(?=[A-Za-z0-9]{1,60}[!@#$%^&*])[A-Za-z0-9!@#$%^&*]{8,60}"
    r"""|(?=(?:[A-Za-z]{1,20}\d{1,4}){4})[A-Za-z0-9]{20,60})(?![^\s"'])"""
)
_PATTERNS = (
    (("private key",), rf"(?s)(?P<secret>-----BEGIN (?=[A-Z ]*PRIVATE KEY)[A-Z ]*-----{_KEY_BODY})"),
    (("hooks.slack.com", "/api/webhooks/"), r"(?:hooks\.slack\.com/services|/api/webhooks)/(?P<secret>[\w/-]{16,})"),
    (("authorization",), rf"""(?i)authorization["']?: *["']?(?:\w+ )?{_CREDENTIAL}"""),
    (("cookie",), r"""(?i)cookie["']?: *["']?[\w-]+=(?P<secret>[^\s"';]{12,})"""),
    (("bearer ",), r"(?i)bearer +(?P<secret>(?=\S*\d)[\w.~+/=-]{12,})"),
    *_AFTER_A_USER,
    *_IN_COMMANDS,
    (("密码", "密钥"), r"密[码钥](?:是|为|[:：=]) *(?P<secret>[!-~]{6,})"),
    (
        ("contraseña", "contrasena", "senha", "passwort"),
        rf"""(?i)(?:contrase[ñn]a|senha|passwort)["']? ?[:=] *(?=["']?{_MIXED}|\w{{9,60}}(?![^\n])){_LITERAL}""",
    ),
    (("sk-",), _SK_KEY),
    *((cues, f"{_START}(?P<secret>{pattern})") for cues, pattern in _PREFIXED),
    (("eyj",), _WEB_TOKEN),
    (_LOGGING_IN, rf"(?i:{'|'.join(_LOGGING_IN)})[^\n]{{0,60}}?{_STRONG_WORD}"),
)
_BY_CUE = [(cue, pattern) for cues, pattern in _PATTERNS for cue in cues]
_IN_URLS = (
    # After http, digits and a slash are a port, and the @ belongs to the path.
    r"""(?:https?://[^\s/:@]*:(?!\d+[/?])|(?<!http)(?<!https)://[^\s/:@]*:)(?P<secret>[^\s"']{1,200})@(?=[\w\[])""",
    r"://(?P<secret>[\w-]{20,})@",
)
# A diff that changes a value does not repeat the name, which stands a line above.
_CHANGED_VALUE = rf"\n-( +value: ){re.escape(MASK)}\n\+\1{_LITERAL}"
# A value may stand before its name, in the same item of a list: no `- ` or brace parts them, but a diff's mark may.
_NAMED_AFTER = (
    rf"""alue(?:\\?["']? *[:=] *|(?<=--value) )\\?(?P<secret>{_QUOTED}|(?<= )\S+?)"""
    r"""(?:\n-  |[\s,+]|\\n){1,60}+(?:\\?["']|--)?"""
    r"""(?i:(?:parameter)?(?:name|key))\\?["']?(?: ?: *| *= *| )\\?["']?(?P<name>[\w./:-]{1,100})"""
)

# A name in front of a value is also everyday code and prose, so the value must look the part.
_NAMES = ("pass", "pw", "psk", "secret", "token", "key", "cred", "auth", "sig", "salt")
# The value is in a field of its own, as in Kubernetes, Terraform, XML and the clouds' command lines.
_FIELD = (
    r"""(?:[\s,"'\\+-]|(?<=\\)n){1,60}?(?:(?:parameter)?value\\?["']?(?: ?: *|=| += (?="))|--(?:value|body)[ =])"""
    r"| \{[^{}]{0,200}?default += |</\w+>\s*<(?:string|value)>"
)
_ASSIGNED = (
    r": ?\w+ = | for \S{1,60} = |:-(?=\w)|: [|>]-?\n +| <<< "
    r"|\s*(?::=|\?=|=>|:\*\*|\*\*:|[:：]|=(?!=+ ))\s*|>(?=[^\s<]{1,200}</)"
)
_BESIDE = r"""(?:, ?|\(| (?:\|\||\?\?|===?) )(?=\\?["'])|`? (?:for \S{1,40} )?(?:is|to|was):? +|`? *\| +|[ \t]+"""
_LINK = f"(?P<link>(?P<field>{_FIELD})|{_ASSIGNED}|(?P<beside>{_BESIDE}))"
_BEFORE_VALUE = rf"""(?:{"|".join(_NAMES)})[\w-]{{0,30}}\\?["']?\]?{_LINK}\\?(?={_QUOTED}|{_UNQUOTED_CHARACTER})"""
_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passcode", "_pass", "_pwd", "_pw", "_psk")
_NOT_PASSWORDS = ("bypass", "compass", "surpass", "askpass", "oldpwd")
_SURE_KEYS = ("api", "secret", "access", "private", "encryption", "signing", "master", "account")
_SURE_ENDINGS = ("secret", "token", "_salt", "apikey", "secretkey", *(f"{kind}_key" for kind in _SURE_KEYS))
_LIKELY_ENDINGS = ("key", "token", "secret", "credential", "cred", "auth", "sig", "signature", "salt")  # or plural
_QUALIFIERS = ("prod", "production", "dev", "staging", "test", "live", "local", "base", "value", "string", "old", "new")
_PLACEHOLDER_STARTS = ("<", "{", "-", "=", "~/", "./", "...", "${", MASK[:-1])
# What stands before a name, so that the word after the name can only be its value.
_DIRECTIVE = r"(?:\b(?:ENV|ARG|[Ss]et[Ee]nv|setx|\w+_param|set -\w+|(?:config|configure|secrets) set) \S*)$"
# Code that has digits, which a password could be taken for: a chain of calls, or a member with a name such as `v1Key`.
_CALL_OR_MEMBER = (
    r"(?!.*\d(?:[a-z]|\d{3}))(?=[\w.,=()\[\]]+$)(?:[\w.]+\.[a-z][A-Za-z_]+\(\)\.|process\.env\.\w+$"
    r"|[a-z]+\.[A-Z]?[a-z]{3,}(?:[A-Z_][a-z]{2,})+\("
    r"|(?:(?:config|settings|self|this)\.[\w.]*|[a-z]+\.[\w.]*(?:_|[a-z\d](?=[A-Z])))(?i:key|token|secret|password)$)"
)
_SIGNS = frozenset("=:：>\"'0123456789０１２３４５６７８９")
_END_LENGTH = 200


def redact(text: str) -> str:
    """Return the text with a mask in place of each secret. Redacting that again changes nothing."""
    while (masked := _redact_once(text)) != text:  # a mask can change how its neighbours read
        text = masked
    return text


def _redact_once(text: str) -> str:
    lowered = text.lower()
    for pattern in dict.fromkeys(pattern for cue, pattern in _BY_CUE if cue in lowered):
        text = re.sub(pattern, _masked, text)
    if "://" in text and "@" in text:
        for pattern in _IN_URLS:
            text = re.sub(pattern, _masked, text)
    names = [name for name in _NAMES if name in lowered]
    if names and "value" in lowered:
        text = re.sub(_NAMED_AFTER, _masked_if_named, text)
    if any(_may_be_assigned(lowered, name) for name in names):
        text = _mask_assigned(text)
        if f"value: {MASK}\n+" in text:
            text = re.sub(_CHANGED_VALUE, _masked, text)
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
    if match["secret"] is None or match["secret"].startswith(MASK):
        return match[0]
    before = match.string[match.start() : match.start("secret")]
    after = match.string[match.end("secret") : match.end()]
    return before + MASK + after


def _masked_if_named(match: re.Match[str]) -> str:
    turned_round = f"{match['name']} value: {match['secret']}"
    return match[0] if _mask_assigned(turned_round) == turned_round else _masked(match)


def _may_be_assigned(lowered: str, name: str) -> bool:
    """Tell cheaply whether a value may follow the name. Prose such as "the tests pass" is not worth a pattern."""
    before, *rest = lowered.split(name)
    for after in rest:
        is_setting = "-" in before[-20:] or before.endswith(("_", "require"))
        if is_setting or not _SIGNS.isdisjoint(after[:60]):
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
        self._bare = text[start : self.end].strip("\"'`").rstrip(".:)}`")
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
    def is_quoted_word(self) -> bool:
        return bool(self.quote) and " " not in self.bare

    @property
    def is_mixed(self) -> bool:
        """Whether it has both digits and letters."""
        return min(self._last_digit, self._last_letter) >= self._skipped

    @property
    def is_random(self) -> bool:
        """Whether it looks generated, and not like a file's name."""
        bare = self.bare
        return self.is_mixed and self._last_block >= self._skipped and len(bare) >= 16 and "." not in bare[-5:]

    @property
    def is_mixed_word(self) -> bool:
        """Whether it is like `hunter2abc`, and longer than words such as `sha256`."""
        return self.is_mixed and re.fullmatch(r"(?!0x)[A-Za-z0-9]{8,}", self.bare) is not None

    @property
    def has_symbols(self) -> bool:
        """Whether it has the letters, digits and symbols that a rule for passwords asks for."""
        return self.is_mixed and re.fullmatch(r"(?=.*[!@#$%^&*])[\w!@#$%^&*+?~-]{8,}", self.bare) is not None


def _last_index(text: str, is_wanted: Callable[[str], bool]) -> int:
    return next((index for index in reversed(range(len(text))) if is_wanted(text[index])), -1)


def _last_block(text: str) -> int:
    """Return where the last ten letters and digits in a row start, or -1."""
    block = re.search(r"[A-Za-z0-9]{10}", text[::-1])
    return len(text) - block.end() if block else -1


def _mask_assigned(text: str) -> str:
    before_value = re.compile(_BEFORE_VALUE)
    lowered = text.replace("İ", "I").lower()  # quicker to search than to ignore case. Only İ would change its length
    pieces = []
    copied = 0
    position = 0
    value: _Value | None = None
    while match := before_value.search(lowered, position):
        position = match.end()  # a harmless value may be the next name: "token password=x"
        if value and not value.quote and position < value.end:
            value.move_start_to(position)
        else:
            value = _Value(text, position)
        if _looks_secret(text, match, value):
            pieces += [text[copied:position], MASK]
            copied = value.end
            position = value.end
    return "".join(pieces) + text[copied:]


def _sort_of(name: str) -> _Sort | None:
    """Return what a name stands for, by how it ends: `TOKEN_TTL` is only related to a secret."""
    parts = [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    while len(parts) > 1 and parts[-1] in _QUALIFIERS:
        parts.pop()
    spelt = "_".join(parts)
    if spelt.endswith(_NOT_PASSWORDS) or name == "sshpass":
        return None
    if name.isupper():  # `PASS` is a password, and `pass` is a word
        spelt = "_" + spelt
    if spelt.endswith(_PASSWORD_ENDINGS) or re.search(r"[a-z]{2}(?:pass|pwd?)$", spelt):  # as in `storepass`
        return "password"
    if spelt in ("pass", "pwd", "pw", "psk"):
        return "short"
    if spelt.endswith(_SURE_ENDINGS):
        return "sure"
    if spelt.removesuffix("s").endswith(_LIKELY_ENDINGS):
        return "likely"
    return "related" if re.search(r"_(?:password|secret|token|api_key)_", spelt) and name.isupper() else None


def _looks_secret(text: str, match: re.Match[str], value: _Value) -> bool:
    """Weigh the name, the link and the value: the less the first two promise, the more the value must."""
    link = match["link"]
    line = text[max(match.start() - 60, 0) : match.start("link")].rpartition("\n")[2]
    name: str = re.findall(r"[\w.-]+", line)[-1]
    sort = _sort_of(name)
    if sort is None or _is_plain_setting(value.bare, sort) or _is_code(value) or _is_commit(value.bare, link):
        return False
    if line.endswith("--- PASS") and link == ": ":  # Go's test runner
        return False
    is_whole_line = line.strip() == name and value.ends_line
    if is_whole_line and sort in ("short", "sure") and link == ": " and re.fullmatch("[a-z]{9,}", value.bare):
        return name.islower()  # as in YAML
    if sort == "short":
        return not match["beside"] and _suits_a_short_name(value, name, link)
    if value.is_random or value.has_symbols:
        return sort != "related" or not match["beside"]
    if sort in ("likely", "related"):
        return sort == "likely" and name.isupper() and value.is_mixed_word
    if match["beside"] and link.isspace():
        is_sql = value.quote == "'" and line.lower().endswith(" password")
        if is_sql or (is_whole_line and name == "requirepass") or name.startswith("-") or re.search(_DIRECTIVE, line):
            return True
    if match["beside"]:
        return _suits_a_name_beside_it(value, name, link, sort)
    if match["field"] and not name.isalpha():
        return True
    return _suits_its_name(value, link, sort)


def _suits_a_short_name(value: _Value, name: str, link: str) -> bool:
    is_given = link == "=" or (value.is_quoted_word and name.lower() != "pass")
    return value.has_symbols or value.is_mixed_word or (is_given and "/" not in value.bare)


def _suits_a_name_beside_it(value: _Value, name: str, link: str, sort: _Sort) -> bool:
    """Tell whether the value is a secret, where no sign says that it is a value at all."""
    if value.bare.isupper():  # the next name in a list
        return False
    if sort == "sure":
        return name.rpartition(".")[2].isupper() and (value.is_mixed_word or value.is_quoted_word)
    if (value.quote and name.isupper()) or (value.is_quoted_word and link.strip() in ("(", "==", "===", "||", "??")):
        return True
    if link.endswith(": ") and value.ends_line:  # "the password is: …"
        return True
    is_in_words = link.strip(" ,(") != ""  # such as "is" or "to"
    return value.is_mixed_word or (is_in_words and value.is_mixed and len(value.bare) >= 6)


def _suits_its_name(value: _Value, link: str, sort: _Sort) -> bool:
    """Tell whether the value is a secret, given a name that promises one. After ":" it may be prose."""
    if "=" in link or ">" in link or link in (":-", " <<< ") or value.quote:
        return True
    length = len(value.bare)
    if sort == "sure":
        return value.is_mixed and length >= 12
    return (value.is_mixed and length >= 6) or (value.ends_line and length >= 9)


def _is_plain_setting(bare: str, sort: _Sort) -> bool:
    if len(bare) < 4 or bare.startswith(_PLACEHOLDER_STARTS):
        return True
    if bare.isdigit():
        return sort != "password"
    return bare.lower() in ("true", "false", "none", "null", "string")


def _is_code(value: _Value) -> bool:
    """Tell whether it is a variable, a call, a path or another secret's name."""
    bare = value.bare
    if bare.startswith("$") and value.quote != "'":
        return True
    if value.quote:
        return False
    if value.is_mixed:
        return re.match(rf"[A-Za-z_.]+\[\d\]$|{_CALL_OR_MEMBER}", bare) is not None
    return bare.startswith("/") or re.match(r"[\w.]+[(\[]", bare) is not None or _sort_of(bare) is not None


def _is_commit(bare: str, link: str) -> bool:
    if "=" in link or bare.strip("0123456789abcdef"):
        return False
    return len(bare) == 7 or (len(bare) == 40 and ":" not in link)
