"""Carrying out the reset policy: a warning, and then the reset. `policy` says when each is due."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from holdover.errors import HoldoverError
from holdover.find.present import Presenter, iso
from holdover.handoff import rules
from holdover.handoff.contacts import Runner
from holdover.handoff.flag_store import FlagStore
from holdover.handoff.policy import Planner, Turn
from holdover.reports import Reset
from holdover.store import sessions
from holdover.store.database import Database
from holdover.store.resets import note_reset, note_warning
from holdover.store.sessions import Stored
from holdover.store.viewer import UNRESTRICTED


@dataclass
class Services:
    """What a reset needs of the rest of Holdover. A session is named as `agent:id`."""

    planner: Callable[[], Planner]  # for this moment
    sync: Callable[[], object]
    keep: Callable[[str], object]  # draws a session's memories and skills
    notice: Callable[[str], str]  # the text that asks its agent to save what matters
    set_flag: Callable[[Stored], str | None]  # `just_reset`; returns why its command failed, if it did


class ResetEngine:
    """One pass over the sessions. `pinned` says that commands must be told Holdover's folder."""

    def __init__(
        self, db: Database, flag_store: FlagStore, env: Mapping[str, str], services: Services, *, pinned: bool
    ) -> None:
        self.db = db
        self.config = flag_store.config
        self.now = flag_store.now
        self.log = flag_store.log
        self.env = env
        self.services = services
        self.pinned = pinned
        self._flagged: set[tuple[str, str | None]] = set()  # by agent and chat: one flag does for each

    def run(self) -> list[Reset]:
        """Take every step that is due."""
        steps = []
        for planned in list(self.services.planner().turns()):
            turn = self._current_turn(planned.stored)
            if turn and not turn.warned:
                steps.append(self._warn(turn))
                turn = self._current_turn(planned.stored)
            if turn and turn.due <= self.now():
                steps.append(self._reset(turn))
        return steps

    def reset_by_hand(self, stored: Stored) -> None:
        """The user resets this session, so the policy has nothing more to do about it."""
        self._keep(stored)
        note_reset(self.db, stored, self.now())

    def due(self, stored: Stored) -> Reset | None:
        """The step that a live session is near, for an agent that takes it by itself."""
        planner = self.services.planner()
        turn = planner.turn(stored, live=True)
        if turn is None or planner.is_busy(turn.stored):
            return None
        return self._report(turn, reset=turn.due <= planner.now)

    def _current_turn(self, stored: Stored) -> Turn | None:
        """Judged anew before each step, since the commands of the last one may have taken minutes."""
        planner = self.services.planner()
        if fresh := sessions.by_number(self.db, UNRESTRICTED, stored.number):
            turn = planner.turn(fresh)
            if not (turn and planner.is_busy(fresh)):
                return turn
            self.log(f"policy: {_named(fresh)} is left alone: a command is still running", once=True)
        return None

    def _warn(self, turn: Turn) -> Reset:
        stored, error = turn.stored, None
        self.log(f"policy: {_named(stored)} is warned of its {turn.reason} reset at {iso(turn.due)}")
        note_warning(self.db, stored, turn.reason, turn.due, self.now())
        if command := rules.policy(self.config, stored.agent).notice_command:
            error = self._run_command("notice_command", command, stored, self.services.notice(_named(stored)))
            note_warning(
                self.db, stored, turn.reason, turn.due, self.now()
            )  # the notice itself is no prompt of the user's
        return self._report(turn, reset=False, error=error)

    def _reset(self, turn: Turn) -> Reset:
        """What fails is reported and not tried again, so that nobody is warned once a minute."""
        stored = turn.stored
        self.log(f"policy: {turn.reason} reset of {_named(stored)}")
        errors = [self._keep(stored)]
        if (whose := (stored.agent, stored.chat)) not in self._flagged:
            self._flagged.add(whose)
            errors.append(self.services.set_flag(stored))
        note_reset(self.db, stored, self.now())
        if command := rules.policy(self.config, stored.agent).command:
            errors.append(self._run_command("command", command, stored))
            note_reset(self.db, stored, self.now())
        return self._report(turn, reset=True, error="; ".join(filter(None, errors)) or None)

    def _run_command(self, key: str, argv: list[str], stored: Stored, stdin: str = "") -> str | None:
        about = {"SESSION": stored.id, "AGENT": stored.agent, "CHAT": stored.chat, "CWD": stored.cwd}
        env = {f"HOLDOVER_{name}": value or "" for name, value in about.items()}
        if self.pinned:
            env["HOLDOVER_HOME"] = self.config.places.data
        error = Runner(self.config.places, self.env).run(argv, stdin=stdin, env=env)
        outcome = f"failed: {error}" if error else "done"
        self.log(f"policy: {key} for {_named(stored)}: {outcome}")
        self.services.sync()
        return error and f"reset.{key}: {error}"

    def _keep(self, stored: Stored) -> str | None:
        """The session stays in the store, so a failure here loses nothing and stops nothing."""
        try:
            self.services.keep(_named(stored))
        except HoldoverError as error:
            self.log(f"could not keep {_named(stored)}: {error}")
            return f"could not keep it: {error}"
        self.log(f"kept {_named(stored)}")
        return None

    def _report(self, turn: Turn, *, reset: bool, error: str | None = None) -> Reset:
        session = Presenter(self.db, self.env).session(turn.stored)
        return Reset(session, "reset" if reset else "warning", turn.reason, iso(turn.due), error)


def _named(stored: Stored) -> str:
    return f"{stored.agent}:{stored.id}"
