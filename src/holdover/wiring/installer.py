"""Making and undoing the changes that one agent declares."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from holdover import agents
from holdover.agents import setup, wired
from holdover.agents.base import Env
from holdover.agents.setup import ALLOWED_TOOLS, AllowRules, Change, Command, File, Server
from holdover.agents.setup.document import Document
from holdover.agents.setup.files import read
from holdover.config import Places
from holdover.errors import HoldoverError
from holdover.places import user_home
from holdover.reports import Advice, AgentChanges, FileChange, HookState, PartState
from holdover.wiring import saving, skills
from holdover.wiring.program import is_found, program
from holdover.wiring.saving import Receipts


class Installer:
    """`pinned` says that the hooks must be told Holdover's folder, since an agent may start without it."""

    def __init__(self, agent: str, env: Env, places: Places, pinned: bool) -> None:
        self.agent = agent
        self.env = env
        self.setup = setup.of(agent)
        self.command = Command(agent, program(), {"HOLDOVER_HOME": places.data} if pinned else {})
        self.receipts = Receipts(places.data)

    def folders(self) -> list[str]:
        return [folder for folder in self.setup.folders(self.env) if os.path.isdir(folder)]

    def is_present(self) -> bool:
        try:
            if self.folders():
                return True
        except OSError:
            return True  # something is there, and what is wrong with it is this agent's error alone
        return bool(shutil.which(agents.wire(self.agent).program, path=self.env.get("PATH", "")))

    def hooks(self) -> list[Change]:
        return self.setup.changes(self.env, self.command)

    def servers(self) -> list[Server]:
        return self.setup.servers(self.env, self.command)

    def _permissions(self) -> list[Change]:
        changes = self.setup.permissions(self.env)
        return [self._with_users_rules(each) if isinstance(each, AllowRules) else each for each in changes]

    def _with_users_rules(self, change: AllowRules) -> AllowRules:
        users = self.receipts.users_rules(change.path)
        if users is None:
            # The whole set is an install's, as on another machine that shares the file. A part is the user's.
            document = Document(change.path, read(change.path) if _mentions_us(change.path) else None)
            users = change.present(document) if change.missing(document) else []
        return replace(change, users=tuple(users))

    def _wanted_permissions(self) -> list[Change]:
        """None for a server of the user's own: its tools may do anything, whatever their names."""
        permissions = self._permissions()
        return [] if permissions and any(map(_is_users, self.servers())) else permissions

    def lacks_permissions(self) -> bool:
        return _state(self._wanted_permissions()) != "current"

    def _skills(self) -> list[File]:
        every = skills.files(self.agent, self.env).values()
        return [file for files in every for file in files if not skills.is_users(file.path)]

    def state(self) -> HookState:
        return _state(self.hooks())

    def server_state(self) -> PartState:
        if not (servers := self.servers()):
            return "missing"
        ours = [each for each in servers if not _is_users(each)]
        return _state(ours) if ours else "yours"

    def skill_states(self) -> dict[str, PartState]:
        ours = self._skills()
        return {
            name: _state(found) if (found := [file for file in files if file in ours]) else "yours"
            for name, files in skills.files(self.agent, self.env).items()
        }

    def obstacles(self) -> Iterator[Advice]:
        """What keeps the hooks from running: the agent's settings, or a command that the user reworded."""
        yield from self.setup.obstacles(self.env)
        for path in _by_file(self.hooks()):
            lines = wired.portable_lines(setup.settings(path), self.agent)
            for named in sorted({named for _, named in lines if not is_found(named, self.env)}):
                problem = f"your hook in {path} runs {named}, which is not on this machine"
                yield Advice(problem, f"make that a link to {self.command.program[0]}, or correct the hook")

    def kept(self) -> Iterator[Advice]:
        """What of the user's own stands where ours would."""
        fix = f"to use Holdover's, remove it and run `holdover install {self.agent}`"
        for server in self.servers():
            if _is_users(server):
                yield Advice(f"your own MCP server named holdover in {server.path} is kept", fix)
        for name, files in skills.files(self.agent, self.env).items():
            for file in files:
                if skills.is_users(file.path):
                    yield Advice(f"your own {name} skill in {os.path.dirname(file.path)} is kept", fix)

    def is_wired(self) -> bool:
        try:
            return self.state() != "missing"
        except (HoldoverError, OSError):
            return True  # for all that we can tell

    def needs(self, skill: str) -> bool:
        try:
            own = {os.path.realpath(file.path) for file in self._skills()}
        except OSError:
            return False
        return os.path.realpath(skill) in own and self.is_wired()

    def install(self, dry_run: bool) -> AgentChanges:
        return self._reported(lambda: self._install(dry_run))

    def uninstall(self, dry_run: bool, others: Sequence[Installer] = ()) -> AgentChanges:
        """A skill stays while one of the `others` needs it."""
        return self._reported(lambda: self._uninstall(dry_run, others))

    def _install(self, dry_run: bool) -> AgentChanges:
        permissions = self._wanted_permissions()
        files = _by_file([*self.hooks(), *self.servers(), *permissions, *self._skills()])
        documents = _changed([_made(path, read(path), changes) for path, changes in files.items()])
        if not dry_run:
            for document in documents:
                path, changes = document.path, files[document.path]
                if not _undone(path, document.original, changes).edits:
                    self.receipts.keep(path, _undone(path, document.text, changes).text, document.original)
            self._save(documents)
            for change in permissions:
                if isinstance(change, AllowRules):
                    self.receipts.keep_users_rules(change.path, change.users)
        advice = [*self.obstacles(), *self.kept(), *filter(None, [self.setup.limit])]
        steps = [f"{each.problem}: {each.fix}." for each in advice]
        guarded = self.setup.guarded_tools(self.env)
        allowed = [tool for tool in ALLOWED_TOOLS if permissions and tool not in guarded]
        return replace(self._report(documents, steps), allowed=allowed)

    def _uninstall(self, dry_run: bool, others: Sequence[Installer]) -> AgentChanges:
        documents = []
        spare = [file for file in self._skills() if not any(other.needs(file.path) for other in others)]
        permissions = self._permissions()
        for path, changes in reversed(
            _by_file([*self.hooks(), *self.servers(), *permissions, *spare]).items()
        ):
            if not _mentions_us(path):  # then it does not matter whether it can be parsed
                continue
            document = _undone(path, read(path), changes)
            if document.edits and not isinstance(changes[0], File):
                document.text = self.receipts.restore(path, document.text)
                if document.text is None and os.path.islink(path):
                    document.text = "{}\n"
            documents.append(document)
        documents = _changed(documents)
        if not dry_run:
            self._save(documents)
            for document in documents:
                self.receipts.discard(document.path)
            for change in permissions:
                self.receipts.discard_users_rules(change.path)
        return self._report(documents, [])

    def _save(self, documents: list[Document]) -> None:
        saving.save(documents, keep=[*self.setup.folders(self.env), user_home(self.env)])

    def _reported(self, work: Callable[[], AgentChanges]) -> AgentChanges:
        try:
            return work()
        except HoldoverError as error:
            return AgentChanges(self.agent, error=str(error))
        except OSError as error:
            return AgentChanges(self.agent, error=f"{error.filename}: {error.strerror}")

    def _report(self, documents: list[Document], steps: list[str]) -> AgentChanges:
        files = [FileChange(document.path, _action(document), document.edits) for document in documents]
        steps += [step for document in documents for step in document.steps]
        if documents and self.setup.reload:
            steps.append(self.setup.reload)
        return AgentChanges(self.agent, files, steps)


