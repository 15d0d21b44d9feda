"""What a context that is just beginning is told."""

from __future__ import annotations

import os
import time

from holdover import faults
from holdover.agents.hooks import Answer
from holdover.brief import for_agent, handover
from holdover.brief.loops import Loops
from holdover.brief.notes import on_arrival
from holdover.find.choose import Choice, around
from holdover.hook import correcting, nearing
from holdover.hook.look import Look
from holdover.hook.told import Told
from holdover.keep import due, notice, reminder
from holdover.keep.recall import Recalled
from holdover.keep.scope import MemoryScope, present
from holdover.model import Loop
from holdover.store import drift, imported, loops, memories, notes, sessions, threads
from holdover.store.sessions import Stored

MAX_AGE = 7 * 86400


class Briefing:
    """`known` is what the session had been told before this call, and `told` what it has been after it."""

    def __init__(self, look: Look, known: Told | None) -> None:
        self.look = look
        self.moment = look.moment
        self.inject = look.config.section("inject")
        self.known = known
        self.told = known or Told()
        self.flags: list[str] = []

    def answer(self) -> Answer | None:
        look, moment = self.look, self.moment
        cwd = moment.cwd or os.getcwd()
        if moment.event in ("start", "clear") and not moment.chat:
            handed = handover.claim(look.config.places.data, look.agent, cwd)
            if handed is not None:
                self.told = Told()
                if not handed:
                    return Answer(reminder.at_a_start(None).wrapped(), "")
                return Answer(reminder.before_a_handover(handed), "Holdover: handed over the brief.")
        with look.opened(cwd):
            text = self._at_prompt() if moment.event == "prompt" else self._at_boundary()
            text = self._with_known_error(text)
            text = self._with_advice(for_agent.with_flags(text, self.flags))
        if text is None:
            return None
        if text.thread:
            self.told = self.told._replace(threads=(*self.told.threads, text.thread))
        return Answer(text.wrapped(self.inject.get("budget"), cited=look.cited), text.message)

    def flags_alone(self) -> str | None:
        """What can still be told when `answer` has failed."""
        text = for_agent.with_flags(None, self.flags)
        return text.wrapped() if text else None

    def _with_known_error(self, text: for_agent.Text | None) -> for_agent.Text | None:
        look, prompt = self.look, self.moment.prompt
        if for_agent.TAG in prompt[:100] or not faults.find(prompt):
            return text
        from holdover.hook import prompting

        known = prompting.known_error(look)
        if known is None or (name := f"{known.error.session}#{known.error.at}") in self.told.errors:
            return text
        self.told = self.told._replace(errors=(*self.told.errors[-100:], name))
        return for_agent.with_known_error(text, known)

    def _with_advice(self, text: for_agent.Text | None) -> for_agent.Text | None:
        """When to call `remember`. A resumed context has been told, and not every session is kept."""
        look, moment = self.look, self.moment
        is_excluded = look.config.excludes(look.project.asked, look.project.real, look.project.root)
        if moment.headless or is_excluded or moment.event == "resume":
            return text
        if moment.event != "prompt":
            return reminder.at_a_start(text)
        if for_agent.TAG in moment.prompt[:100] or not correcting.is_likely(moment.prompt):
            return text
        scope = MemoryScope(look.store, look.config, look.project, moment.chat)
        return reminder.at_a_prompt(text, scope, moment.prompt)

    def _at_boundary(self) -> for_agent.Text | None:
        look, moment = self.look, self.moment
        choice, text = look.choose(look.wanted), None
        if moment.event == "start" and look.config.is_owner(moment.chat):
            look.warnings += [
                f"The latest sessions of {agent} {fault}, so briefs may miss work; see `holdover doctor`."
                for agent, fault in drift.drifted(look.store).items()
            ]
        if moment.event == "compacted":
            self.told = Told()
        elif moment.event == "resume":
            self.told = self.told._replace(waiting=choice is None)
        # The memories are the real store's, even after a fallback, and they are read lazily.
        recalled = Recalled(MemoryScope(look.store, look.config, look.project, moment.chat))
        if choice and choice.session:
            text = self._tell(choice, choice.session)
            recalled.check_session(look.db, choice.session)
            for stored in filter(None, (choice.session, choice.passed_over)):
                self._keep_if_missed(stored)
        recalled.bear_on(moment.prompt)
        if moment.prompt and self.told.waiting:
            text = self._at_first_prompt(choice) or text
        text = for_agent.with_gaps(text, look.gaps)
        return text if moment.event == "resume" else recalled.added_to(text)  # that context has them already

    def _at_prompt(self) -> for_agent.Text | None:
        from holdover.hook import prompting

        look = self.look
        is_first = self.known.waiting if self.known else not prompting.has_begun(look)
        if is_first:
            return for_agent.with_gaps(self._at_first_prompt(look.choose(look.wanted)), look.gaps)
        return prompting.at_later_prompt(look, self.told) or self._ask_for_a_note()

    def _ask_for_a_note(self) -> for_agent.Text | None:
        look, moment = self.look, self.moment
        signs = nearing.new_signs(moment.prompt, moment.transcript, self.told.heeded, moment.context)
        if not signs:
            return None
        self.told = self.told._replace(heeded=(*self.told.heeded, *signs))
        scope = MemoryScope(look.store, look.config, look.project, moment.chat)
        known = [present(look.store, row) for row in scope.rows(memories.ACTIVE)]
        proposed = [present(look.store, row) for row in scope.rows(memories.PROPOSED)]
        return notice.request(nearing.in_words(signs[0]), known, proposed)

    def _at_first_prompt(self, likeliest: Choice | None) -> for_agent.Text | None:
        from holdover.hook import prompting

        self.told = self.told._replace(waiting=prompting.is_greeting(self.moment.prompt))
        return None if self.told.waiting else prompting.at_first_prompt(self.look, self.told, likeliest)

    def _tell(self, choice: Choice, stored: Stored) -> for_agent.Text | None:
        look, is_always = self.look, self.inject.get("mode") == "always"
        if self.moment.event == "compacted":
            return for_agent.after_compaction(look.unchecked(stored))
        if self.moment.event == "resume":
            return for_agent.changes(look.checked(choice, stored))
        if self.moment.prompts_follow and not is_always:
            return for_agent.open_threads(self._open_threads([stored, *choice.threads]))
        if own_window := self._of_this_window():
            choice, stored = around(look.db, look.wanted.candidates, own_window), own_window
        if is_always:
            return for_agent.whole(look.checked(choice, stored))
        session = look.presenter().session(stored)
        if session.status == "active" and not look.is_left(stored):
            return for_agent.mention(session, stored.ended, f"It is still running in {stored.agent}.")
        whose = on_arrival(arrival) if (arrival := imported.get(look.db, stored.number)) else ""
        if self._is_too_old(stored):
            return for_agent.mention(session, stored.ended, f"{whose} It is too old to be briefed unasked.")
        if self._is_dismissed(stored):
            return for_agent.mention(session, stored.ended, f"{whose} The user has marked it done.")
        inputs = look.checked(choice, stored)
        return for_agent.finished(inputs, whose) or for_agent.whole(inputs)

    def _is_too_old(self, stored: Stored) -> bool:
        most = self.inject.get("max_age", MAX_AGE)
        if most is None or time.time() - stored.ended <= most:
            return False
        members = threads.members(self.look.db, self.look.wanted.candidates.viewer, stored)
        return not notes.of_sessions(self.look.db, members)  # a note never goes stale by the clock

    def _is_dismissed(self, stored: Stored) -> bool:
        return loops.filed(self.look.db, stored)[0] == "dismissed"

    def _of_this_window(self) -> Stored | None:
        """After a clear: where the work that this window had stands."""
        db, viewer = self.look.db, self.look.wanted.candidates.viewer
        left = sessions.by_id(db, viewer, self.look.agent, self.told.left) if self.told.left else None
        if not left or left.ending == "empty" or threads.weight(db, left) != "work":
            return None
        return threads.head(db, viewer, left)

    def _open_threads(self, heads: list[Stored]) -> list[Loop]:
        look = self.look
        heads = [each for each in heads if not self._is_too_old(each) and not self._is_dismissed(each)]
        with Loops(
            look.presenter(), look.config, look.wanted.candidates.viewer, look.limits.git_wait
        ) as every:
            return [loop for each in heads if (loop := every.of(each))]

    def _keep_if_missed(self, stored: Stored) -> None:
        """An agent that is killed calls no hook at its end."""
        look = self.look
        if self.moment.event == "resume" or stored.ending == "empty" or not memories.is_due(look.db, stored):
            return
        if stored.headless and not self.inject.get("headless"):
            return
        if self.moment.event == "start" and look.presenter().session(stored).status == "active":
            return
        try:
            due.add(look.config.places.data, stored.agent, stored.id)
        except OSError:
            return  # it stays due, for a start that can write
        look.wants_sync = True
