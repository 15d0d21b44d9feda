"""Wiring the agents up. Every start-up loads this, so the work is imported late."""

from __future__ import annotations

from collections.abc import Iterable

from holdover import agents
from holdover.api.core import Core, explained
from holdover.model import Diagnosis, Repair, WiringReport
from holdover.wiring.installer import Installer
from holdover.wiring.timer import Timer


class Wiring(Core):
    def install(self, *names: str, dry_run: bool = False, timer: bool = False) -> WiringReport:
        """Wire up these agents, or all that are present. One that fails has an `error`; the rest go on.

        `timer` also has the system run `tick` every minute. It is reported as the agent "timer".
        """
        from holdover.wiring.program import check_lasting

        chosen = [each for each in self._installers(names) if names or each.is_present()]
        _ = self.config  # with a broken one the hooks would do nothing, so say it now
        check_lasting(self.env)
        done = [each.install(dry_run) for each in chosen]
        return WiringReport(done + ([self._timer().install(dry_run)] if timer else []), dry_run)

    def uninstall(self, *names: str, dry_run: bool = False) -> WiringReport:
        """Take out what `install` put in, for these agents, or for all and the timer. The store stays."""
        done, left = [], self._installers(())
        for each in self._installers(names):
            left = [other for other in left if other.agent != each.agent]
            done.append(each.uninstall(dry_run, left if each.is_wired() else self._installers(())))
        done += [] if names else [self._timer().uninstall(dry_run)]
        return WiringReport([each for each in done if names or each.files or each.error], dry_run)

    def doctor(self, *, send_test: bool = False) -> Diagnosis:
        """Examine the configuration, the store and every agent. Sync first for counts that are up to date.

        `send_test` sends each contact a message.
        """
        from holdover.wiring.doctor import diagnose

        return diagnose(self._installers(()), self.env, self.places, send_test)

    @explained
    def repair(self) -> Repair:
        """Save what a damaged store still holds into a new one, and keep the old file beside it.

        A store that is whole is left as it is. Sync afterwards, to read the agents' files again.
        """
        from holdover.store.repair.replace import repair

        self.close()
        return repair(self.places.store)

    def _timer(self) -> Timer:
        from holdover.wiring.timer import timer

        return timer(self.env, self.places, self._pinned)

    def _installers(self, names: Iterable[str]) -> list[Installer]:
        from holdover.wiring.installer import Installer

        return [
            Installer(name, self.env, self.places, self._pinned)
            for name in dict.fromkeys(names or agents.PACKAGES)
        ]
