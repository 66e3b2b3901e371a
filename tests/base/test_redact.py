import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.base.redact import MASK, redact, redact_all, redacted_line
from tests.base import secret_forms
from tests.base.growth import LINEAR, growth

# Put together here, so that no scanner takes this file for a leak.
CORE = "Zq7" + "Xw9Kp2Lm" * 4
# The scratch folder's name is random, and can spell the start of a secret.
SCRATCH_NAME = re.compile(rb"harness-test-bed-[\w-]{8}")
PREFIXES = ["sk-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "xoxb-", "glpat-", "AIza", "npm_"]
TOKEN_FORMS = [
    "SECRET_KEY_BASE={}",
    "my API key is {}",
    "SECRET_KEY=/{}",
    "PASS=a;{}",
    "?sig={}",
    "https://{}@example.com",
    "mysql://root:123/{}@h",
    "x://u:p@ss/{}@h",
    "password=P(a){}",
    "eyJ{0}.{0}.{0}",
    "postgres://app:{}@db/shop",
    "https://me:p@ss{}@example.com/x",
    "-----BEGIN RSA PRIVATE KEY-----\n{0}\n{0}\n-----END RSA PRIVATE KEY-----",
    "-----BEGIN OPENSSH PRIVATE KEY-----\n{}",
    "DB_PASSWORD={}",
    "AWS_SECRET_ACCESS_KEY='{}'",
    '{{"api_key": "{}"}}',
    "--token {}",
    "Authorization: Bearer {}",
    "Cookie: id={}",
    "curl -u me:{}",
    "mysql -u a -p{}",
    "sshpass -p {}",
    "redis-cli -a {}",
    "<password>{}</password>",
    "my password is {}",
    "token_ttl=5/token={}",
]
PASSWORDS = [
    "password='$zq7hunter2'",
    "c['password'] = 'zq7hunter2'",
    "password := 'zq7hunter2'",
    "AUTHTOKEN=zq7hunter2",
    "password: str = 'zq7hunter2'",
    "**Password:** zq7hunter2",
    "SECRET_KEY=a(zq7hunter2",
    "密码是 zq7hunter2",
    "the password for staging is zq7hunter2",
    "DB_PASSWORD_PROD=zq7pass",
    "password: zq7horse",
    "İİİ password=zq7hunter2",
    "sk-x-sk-ant-zq7-abcd-efgh",
]
SECRETS = [
    *(prefix + CORE for prefix in PREFIXES),
    *(form.format(CORE) for form in TOKEN_FORMS),
    *PASSWORDS,
    "AKIA" + CORE.upper(),
]
ORDINARY = [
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
    'password = form.get("password")\npassword = sys.argv[1]\ntoken, value = get_atom(value[1:])',
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: shop-db\n      key: password",
    "- name: TOKEN_TTL\n  value: 3600s\n- name: DB_PASSWORD\n  value: ${DB_PASSWORD}",
    "required = ['DB_PASSWORD', 'S3_BUCKET', 'API_TOKEN', 'OAUTH2ID']",
    "Hash the password with bcrypt, log in with password authentication, and pass maxRetries=3 or pass user2name",
    "The user is identified by email, and a row is identified by 'name'",
    "Set bypass=always, GIT_ASKPASS=helper, pwd=/srv/app2 and SIGNATURE = 0x08074b50",
    "  --token string   the token to send\n  --password ...",
    'echo "$TOKEN" | docker login -u app --password-stdin; gh secret set A --body "$A"; az login -u a -p $PW',
    "docker run -u app -p 8080:80 --name mongo -p 27017:27017 a; psql -U app -p 5432; diff -u -p cart2.c b",
    "cargo test login -p shop; mkdir -p build2026; echo done | tee log; pr, pw := io.Pipe()",
    "Quick-pass budget:\nSet DB_PASSWORD first\npassword reset\n    api_key: SecretStr\nPass: everything",
    'flag(&token, "SOURCE_TOKEN", "the source token"); getPassword("Your password"); kind == "password"',
    "PASSWORD_HASHER=argon2id TOKEN_URL=https://example.com/oauth2 docker run -u 1000:1000 -w '/app' shop",
    "--- PASS: TestRun_IntegrationV2Fetch (0.05s)\n    --- PASS: TestCart/2_items (0.00s)",
    "password: z.string().min(8),\napiKey: config.openai.v1Key\nsecret = secrets.token_hex(32)",
    "token = config.oauth2.token\npassword = models.CharField(max_length=128)\napiKey: process.env.S3_KEY_V2",
    "- name: REGION\n  value: europe-west4\n- name: DB_PASSWORD\n  valueFrom: {}",
    '[{"name": "REGION", "value": "europe-west4"}, {"name": "DB_PASSWORD"}]',
    "- value: 3600s\n  name: TOKEN_TTL",
    "go test -run login TestLoginWithOAuth2Provider; ssh-keygen -N '' -f id; zip -r a.zip src; mysql -u a -p shop",
]
WORDS = ["key", "token", "PASS", "sk-", "eyJ", "authorization:", "bearer ", "curl ", "-u", "://", "[REDACTED]", " is "]
WORDS += ["password", "value", "echo ", " login ", " -u ", " -p ", "-stdin", "@tcp(", "</", ">", "|", "Summer2026!x"]
pieces = st.lists(st.sampled_from([*WORDS, *"\"':=,;& \n{}$/.-\\(@a1"]), min_size=1, max_size=8)


@given(st.sampled_from(SECRETS), st.text(max_size=60), st.text(max_size=20))
def test_a_secret_is_masked_in_any_surroundings(secret, before, after):
    assert "zq7" not in redact(f"{before} {secret} {after}").lower()


@given(st.sampled_from(SECRETS), st.text(max_size=60), st.integers(5, 120))
def test_no_part_of_a_secret_survives_any_cut(secret, before, limit):
    assert "zq7" not in redacted_line(f"{before} {secret}", limit).lower()


@pytest.mark.parametrize("secret", SECRETS)
def test_each_form_of_secret_is_masked(secret):
    assert "zq7" not in redact(secret).lower()


@pytest.mark.parametrize("secret", SECRETS)
def test_redacting_twice_changes_nothing(secret):
    once = redact(secret)
    assert redact(once) == once


@pytest.mark.parametrize("value", ["Summer2026!x", CORE[:24]])
@pytest.mark.parametrize("form", secret_forms.FORMS)
def test_a_secret_beside_its_name_is_masked_once_and_for_all(form, value):
    once = redact(f"Try this:\n{form.replace('§', value)}\nand tell me")
    assert value[:6] not in once
    assert value[-4:] not in once
    assert once.startswith(f"Try this:\n{form.partition('§')[0][:-5]}")
    assert once.endswith("\nand tell me")
    assert redact(once) == once


@pytest.mark.parametrize(
    "form", ["DBPASS=§", "ENV DB_PASSWORD §", "with password '§'", "- name: DB_PW\n  value: §", "mongosh -p §"]
)
def test_where_the_form_leaves_no_doubt_a_plain_word_is_masked(form):
    assert "horse" not in redact(form.replace("§", "horse"))


@pytest.mark.parametrize(
    "form",
    [
        "- value: §\n  name: DB_PASSWORD",
        "-  - value: §\n-    name: DB_PASSWORD",
        '{"value": "§", "name": "DB_PASSWORD"}',
        '{\\"value\\":\\"§\\",\\"name\\":\\"password\\"}',
        '{"ParameterValue": "§",\n "ParameterKey": "DBPassword"}',
        '<add value="§" key="DbPassword"/>',
        "aws ssm put-parameter --value § --name /prod/db_password",
    ],
)
def test_a_value_before_its_name_is_masked(form):
    once = redact(form.replace("§", "Summer2028!q"))
    assert "2028" not in once
    assert once.endswith(form[-16:])


@pytest.mark.parametrize(
    "value", ["my.pass.2026", "this.is.pass123", "my.s3cret.Key", "my.app1.password", "john.doe(85)", "Test_1234x"]
)
@pytest.mark.parametrize("name", ["password: ", "PASS: ", "JWT_SECRET="])
def test_a_password_that_resembles_code_is_masked(name, value):
    assert redact(name + value) == name + MASK


@pytest.mark.parametrize("form", secret_forms.BY_THEIR_SHAPE)
def test_a_password_of_letters_alone_is_masked(form):
    assert "horse" not in redact(form.replace("§", "correcthorse"))


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_survives(text):
    assert redact(text) == text


def test_strings_at_any_depth_of_a_value_are_redacted():
    assert redact_all({"rows": [{"note": f"ghp_{CORE}"}, 7, None]}) == {"rows": [{"note": MASK}, 7, None]}


def test_a_secret_at_the_end_of_a_long_line_of_names_is_masked():
    assert CORE not in redact("{key:0}" * 2000 + f"password={CORE}")


@given(pieces)
def test_any_text_is_either_unchanged_or_shows_a_mask(chosen):
    text = "".join(chosen)
    redacted = redact(text)
    assert redacted == text or MASK in redacted


@given(pieces, st.sampled_from(secret_forms.FORMS), pieces)
def test_redacting_any_text_twice_changes_nothing(before, form, after):
    once = redact("".join([*before, form.replace("§", "Summer2026!x"), *after]))
    assert redact(once) == once


@pytest.mark.parametrize(
    "unit", ["{key:0}", "{key:a}", "token=/", "key value: ", "sk-", "eyJ-", "authorization:$", "PRIVATE KEY "]
)
def test_a_line_that_repeats_a_cue_takes_linear_time(unit):
    assert growth(redact, lambda count: "-----BEGIN " + unit * count, 300) < LINEAR


@settings(max_examples=40)
@given(pieces)
def test_any_repeated_text_takes_linear_time(chosen):
    assert growth(redact, lambda count: "".join(chosen) * count, 150) < LINEAR


def test_no_secret_reaches_our_files(agent, shop):
    for number, secret in enumerate(SECRETS[::8]):
        padding = 470 if number % 2 else 170  # so that the secret lies across a cut
        text = f"{'x' * padding} {secret}"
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
    paths = [*(shop.project / ".harness").rglob("*"), *shop.home.rglob("*")]
    contents = {path: SCRATCH_NAME.sub(b"", path.read_bytes()) for path in paths if path.is_file()}
    assert MASK.encode() in b"".join(contents.values())
    assert [path for path, content in contents.items() if b"zq7" in content.lower()] == []
