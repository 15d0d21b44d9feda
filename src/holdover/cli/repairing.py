"""`holdover doctor --repair`."""

from __future__ import annotations

from holdover.api import Holdover
from holdover.cli import terminal


def repair(holdover: Holdover, as_json: bool) -> int:
    report = holdover.repair()
    if as_json:
        terminal.print_json(report)
    elif not report.copy:
        terminal.say("The store is not damaged. Nothing was changed.")
    else:
        terminal.say("The store is repaired.")
        terminal.say(
            f"  saved    sessions: {report.sessions}, memories: {report.memories}, skills: {report.skills}"
        )
        for label, lines in (("lost", report.lost or ["nothing"]), ("note", report.notes)):
            for line in lines:
                terminal.say(f"  {label:<8} {line}")
        terminal.say(f"  kept     {report.copy}\nThe next sync reads the agents' files again.")
    return 0