def _is_users(server: Server) -> bool:
    return server.is_users(Document(server.path, read(server.path)))


def _action(document: Document) -> Literal["create", "edit", "delete"]:
    if document.original is None:
        return "create"
    return "delete" if document.text is None else "edit"


def _by_file(changes: Sequence[Change]) -> dict[str, list[Change]]:
    """A file that is reached through two links counts once."""
    names: dict[str, str] = {}
    found: dict[str, list[Change]] = {}
    for change in changes:
        found.setdefault(names.setdefault(os.path.realpath(change.path), change.path), []).append(change)
    return found


def _state(changes: Sequence[Change]) -> HookState:
    texts = [(path, read(path), own) for path, own in _by_file(changes).items()]
    if not any(_made(*file).edits for file in texts):
        return "current"
    return "outdated" if any(_undone(*file).edits for file in texts) else "missing"


def _made(path: str, text: str | None, changes: list[Change]) -> Document:
    document = Document(path, text)
    for change in changes:
        change.make(document)
    return document


def _undone(path: str, text: str | None, changes: list[Change]) -> Document:
    document = Document(path, text)
    for change in reversed(changes):
        change.undo(document)
    return document


def _changed(documents: list[Document]) -> list[Document]:
    changed = [document for document in documents if document.text != document.original]
    for document in changed:
        saving.check_writable(document.path)
    return changed


def _mentions_us(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return any(b"holdover" in line.replace(b"\0", b"") for line in file)
