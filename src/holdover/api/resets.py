"""Manual resets and the reset policy. Every start-up loads this, so the work is imported late."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from threading import Event

from holdover import agents
from holdover.api.core import Path, explained
from holdover.api.handoff import Handoff
from holdover.api.history import History
from holdover.api.memories import Memories
from holdover.config.rules import BadValue, duration
from holdover.errors import HoldoverError, UsageError
from holdover.find import choose
from holdover.find.present import Presenter, iso
from holdover.handoff.policy import Planner, Turn
from holdover.model import Flag, Reset
from holdover.store import sessions
from holdover.store.sessions import Stored


class Resets(History, Memories, Handoff):
    @explained
    def reset(self, session: str | None = None, *, delay: float | str = 0, cwd: Path | None = None) -> Flag:
        """Prepare a reset: set `just_reset`, notify, and keep the session. The reset itself is the agent's.

        `session` is by default the caller's own, or else the project's latest. `delay`, in seconds or as
        "2m", is how soon the reset is announced to come.
        """
        from holdover.handoff.flagfile import Audience
        from holdover.handoff.policy import note_reset
        from holdover.handoff.rules import JUST_RESET

        seconds, stored = _seconds(delay), self._to_reset(session, cwd)
        # A session that was only guessed at must not keep the flag from the agent that was meant.
        whose = (stored.agent, stored.chat) if session and stored else self._setter()
        flag = self._set(replace(self._draft(JUST_RESET, Audience(None, *whose), cwd), delay=seconds))
        if stored:
            self._keep_before_reset(stored)
            note_reset(self._db, stored, self._now())
        return flag

    @explained
    def reset_command(self, session: str | None = None, *, cwd: Path | None = None) -> str | None:
        """What to type into the agent of the session that `reset` would keep. None if that is not known."""
        stored = self._to_reset(session, cwd)
        agent = stored.agent if stored else self._setter()[0]
        return agents.of_session(agent).reset_command if agent else None

    @explained
    def reset_due(self, session: str) -> Reset | None:
        """Whether the policy calls for this session's reset now, or for the warning. It acts on neither."""
        planner = self._planner()
        turn = planner.turn(sessions.find(self._db, session), live=True)
        if turn is None or planner.is_busy(turn.stored):
            return None
        return self._told(turn, reset=turn.due <= planner.now)

    @explained
    def tick(self) -> list[Reset]:
        """Apply the reset policy once, and retry what waits in the outbox. Returns the steps that it took.

        While a policy is on, it syncs first. If another process is applying it, this one leaves it to that.
        """
        from holdover.handoff.lock import exclusive

        steps: list[Reset] = []
        with exclusive(self.places.data, "tick", 0) as mine:
            if mine and self._planner().since:
                self.sync()
                flagged: set[tuple[str, str | None]] = set()
                for turn in list(self._planner().turns()):
                    steps += self._apply(turn.stored, flagged)
        dispatch = self._dispatch()
        dispatch.board.claim(lambda _: False)  # takes away the stale flags
        dispatch.drain()
        self._see_to_retries(dispatch)
        return steps

    def watch(
        self,
        on_step: Callable[[Reset], object] | None = None,
        *,
        on_error: Callable[[HoldoverError], object] | None = None,
        stop: Event | None = None,
    ) -> None:
        """Keep ticking until `stop` is set, and hand each step to `on_step`. A changed configuration counts.

        With `on_error`, a tick that fails does not end it. The same failure is reported once.
        """
        from holdover.handoff.rules import pause

        wait = stop.wait if stop else time.sleep
        trouble, seconds = None, pause(self.config)
        while not (stop and stop.is_set()):
            try:
                seconds = pause(self.config)
                for step in self.tick():
                    if on_step:
                        on_step(step)
                trouble = None
            except HoldoverError as error:
                if on_error is None:
                    raise
                if str(error) != trouble:
                    on_error(error)
                trouble = str(error)
            self.close()
            vars(self).pop("config", None)
            wait(seconds)

    def _apply(self, stored: Stored, flagged: set[tuple[str, str | None]]) -> list[Reset]:
        steps = []
        turn = self._current_turn(stored)
        if turn and not turn.warned:
            steps.append(self._warn(turn))
            turn = self._current_turn(stored)
        if turn and turn.due <= self._now():
            steps.append(self._end(turn, flagged))
        return steps

    def _current_turn(self, stored: Stored) -> Turn | None:
        """Judged anew before each step, since the commands of the last one may have taken minutes."""
        planner = self._planner()
        for fresh in sessions.where(self._db, "number = ?", stored.number):
            turn = planner.turn(fresh)
            if not (turn and planner.is_busy(fresh)):
                return turn
            self._board().log(f"policy: {_named(fresh)} is left alone: a command is still running", once=True)
        return None

    def _warn(self, turn: Turn) -> Reset:
        from holdover.handoff import rules
        from holdover.handoff.policy import note_warning

        stored, error = turn.stored, None
        self._board().log(f"policy: {_named(stored)} is warned of its {turn.reason} reset at {iso(turn.due)}")
        note_warning(self._db, turn, self._now())
        if command := rules.policy(self.config, stored.agent).notice_command:
            error = self._command("notice_command", command, stored, self.notice(_named(stored)))
            note_warning(self._db, turn, self._now())  # the notice itself is no prompt of the user's
        return self._told(turn, reset=False, error=error)

    def _end(self, turn: Turn, flagged: set[tuple[str, str | None]]) -> Reset:
        """What fails is reported and not tried again, so that nobody is warned once a minute."""
        from holdover.handoff import rules
        from holdover.handoff.flagfile import Audience
        from holdover.handoff.policy import note_reset

        stored, board, errors = turn.stored, self._board(), []
        board.log(f"policy: {turn.reason} reset of {_named(stored)}")
        errors.append(self._keep_before_reset(stored))
        if (whose := (stored.agent, stored.chat)) not in flagged:
            flagged.add(whose)
            flag = self._draft(rules.JUST_RESET, Audience(None, *whose), stored.cwd)
            dispatch = self._dispatch()
            errors.append(dispatch.post(flag))
            self._see_to_retries(dispatch)
        note_reset(self._db, stored, self._now())
        if command := rules.policy(self.config, stored.agent).command:
            errors.append(self._command("command", command, stored))
            note_reset(self._db, stored, self._now())
        return self._told(turn, reset=True, error="; ".join(filter(None, errors)) or None)

    def _command(self, key: str, argv: list[str], stored: Stored, stdin: str = "") -> str | None:
        from holdover.handoff.programs import Runner

        about = {"SESSION": stored.id, "AGENT": stored.agent, "CHAT": stored.chat, "CWD": stored.cwd}
        env = {f"HOLDOVER_{name}": value or "" for name, value in about.items()}
        if self._pinned:
            env["HOLDOVER_HOME"] = self.places.data
        error = Runner(self.places, self.env).run(argv, stdin=stdin, env=env)
        self._board().log(f"policy: {key} for {_named(stored)}: {f'failed: {error}' if error else 'done'}")
        self.sync()
        return error and f"reset.{key}: {error}"

    def _keep_before_reset(self, stored: Stored) -> str | None:
        """The session stays in the store, so a failure here loses nothing and stops nothing."""
        try:
            self.keep(_named(stored))
        except HoldoverError as error:
            self._board().log(f"could not keep {_named(stored)}: {error}")
            return f"could not keep it: {error}"
        self._board().log(f"kept {_named(stored)}")
        return None

    def _to_reset(self, session: str | None, cwd: Path | None) -> Stored | None:
        if session:
            return sessions.find(self._db, session)
        if own := self._own_session():
            return own
        choice = choose.choose(self._db, self._project(cwd), self._scope(None, ()))
        return choice.session if choice.outcome == "found" else None

    def _planner(self) -> Planner:
        from holdover.handoff.policy import Planner

        return Planner(Presenter(self._db, self.env), self.config, self._now())

    def _told(self, turn: Turn, *, reset: bool, error: str | None = None) -> Reset:
        session = Presenter(self._db, self.env).session(turn.stored)
        return Reset(session, "reset" if reset else "warning", turn.reason, iso(turn.due), error)


def _named(stored: Stored) -> str:
    return f"{stored.agent}:{stored.id}"


def _seconds(delay: float | str) -> float:
    from holdover.handoff.flagfile import MAX_DELAY

    try:
        seconds = duration(delay, "") if isinstance(delay, str) else delay
    except BadValue:
        seconds = None
    if seconds is None or not 0 <= seconds <= MAX_DELAY:
        raise UsageError(f'{delay!r} is not a delay: write a duration such as "90s" or "2m", up to "7d"')
    return seconds
