"""Which commands test, lint, build or deploy, and what each covers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal, TypeVar

from holdover.agents.values import absolute
from holdover.digest.shell import Simple
from holdover.lazy import pattern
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
    words: str = ""  # its `spelling`
    also_builds: bool = False  # a build or a lint by its name, and tests by its output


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
_VALUED = frozenset(["--filter", "-F", "-C", "--prefix", "--workspace", "-w", "--cwd", "--dir"])
# Their values change how a check runs, and not what it covers.
_MANNERS = frozenset(["--tb", "--reporter", "--timeout", "-timeout", "--maxfail", "--log-level", "-n", "-W"])
PREFIXES = ("corepack", "caffeinate", "stdbuf", "chronic", "unbuffer", "rtk")  # of another command
_SCRIPTS = (".sh", ".ps1", ".bat")
_WHOLE_CHECKS = ("check", "checks", "ci", "verify", "presubmit")  # as a script's name, all that CI runs
# These may be given a thing called "test", or show the log of a run elsewhere, and run no tests themselves.
_NO_RUNNERS = frozenset(
    """git gh glab jj hg svn curl wget ssh scp rsync tar zip unzip zcat man vim nano brew apt apt-get pip pip3
    psql mysql mongo mongosh sqlite3 createdb dropdb black isort prettier gofmt cloc aws az gcloud kubectl
    journalctl tmux screen""".split()  # noqa: SIM905
)
_CHORES = frozenset(["install", "sync", "logs", "fmt", "format", "-c", "-e"])
_WORD = pattern(r"[a-z0-9]+")


@lru_cache(maxsize=256)  # a command is seen when it starts, and again with its result
def classify(part: Simple) -> CheckCommand | None:
    """The check that a part of a command is, if it is one."""
    words, program = part.words, part.program
    if part.is_incidental or is_rehearsal(part):
        return None
    if " ".join(words[:2]) in _DEPLOYS:
        return CheckCommand("deploy", program)
    if program in _NO_RUNNERS and program not in ("kubectl", "gcloud"):
        return None
    family = _ECOSYSTEMS.get(program, program)
    family = program if family in ("other", "cloud") else family
    arguments = [
        word
        for before, word in pairwise(words)
        if word[:1] != "-" and before not in _VALUED and before not in _MANNERS
    ]
    if program in _PROGRAMS:
        return (
            None
            if arguments[:1] == ["format"]
            else CheckCommand(_PROGRAMS[program], family, _narrowing(arguments))
        )
    if program in ("python", "python3", "node", "bash", "sh") and ("-c" in words or "-e" in words):
        return None
    if program in ("docker", "podman", "docker-compose", "kubectl") and "build" not in arguments[:2]:
        return _in_container(words)
    if program in _ECOSYSTEMS:
        return _task(words, family, arguments)
    if program in _OTHER_RUNNERS and "test" in arguments[:2] and arguments[-1] == "test":
        return CheckCommand("tests", program)
    return _own_runner(part, arguments)


def _own_runner(part: Simple, arguments: list[str]) -> CheckCommand | None:
    """The check that a program of no known name is: a wrapper, a project's script, or its own tool."""
    words, program = part.words, part.program
    path = next((word for word in part.text.split() if word.endswith(program)), program).replace("\\", "/")
    is_script = program.endswith(_SCRIPTS) or ("/" in path and not path.startswith(("/", "~")))
    wraps = is_script or program in PREFIXES or words[1:2] in (["run"], ["exec"]) or "--" in words
    if wraps and (inner := _wrapped(words)):
        return inner
    if is_script and (check := _task(words, "any", [path, *arguments])):
        # A program that only has "deploy" in its name may as well look at one.
        is_plain = program.endswith(".sh") or program.partition(".")[0] == "deploy"
        return check if is_plain or check.kind != "deploy" else None
    if arguments[:1] == ["test"] or arguments[:2] == ["run", "test"]:
        return CheckCommand("tests", "any", _narrowing(arguments))
    return None


def _wrapped(words: list[str]) -> CheckCommand | None:
    """The check by the first known runner among the arguments."""
    for place, word in enumerate(words[1:12], 1):
        if word in _ECOSYSTEMS or word in _PROGRAMS:
            inner = Simple(words[place:], [], "", "")
            check = classify(inner)
            return check and replace(check, words=spelling(inner))
    return None


def may_run_tests(part: Simple, check: CheckCommand | None) -> bool:
    """Whether tests that the output shows can be the work of a part, which by its name is this `check`."""
    if part.is_incidental or part.program in _NO_RUNNERS or part.program in _PROGRAMS:
        return False
    if check:
        return check.kind != "deploy"
    return (part.program in ("bash", "sh") or _CHORES.isdisjoint(part.words[1:3])) and not is_rehearsal(part)


def spelling(part: Simple) -> str:
    """What is the same each time that a command is run, whatever launches it."""
    return " ".join(part.words)[:200]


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
    if arguments[:1] == ["node"]:  # `pnpm node --run test`
        arguments = arguments[1:]
    if not arguments and words[0] == "make":
        return CheckCommand("build", family)
    if not arguments:
        return CheckCommand("tests", family) if "--test" in words else None
    task, rest = arguments[0].rpartition("/")[2], scope + arguments[1:]
    if task in _PROGRAMS:
        return CheckCommand(_PROGRAMS[task], family, _narrowing(rest))
    if task in ("playwright", "cypress"):
        return CheckCommand("tests", family, (task, *_narrowing(rest))) if "test" in rest else None
    is_file = task.endswith((*_SCRIPTS, ".py"))
    names = _WORD.findall((task.rpartition(".")[0] if is_file else task).lower())
    if is_file or "/" in arguments[0]:
        if [name for name in names if name not in ("run", "all")] in ([name] for name in _WHOLE_CHECKS):
            return CheckCommand("tests", family, _narrowing(rest))
    elif names == ["ci"] and (family == "any" or "run" in words):  # `npm ci` only installs
        return CheckCommand("tests", family, _narrowing(rest))
    if sorted(names) in (["check", "type"], ["check", "types"]):
        names = ["typecheck"]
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
    if (passed.words, passed.folder) == (failed.words, failed.folder):
        return True  # whatever kind of check its output showed it to be
    families = {passed.family, failed.family}
    if passed.folder != failed.folder and passed.kind == failed.kind and _same_paths(passed, failed):
        return True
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


def _same_paths(passed: CheckCommand, failed: CheckCommand) -> bool:
    """Whether one check names the paths of the other, as seen from another folder."""
    ran = [absolute(word, passed.folder) for word in passed.scope] or [passed.folder]
    wanted = [absolute(word, failed.folder) for word in failed.scope]
    is_alike = passed.family == failed.family and bool(wanted)
    return is_alike and all(
        any(within(path.partition("::")[0], each) or path == each for each in ran) for path in wanted
    )
