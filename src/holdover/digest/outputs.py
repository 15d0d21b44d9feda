"""What a command's output shows of how it went."""

from __future__ import annotations

import re
from collections.abc import Sequence

from holdover.digest.shell import Simple
from holdover.lazy import pattern
from holdover.rules import Rule, any_of

_GIT_FAILED = ("fatal: ", "error: failed to push", "error: cannot pull", "error: src refspec")
_FAILED_TESTS = any_of(
    Rule(
        "a runner's line for a failed test",
        r"^\s*(?:--- FAIL|FAIL\b|FAILED\b|not ok |test result: FAILED)",
        ("--- FAIL: TestTotal", "not ok 3 total"),
        rejects=("test_FAILED_login passed",),
    ),
    Rule(
        "a count of failed tests",
        r"\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?|fail$)\b|^(?:#|ℹ) fail [1-9]"
        r"|, Failed: +[1-9]",
        ("2 failed, 8 passed", "3 tests failed.", " 2 fail", "# fail 1", "Tests Passed: 4, Failed: 1"),
        rejects=("0 failed", " 0 fail", "# fail 0"),
    ),
    flags=re.MULTILINE,
)
_FAILED = any_of(
    Rule(
        "a count of errors", r"\b[1-9]\d* (?:errors?|issues?)\b", ("Found 3 errors",), rejects=("0 errors",)
    ),
    Rule(
        "a line that opens with a fault",
        r"^(?:error|ERROR|fatal|panic)\b|^Traceback",
        ("panic: nil map",),
        rejects=("errors.py",),
    ),
    Rule(
        "a compiler's error",
        r"\berror(?: TS\d+|\[E\d+\]|:)|^\S+\.go:\d+:\d+: ",
        ("a.ts(3,1): error TS2304", "cart.go:3:1: undefined: x"),
    ),
    Rule(
        "a task runner gives up",
        r"ERROR task failed|npm (?:ERR!|error)|ELIFECYCLE|BUILD FAILED|make: \*\*\*",
        ("make: *** [all] Error 2",),
        rejects=("npm warn deprecated",),
    ),
    Rule("a missing program", "command not found", ("sh: tsc: command not found",)),
    flags=re.MULTILINE,
)
_PASSED = any_of(
    Rule(
        "tests passed",
        r"\b\d+ (?:tests? )?pass(?:ed|ing|$)\b|^ok\b|^PASS\b|^(?:#|ℹ) pass [1-9]"
        r"|, 0 failures\b|\bTests Passed: [1-9]",
        ("8 passed", "ok  shop/cart", " 18 pass", "# pass 50", "4 examples, 0 failures", "Tests Passed: 4"),
        rejects=("not ok 3",),
    ),
    Rule(
        "a linter found nothing",
        r"\b0 (?:issues|errors)\b|checks passed",
        ("All checks passed!",),
        rejects=("10 errors",),
    ),
    Rule(
        "a build finished",
        r"\bsuccess|\bFinished in\b|\bbuilt in\b",
        ("built in 2.1s",),
        rejects=("unsuccessful",),
    ),
    flags=re.MULTILINE | re.IGNORECASE,
)
_OF_TESTS = pattern(r"pass|Pass|PASS|fail|Fail|FAIL|Ran \d|ok +\t|OK \(")
_SUMMARY = any_of(
    Rule(
        "a count with a time",
        r"\b\d+ (?:passed|failed|passing)\b.*(?: in \d[\d.]* ?m?s|\(\d[\d.]*m?s?\))",
        ("== 8 passed in 0.12s ==", "52 passing (9s)", "Tests  229 passed (229)"),
        rejects=("3 checks passed in 2s",),
    ),
    Rule(
        "a count of tests",
        r"(?i:\btests?(?: result| run| passed)?: .*\d|\b\d+ tests? (?:passed|failed))"
        r"|\bRan \d+ tests?\b|^OK \(\d+ tests?|^\W*\d+ (?:passed|failed)(?:, \d+ \w+)*\W*$",
        ("Tests: 1 failed, 4 passed", "test result: ok. 3 passed", "Ran 4 tests in 0.1s", "12 passed"),
        rejects=("upload: 3 failed", "the tests passed"),
    ),
    Rule(
        "a count of failures among examples",
        r"\b\d+ (?:examples?|tests?|runs), (?:\d+ assertions, )?\d+ failures?|! +- Failed: +\d",
        ("4 examples, 0 failures", "Passed!  - Failed:     0, Passed:     5"),
    ),
    Rule(
        "a line of Go's or Node's runner",
        r"(?:^|\] )(?:(?:ok|FAIL) *\t\S+\s+[\d(]|--- (?:PASS|FAIL): |(?:#|ℹ) pass \d)",
        ("ok  \tshop/cart\t0.6s", "--- FAIL: TestTotal", "# pass 50"),
        rejects=("ok then",),
    ),
)
_COUNTED = pattern(
    r"(?m)\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?|fail$)|^\s*(?:--- FAIL|FAILED |not ok )"
)
_MISSING_PROGRAM = pattern(
    r"(?m)command not found: (\S+)|: ([^\s:]+): (?:command )?not found$|Command \"(\S+)\" not found"
    r"|'(\S+)' is not recognized as|Failed to spawn: `(\S+)`|python[\d.]*: No module named (\w+)"
)
# Plain words, in lower case: one pattern for them all would be many times slower.
_FALSE_STARTS = (
    # No such tool.
    *("command not found", "exec_first_fail", "is not recognized as", "failed to spawn"),
    *("could not determine executable", "python: no module named", "python3: no module named"),
    # No project or task in this folder.
    *("missing script", "script not found", "no rule to make target", "no makefile found", "no justfile"),
    *("could not find `cargo.toml`", "go.mod file not found", "find main module", "could not locate gemfile"),
    *("contain main module", "no package.json", "no pom in this directory"),
    *("no configuration file provided", "find a pyproject.toml"),
    # No such test.
    *("directory not found", "error: not found: ", "no tests ran", "no tests found", "no test files found"),
    *("did not match any test files", "matched no packages", "no go files in", "can't open file"),
    *("no test target named", "did not match any packages", "no projects matched"),
    # No such flag.
    *("unrecognized arguments", "unrecognized option", "unknown option", "unknown flag", "unknown command"),
    *("no such option", "invalid option", "flag provided but not defined", "unexpected argument '"),
)
_MISSING_FILE = pattern(
    r"No module named|Cannot find module|No such file or directory|FileNotFoundError|ENOENT"
)
_TELLING = (
    pattern(r"(?m)^\s*(?:--- FAIL: |FAILED (?!\()|FAIL: |ERROR: |not ok |● ).+"),
    pattern(
        r"(?m)^.*(?:\w(?:Error|Exception)\b:|\berror\b(?: TS\d+|\[E\d+\])?:"
        r"|^(?:Error|fatal|panic|FAIL)\b|^\S+\.\w+:\d+:).*"
    ),
    pattern(r"(?mi)^.*\b(?:error|fail(?:ed|ure)?|denied|not found|no such file|rejected|refused|cannot)\b.*"),
)


