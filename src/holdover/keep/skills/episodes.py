"""Finding the workflows and the solved problems in a session's events.

Only where the commands speak for themselves: editing and testing, committing and looking around give none.
An unknown program's command is taken for a change, so a draft can still hold steps that only look.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from holdover.digest import outputs, scratch, shell
from holdover.digest.operations import Operation, operations
from holdover.keep.skills import quoting
from holdover.keep.skills.document import MAX_NAME
from holdover.keep.skills.recipe import MAX_EXTRAS, OPTION, Pitfall, Recipe, Step, code
from holdover.model import Event
from holdover.system.paths import within

LEAST_CALLS = 5
REACH = 30  # a success more tool calls than this after a failure says little of what fixed it
LONGEST_WORKFLOW = 100  # tool calls
LONGEST_REQUEST = 500  # characters; a longer prompt is a role or a brief, and asks for many things
MAX_STEPS = 12
MAX_FILES = 3
# Errors that are about the machine or the set-up, not about the code being written.
_SETUP_ERROR = re.compile(
    r"(?i)command not found|no module named|connection refused|could not connect|permission denied"
    r"|already (?:in use|allocated)|\bE(?:ADDRINUSE|CONNREFUSED|ACCES|RESOLVE|NOSPC)\b|no space left"
    r"|certificate|shared (?:object|librar)|not installed|executable (?:not found|doesn't exist)"
    r"|environment variable|(?:relation|database|role|column) \S+ does not exist|no such (?:table|column)"
    r"|out of memory|unsupported engine|requires (?:python|node|go)|version mismatch|lockfile"
)
_SETTINGS = re.compile(
    r"(?:^|[/\\])(?:\.[\w.-]+|Dockerfile[\w.]*|Makefile|[\w.-]+\.(?:toml|ya?ml|ini|cfg|conf|env|properties)"
    r"|(?:package|tsconfig[\w.]*)\.json|[\w.-]+\.config\.\w+|requirements[\w-]*\.txt|go\.mod)$"
)
_IDENTIFIER = re.compile(r"(?=[\w-]*\d)[\w-]{7,}|\b\d{4,}\b")
_ITEM = re.compile(r"\b[A-Za-z][\w-]{2,}[\d_][\w-]*")  # a name with a digit or an underscore
_SHIPPING = re.compile(r"deploy|publish|release")
STEM = 5  # letters that two forms of one word share, as "migrate" and "migrations" do


class Call:
    """A tool call. `ok` is None unless it is a command whose outcome is known."""

    def __init__(self, event: Event) -> None:
        self.event = event
        self.output: str = event.data.get("output") or ""
        self.operations: list[Operation] = []
        self.ok: bool | None = None
        self.remark = ""  # what the agent said next
        self.files = [event.text] if event.kind == "edit" and event.data.get("ok") is not False else []
        if event.kind == "command" and not any(map(event.data.get, ("declined", "stopped"))):
            parts, status = shell.split(event.text), event.data.get("exit")
            self.operations = operations(event.text)
            self.files = [name for part in parts for name in shell.files_changed(part)]
            self.ok = None if status is None else status == 0
            # A pipe or a later command can hide a failure.
            hidden = any(part.after != "&&" for part in parts[:-1]) and self.verbs("act", "check", "upkeep")
            if (
                self.ok
                and hidden
                and (outputs.shows_failure(self.output) or outputs.shows_failed_tests(self.output))
            ):
                self.ok = False

    def verbs(self, *roles: str) -> list[str]:
        return [each.verb for each in self.operations if each.role in roles]

    @property
    def main(self) -> Operation | None:
        order = ("act", "check", "routine", "upkeep", "look")
        return min(reversed(self.operations), key=lambda each: order.index(each.role), default=None)


class Finder:
    """`root` is the project's folder, and `session` the id that steps are cited with."""

    def __init__(self, root: str, session: str) -> None:
        self.root = root
        self.session = session

    def recipes(self, events: Iterable[Event]) -> Iterator[Recipe]:
        for request, calls in _tasks(events):
            workflow, fixes = self._workflow(request, calls), list(self._fixes(calls))
            fixing = {step.verb for fix in fixes for step in fix.steps}
            yield from [workflow] if workflow and not fixing.issuperset(workflow.topic) else fixes

    def _workflow(self, request: str, calls: list[Call]) -> Recipe | None:
        """Several different operations that were asked for, and that all came to a good end."""
        acting = [n for n, call in enumerate(calls) if call.verbs("act") and call.ok is not None]
        done = list(dict.fromkeys(verb for n in acting if calls[n].ok for verb in calls[n].verbs("act")))
        if len(calls) < LEAST_CALLS or len(done) < 2 or not calls[acting[-1]].ok:
            return None
        if acting[-1] - acting[0] > LONGEST_WORKFLOW:
            return None
        if not _is_asked_for(request, calls):
            return None  # chores on the way to something else
        edits_code = any(not _SETTINGS.search(name) for call in calls for name in call.files)
        start = max(acting[0] - REACH, 0)
        calls = calls[start : acting[-1] + REACH]
        first, last = acting[0] - start, acting[-1] - start
        pitfalls = [
            self._pitfall(calls[a : b + 1]) for a, b in _recoveries(calls) if self._teaches(calls[a : b + 1])
        ]
        after = [call for call in calls[last + 1 :] if self._confirms(call, done)]
        if len(done) < 3 and not (pitfalls or after or any(map(_SHIPPING.search, done))):
            return None
        chosen = [c for n, c in enumerate(calls) if c.ok and self._is_step(n, calls, first, last)]
        if edits_code:  # its tests were about that occasion's changes
            chosen = [call for call in chosen if not (call.main and call.main.role == "check")]
        steps = self._steps(chosen, calls[first:last])
        if len(steps) > MAX_STEPS:
            return None  # an exploration, not a procedure
        verbs = ", ".join(map(code, done[:4]))
        words = quoting.keywords(request)
        return Recipe(
            kind="workflow",
            name=_name(words if len(words) >= 2 else quoting.keywords(" ".join(done)) or ["workflow"]),
            when=f"Use when asked something like “{request}”. Runs {verbs}.",
            topic=done,
            at=calls[first].event.at,
            time=calls[last].event.time,
            steps=steps,
            pitfalls=list({each.error: each for each in pitfalls}.values())[:MAX_EXTRAS],
            verify=self._step(after[-1]) if after else None,
        )

    @staticmethod
    def _is_step(n: int, calls: list[Call], first: int, last: int) -> bool:
        call = calls[n]
        if call.verbs("act"):
            return True
        if call.verbs("check", "upkeep") or any(verb.startswith("git ") for verb in call.verbs("routine")):
            leading = n < first and not any(c.files or c.verbs("routine") for c in calls[n:first])
            pushing = n > last and "git push" in call.verbs("routine")
            return first < n < last or leading or pushing
        return _informs(calls, n, [c for c in calls[n : last + 1] if c.ok and c.verbs("act")])

    @staticmethod
    def _confirms(call: Call, done: list[str]) -> bool:
        programs = {"curl", "wget", "http", *(verb.split()[0] for verb in done)} - {"git"}
        looked = any(verb.split()[0] in programs for verb in call.verbs("look"))
        return bool(call.ok and (looked or call.verbs("check")))

    def _fixes(self, calls: list[Call]) -> Iterator[Recipe]:
        """A failure that took some work, and that was put right by something other than changing the code."""
        end = -1
        for start, stop in _recoveries(calls):
            span = calls[start : stop + 1]
            failed, passed = span[0], span[-1]
            if start < end or len(span) < LEAST_CALLS or not self._teaches(span):
                continue
            if self._is_an_experiment(passed) or _is_about_an_argument(failed):
                continue
            pitfall, remedies = replace(self._pitfall(span), remedy=[]), _remedies(span)
            words = quoting.keywords(pitfall.error)
            looks = [
                c for n, c in enumerate(span) if _informs(span, n, [r for r in remedies if r in span[n:]])
            ]
            edits = [call for call in span if any(map(_SETTINGS.search, call.files))]
            steps = self._steps([*looks, *remedies, passed], edits)
            if len(steps) == 1 and not _SETUP_ERROR.search(failed.output):
                continue  # the command alone does not show what put it right
            if words and len(steps) <= MAX_STEPS and _is_a_fix(span, explained=bool(pitfall.cause)):
                end = stop
                yield Recipe(
                    kind="fix",
                    name=_name(["fix", *dict.fromkeys([*quoting.keywords(pitfall.verb)[:2], *words])], 7),
                    when=f"Use when {code(pitfall.verb)} fails with {code(pitfall.error)}.",
                    topic=words,
                    at=failed.event.at,
                    time=passed.event.time,
                    steps=steps,
                    pitfalls=[pitfall],
                    verify=None,
                )

    def _is_an_experiment(self, call: Call) -> bool:
        """What went wrong in a temporary folder will not go wrong in the project."""
        folder = call.event.data.get("cwd") or self.root
        return scratch.is_temporary(folder) and not within(folder, self.root)

    def _teaches(self, span: list[Call]) -> bool:
        """Not a mistake in the code being written, and not a failure that went away by itself."""
        failed, passed = span[0], span[-1]
        files = [name for call in span for name in call.files]
        if not quoting.error(failed.output):
            return False
        if not all(map(_SETTINGS.search, files)) and not _SETUP_ERROR.search(failed.output):
            return False
        return bool(files or _remedies(span) or self._step(failed).command != self._step(passed).command)

    def _pitfall(self, span: list[Call]) -> Pitfall:
        failed = self._step(span[0])
        remedy = [shell.outline(self._step(call).command) for call in _remedies(span)][-3:]
        error = quoting.error(span[0].output)
        causes = (quoting.cause(call.remark, error) for call in reversed(span))
        return Pitfall(failed.verb, failed.cite, error, remedy, next(filter(None, causes), ""))

    def _steps(self, commands: list[Call], edits: list[Call]) -> list[Step]:
        """In order, with a repeated operation once. Edits are named if they are few."""
        files = {self._relative(name): call for call in reversed(edits) for name in call.files}
        steps = {call.event.at: self._step(call) for call in commands}
        if 0 < len(files) <= MAX_FILES:
            at = min(call.event.at for call in files.values())
            steps.setdefault(at, Step("edit", f"{self.session}#{at}", files=sorted(files)))
        kept: dict[str, Step] = {}
        for _, step in sorted(steps.items()):
            kept.setdefault(_IDENTIFIER.sub("", step.command), step)
        return list(kept.values())

    def _step(self, call: Call) -> Step:
        event = call.event
        command = quoting.command(event.text, self.root)
        moved = event.text.lstrip().startswith("cd ") and not command.startswith("cd ")
        folder = "" if moved else self._relative(event.data.get("cwd") or self.root)
        return Step(call.main.verb if call.main else "", f"{self.session}#{event.at}", command, folder)

    def _relative(self, path: str) -> str:
        rest = path.removeprefix(self.root)
        return rest[1:] if path != rest and rest[:1] in "/\\" else path


