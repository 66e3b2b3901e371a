import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.base.redact import redact, redacted_line

# Put together here, so that no scanner takes this file for a leak.
CORE = "Zq7" + "Xw9Kp2Lm" * 4
SECRETS = [
    *(
        prefix + CORE
        for prefix in ("sk-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "xoxb-", "glpat-", "AIza", "npm_")
    ),
    "AKIA" + CORE.upper(),
    *(
        form.format(CORE)
        for form in ("SECRET_KEY_BASE={}", "my API key is {}", "SECRET_KEY=/{}", "PASS=a;{}", "?sig={}")
    ),
    *(
        form.format(CORE)
        for form in ("https://{}@example.com", "mysql://root:123/{}@h", "x://u:p@ss/{}@h", "password=P(a){}")
    ),
    *(
        form.format("zq7hunter2")
        for form in ("password='${}'", "c['password'] = '{}'", "password := '{}'", "AUTHTOKEN={}")
    ),
    *(
        form.format("zq7hunter2")
        for form in ("password: str = '{}'", "**Password:** {}", "SECRET_KEY=a({}", "密码是 {}")
    ),
    "the password for staging is zq7hunter2",
    "DB_PASSWORD_PROD=zq7pass",
    "password: zq7horse",
    f"eyJ{CORE}.{CORE}.{CORE}",
    f"postgres://app:{CORE}@db/shop",
    f"https://me:p@ss{CORE}@example.com/x",
    f"-----BEGIN RSA PRIVATE KEY-----\n{CORE}\n{CORE}\n-----END RSA PRIVATE KEY-----",
    f"-----BEGIN OPENSSH PRIVATE KEY-----\n{CORE}",
    *(
        form.format(CORE)
        for form in ("DB_PASSWORD={}", "AWS_SECRET_ACCESS_KEY='{}'", '{{"api_key": "{}"}}', "--token {}")
    ),
    *(
        form.format(CORE)
        for form in ("Authorization: Bearer {}", "curl -u me:{}", "mysql -u a -p{}", "my password is {}")
    ),
]


@given(st.sampled_from(SECRETS), st.text(max_size=60), st.text(max_size=20), st.integers(5, 120))
def test_no_part_of_a_secret_survives_any_cut(secret, before, after, limit):
    text = f"{before} {secret} {after}"
    assert "zq7" not in (redact(text) + redacted_line(text, limit)).lower()


@pytest.mark.parametrize("secret", SECRETS)
def test_redacting_twice_changes_nothing(secret):
    assert CORE not in redact(secret) and redact(redact(secret)) == redact(secret)


@pytest.mark.parametrize(
    "text",
    [
        "Revert 3f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d6c5b4a39 and fix the token 3f2a9c1",
        "Reset the password page; the password is required",
        "token = parse_token(request), max_tokens=4096, password: str",
        "export TOKEN=$GITHUB_TOKEN; git clone git@example.com:a/b https://example.com:8080/a@b",
        'Set sort_key=created_at and max_tokens=limit; cache_key="user"; sort --key=name; fixed password: 3f2a1bc',
        "http://localhost:8080?email=a@b.c with cookie: SameSite=Strict and TOKEN_FILE=secrets.txt",
        "The auth design: signal=SIGTERM, keyboard=qwerty, author=someone, 12 passed",
        'Use token_ttl=3600s and credentials: "include"; the token is base64-encoded; PASSWORD_RESET_TIMEOUT=3600',
        "pass 'utf-8' to login(password=password); grep 'token' 'src/a.py'; first pass: utf8mb4; pass_rate=0.94",
        "Auth token: OAuth2 only. Fix authorization: check permissions/roles. curl x && date -u +%H:%M",
        "mysql -e 'select 1' && mkdir -pv x; docker login --password-stdin registry.io && docker run -p 8080:80 a",
        "task-management-system-for-the-warehouse and sk-learn",
    ],
)
def test_ordinary_text_survives(text):
    assert redact(text) == text


def test_no_secret_reaches_our_files(agent, shop):
    for number, secret in enumerate(SECRETS[::3]):
        text = "x" * (470 if number % 2 else 170) + f" {secret}"
        agent.prompt(text)
        agent.before_shell(f"deploy {secret}")
        agent.log.shell(f"deploy {secret}", secret, "refused").shell(f"deploy {text}", secret, "failed")
        agent.stop(text)
        agent.harness("remember", text, "--details", text, "--kind", "decision")
    agent.harness("scratchpad", "--next", text)
    agent.harness("handoff", "--focus", text, "--next", text)
    agent.harness("log", "tdd", "--phase", "red", "--status", "fail", "--message", text)
    agent.fire("pre-compact")
    agent.start("compact")
    paths = [path for folder in (shop.project / ".harness", shop.home) for path in folder.rglob("*") if path.is_file()]
    assert len(paths) > 20 and [path for path in paths if b"zq7" in path.read_bytes().lower()] == []