def error_lines(lines: Sequence[str]) -> list[str]:
    """Those that tell of a fault, the surest kinds first."""
    return list(dict.fromkeys(line for kind in _TELLING for line in lines if kind.match(line)))


def verdicts(
    parts: Sequence[Simple], status: int | None, output: str, *, sure: bool = True
) -> dict[Simple, bool | None]:
    """Whether each part passed. Where a pipe or a later command hides its status, the output decides.

    Unless it is `sure`, the status says only that the command ended.
    """
    if status is None or ((status or not sure) and _is_sandboxed(output)):
        return {}  # the agent's sandbox stopped it, which says nothing of the code
    hidden = max((n + 1 for n, part in enumerate(parts[:-1]) if part.after != "&&"), default=0)
    hidden = hidden if sure else len(parts)
    shown = _verdict_shown(output) if hidden else None
    return {part: shown if n < hidden else status == 0 for n, part in enumerate(parts)}


def _is_sandboxed(output: str) -> bool:
    return "peration not permitted" in output or "listen EPERM" in output


def _verdict_shown(output: str) -> bool | None:
    if _FAILED_TESTS.search(output) or (_FAILED.search(output) and not _PASSED.search(output[-300:])):
        return False
    return True if _PASSED.search(output) else None


def failed_in_git(output: str) -> bool:
    """Whether it was git, in its own words, that ended a failed command."""
    lines = output.splitlines()
    rest = [line for line in lines if not line.startswith(_GIT_FAILED)]
    others = "\n".join(rest)
    return len(rest) < len(lines) and not (shows_failed_tests(others) or shows_failure(others))


def shows_failed_tests(output: str) -> bool:
    return bool(_FAILED_TESTS.search(output))


def telling_line(output: str) -> str:
    """The line of a failed command's output that says most."""
    lines = [line[:400] for line in output.splitlines() if line.strip()]
    text = "\n".join(lines)
    for rule in _TELLING:
        if found := rule.search(text):
            return " ".join(found[0].split())
    return " ".join(lines[-1].split()) if lines else ""


def shows_failure(output: str) -> bool:
    return bool(_FAILED.search(output))


def shows_tests(output: str) -> bool:
    """Whether a test runner has summed up in it."""
    # Most outputs have none of these words, and the rules are slow beside this.
    lines = (
        [line for line in output.split("\n") if _OF_TESTS.search(line)] if _OF_TESTS.search(output) else []
    )
    return any(_SUMMARY.search(line[:200]) for line in lines)


def shows_false_start(status: int | None, output: str) -> bool:
    """Whether a check never got to the code: its tool, its folder, a path or a flag was wrong."""
    lower = output.lower()
    no_package = "enoent" in lower and "package.json" in lower
    is_named = no_package or any(words in lower for words in _FALSE_STARTS) or ": not found\n" in f"{lower}\n"
    return (status in (126, 127) or is_named) and not _COUNTED.search(output)


def shows_missing_file(output: str) -> bool:
    return bool(_MISSING_FILE.search(output))


def missing_program(output: str) -> str | None:
    found = _MISSING_PROGRAM.search(output)
    return found[found.lastindex or 0].rpartition("/")[2] if found else None
