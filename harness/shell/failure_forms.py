"""The forms in which tests, compilers, linters and runners report a failure.

Each is a pattern for the start of a line, so that a test's name or a logged "ERROR" is none. Before it stand its cues:
a line can match only if it has one of them, in lower case. So the output of a run that passed compiles no pattern.
"""

from harness.shell.argv import Kind

_SOME = r"[1-9]\d*"

# `all` is a runner's word that its task failed, or a program that did not start.
FORMS: dict[Kind, tuple[tuple[str, str], ...]] = {
    "test": (
        ("fail", r"(--- |\[ *\d+%\] )?FAIL(ED)?(:|\t|$| +(\S+ )?\S*[/(\[|]| +\S+\.\w| +(test|Required))"),
        (" fail| error", r"(\S+::.+|test .+ \.\.\.|\S+ > .+|\S+ \(\S+\) \.\.\.) (FAILED|FAIL|ERROR)(?![\w:])"),
        # pytest and unittest
        (
            "error",
            r"ERROR (collecting |\S+\.py(::| - |$))|ERROR: (\w+ \([\w.]+\)|file or directory|not found: |usage: )",
        ),
        ("= failures|= errors|interrupted", r"=+ (FAILURES|ERRORS) =+|!+ Interrupted: "),
        (" e   |conftest", r"E {3}\s*\S|ImportError while loading conftest"),
        ("%]", r"(\S+\.py )?[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]"),
        ("failed|error", rf"(=+ )?(\d+ \w+, )*{_SOME} (failed|errors?)(, \d+ [\w ]+)* in \d"),
        ("no test", r"No test(s| files) found|(=+ )?no tests ran"),
        # jest, vitest, mocha, playwright, bun, deno and node
        ("fail", rf"(Tests?( Suites| Files)?|Summary|Results?|Total|DONE)\W.*\b{_SOME} (failed|failures?)\b"),
        ("fail", rf"(\d+ (passed|tests completed)[,;] )?{_SOME} (failed|failing|fail)( \(.*\)|,.*)?$"),
        ("fail|not ok|errors", rf"[#ℹ] fail {_SOME}|not ok \d+(?!.*# (TODO|SKIP))|\(fail\) |Errors +{_SOME} errors?$"),
        ("✕|×|✖|✘|●", r"[✕×✖✘] .+(\d ?m?s\)?$| > )|● (?!Console)"),
        ("⎯|❯", r"⎯+ (Failed|Unhandled)|❯ .+ \| \d+ failed"),
        # cargo and go
        ("fail", r"test result: FAILED|error: (test|doctest|test run) failed|failures:$"),
        ("panic|assertionerror|data race", r"panic: |thread .* panicked at |AssertionError\b|WARNING: DATA RACE"),
        # rspec, minitest, ExUnit, JUnit, dotnet, PHPUnit and ctest
        ("failure|error", rf"\d+ (examples?|tests?|runs), (.*, )?{_SOME} (failures?|errors?)"),
        ("failures|errors", rf"(\[\w+\] )?Tests( run)?: \d+, .*(Failures|Errors): {_SOME}"),
        ("failed|failures!", r"Failed! +- |FAILURES!|The following tests FAILED|\*\* TEST .*FAILED"),
        ("! ", rf"[^!:]+! +[-–] [^:]+: +{_SOME}, "),  # dotnet, in any language
        ("' failed", r"Test (Case|Suite) '.*' failed"),
        ("失败", rf"(测试|结果).*(失败[:： ]*{_SOME}|(?<!通过 )(?<!通过: )(?<!\d){_SOME} ?个?失败)"),
    ),
    "types": (
        ("error", r"(\S.*[:-] )?error TS\d+|Type error: |TS\d+ \[ERROR\]|\S+\.pyi?:\d+(:\d+)?(:| -) error: "),
        ("error", rf"Found {_SOME} errors? in |{_SOME} errors?, \d+ warnings?, \d+ |svelte-check found {_SOME} error"),
        ("diagnostic", rf"Found {_SOME} diagnostics?"),
    ),
    "lint": (
        (
            "issue|.go:|level=error|vet: ",
            rf"{_SOME} issues?[:.]|\S+\.go:\d+(:\d+)?: .* \([a-z]\w+\)$|level=error |vet: ",
        ),
        ("error", rf"✖ \d+ problems? \({_SOME} error|\d+:\d+ +[Ee]rror:? "),
        ("too many|oops", r"ESLint found too many|Oops! Something went wrong"),
        (
            "error",
            rf"Found (\d+ warnings? and )?{_SOME} errors?(\.| \(\d+ fixed, {_SOME} remaining)|× Some errors were",
        ),
        (".py:|.pyi:|.ipynb:", r"\S+:\d+:\d+: [A-Z]+\d+:? "),  # ruff, flake8 and pylint
        ("fixable", r"\[\*\] \d+ fixable"),
        ("-d warnings", r"= (note: `-D clippy::|help: to override `-D warnings` add `#\[allow\(clippy::)"),
        ("[*]|`", r"[A-Z]{1,4}\d{3,4} (\[\*\] )?[A-Z`]"),
        ("━| x |×", r"\S+ (lint/\w+/\w+|parse|format) .*━|[x×] [\w-]+\([\w/-]+\): "),  # biome and oxlint
        ("..failed|offense| line ", rf".+\.{{5}}Failed$|\d+ files? inspected, {_SOME} offenses?|In \S+ line \d+:$"),
    ),
    "format": (
        ("reformat|diff in", r"[Ww]ould reformat|\d+ files? would be reformatted|Diff in \S+"),
        ("code style", r"\[warn\] Code style issues"),
    ),
    "build": (
        (".go:|go: ", r"\S+\.go:\d+:\d+: |go: .*(cannot find|not found|no required|errors parsing|updates to go.mod)"),
        ("error", r"error(\[\w+\]: |: could not compile|: aborting|: linking)|For more information about \w+ error"),
        ("error", r"\S+\.(c|cc|cpp|h|hpp|m|java|swift|zig|rs):\d+(:\d+)?: (fatal )?error\b|\S.*: error [A-Z]+\d+:"),
        (".kt|[error]", r"e: \S+\.kts?:|\[ERROR\] (COMPILATION|Failed to execute|\S+\.java|.*\[Help \d\])"),
        ("fail", r"(\[\w+\] |\*\* )?BUILD FAIL|Build FAILED|FAILURE: |Failed to compile|[x✗>] Build failed"),
        ("error", r"error during build|✘ \[ERROR\]|ERROR in \S|> Build error|(Syntax|Indentation)Error: "),
        (" err|failures)|failure)", rf"{_SOME} Err\w*\(s\)$|\({_SOME} failures?\)$"),  # dotnet and xcodebuild
        ("ninja", r"ninja: build stopped"),
    ),
    "all": (
        (
            "***|failed|aborted",
            r"g?make(\[\d+\])?: \*\*\* |task: Failed to run|error: [Rr]ecipe .* failed|rake aborted",
        ),
        ("failed|no task", r"(mise )?ERROR +(task failed|no task|run failed)|Failed: +\S+#|NX .* failed"),
        ("err|elifecycle", r"npm (ERR!|error) |\[?ELIFECYCLE|ERR_PNPM_|error Command failed|error: script .* exited"),
        (
            "error: ",
            r"error: (no such command|could not find|no test target|package ID|failed to (parse|load|run|sel))",
        ),
        ("fail", r"\S+: FAIL code|evaluation failed|nox > .* failed"),
        ("not found|no module", r"(line \d+: |[^\s:]+: ?){1,4}(command not found|not found$|No module named )"),
    ),
}
