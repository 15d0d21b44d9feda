"""The part of the state that follows files, commands, commits and servers."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from holdover.agents.values import absolute, remember
from holdover.digest import committing, outputs, runs, scratch, shell
from holdover.digest.claims import Run
from holdover.digest.runs import CheckCommand
from holdover.digest.services import Produced
from holdover.digest.shell import Simple
from holdover.lazy import pattern
from holdover.model import Event, Line
from holdover.system.paths import within

Located = list[tuple[Simple, str | None]]  # each part of a command, with the folder that it runs in

SHORT_COMMAND = 120
MOST_EDITS = 5000
_PROBES = ("-", "--help", "--version", "version")  # a last word that shows a command to be a one-off

_COMMITTING = frozenset(["commit", "cherry-pick", "revert"])
_SWITCHED = pattern(r"(?m)^(?:Switched to (?:a new )?branch|Already on) '(.+)'")
_NEW_TAG = pattern(r"\[new tag\] +\S+ -> (\S+)")
_PULL_REQUEST = pattern(r"https://\S+/(?:pull|merge_requests)/\d+")


@dataclass
class FileEdit:
    """The last change to a file, and the `count` of them all."""

    at: int
    time: float
    removed: bool
    clock: int
    count: int


@dataclass
class Checksums:
    """Of a file before its first edit, which came at `clock`, and now."""

    original: int
    current: int
    clock: int


@dataclass
class FileRead:
    clock: int
    count: int


@dataclass
class CommandRun:
    """The last run of a command, and the `count` of them all. `result` is as the brief words it."""

    result: str
    at: int
    clock: int
    count: int
    is_check: bool


@dataclass
class OpenFailure:
    """A command that failed and has not been seen to work since. `checks` are those in it that failed."""

    command: str
    detail: str
    at: int
    clock: int
    checks: list[CheckCommand]
    false_start: bool = False  # it never got to the code
    lacked_file: bool = False

    @property
    def kind(self) -> str:
        return self.checks[0].kind if self.checks else "command"

    def is_settled_by(self, check: CheckCommand, passed: bool | None, edited: int) -> bool:
        """Whether a later check overtakes it. `edited` is the clock at the last edit."""
        if not self.checks:
            return bool(passed)
        if any(runs.covers(check, failed) for failed in self.checks):
            return True
        first = self.checks[0]
        if self.false_start:
            return _run_kind(check) == _run_kind(first) != "deploy"
        # Only the folder was wrong, if the same check passes further in with nothing changed.
        is_same = (check.kind, check.family, check.scope) == (first.kind, first.family, first.scope)
        unchanged = self.lacked_file and edited < self.clock and first.kind != "deploy"
        return bool(passed) and is_same and unchanged and within(check.folder, first.folder)


@dataclass
class BeforeStash:
    """How the checks stood when edits were stashed. What runs until they are back runs on other code."""

    failures: list[OpenFailure]
    last_runs: dict[str, Run]
    tested: int
    edited: int


def _run_kind(check: CheckCommand) -> Literal["tests", "build", "deploy"]:
    return "build" if check.kind == "lint" else check.kind


def _stashes(words: list[str]) -> bool:
    """Whether these arguments of git put edits in the stash."""
    others = (["list"], ["show"], ["drop"], ["clear"], ["pop"], ["apply"])
    return words[:1] == ["stash"] and words[1:2] not in others


def _status(event: Event) -> int | None:
    """A command that `ended` with no recorded status counts as 0, and its output decides the rest."""
    data = event.data
    if data.get("stopped"):
        return None
    status: int | None = data.get("exit", 0 if data.get("ended") else None)
    return status


@dataclass
class CommitMade:
    sha: str | None
    subject: str | None
    at: int
    time: float
    edits: int  # that led up to it
    folder: str | None = None


@dataclass
class PullRequest:
    at: int
    title: str | None


@dataclass
class Work:
    """`clock` counts files used and commands run, to tell what is recent. An `at` is an event's number."""

    cwd: str | None
    clock: int = 0
    branch: str | None = None
    produced: Produced = field(default_factory=Produced)

    # Files, by path.
    edits: dict[str, FileEdit] = field(default_factory=dict)
    checksums: dict[str, Checksums] = field(default_factory=dict)
    reads: dict[str, FileRead] = field(default_factory=dict)
    reverted: list[str] = field(default_factory=list)
    moved: dict[str, int] = field(default_factory=dict)  # edited files, by their old path: at
    messages: dict[str, int] = field(default_factory=dict)  # files that held a commit's or a PR's text: at

    # Commands.
    commands: dict[str, CommandRun] = field(default_factory=dict)  # by text
    last_runs: dict[str, Run] = field(default_factory=dict)  # the last of each kind
    failures: list[OpenFailure] = field(default_factory=list)
    before_stash: BeforeStash | None = None
    last_command: int = 0  # at
    worked: int = 0  # the last command other than a check that succeeded: at

    # Git.
    commits: list[CommitMade] = field(default_factory=list)
    edits_since_commit: int = 0
    pushed_at: int = 0
    pull_requests: dict[str, PullRequest] = field(default_factory=dict)  # by address
    tags: dict[str, int] = field(default_factory=dict)  # that were pushed: at
    set_aside: Line | None = None  # a command that took uncommitted edits away
    swept: int = 0  # the last command that may have done so: at

    # The clock when each last happened.
    edited: int = 0
    tested: int = 0
    committed: int = 0
    pushed: int = 0

    def in_project(self, path: str) -> bool:
        return not self.cwd or within(path, self.cwd)

    def is_work(self, path: str) -> bool:
        """An agent's own plans and notes, in hidden folders outside the project, are no part of the work."""
        return ("/." not in path and "\\." not in path) or self.in_project(path)

    def is_throwaway(self, path: str) -> bool:
        return path in self.messages or scratch.is_throwaway(path, self.cwd)

    def is_as_committed(self, path: str) -> bool:
        """Whether a file was put back as it was, with no commit of its changed form in between."""
        first_edit = self.checksums[path].clock if path in self.checksums else self.clock
        return path in self.reverted and first_edit >= self.committed

    def read(self, path: str) -> None:
        self.clock += 1
        count = self.reads.pop(path).count if path in self.reads else 0
        remember(self.reads, path, FileRead(self.clock, count + 1), 80)

    def edit(
        self, path: str, at: int, time: float, *, removed: bool = False, sums: tuple[int, int] | None = None
    ) -> None:
        """`sums` are checksums of the file before and after, where the agent records enough to tell."""
        self.clock = self.edited = self.clock + 1
        self.edits_since_commit += 1
        self.reverted = [other for other in self.reverted if other != path]
        self.moved.pop(path, None)
        if sums:
            before, after = sums
            known = self.checksums.get(path)
            if path not in self.edits:
                remember(self.checksums, path, Checksums(before, after, self.clock))
            elif known and before == known.current:  # nothing else has changed it in between
                known.current = after
                if after == known.original:
                    self.reverted.append(path)
        count = self.edits[path].count if path in self.edits else 0
        remember(self.edits, path, FileEdit(at, time, removed, self.clock, count + 1), MOST_EDITS)

    def command(self, event: Event, time: float) -> None:
        """Take in a command: once when it starts, and again as its result comes."""
        data, parts = event.data, shell.split(event.text)
        status, output = _status(event), data.get("output", "")
        self.clock += 1
        if data.get("declined"):
            self._declined(event.at)
            return
        self.last_command = max(self.last_command, event.at)
        self.produced.command(event, parts, self.cwd)
        located = shell.located(parts, data.get("cwd") or self.cwd)
        passed = self._checks(event, self._past_stash(located) if "stash" in event.text else located, time)
        self._list(event, parts, passed)
        if status is None and not output:
            return
        makes_repository = any(part.git()[:1] in (["init"], ["clone"]) for part in parts)
        made = None
        for part, cwd in located:
            if part.program in ("git", "gh", "glab"):
                for name in scratch.message_files(part):
                    self._drop_message(absolute(name, cwd), event.at)
            if part.program in ("git", "jj"):
                if made is None and not _COMMITTING.isdisjoint((part.git() or part.jj())[:1]):
                    made = committing.commits(parts, event.text, status, output, sure="exit" in data)
                self._git_in(part, makes_repository, cwd, event, time, made or [])
            elif part.words[1:3] in (["pr", "create"], ["mr", "create"]) and (
                url := _PULL_REQUEST.search(output)
            ):
                title = next((b for a, b in pairwise(part.words) if a in ("--title", "-t")), None)
                remember(self.pull_requests, url[0], PullRequest(event.at, title), 3)
                self.pushed, self.pushed_at = self.clock, event.at
            if status == 0:
                self._files(part, cwd, event.at, time)

    def _declined(self, at: int) -> None:
        """The command never ran after all."""
        self.commands = {text: run for text, run in self.commands.items() if run.at != at or run.count > 1}
        self.last_runs = {kind: run for kind, run in self.last_runs.items() if run.at != at}
        self.produced.jobs = [job for job in self.produced.jobs if job.at != at]

    def _drop_message(self, path: str, at: int) -> None:
        """A file turns out to have held only the text of a commit or a pull request."""
        remember(self.messages, path, at, 20)
        if (edit := self.edits.pop(path, None)) and edit.clock == self.edited:
            self.edited = max((other.clock for other in self.edits.values()), default=0)

    def _past_stash(self, located: Located) -> Located:
        """The parts of a command after it brought stashed edits back. Checks without those are forgotten."""
        start = 0
        for number, (part, _) in enumerate(located):
            words, before = part.git(), self.before_stash
            if before and before.edited != self.edited:
                before = self.before_stash = None  # the work went on without them
            if _stashes(words) and not before:
                failures = [failure for failure in self.failures if failure.checks]
                self.before_stash = BeforeStash(failures, dict(self.last_runs), self.tested, self.edited)
            elif before and words[:2] in (["stash", "pop"], ["stash", "apply"]):
                self.failures, self.last_runs, self.tested = before.failures, before.last_runs, before.tested
                self.before_stash, start = None, number + 1
        return located[start:]

    def _git_in(
        self,
        git: Simple,
        makes_repository: bool,
        cwd: str | None,
        event: Event,
        time: float,
        made: list[committing.Made],
    ) -> None:
        """Git counts in the session's folder and wherever else it edited, but not in a scratch repository."""
        words = git.git() or git.jj()
        if not words or "--dry-run" in words or (words[0] in ("push", "clean") and "-n" in words):
            return
        folder = absolute(git.words[2], cwd) if git.words[1] == "-C" else cwd
        branch, ours = self.branch, True
        if folder and self.cwd:
            if "$" in folder and makes_repository:
                return
            ours = within(folder, self.cwd) or within(self.cwd, folder)
            if not ours and (
                scratch.is_scratch(folder, self.cwd) or not any(within(p, folder) for p in self.edits)
            ):
                return
        if words[0] not in _COMMITTING:
            self._git(words, event)
        elif made:
            self._commit(made, "--amend" in words, None if ours else folder, event.at, time)
        elif "--continue" in words and _status(event) == 0:
            self.committed = self.clock
        self.branch = self.branch if ours else branch
        self._sweep(words, folder, event)

    def _sweep(self, words: list[str], folder: str | None, event: Event) -> None:
        """Note a command that takes edits away without naming their files."""
        verb, output = words[0], event.data.get("output", "")
        if verb == "stash":
            taken = _stashes(words)
        elif verb in ("reset", "switch") or (verb == "checkout" and "-f" in words):
            taken = not {"--hard", "-f", "--discard-changes"}.isdisjoint(words)
        elif verb == "checkout" or (verb == "restore" and ("--staged" not in words or "--worktree" in words)):
            named = [absolute(word, folder) for word in words[1:] if not word.startswith("-")]
            taken = any(path != name and within(path, name) for name in named for path in self.edits)
            taken = taken and "-b" not in words and "Switched to" not in output
        else:
            self.swept = event.at if verb == "clean" else self.swept
            return
        if taken and "No local changes" not in output:
            self.swept = event.at
            if self.edited > self.committed:
                shown = words[:3] if words[1:2] == ["--"] else words[:2]
                self.set_aside = Line(" ".join(["git", *shown]), event.at)

    def _find_checks(self, located: Located, output: str) -> dict[Simple, CheckCommand]:
        """The checks in a command: by their names, by having failed before, or by a test runner's output."""
        checks = {}
        failing = {(c.words, c.folder): c for failure in self.failures for c in failure.checks}
        for part, cwd in located:
            if check := runs.classify(part):
                checks[part] = replace(check, folder=cwd or "", words=check.words or runs.spelling(part))
            elif failing and (check := failing.get((runs.spelling(part), cwd or ""))):
                checks[part] = check
        if not output or any(check.kind == "tests" for check in checks.values()):
            return checks
        runners = [(part, cwd) for part, cwd in located if runs.may_run_tests(part, checks.get(part))]
        if len(runners) > 1:
            runners = [(part, cwd) for part, cwd in runners if part not in checks]
        if len(runners) != 1 or any(
            part.program in ("gh", "glab") or shell.files_printed(part) for part, _ in located
        ):
            return checks  # it cannot be told whose output it is
        if outputs.shows_tests(output):
            part, cwd = runners[0]
            if part in checks:
                checks[part] = replace(checks[part], kind="tests", also_builds=True)
            else:
                scope = (part.program, *(word for word in part.words[1:20] if "/" in word or "." in word))
                checks[part] = CheckCommand("tests", "any", scope, cwd or "", runs.spelling(part))
        return checks

    def _checks(self, event: Event, located: Located, time: float) -> bool | None:
        """Note the checks in a command and what they settle. Returns whether it went well."""
        status, output, sure = _status(event), event.data.get("output", ""), "exit" in event.data
        acts = [part for part, _ in located if not part.is_incidental]
        checks = self._find_checks(located, output) if acts else {}
        if not checks:
            if acts and status is not None and not event.data.get("user"):
                self._plain_result(event, acts, status, output)
            return True if status == 0 and sure else None
        parts = [part for part, _ in located]
        results = outputs.verdicts(parts, status, output, sure=sure)
        git = next((part for part in acts if part.program == "git"), None)
        by_git = acts[acts.index(git) :] if status and git and outputs.failed_in_git(output) else []
        if by_git:
            # What `&&` put before git has passed. Of what comes after it nothing is known.
            results = outputs.verdicts(parts[: parts.index(by_git[0]) + 1], 0, "")
        all_passed = all(results.get(part) for part in checks)
        if by_git and not all_passed:
            status = None
        failed = [part for part in checks if results.get(part) is False]
        # Of several checks in a row, the output tells which failed, or which kind.
        in_tests = bool(failed) and outputs.shows_failed_tests(output)
        false_start = bool(failed) and outputs.shows_false_start(status, output)
        missing = outputs.missing_program(output) if false_start else None
        blamed = [part for part in failed if part.program == missing]
        if failed and not blamed:
            blamed = [part for part in failed if (checks[part].kind == "tests") == in_tests] or failed
            if not in_tests and acts[-1] not in checks and (status or not outputs.shows_failure(output)):
                blamed = []  # it may as well have been what came after the checks
                self._plain_result(event, acts, 1, output)
        at_fault = set(blamed)
        for part, check in checks.items():
            passed = results.get(part)
            if passed is False and part not in at_fault:
                continue
            # Piped output that shows no failure is enough to close one, though not to claim a pass.
            if passed is not None or (status is not None and (part.after == "|" or not sure)):
                self._settle(check, passed, false_start=false_start and not passed)
            kind = _run_kind(check)
            self.last_runs[kind] = Run(kind, part.text, passed, event.at, time)
            if check.also_builds:
                self.last_runs["build"] = Run("build", part.text, passed, event.at, time)
            if status is not None and kind == "tests":
                self.tested = self.clock
        if by_git:
            self._plain_result(event, by_git, 1, output)
        elif blamed:
            self._fail(event, blamed, output, [checks[part] for part in blamed], false_start=false_start)
        if blamed:
            return False
        return True if all_passed else None

    def _settle(self, check: CheckCommand, passed: bool | None, *, false_start: bool) -> None:
        """A check that never got to the code says nothing of one that did."""
        settled = [
            failure
            for failure in self.failures
            if failure.is_settled_by(check, passed, self.edited) and (failure.false_start or not false_start)
        ]
        if settled:
            self.failures = [failure for failure in self.failures if failure not in settled]
            over = {failure.at for failure in settled} - {failure.at for failure in self.failures}
            self.last_runs = {
                kind: run for kind, run in self.last_runs.items() if run.passed or run.at not in over
            }

    def _plain_result(self, event: Event, acts: list[Simple], status: int, output: str) -> None:
        """Any other failed command is open only until the agent gets something else to work."""
        if all(
            part.program == "git"
            and part.git()[:1] not in (["push"], ["commit"], ["merge"], ["rebase"], ["pull"])
            for part in acts
        ):
            return
        if event.at < self.worked:
            return  # calls made side by side end in any order
        self.worked = self.worked if status else event.at
        self.failures = [failure for failure in self.failures if failure.checks]
        if status and not event.data.get("sub"):
            self._fail(event, acts, output, [])

    def _fail(
        self,
        event: Event,
        parts: list[Simple],
        output: str,
        checks: list[CheckCommand],
        *,
        false_start: bool = False,
    ) -> None:
        """It replaces earlier failures with the same message, though only a deploy replaces a deploy."""
        command = " && ".join(part.text for part in parts)
        failure = OpenFailure(command[:200], outputs.telling_line(output), event.at, self.clock, checks)
        failure.false_start, failure.lacked_file = false_start, outputs.shows_missing_file(output)
        others = [
            other
            for other in self.failures
            if not other.detail
            or other.detail != failure.detail
            or (other.kind == "deploy" and failure.kind != "deploy")
        ]
        self.failures = [*others[-4:], failure]

    def _list(self, event: Event, parts: tuple[Simple, ...], passed: bool | None) -> None:
        acts = [
            p
            for p in parts
            if not p.is_incidental and p.program not in ("git", "gh") and p.words[-1] not in _PROBES
        ]
        if not acts or ("stash" in event.text and any(part.git()[:1] == ["stash"] for part in parts)):
            return  # beside a stash it ran on other code than the session's
        # A failure is theirs only if nothing else in the command could have caused it.
        alone = len(acts) == sum(not p.is_incidental for p in parts) and all(
            p.after == "&&" for p in parts[parts.index(acts[-1]) : -1]
        )
        acts = [part for part in acts if not scratch.works_on_temporary(part.text)]
        whole = " && ".join(part.text for part in acts)
        checks = {part.text for part in acts if runs.classify(part)}
        for text in [whole] if len(whole) <= SHORT_COMMAND else [part.text for part in acts]:
            if text and len(text) <= SHORT_COMMAND and "\n" not in text:
                count = 1
                if known := self.commands.pop(text, None):
                    count = known.count if known.at == event.at else known.count + 1
                is_check = bool(checks) if text == whole else text in checks
                result = "passed" if passed else "failed" if passed is False and text == whole else ""
                if _status(event) and text == whole and alone:
                    result = "failed"
                elif _status(event) is None:
                    result = "left running" if event.data.get("background") else "no result"
                remember(self.commands, text, CommandRun(result, event.at, self.clock, count, is_check), 40)

    def _commit(
        self, made: list[committing.Made], amends: bool, folder: str | None, at: int, time: float
    ) -> None:
        """`made` is all that the command committed. `folder` is set for a repository elsewhere."""
        known = [commit for commit in self.commits if commit.at == at]
        if [commit.sha for commit in known] != [commit.sha for commit in made[-50:]]:
            earlier = [commit for commit in self.commits[-49:] if commit.at != at]
            here = [commit for commit in earlier if commit.folder == folder]
            if amends and here and not known:
                earlier.remove(here[-1])
                made[0].subject = made[0].subject or here[-1].subject
            edits = self.edits_since_commit
            self.commits = earlier + [
                CommitMade(m.sha, m.subject, at, time, edits, folder) for m in made[-50:]
            ]
        self.committed, self.edits_since_commit, self.set_aside = self.clock, 0, None
        if made[-1].branch not in (None, "detached HEAD"):
            self.branch = made[-1].branch

    def _git(self, words: list[str], event: Event) -> None:
        verb, status, output = words[0], _status(event), event.data.get("output", "")
        if verb == "stash" and words[1:2] in (["pop"], ["apply"]):
            self.set_aside = self.set_aside if "Aborting" in output else None
        elif verb == "stash" and words[1:2] in (["drop"], ["clear"]):
            self.set_aside = Line(" ".join(["git", *words[:2]]), event.at) if self.set_aside else None
        elif "--continue" in words and status == 0:
            self.committed = self.clock
        elif verb == "push" and (status == 0 or committing.shows_push(output)):
            failed = "failed to push" in output or "fatal: " in output  # a pipe hides its status
            if failed or "--delete" in words or "-d" in words or words[-1].startswith(":"):
                return
            self.pushed, self.pushed_at = self.clock, event.at
            for tag in _NEW_TAG.findall(output) if "[new tag]" in output else ():
                remember(self.tags, tag, event.at, 3)
        elif verb in ("checkout", "switch") and (switched := _SWITCHED.findall(output)):
            self.branch = switched[-1]

    def _files(self, part: Simple, cwd: str | None, at: int, time: float) -> None:
        for name in shell.files_printed(part):
            self.read(absolute(name, cwd))
        for name in shell.files_changed(part):
            if self.cwd and within(path := absolute(name, cwd), self.cwd) and not self.is_throwaway(path):
                self.edit(path, at, time)
        verb, *names = part.git() or part.words or [""]
        if verb not in ("restore", "checkout", "rm", "mv") or "--cached" in names:
            return
        by_git = part.program == "git" and {"-n", "--dry-run"}.isdisjoint(names)
        if part.words[:2] == ["git", "-C"]:
            cwd = absolute(part.words[2], cwd)
        paths = [absolute(name, cwd) for name in names if not name.startswith("-")]
        edited = any(path in self.edits for path in paths)
        if (verb == "restore" and "--staged" not in names) or (
            verb == "checkout" and (edited or "--" in names)
        ):
            self.reverted = (self.reverted + paths)[-50:]
            self.swept = at if edited else self.swept
        elif verb == "rm":
            for path in paths:
                if by_git and "-r" not in names and "-rf" not in names:
                    self._track(path, at, time)
                for each in shell.expand(path, self.edits):
                    self._remove(each, at, time)
        elif verb == "mv" and len(paths) > 1:
            into = len(paths) > 2 or "*" in paths[0] or names[-1].endswith(("/", "."))
            for path in paths[:-1]:
                is_new = by_git and not any(within(edited, path) for edited in self.edits)
                if is_new:
                    self._track(path, at, time)
                self._move(path, paths[-1], at, time, into=into)
                if is_new and not into and paths[-1] not in self.edits:
                    self._track(paths[-1], at, time)  # a folder, or a file with no extension

    def _track(self, path: str, at: int, time: float) -> None:
        """Git moves or removes a file: a change to commit, whether or not the session has edited it."""
        if self.in_project(path) and not any(sign in path for sign in "$*?{"):
            self.edit(path, at, time)

    def _remove(self, gone: str, at: int, time: float) -> list[tuple[str, str]]:
        """Mark the edited files at or below `gone`. Returns each with the path that `gone` stands for."""
        start, star, end = gone.partition("*")
        found = []
        for path in [path for path in self.edits if path.startswith(start) and not self.edits[path].removed]:
            named = start + path[len(start) :].partition("/")[0] if star else gone
            if named.endswith(end) and within(path, named):
                self.edits[path] = replace(self.edits[path], at=at, time=time, removed=True)
                found.append((path, named))
        self.reads = {path: seen for path, seen in self.reads.items() if not within(path, gone)}
        return found

    def _move(self, source: str, target: str, at: int, time: float, *, into: bool) -> None:
        """Follow edited files to their new place, where the command alone shows whether that is a folder."""
        for path, named in self._remove(source, at, time):
            remember(self.moved, path, at)
            name = named.replace("\\", "/").rpartition("/")[2]
            if into:
                new = absolute(name + path[len(named) :], target)
            elif path == named and "." in target.replace("\\", "/").rpartition("/")[2][1:]:
                new = target
            else:
                continue
            if self.in_project(new) and "$" not in new:
                self.moved.pop(new, None)
                remember(self.edits, new, replace(self.edits[path], removed=False), MOST_EDITS)