def _tasks(events: Iterable[Event]) -> Iterator[tuple[str, list[Call]]]:
    """Each request with its tool calls. A prompt that names nothing, such as a go-ahead, starts none.

    The request is empty where no one sentence stands for the prompt.
    """
    request = ""
    calls: list[Call] = []
    for event in events:
        if event.kind == "prompt" and not event.data.get("sub"):
            if not event.data.get("mid_turn") and (asked := quoting.request(event.text)):
                yield request, calls
                request, calls = asked if len(event.text) <= LONGEST_REQUEST else "", []
        elif event.kind in ("command", "edit", "tool") and not event.data.get("sub"):
            calls.append(Call(event))
        elif event.kind == "reply" and calls and not event.data.get("sub"):
            calls[-1].remark = calls[-1].remark or event.text
    yield request, calls


def _is_asked_for(request: str, calls: list[Call]) -> bool:
    """Whether the request is about something that these calls changed. A workflow is found by it."""
    # An unknown program's command counts as an act, but one that prints JSON was run to be read.
    changes = [call for call in calls if call.ok and "--json" not in call.event.text.split()]
    verbs = [verb for call in changes for verb in call.verbs("act")]
    words = quoting.keywords(request)
    if request and verbs and _SHIPPING.search(" ".join([*words, *verbs])):
        return True
    if any(name in call.event.text for name in _ITEM.findall(request) for call in changes):
        return False  # about one item, which the next request will not name
    asked = {word[:STEM] for word in words if len(word) > 3}
    return any(word[:STEM] in asked for word in quoting.keywords(" ".join(verbs)))


