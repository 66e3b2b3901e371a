import pytest

from harness.shell.checks import covers
from harness.shell.steps import shell_step

CHECKS = """
uv run pytest -q; python3 -m unittest discover; python3 test_cart.py; python manage.py test; coverage run -m pytest
tox -e py312; mypy .; ruff check .; ruff format --check .; black --check .; npx tsc --noEmit; yarn jest; npm test
npm run type-check; pnpm run build; pnpm --filter web test; pnpm -r lint; pnpm --filter web exec tsc; bun test
npm exec vitest run; yarn workspace web test:unit; npx turbo run lint test; deno check a.ts; node --test
npx playwright test; npx biome check .; cargo +nightly clippy; cargo nextest run; cargo fmt --all -- --check
go vet ./...; mise run test:ci; mise exec -- go test ./...; just check; task lint; make; make -j 4 -C lib test
./gradlew :app:compileJava; mvn -q clean package; dotnet test; bundle exec rspec; ./scripts/run-tests.sh
conda run -n shop pytest; uv run --project api pytest; npx tsc@5
fnm exec --using=24 -- corepack pnpm node --run check; corepack pnpm exec vitest run
bash scripts/check.sh; timeout 60 env CI=1 go test ./...
"""
OTHERS = """
python3 --version; pytest --version; pytest --collect-only; tsc -v; go test -list .; cargo fmt; ruff format .
prettier --write .; mise run fmt; npm ci; npm install jest; npm run dev; npm run test:watch; make clean; make -n test
python check_balance.py; python report.py --check; python -c 'import test'; node server.js test; git checkout test
uv add pytest; uv tool install ruff; uv run --with pytest app.py; docker logs jest
go run ./cmd/test; npx playwright install; golangci-lint version; /tmp/app-test enable; ./test.sh setup; test -f a
"""


def each(text):
    return [line.strip() for line in text.strip().replace("\n", ";").split(";")]


def check(line):
    [found] = shell_step(line, "/p")["checks"]
    return found


@pytest.mark.parametrize("line", each(CHECKS))
def test_a_test_build_type_check_or_linter_is_a_check(line):
    assert len(shell_step(line, "/p")["checks"]) == 1


@pytest.mark.parametrize("line", each(OTHERS))
def test_another_command_is_no_check(line):
    assert shell_step(line, "/p")["checks"] == []


def test_a_check_has_its_folder_and_neither_redirections_nor_filters():
    found = check("cd web && CI=1 npx vitest run 2>&1 | tail -5")
    assert found == {"words": ["npx", "vitest", "run"], "folder": "/p/web", "passed": None}


@pytest.mark.parametrize(
    ("passed", "failed"),
    [
        ("go test ./...", "go test ./a -run X -v"),
        ("go test ./...", "cd a/b && go test"),
        ("go test ./a/ -count 1", "go test ./a -run X"),
        ("go test ./a -run 'Cart|Tax'", "go test ./a -run CartTotal"),
        ("go test ./...", "go build ./..."),
        ("mise run test", "go test ./a"),
        ("mise run test:ci", "go test -tags=integration ./a"),
        ("mise run test:integration", "go test -tags=integration ./a"),
        ("mise run test:ci", "mise run test"),
        ("mise run lint", "mise run lint:go"),
        ("mise run lint", "golangci-lint run ./a/..."),
        ("make check", "mypy src"),
        ("uv run pytest -q", "python -m pytest tests/test_a.py::test_b -x"),
        ("pytest tests/test_a.py", "pytest tests/test_a.py -k total"),
        ("pytest", "python3 test_a.py"),
        ("python -m unittest", "python -m unittest tests.test_a"),
        ("npm run test", "npm test -- cart.test.ts"),
        ("pnpm test", "pnpm --filter web test"),
        ("npm test", "npx vitest run src/a.test.ts"),
        ("npm run build", "npx tsc --noEmit"),
        ("cargo test --workspace", "cargo test -p cart total"),
        ("cargo build", "cargo check"),
        ("./test.sh", "bash test.sh"),
        ("pytest -k a", "pytest -k a"),
    ],
)
def test_a_pass_that_is_as_broad_covers_a_failure(passed, failed):
    assert covers(check(passed), check(failed))


@pytest.mark.parametrize(
    ("passed", "failed"),
    [
        ("go test ./a -run X", "go test ./a"),
        ("go test ./a", "go test ./..."),
        ("go test .", "go test ./a"),
        ("go test ./ab/...", "go test ./a"),
        ("go test ./...", "go test -tags=integration ./a"),
        ("go build ./...", "go test ./a"),
        ("make", "make test"),
        ("make lint", "pytest"),
        ("make test", "make test-e2e"),
        ("mise run lint:go", "mise run lint"),
        ("cd web && npm test", "cd api && npm test"),
        ("make -C web test", "make test"),
        ("pnpm --filter web test", "pnpm test"),
        ("npm test", "npx playwright test"),
        ("npm test", "npx tsc --noEmit"),
        ("pytest tests/test_a.py", "pytest"),
        ("pytest --lf", "pytest"),
        ("pytest -k a", "pytest -k b"),
        ("python test_a.py", "python test_b.py"),
        ("ruff check .", "mypy ."),
        ("ruff check .", "ruff format --check ."),
        ("cargo test --no-run", "cargo test"),
        ("cargo test total", "cargo test"),
        ("cargo fmt --check", "cargo clippy"),
        ("cargo clippy", "cargo fmt --check"),
        ("tox -e lint", "tox"),
    ],
)
def test_a_narrower_or_unrelated_pass_does_not(passed, failed):
    assert not covers(check(passed), check(failed))
