import pytest

from harness.shell.steps import finish, shell_step

GO_FAILS = "--- FAIL: TestTotal (0.00s)\nFAIL\nFAIL\tshop/cart\t0.1s"
GO_PASSES = "ok  \tshop/cart\t0.1s"
GO_ERROR = "# shop/cart\ncart/a.go:9:5: undefined: total"
TS_ERROR = "a.ts(1,22): error TS2304: Cannot find name 'foo'."
RUST_ERROR = "error[E0425]: cannot find value `x` in this scope"
JEST_TESTS = "Tests:       5 passed, 5 total"
DOTNET_PASSES = "Passed!  - Failed:     0, Passed:     3, Skipped:     0, Total:     3 - B.dll"
HALF_FORMATTED = "1 file would be reformatted, 1 file already formatted"


def ran(line, output="", *, succeeded=True):
    return finish(shell_step(line, "/p"), succeeded=succeeded, output=output)


def verdicts(step):
    return [check["passed"] for check in step["checks"]]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("go test ./...", GO_FAILS),
        ("go build ./...", GO_ERROR),
        ("go vet ./...", "vet: cart/a_test.go:3:7: undefined: total"),
        ("golangci-lint run", "2 issues:\n* errcheck: 2"),
        ("pytest -q", "1 failed, 1 passed in 0.04s"),
        ("pytest", "==== 3 passed, 1 warning, 2 errors in 1.20s ===="),
        ("pytest -v", "tests/test_a.py::test_total FAILED   [ 50%]"),
        ("pytest", "tests/test_a.py .F.    [100%]"),
        ("pytest", "FAIL Required test coverage of 90% not reached. Total coverage: 50%\n=== 2 passed in 0.1s ==="),
        ("pytest", "/usr/bin/python3: No module named pytest"),
        ("pytest", "bash: line 1: pytest: command not found"),
        ("python -m unittest", "Ran 3 tests in 0.001s\n\nFAILED (failures=1)"),
        ("python3 test_a.py", 'Traceback (most recent call last):\n  File "test_a.py", line 1\nKeyError: 3'),
        ("python3 test_a.py", "测试结果: 通过 3, 失败 2"),
        ("mypy .", "Found 1 error in 1 file (checked 3 source files)"),
        ("pyright", '  /p/a.py:3:12 - error: "x" is not defined'),
        ("ruff check .", "Found 3 errors.\n[*] 2 fixable with the `--fix` option."),
        ("ruff format --check .", "1 file would be reformatted"),
        ("tox", "  py312: FAIL code 1 (0.5 seconds)"),
        ("npx tsc", "a.ts(1,22): error TS2304: Cannot find name 'foo'."),
        ("npx tsc", "\x1b[96ma.ts\x1b[0m:\x1b[93m1\x1b[0m:5 - \x1b[91merror\x1b[0m\x1b[90m TS2322: \x1b[0mType"),
        ("npx vitest run", " Test Files  1 failed | 2 passed (3)\n      Tests  1 failed | 9 passed (10)"),
        ("npx vitest run", "      Tests  9 passed (9)\n     Errors  1 error"),
        ("npx jest", "Tests:       1 failed, 4 passed, 5 total"),
        ("npx mocha", "  4 passing (9ms)\n  1 failing"),
        ("node --test", "# pass 0\n# fail 1"),
        ("npx playwright test", "  1 failed\n    [chromium] › a.spec.ts:3:1 › adds\n  2 passed (3s)"),
        ("bun test", " 3 pass\n 1 fail"),
        ("deno test", "FAILED | 1 passed | 1 failed (4ms)"),
        ("npx eslint .", "✖ 3 problems (1 error, 2 warnings)"),
        ("npx biome check", "Checked 4 files in 3ms. No fixes applied.\nFound 2 errors."),
        ("npx oxlint", "Found 1 warning and 2 errors."),
        ("npx turbo run build", "web:build: src/a.ts(1,2): error TS2304: Cannot find name 'x'."),
        ("pnpm test", "\u2009ELIFECYCLE\u2009 Test failed. See above for more details."),
        ("npm run build", "Failed to compile."),
        ("cargo test", "test result: ok. 2 passed; 0 failed\ntest result: FAILED. 0 passed; 1 failed; 0 ignored"),
        ("cargo test", "error[E0425]: cannot find value `x` in this scope"),
        ("cargo nextest run", "     Summary [   0.1s] 3 tests run: 2 passed, 1 failed, 0 skipped"),
        ("cargo clippy", "error: could not compile `a` (lib) due to 1 previous error"),
        ("cargo fmt --check", "Diff in /p/src/lib.rs:1:"),
        ("cargo test", "thread 'total' panicked at src/lib.rs:2:16:"),
        ("cargo fmt && cargo clippy", "error: unused variable: `x`\n --> src/a.rs:1:1"),
        ("npx biome check", "src/a.ts:1:1 lint/style/useConst  FIXABLE  ━━━━━━━━━━"),
        ("docker compose exec web pytest", "1 failed in 1s"),
        ("ruff check .", "[*] 2 fixable with `--fix`."),
        ("golangci-lint run", "Error: unknown flag: --fast\nSee the manual."),
        ("pnpm typecheck", "[ELIFECYCLE] Command failed with exit code 2."),
        ("cargo fmt --check", "+    return a + 1;\n }"),
        ("npm run build", "Error: Cannot find module 'x'\n    at load (node:internal/a:1:1)\n\nNode.js v22.1.0"),
        ("npm run build", "> node build.js\nError: no entry point"),
        ("mvn test", "[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 0"),
        ("./gradlew test", "BUILD FAILED in 3s"),
        ("dotnet test", "Failed!  - Failed:     1, Passed:     3"),
        ("dotnet test", "Fehler!      - Fehler:     2, erfolgreich:     3, gesamt:     5"),
        ("dotnet build", "    4 Aviso(s)\n    2 Erro(s)"),
        ("xcodebuild -scheme Shop test", "** TEST FAILED **\n\nTesting started"),
        ("xcodebuild -scheme Shop build", "CompileSwift Cart.swift\n(2 failures)"),
        ("rspec", "4 examples, 1 failure"),
        ("make test", "make: *** [Makefile:2: test] Error 1"),
        ("just test", "error: Recipe `test` failed on line 2 with exit code 1"),
        ("task test", 'task: Failed to run task "test": exit status 1'),
        ("mise run lint", "\x1b[32m[lint:go]\x1b[0m \x1b[31mERROR\x1b[0m task failed"),
    ],
)
def test_a_failure_is_seen_behind_a_filter(command, output):
    assert ran(f"{command} 2>&1 | tail -20", output)["outcome"] == "failed"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("go test -v ./...", f"    a_test.go:9: error: no such user\n--- PASS: TestFAIL (0s)\n{GO_PASSES}"),
        ("go test ./...", f"2026/01/01 ERROR task failed to start\n{GO_PASSES}"),
        ("go build ./...", ""),
        ("golangci-lint run", "0 issues."),
        ("pytest -v", "test_a.py::test_error PASSED\nERROR    shop:a.py:3 2 failed\n=== 2 passed, 1 xfailed in 1s ==="),
        ("pytest -s", "error: the input is empty\n2 passed in 0.1s"),
        ("python -m unittest", "ERROR:root:no user\nTraceback (most recent call last):\nKeyError: 3\nRan 1 test\n\nOK"),
        ("python3 test_a.py", "测试结果: 3 通过, 0 失败"),
        ("mypy .", "Success: no issues found in 3 source files"),
        ("pyright", "0 errors, 2 warnings, 0 informations"),
        ("ruff check --fix .", "Found 2 errors (2 fixed, 0 remaining)."),
        ("npx vitest run", "Error: no network\n ✓ a.test.ts > reports 2 failed uploads 3ms\n Tests  9 passed (9)"),
        ("npx eslint .", "  3:1  warning  Unexpected console  no-console\n✖ 1 problem (0 errors, 1 warning)"),
        ("npx playwright test", "  ✘  1 a.spec.ts:3:1 › adds (5ms)\n  ✓  2 a.spec.ts:3:1 › adds\n1 passed (3s)"),
        ("pytest -s", "AssertionError: caught\nFAILED request retried\nsh: 1: foo: not found\n2 passed in 1s"),
        ("python -m unittest -v", "test_a (t.T.test_a) ... ERROR:root:no user\nok\nRan 1 test in 0.1s\n\nOK"),
        ("npm run build", "Error: no fonts, using the fallback\nbuilt in 2s"),
        ("node --test", "ℹ pass 3\nℹ fail 0"),
        ("bun test", " 3 pass\n 0 fail"),
        ("cargo test", "test error::fails ... ok\ntest result: ok. 2 passed; 0 failed; 0 ignored"),
        ("cargo check", "warning: unused import\n --> src/error.rs:1:5\n    Finished `dev` profile target(s) in 1s"),
        ("mvn test", "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0"),
        ("dotnet test", "Bestanden!   - Fehler:     0, erfolgreich:     5, gesamt:     5"),
        ("dotnet build", "    4 Aviso(s)\n    0 Erro(s)"),
        ("xcodebuild -scheme Shop test", "** TEST SUCCEEDED **"),
        ("make lint", "All checks passed!\nmake: Leaving directory '/p'"),
        ("rspec", "4 examples, 0 failures"),
    ],
)
def test_a_pass_that_mentions_errors_is_a_pass(command, output):
    assert verdicts(ran(f"{command} 2>&1 | tail -20", output)) == [True]