def _is_about_an_argument(failed: Call) -> bool:
    """Whether the error repeats a number or quotes a name that the command was given on that occasion."""
    error = quoting.error(failed.output)
    named = re.findall(r"[\w.-]*\d(?:[\w.-]*\w)?", error) + re.findall(r"""["'`](\w[^\s"'`]*)["'`]""", error)
    given = {word for part in shell.split(failed.event.text) for word in part.words[1:]}
    return bool(given.intersection(named)) and not _SETUP_ERROR.search(failed.output)


def _recoveries(calls: list[Call]) -> Iterator[tuple[int, int]]:
    """The first of a run of failures of an operation, and its next success."""
    failing: dict[str, int] = {}
    found = []
    for n, call in enumerate(calls):
        if call.ok is False and call.main and n - failing.get(call.main.verb, -REACH - 1) > REACH:
            failing[call.main.verb] = n
        for verb in {each.verb for each in call.operations} if call.ok else ():
            if (start := failing.pop(verb, None)) is not None and n - start <= REACH:
                found.append((start, n))
    return iter(sorted(found))


def _remedies(span: list[Call]) -> list[Call]:
    syncing = {"git pull", "git fetch", "git rebase"}
    return [c for c in span[1:-1] if c.ok and (c.verbs("act", "upkeep") or syncing & set(c.verbs("routine")))]


