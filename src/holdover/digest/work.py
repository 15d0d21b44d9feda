"""The part of the state that follows files, commands, commits and servers."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

from holdover.agents.values import absolute, remember
from holdover.digest import runs, shell
from holdover.digest.claims import Run, is_scratch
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

_COMMITTED = pattern(r"(?m)^\[(\S+|detached HEAD)(?: \(root-commit\))? ([0-9a-f]{7,40})\] (.*)")
_MESSAGE = pattern(
    r"""(?s)\s(?:-[a-z]*m|--message)[ =]?(?:"\$\(cat <<-?\s*\S+\n\s*([^\n]+)|"([^"\n]+)|'([^'\n]+))"""
)
_SWITCHED = pattern(r"(?m)^(?:Switched to (?:a new )?branch|Already on) '(.+)'")
_NEW_TAG = pattern(r"\[new tag\] +\S+ -> (\S+)")
_PULL_REQUEST = pattern(r"https://\S+/(?:pull|merge_requests)/\d+")


@lru_cache(maxsize=1)  # one command can hold many commits
def _message(command: str) -> str | None:
    found = _MESSAGE.search(command)
    return found[found.lastindex or 0] if found else None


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

    @property
    def kind(self) -> str:
        return self.checks[0].kind if self.checks else "command"

    def is_settled_by(self, check: CheckCommand, passed: bool | None) -> bool:
        if not self.checks:
            return bool(passed)
        return any(runs.covers(check, failed) for failed in self.checks)


@dataclass
class CommitMade:
    sha: str | None
    subject: str | None
    at: int
    time: float
    edits: int  # that led up to it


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

    # Commands.
    commands: dict[str, CommandRun] = field(default_factory=dict)  # by text
    last_runs: dict[str, Run] = field(default_factory=dict)  # the last of each kind
    failures: list[OpenFailure] = field(default_factory=list)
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
        return "/." not in path or self.in_project(path)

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
        status, output = data.get("exit"), data.get("output", "")
        self.clock += 1
        if data.get("declined"):
            self._declined(event.at)
            return
        self.last_command = max(self.last_command, event.at)
        self.produced.command(event, parts, self.cwd)
        located = self._located(event, parts)
        passed = self._checks(event, parts, located, time)
        self._list(event, parts, passed)
        if status is None and not output:
            return
        makes_repository = any(part.git()[:1] in (["init"], ["clone"]) for part in parts)
        for part, cwd in located:
            if part.program in ("git", "jj"):
                self._git_in(part, makes_repository, cwd, event, time)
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

    def _located(self, event: Event, parts: tuple[Simple, ...]) -> Located:
        cwd, found = event.data.get("cwd") or self.cwd, []
        for part in parts:
            if part.program == "cd" and len(part.words) == 2:
                cwd = absolute(part.words[1], cwd)
            found.append((part, cwd))
        return found

    def _git_in(
        self, git: Simple, makes_repository: bool, cwd: str | None, event: Event, time: float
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
            if not ours and (is_scratch(folder, self.cwd) or not any(within(p, folder) for p in self.edits)):
                return
        self._git(words, event, event.data.get("exit"), event.data.get("output", ""), time)
        self.branch = self.branch if ours else branch
        self._sweep(words, folder, event)

    def _sweep(self, words: list[str], folder: str | None, event: Event) -> None:
        """Note a command that takes edits away without naming their files."""
        verb, output = words[0], event.data.get("output", "")
        if verb == "stash":
            taken = words[1:2] not in (["list"], ["show"], ["drop"], ["clear"], ["pop"], ["apply"])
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

    def _checks(self, event: Event, parts: tuple[Simple, ...], located: Located, time: float) -> bool | None:
        """Note the checks in a command and what they settle. Returns whether it went well."""
        status, output = event.data.get("exit"), event.data.get("output", "")
        checks = {
            part: replace(check, folder=cwd or "") for part, cwd in located if (check := runs.classify(part))
        }
        acts = [part for part in parts if not part.is_incidental]
        if not checks:
            if acts and status is not None and not event.data.get("user"):
                self._plain_result(event, acts, status, output)
            return True if status == 0 else None
        results = runs.verdicts(parts, status, output)
        git = next((part for part in acts if part.program == "git"), None)
        by_git = acts[acts.index(git) :] if status and git and runs.failed_in_git(output) else []
        if by_git:
            # What `&&` put before git has passed. Of what comes after it nothing is known.
            results = runs.verdicts(parts[: parts.index(by_git[0]) + 1], 0, "")
        all_passed = all(results.get(part) for part in checks)
        if by_git and not all_passed:
            status = None
        failed = [part for part in checks if results.get(part) is False]
        # Of several checks in a row, the output tells which kind failed.
        in_tests = bool(failed) and runs.shows_failed_tests(output)
        blamed = [part for part in failed if (checks[part].kind == "tests") == in_tests] or failed
        if failed and not in_tests and acts[-1] not in checks and (status or not runs.shows_failure(output)):
            blamed = []  # it may as well have been what came after the checks
            self._plain_result(event, acts, 1, output)
        at_fault = set(blamed)
        for part, check in checks.items():
            passed = results.get(part)
            if passed is False and part not in at_fault:
                continue
            kind = "build" if check.kind == "lint" else check.kind
            self.last_runs[kind] = Run(kind, part.text, passed, event.at, time)
            if status is not None and kind == "tests":
                self.tested = self.clock
            # Piped output that shows no failure is enough to close one, though not to claim a pass.
            if passed is not None or (status is not None and part.after == "|"):
                self.failures = [each for each in self.failures if not each.is_settled_by(check, passed)]
        if by_git:
            self._plain_result(event, by_git, 1, output)
        elif blamed:
            self._fail(event, blamed, output, [checks[part] for part in blamed])
        if blamed:
            return False
        return True if all_passed else None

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

    def _fail(self, event: Event, parts: list[Simple], output: str, checks: list[CheckCommand]) -> None:
        """It replaces earlier failures with the same message, though only a deploy replaces a deploy."""
        command = " && ".join(part.text for part in parts)
        failure = OpenFailure(command[:200], runs.telling_line(output), event.at, self.clock, checks)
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
        acts = [part for part in acts if "/tmp/" not in part.text.replace("=/tmp/", "")]  # scratch work
        whole = " && ".join(part.text for part in acts)
        checks = {part.text for part in acts if runs.classify(part)}
        for text in [whole] if len(whole) <= SHORT_COMMAND else [part.text for part in acts]:
            if text and len(text) <= SHORT_COMMAND and "\n" not in text:
                count = 1
                if known := self.commands.pop(text, None):
                    count = known.count if known.at == event.at else known.count + 1
                is_check = bool(checks) if text == whole else text in checks
                result = "passed" if passed else "failed" if passed is False and text == whole else ""
                if event.data.get("exit") and text == whole and alone:
                    result = "failed"
                elif event.data.get("exit") is None:
                    result = "left running" if event.data.get("background") else "no result"
                remember(self.commands, text, CommandRun(result, event.at, self.clock, count, is_check), 40)

    def _git(self, words: list[str], event: Event, status: int | None, output: str, time: float) -> None:
        verb = words[0]
        if verb in ("commit", "cherry-pick", "revert"):
            made: list[tuple[str | None, str | None, str | None]] = _COMMITTED.findall(output)
            if not made and verb == "commit" and status == 0 and "nothing to commit" not in output:
                made = [(None, None, _message(event.text))]
            if made and "--amend" in words and self.commits and self.commits[-1].at != event.at:
                self.commits.pop()
            if made:
                earlier = [commit for commit in self.commits[-49:] if commit.at != event.at]
                self.commits = earlier + [
                    CommitMade(sha, subject, event.at, time, self.edits_since_commit)
                    for _, sha, subject in made
                ]
                self.committed, self.edits_since_commit, self.set_aside = self.clock, 0, None
                branch, _, _ = made[-1]
                if branch not in (None, "detached HEAD"):
                    self.branch = branch
        elif verb == "stash" and words[1:2] in (["pop"], ["apply"]):
            self.set_aside = self.set_aside if "Aborting" in output else None
        elif verb == "stash" and words[1:2] in (["drop"], ["clear"]):
            self.set_aside = Line(" ".join(["git", *words[:2]]), event.at) if self.set_aside else None
        elif "--continue" in words and status == 0:
            self.committed = self.clock
        elif verb == "push" and status == 0:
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
            if self.cwd and within(path := absolute(name, cwd), self.cwd):
                self.edit(path, at, time)
        verb, *names = part.git() or part.words or [""]
        if verb not in ("restore", "checkout", "rm", "mv") or "--cached" in names:
            return
        paths = [absolute(name, cwd) for name in names if not name.startswith("-")]
        edited = any(path in self.edits for path in paths)
        if (verb == "restore" and "--staged" not in names) or (
            verb == "checkout" and (edited or "--" in names)
        ):
            self.reverted = (self.reverted + paths)[-50:]
            self.swept = at if edited else self.swept
        elif verb == "rm":
            for path in paths:
                for each in shell.expand(path, self.edits):
                    self._remove(each, at, time)
        elif verb == "mv" and len(paths) > 1:
            into = len(paths) > 2 or "*" in paths[0] or names[-1].endswith(("/", "."))
            for path in paths[:-1]:
                self._move(path, paths[-1], at, time, into=into)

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
            name = named.rpartition("/")[2]
            if into:
                new = f"{target}/{name}{path[len(named) :]}"
            elif path == named and "." in target.rpartition("/")[2][1:]:
                new = target
            else:
                continue
            if self.in_project(new) and "$" not in new:
                self.moved.pop(new, None)
                remember(self.edits, new, replace(self.edits[path], removed=False), MOST_EDITS)
