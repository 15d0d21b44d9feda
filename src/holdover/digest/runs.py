"""Which commands test, lint, build or deploy, and how they went."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal, TypeVar

from holdover.digest.shell import Simple
from holdover.lazy import pattern
from holdover.rules import Rule, any_of
from holdover.system.paths import within

T = TypeVar("T")
Kind = Literal["tests", "lint", "build", "deploy"]


@dataclass(frozen=True)
class CheckCommand:
    """What a command checks: with which `family` of tools, narrowed to which `scope`, in which `folder`."""

    kind: Kind
    family: str
    scope: tuple[str, ...] = ()
    folder: str = ""


def _by_name(groups: dict[T, str]) -> dict[str, T]:
    return {name: group for group, names in groups.items() for name in names.split()}


_PROGRAMS: dict[str, Kind] = _by_name(
    {
        "tests": "pytest unittest tox nox jest vitest mocha rspec phpunit pest ctest gotestsum ava "
        "bats prove",
        "lint": "ruff mypy pyright flake8 pylint eslint golangci-lint rubocop shellcheck biome staticcheck",
        "build": "tsc webpack xcodebuild ninja msbuild",
        "deploy": "ansible-playbook",
    }
)
_ECOSYSTEMS = _by_name(
    {
        "python": "pytest unittest tox nox ruff mypy pyright flake8 pylint python python3 uv poetry",
        "node": "npm pnpm yarn bun deno node jest vitest mocha ava eslint biome tsc webpack vite next "
        "playwright cypress turbo nx",
        "go": "go gotestsum golangci-lint staticcheck",
        "any": "make just mise task bash sh rake bazel",
        "other": "cargo dotnet mvn mvnw gradle gradlew swift mix flutter dart zig composer rails sbt "
        "cmake docker",
        "cloud": "vercel netlify fly flyctl wrangler firebase serverless cdk sam gcloud railway kamal",
    }
)
_TASKS: dict[str, Kind] = _by_name(
    {
        "tests": "test tests spec e2e nextest verify",
        "lint": "lint clippy vet typecheck check",
        "build": "build compile package assemble",
        "deploy": "deploy publish release",
    }
)
_OTHER_RUNNERS = (
    "php",
    "stack",
    "cabal",
    "lein",
    "meson",
    "dune",
    "hatch",
    "rye",
    "pixi",
    "ng",
    "forge",
    "nimble",
)
_DEPLOYS = (
    "terraform apply",
    "tofu apply",
    "kubectl apply",
    "helm upgrade",
    "helm install",
    "pulumi up",
    "vercel --prod",
)
_LAUNCHING = ("run", "run-script", "exec", "compose", "manage.py")
_FILLER = frozenset([*_LAUNCHING, "discover", "check", ".", "./...", "./", "tests", "tests/", "test"])
# With one of these a command only lists or rehearses its work.
_PROBES = frozenset(
    """--help --version --collect-only --co --list --listTests --list-tests --no-run --noop --what-if
    --just-print --preview-only --no-execute-changeset --syntax-check --list-tasks""".split()  # noqa: SIM905
)
_OWN_PROBES = {"make": ("-n",), "just": ("-n",), "ctest": ("-N",), "ansible-playbook": ("--check", "-C")}
_GIT_FAILED = ("fatal: ", "error: failed to push", "error: cannot pull", "error: src refspec")
_VALUED = frozenset(["--filter", "-F", "-C", "--prefix", "--workspace", "-w", "--cwd", "--dir"])
_WORD = pattern(r"[a-z0-9]+")
_FAILED_TESTS = any_of(
    Rule(
        "a runner's line for a failed test",
        r"^\s*(?:--- FAIL|FAIL\b|FAILED\b|not ok |test result: FAILED)",
        ("--- FAIL: TestTotal", "not ok 3 total"),
        rejects=("test_FAILED_login passed",),
    ),
    Rule(
        "a count of failed tests",
        r"\b[1-9]\d* (?:failed|failing|failures?)\b",
        ("2 failed, 8 passed",),
        rejects=("0 failed",),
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
        r"\b\d+ pass(?:ed|ing)\b|^ok\b|^PASS\b",
        ("8 passed", "ok  shop/cart"),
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
_TELLING = (
    pattern(r"(?m)^\s*(?:--- FAIL: |FAILED (?!\()|FAIL: |ERROR: |not ok |● ).+"),
    pattern(
        r"(?m)^.*(?:\w(?:Error|Exception)\b:|\berror\b(?: TS\d+|\[E\d+\])?:"
        r"|^(?:Error|fatal|panic|FAIL)\b|^\S+\.\w+:\d+:).*"
    ),
    pattern(r"(?mi)^.*\b(?:error|fail(?:ed|ure)?|denied|not found|rejected|refused|cannot)\b.*"),
)


@lru_cache(maxsize=256)  # a command is seen when it starts, and again with its result
def classify(part: Simple) -> CheckCommand | None:
    """The check that a part of a command is, if it is one."""
    words, program = part.words, part.program
    if part.is_incidental or is_rehearsal(part):
        return None
    if " ".join(words[:2]) in _DEPLOYS:
        return CheckCommand("deploy", program)
    family = _ECOSYSTEMS.get(program, "any" if program.endswith(".sh") else program)
    family = program if family in ("other", "cloud") else family
    arguments = [word for before, word in pairwise(words) if word[:1] != "-" and before not in _VALUED]
    if program in _PROGRAMS:
        return (
            None
            if arguments[:1] == ["format"]
            else CheckCommand(_PROGRAMS[program], family, _narrowing(arguments))
        )
    if program in ("python", "python3", "node", "bash", "sh") and ("-c" in words or "-e" in words):
        return None
    if program.endswith(".sh"):
        return _task(words, family, [program, *arguments])
    if program in ("docker", "podman", "docker-compose", "kubectl") and "build" not in arguments[:2]:
        return _in_container(words)
    if program in _ECOSYSTEMS:
        return _task(words, family, arguments)
    is_test = program in _OTHER_RUNNERS and "test" in arguments[:2] and arguments[-1] == "test"
    return CheckCommand("tests", program) if is_test else None


def is_rehearsal(part: Simple) -> bool:
    """`--dry-run` in any spelling, also as a variable or in a task's name, and the like."""
    if not _PROBES.isdisjoint(part.words) or any(w in part.words for w in _OWN_PROBES.get(part.program, ())):
        return True
    text = part.text.lower()
    for word in text.split() if "dry" in text else ():
        name, equals, value = word.replace("_", "-").partition("=")
        is_switch = bool(equals) or name.startswith(("-", "deploy", "publish", "release"))
        named = name.endswith(("dry-run", "dryrun", "-dry", ":dry")) and not name.startswith("--no-")
        if is_switch and named and value not in ("none", "false", "0"):
            return True
    return False