@pytest.mark.parametrize(
    ("line", "output", "succeeded", "expected"),
    [
        ("go build ./... && go test ./...", GO_ERROR, False, [False, None]),
        ("go build ./... && go test ./...", GO_FAILS, False, [True, False]),
        ("go build ./... && go test ./... | tail", f"{GO_ERROR}\nFAIL\tshop/cart [build failed]", True, [True, False]),
        ("go test ./... | tail; golangci-lint run | tail", f"{GO_PASSES}\n1 issues:", True, [True, False]),
        ("go test ./tax | tail; go test ./cart | tail", f"ok  \tshop/tax\t0.1s\n{GO_FAILS}", True, [True, False]),
        ("go test | tail; echo ---; go test -race | tail", f"{GO_PASSES}\n---\n{GO_FAILS}", True, [True, False]),
        ("ruff check . && mypy . && pytest", "All checks passed!\na.py:1: error: Bad", False, [True, False, None]),
        ("set -e\ngo vet ./...\ngo test ./...", "vet: a.go:1:1: bad", False, [False, None]),
        ('make test > log 2>&1; echo "exit: $?"', "exit: 2", True, [False]),
        ('make test > log 2>&1; echo "exit: $?"', "exit: 0", True, [True]),
        ('go test | tail; echo "exit: $?"', f"{GO_FAILS}\nexit: 0", True, [False]),
        ("make test | tail -1; echo ${PIPESTATUS[0]}", "done\n2", True, [False]),
        ("make test >/dev/null && echo good || echo bad", "bad", True, [False]),
        ("make test >/dev/null && echo good || echo bad", "good", True, [True]),
        ("npx tsc | grep -c 'error TS'", "12", True, [None]),
        ("npx tsc | grep -c 'error TS'", "0", False, [None]),
        ("cargo fmt --check && cargo clippy", "error: could not compile `a`", False, [True, False]),
        ("ruff check | tail; ruff format --check", "All checks passed!\nWould reformat: a.py", False, [True, False]),
        ("npx eslint . | tail; npx jest | tail", f"{TS_ERROR}\nTests: 1 failed, 1 total", True, [None, False]),
        ("ruff check | tail; python test_a.py | tail", "SyntaxError: invalid syntax", True, [None, False]),
        ("go vet | tail; go test | tail", f"a.go:1:1: unreachable code\n{GO_PASSES}", True, [False, True]),
        ("go build | tail; go vet | tail", "a_test.go:1:1: undefined: total", True, [None, False]),
        ("npx tsc | tail; npm run build | tail", f"{TS_ERROR}\n{TS_ERROR}", True, [False, None]),
        ("cargo clippy | tail; cargo test | tail", f"{RUST_ERROR}\n{RUST_ERROR}", True, [None, False]),
        ("mypy | tail; ruff format --check | tail", HALF_FORMATTED, True, [None, False]),
        ("npx vitest run | grep -i error", "Error: logged by a test", True, [None]),
        ("go test || true", GO_FAILS, True, [False]),
        ("(cd a && go test) 2>&1 | tail", GO_FAILS, True, [False]),
        ("bash -c 'go test' | tail", GO_FAILS, True, [False]),
        ("set -o pipefail; make test | tail -1", "done", False, [False]),
        ("./test.sh", GO_FAILS, True, [False]),
        ("go test", f"{GO_FAILS}\n{GO_PASSES}", True, [True]),
        ("go test > log 2>&1 &", "", True, [None]),
        ("go build >/dev/null 2>&1; echo done", "done", True, [None]),
        ("go build 2>&1 | wc -l", "19", True, [None]),
        ("go test ./... | head -1", GO_PASSES, True, [None]),
        ("go test ./... | grep total", "", False, [None]),
        ("cd gone && go test", "bash: cd: gone: No such file or directory", False, [None]),
        ("go test && git push", f"{GO_PASSES}\nerror: failed to push some refs", False, [True]),
        ("npx tsc | head; git push", "error: failed to push some refs", False, [None]),
        ("(make lint && make test) | tail -1", "done", True, [None, None]),
        ("! make test", "", True, [None]),
        ("go build && time (./shop)", "real 0.1", True, [True]),
    ],
)
def test_each_check_on_a_line_gets_its_own_verdict(line, output, succeeded, expected):
    assert verdicts(ran(line, output, succeeded=succeeded)) == expected


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("eslint . | tail -1", ""),
        ("npm run lint 2>&1 | head -5", "\n> lint\n> eslint .\n\n"),
        ("npm run lint 2>&1 | head -5", "> lint\n> ruff check && pylint shop\n\nAll checks passed!"),
        ("npm run lint 2>&1 | tail -20", "All checks passed!\nthe second tool is unhappy"),
        ("pytest 2>&1 | grep -i error:", ""),
        ("pytest -v | grep PASSED", "test_a.py::test_b PASSED [100%]"),
        ("ruff check . | grep -i fail", ""),
        ("pylint f | tail -3", "------\nYour code has been rated at 5.00/10"),
        ("go test ./... | grep ok", GO_PASSES),
        ("go test ./... | grep -v FAIL", GO_PASSES),
        ("npx mocha | grep passing", "4 passing (9ms)"),
        ("npx playwright test | tail -1", "2 passed (3s)"),
        ("python3 test_a.py | tail -1", "3 of 5 tests passed"),
        ("xcodebuild test | grep BUILD", "** BUILD SUCCEEDED **"),
        ("dotnet build | tail -1", "Verstrichene Zeit 00:00:02"),
        ("dotnet build a | tail -3; dotnet build b | tail -1", "0 Error(s)\nTime Elapsed 0:01\nTime Elapsed 0:02"),
        ("./lint.sh 2>&1 | tail", ""),
        ("make lint || true", ""),
        ("go build ./... 2>/dev/null | head", ""),
        ("go build ./... 2>&1 | grep cart", ""),
        ("go build ./... 2>&1 | head", "package shop/tax is not in std"),
        ("timeout 5 npx tsc | head", ""),
        ("go vet ./... | head", ""),
        ("pytest | cut -d, -f2", " 2 passed in 0.1s"),
        ("pytest | grep -o '[0-9]* passed in.*'", "2 passed in 0.1s"),
        ("go test ./... | sort | tail -1", GO_PASSES),
        ("jest | grep Tests:", JEST_TESTS),
        ("npm test 2>&1 | tail -3", f"{JEST_TESTS}\nSnapshots:   0 total\nTime:        1 s"),
        ("vitest run | grep Tests", "      Tests  9 passed (9)"),
        ("dotnet test | tail -1", DOTNET_PASSES),
        ("dotnet test Shop.sln | grep Passed!", DOTNET_PASSES),
        ("make -i lint", "make: [Makefile:2: lint] Error 1 (ignored)"),
        ("flake8 --exit-zero", ""),
    ],
)
def test_a_check_whose_exit_code_is_lost_is_unknown_unless_its_output_tells(line, output):
    assert ran(line, output)["outcome"] == "unknown"


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("pytest | tail -1", "=== 3 passed in 0.1s ==="),
        ("jest | grep ^Test", f"Test Suites: 2 passed, 2 total\n{JEST_TESTS}"),
        ("jest 2>&1 | grep -E 'FAIL|Tests:'", JEST_TESTS),
        ("dotnet test Shop.Tests/ | tail -1", DOTNET_PASSES),
        ("make lint", "make: [Makefile:2: lint] Error 1 (ignored)"),  # the Makefile's own `-rm`
    ],
)
def test_a_verdict_on_the_whole_run_is_a_pass(line, output):
    assert ran(line, output)["outcome"] == "ok"


def test_a_second_run_on_the_line_settles_a_hidden_one():
    assert ran("make lint | tail -1; make lint")["outcome"] == "ok"


@pytest.mark.parametrize(
    ("line", "output", "outcome"),
    [("go test; grep -r TODO .", GO_PASSES, "ok"), ("go test | grep FAIL", "", "unknown")],
)
def test_a_search_that_finds_nothing_does_not_fail_a_check(line, output, outcome):
    assert ran(line, output, succeeded=False)["outcome"] == outcome


def test_a_failure_keeps_the_lines_that_say_what_went_wrong():
    step = ran("go build ./... | tail", GO_ERROR)
    assert step["errors"] == ["cart/a.go:9:5: undefined: total"]


def test_a_failure_of_no_known_form_keeps_its_last_lines():
    assert ran("./deploy", "Exit code 3\nthe door is shut", succeeded=False)["errors"] == ["the door is shut"]


def test_a_secret_in_an_error_is_not_kept():
    secret = "ghp_" + "a1B2" * 9
    assert secret not in ran("./deploy", f"fatal: bad token {secret}", succeeded=False)["errors"][0]
