"""One call of the hook: the payload in, the answer out, and a record of how it went."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import TYPE_CHECKING

from holdover import agents, config
from holdover.agents.hooks import ENDS, Answer, Moment, Payload, Wire
from holdover.config import Config
from holdover.errors import UsageError
from holdover.handoff import start
from holdover.hook import background, last_call, output, owed, quiet, told
from holdover.hook.clock import Clock, Late
from holdover.keep import due
from holdover.store import hook_notes

if TYPE_CHECKING:
    from holdover.hook.briefing import Briefing

MAX_PAYLOAD = 16 * 2**20
TOO_SLOW = "it could not answer within five seconds"
# What stops when this key of the settings cannot be read.
STOPPED = {
    "exclude": "nothing new is indexed",
    "flags": "flags wait",
    "team": "nothing is shared",
    "keep": "only the rules keep memories",
}


class Call:
    def __init__(self, agent: str, clock: Clock) -> None:
        self.agent = agent
        self.clock = clock
        self.env = dict(os.environ)
        self.places = config.places(self.env)
        self.event = "unknown"
        self.wants_sync = False
        self.may_index = True
        self.fault: str | None = None  # in the settings
        self.briefing: Briefing | None = None
        self.asked: tuple[Wire, Payload] | None = None  # for a briefing

    def run(self, begun: bytes) -> None:
        """`begun` is what has been read of the payload already."""
        if self.agent not in agents.PACKAGES:
            os.write(2, f"holdover hook: name the agent, one of {', '.join(agents.PACKAGES)}\n".encode())
            return
        self.clock.start(self._give_up)
        try:
            wire = agents.wire(self.agent)
            payload = self._payload(begun)
            notes = os.path.join(last_call.folder(self.places.data), self.agent)
            moment = wire.moment(payload, self.env, notes)
            moment = None if moment and moment.off else moment
            if moment:
                hook_notes.note_home(self.places.data, agents.load(self.agent), self.env)
            if moment and moment.session and (moment.window or moment.attended is not None):
                self._witness(moment)
            if moment and moment.unheard:
                owed.put_off(self.places.data, self.agent, moment)
                moment = None
            moment = moment and owed.taken_up(self.places.data, self.agent, moment)
            reply = self._reply(wire, payload, moment) if moment else None
            self.clock.stop()
            if reply:
                output.send(reply)
        except Late:
            self._fail(TOO_SLOW)
        except Exception as error:
            self.clock.stop()
            self._fail(last_call.describe(error))
        else:
            # A call that asks for nothing must not wipe out the record of one that failed.
            if moment and (moment.event != "prompt" or self.briefing):
                self._finish(self.fault)

    def _payload(self, begun: bytes) -> Payload:
        try:
            with self.clock.until(self.clock.limits.payload):
                payload = _read_json(begun)
        except Late:
            raise UsageError("no whole payload came on stdin in time") from None
        if not isinstance(payload, dict):
            raise UsageError("the payload is not a JSON object")
        return payload

    def _witness(self, moment: Moment) -> None:
        """Note what the agent's own files will not tell."""
        if moment.attended is not None:
            hook_notes.note_attendance(
                self.places.data, self.agent, moment.session, by_person=moment.attended
            )
        if not moment.window:
            return
        data, is_end = self.places.data, moment.event == "end"
        shown = hook_notes.session_in(data, self.agent, moment.window)
        if is_end and shown and shown != moment.session:  # the window has gone on to another already
            owed.note_successor(data, self.agent, shown, left=moment.session)
        else:
            hook_notes.note_window(data, self.agent, moment.window, None if is_end else moment.session)

    def _reply(self, wire: Wire, payload: Payload, moment: Moment) -> Payload | None:
        self.event = moment.event
        session = quiet.session_of(payload)  # a wire may know it by another id
        if (
            moment.start_may_lag
            and moment.event == "prompt"
            and not told.get(self.places.data, self.agent, session)
        ):
            return None  # its start has yet to answer, and both would tell the brief
        known = self._note_moment(session, moment)
        if moment.event == "prompt" and quiet.is_quiet(
            moment.prompt, moment.transcript, known, moment.context
        ):
            return None
        settings = config.usable(self.places)
        if settings.faults:
            self.fault = last_call.one_line(f"{self.places.config_file}: {'; '.join(settings.faults)}")
        self.may_index = "exclude" not in settings.unread
        is_boundary = moment.event != "prompt"
        has_flags = is_boundary and "flags" not in settings.unread
        flags = start.on_hook(self.agent, moment, settings, self.env) if has_flags else []
        self.wants_sync = is_boundary and bool(settings.section("team").get("auto"))
        if moment.event in ENDS:
            self.wants_sync = True
            due.add(self.places.data, self.agent, moment.session)
            return None
        inject = settings.section("inject")
        if moment.silent or (moment.headless and not inject.get("headless")):
            return None
        answer, warnings = None, self._warnings(settings) if is_boundary else []
        if inject.get("mode") != "off":
            from holdover.hook.briefing import Briefing  # late: no other moment needs the store
            from holdover.hook.look import Look

            self.briefing = Briefing(Look(self.agent, moment, settings, self.env, self.clock), known)
            self.briefing.flags = flags
            self.asked = wire, payload
            answer = self.briefing.answer()
            warnings += self.briefing.look.warnings
            told.put(self.places.data, self.agent, session, self.briefing.told)
        if answer:
            message = ("" if wire.shows_context else answer.message) or ("Holdover:" if warnings else "")
            return wire.reply(payload, replace(answer, message=output.line(message, warnings)))
        return wire.notice(output.line("Holdover:", warnings)) if warnings else None

    def _note_moment(self, session: str, moment: Moment) -> told.Told | None:
        """What the session had been told. A prompt ends its wait at once, or each would meet a failure."""
        data = self.places.data
        if moment.event in ENDS or moment.silent:
            return None
        if moment.start_may_lag and moment.event == "start":
            return told.Told(waiting=True)  # it is noted with the answer, which prompts can then go by
        if moment.event in ("start", "clear"):
            before = told.get(data, self.agent, moment.left) if moment.left else None
            left = before.left if before and before.waiting and before.left else moment.left  # cleared twice
            known: told.Told | None = told.Told(waiting=True, left=left)
        else:
            known = told.get(data, self.agent, session)
        if moment.event != "prompt" and not moment.prompt and known:
            told.put(data, self.agent, session, known)
        elif not known or known.waiting:
            told.put(data, self.agent, session, (known or told.Told())._replace(waiting=False))
        return known

    def _warnings(self, settings: Config) -> list[str]:
        """What the user has yet to hear of: mistakes in the settings, and a failure out of their sight."""
        warnings = []
        if self.fault:
            stopped = [words for key, words in STOPPED.items() if key in settings.unread]
            warnings.append(self.fault if self.fault.endswith("?") else f"{self.fault}.")
            if stopped:
                warnings.append(f"Until that is corrected, {' and '.join(stopped)}.")
        last = last_call.last_failure(self.places.data, self.agent)
        if last.get("unseen"):
            warnings.append(f"Its last work in the background failed: {last['error']}.")
        return warnings

    def _fail(self, reason: str) -> None:
        self.clock.stop()
        try:
            if self.asked and self.briefing and (flags := self.briefing.flags_alone()):
                wire, payload = self.asked  # they have fired, so no later start would be told
                output.send(wire.reply(payload, Answer(flags, output.complaint(reason))))
            else:
                output.complain(self.agent, reason)
        finally:
            self._finish(reason)

    def _finish(self, error: str | None) -> None:
        data = self.places.data
        # A session's end must not hide from `doctor` that its start failed.
        failed = last_call.last_failure(data, self.agent).get("event")
        if error or self.briefing or failed in (None, "unknown", self.event):
            last_call.record(data, self.agent, self.event, error)
        briefing_wants = self.briefing and (self.briefing.look.wants_sync or error == TOO_SLOW)
        if self.may_index and (self.wants_sync or briefing_wants):
            background.request(data, self.agent, self.event)

    def _give_up(self) -> None:
        try:
            self._fail(TOO_SLOW)
        finally:
            os._exit(0)


def _read_json(begun: bytes) -> object:
    """The value on stdin, as soon as it is whole: the other end may never be closed."""
    data, attempts = bytearray(), 8
    chunk = begun or os.read(0, 2**20)
    while chunk:
        data += chunk
        if len(data) > MAX_PAYLOAD:
            raise UsageError("the payload is larger than 16 MiB")
        if attempts and chunk.rstrip().endswith(b"}"):
            attempts -= 1
            if (value := quiet.parse(data)) is not None:
                return value
        chunk = os.read(0, 2**20)
    return quiet.parse(data)
