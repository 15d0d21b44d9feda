"""Wiring the agents up."""

from __future__ import annotations

from collections.abc import Iterable

from holdover import agents
from holdover.api.context import Context
from holdover.reports import Diagnosis, Repair, WiringReport
from holdover.store import hook_notes
from holdover.store.repair.replace import repair
from holdover.wiring.doctor import diagnose
from holdover.wiring.installer import Installer
from holdover.wiring.program import check_lasting
from holdover.wiring.timer import Timer, timer


def install(context: Context, *names: str, dry_run: bool = False, timer: bool = False) -> WiringReport:
    chosen = [each for each in _installers(context, names) if names or each.is_present()]
    _ = context.config  # with a broken one the hooks would do nothing, so say it now
    check_lasting(context.env)
    done = [each.install(dry_run) for each in chosen]
    for each in done:
        if not (dry_run or each.error):
            hook_notes.note_home(context.places.data, agents.load(each.agent), context.env)
    return WiringReport(done + ([_timer_of(context).install(dry_run)] if timer else []), dry_run)


def uninstall(context: Context, *names: str, dry_run: bool = False) -> WiringReport:
    done, left = [], _installers(context, ())
    for each in _installers(context, names):
        left = [other for other in left if other.agent != each.agent]
        done.append(each.uninstall(dry_run, left if each.is_wired() else _installers(context, ())))
        if not dry_run:
            hook_notes.forget_home(context.places.data, agents.load(each.agent), context.env)
    done += [] if names else [_timer_of(context).uninstall(dry_run)]
    return WiringReport([each for each in done if names or each.files or each.error], dry_run)


def doctor(context: Context, *, send_test: bool = False) -> Diagnosis:
    return diagnose(_installers(context, ()), context.env, context.places, send_test)


def repair_store(context: Context) -> Repair:
    context.close()
    return repair(context.places.store)


def _timer_of(context: Context) -> Timer:
    return timer(context.env, context.places, context.pinned)


def _installers(context: Context, names: Iterable[str]) -> list[Installer]:
    return [
        Installer(name, context.env, context.places, context.pinned)
        for name in dict.fromkeys(names or agents.PACKAGES)
    ]