def _is_a_fix(span: list[Call], *, explained: bool) -> bool:
    """Whether the steps would show someone else how to get past the failure."""
    failed, passed = span[0], span[-1]
    assert failed.main
    files = [name for call in span for name in call.files]
    acts = [verb for call in _remedies(span) for verb in call.verbs("act")]
    upkeep = [verb for call in _remedies(span) for verb in call.verbs("upkeep")]
    if acts or failed.main.role == "look":
        return bool(acts)
    if _launch(failed) != _launch(passed):
        return True
    if not all(map(_SETTINGS.search, files)):  # moving files about is then part of changing the code
        return any(" " in verb for verb in upkeep)
    options = set(OPTION.findall(passed.event.text)) - set(OPTION.findall(failed.event.text))
    # What an edit changed is not on record, so it needs the agent's word on the cause.
    return bool(upkeep or (files and explained) or (options and failed.main.role in ("act", "upkeep")))


def _informs(calls: list[Call], n: int, later: list[Call]) -> bool:
    """Whether call `n` is a look that was the first to print an identifier that a later call needed."""
    looks = calls[n].verbs("look")
    if not (calls[n].ok and looks) or looks[0].startswith("git "):
        return False
    needed = {word for call in later for word in _IDENTIFIER.findall(call.event.text)}
    printed = (word for word in needed if word in calls[n].output)
    return any(all(word not in c.output and word not in c.event.text for c in calls[:n]) for word in printed)


def _launch(call: Call) -> list[str]:
    """What stands before the program of a command's main operation: variables, or a tool that starts it."""
    assert call.main
    program = call.main.verb.split()[0]
    for part in shell.split(call.event.text):
        words = part.text.split()
        names = [word.rpartition("/")[2] for word in words]
        if program in names:
            before = words[: names.index(program) + 1]
            return [word for word in before if word not in ("env", "time", "timeout") and not word.isdigit()]
    return []


def _name(words: list[str], most: int = 5) -> str:
    most += len(words) > most and words[most - 1] in ("no", "not", "cannot")
    return "-".join(words[:most])[: MAX_NAME - 4].rstrip("-")