def _in_container(words: list[str]) -> CheckCommand | None:
    inner = next((n for n, word in enumerate(words) if n > 1 and word in _ECOSYSTEMS and word != "docker"), 0)
    return classify(Simple(words[inner:], [], "", "")) if inner and {"run", "exec"} & {*words} else None


def _task(words: list[str], family: str, arguments: list[str]) -> CheckCommand | None:
    """The check that a package manager, a task runner or a script is asked for."""
    scope = [word for before, word in pairwise(words) if before in _VALUED]
    if arguments[:1] == ["workspace"]:
        scope, arguments = arguments[1:2], arguments[2:]
    arguments = [word for word in arguments if word not in _LAUNCHING]
    if not arguments and words[0] == "make":
        return CheckCommand("build", family)
    if not arguments:
        return CheckCommand("tests", family) if "--test" in words else None
    task, rest = arguments[0].rpartition("/")[2], scope + arguments[1:]
    if task in _PROGRAMS:
        return CheckCommand(_PROGRAMS[task], family, _narrowing(rest))
    if task in ("playwright", "cypress"):
        return CheckCommand("tests", family, (task, *_narrowing(rest))) if "test" in rest else None
    names = _WORD.findall(task.lower().removesuffix(".sh").removesuffix(".py"))
    for name in names:
        if name in _TASKS and not (name in ("release", "package", "check", "verify") and len(names) > 1):
            variant = [other for other in names if other not in (name, "run", "all", "ci")]
            return CheckCommand(_TASKS[name], family, (*variant, *_narrowing(rest)))
    return None


def _narrowing(arguments: list[str]) -> tuple[str, ...]:
    kept = (word for word in arguments if word not in _FILLER and not word.isdigit())
    return tuple(word.removeprefix("./").removesuffix("...").rstrip("/") for word in kept)


def covers(passed: CheckCommand, failed: CheckCommand) -> bool:
    """Whether a check that passed ran all that an earlier one, which failed, did."""
    families = {passed.family, failed.family}
    # A task runner finds its tasks from any folder below theirs, and agents' shells drift into those.
    same_task = families == {"any"} and passed.scope == failed.scope and within(passed.folder, failed.folder)
    if passed.folder != failed.folder and not within(failed.folder, passed.folder) and not same_task:
        return False
    if passed.kind != failed.kind or (len(families) > 1 and "any" not in families):
        return False
    if failed.scope and set(failed.scope) <= set(passed.scope):
        return True
    return all(
        any(target.startswith(word) or word in target.split("::") for target in failed.scope)
        for word in passed.scope
    )


def verdicts(parts: Sequence[Simple], status: int | None, output: str) -> dict[Simple, bool | None]:
    """Whether each part passed. Where a pipe or a later command hides its status, the output decides."""
    if status is None or (status and "peration not permitted" in output):
        return {}  # the agent's sandbox stopped it, which says nothing of the code
    hidden = max((n + 1 for n, part in enumerate(parts[:-1]) if part.after != "&&"), default=0)
    shown = _verdict_shown(output) if hidden else None
    return {part: shown if n < hidden else status == 0 for n, part in enumerate(parts)}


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
