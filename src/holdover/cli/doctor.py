"""Say what was found and read of each agent, whether its hook works, and what to fix. Exits 1 if anything."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from holdover.api import Holdover
from holdover.brief.wording import plural
from holdover.cli import terminal
from holdover.cli.repairing import repair
from holdover.cli.syncing import catch_up
from holdover.errors import HoldoverError
from holdover.model import Advice, AgentHealth, Diagnosis

EXAMPLES = ("holdover doctor", "holdover doctor --json", "holdover doctor --repair")
_STATES = {
    "yours": "your own",
    "current": "installed",
    "outdated": "out of date",
    "missing": "not installed",
    "unknown": "unknown",
}


def configure(parser: ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--send-test", action="store_true", help="send each contact a test message")
    either.add_argument(
        "--repair", action="store_true", help="save what a damaged store holds into a new one"
    )


def run(holdover: Holdover, arguments: Namespace) -> int:
    if arguments.repair:
        return repair(holdover, arguments.json)
    failure = None
    try:
        catch_up(holdover)
    except HoldoverError as error:
        failure = Advice(f"indexing failed: {error}", "correct that, then run `holdover sync`")
    diagnosis = holdover.doctor(send_test=arguments.send_test)
    if failure and not diagnosis.problems:
        diagnosis = replace(diagnosis, ok=False, problems=[failure])
    if arguments.json:
        terminal.print_json(diagnosis)
    else:
        _show(diagnosis)
    return int(not diagnosis.ok)


def _show(diagnosis: Diagnosis) -> None:
    print(terminal.styled(f"holdover {diagnosis.version}", "bold"))
    terminal.say(f"  config   {diagnosis.config}\n  store    {diagnosis.store}")
    for contact in diagnosis.contacts:
        state = "cannot be used" if contact.problem else "test sent" if contact.sent else "looks right"
        terminal.say(f"  contact  {contact.name}: {state}")
    _advise("problem", "red", diagnosis.problems)
    absent = []
    for health in diagnosis.agents:
        if health.found or health.sessions or health.problems:
            _show_agent(health)
        else:
            absent.append(health.agent)
    count = len(diagnosis.problems) + sum(len(health.problems) for health in diagnosis.agents)
    print()
    if absent:
        terminal.say(f"Not found: {', '.join(absent)}.")
    terminal.say(f"{plural(count, 'problem')} to fix." if count else "Nothing to fix.")


def _show_agent(health: AgentHealth) -> None:
    print("\n" + terminal.styled(health.agent, "bold"))
    terminal.say(f"  found    {', '.join(health.folders) or ('on PATH' if health.found else 'no')}")
    if health.sessions is not None:
        terminal.say(f"  read     {plural(health.sessions, 'session')}")
    facts = [_STATES[health.hook]]
    if health.trusted is not None:
        facts.append("trusted" if health.trusted else "not trusted")
    if health.hook in ("current", "outdated"):
        facts.append(f"last fired {health.fired_at}" if health.fired_at else "has not fired yet")
    terminal.say(f"  hook     {', '.join(facts)}")
    if health.found:
        skills = ", ".join(f"{name} ({_STATES[state]})" for name, state in health.skills.items())
        terminal.say(f"  mcp      {_STATES[health.mcp]}\n  skills   {skills}")
    _advise("problem", "red", health.problems)
    _advise("note", "yellow", health.notes)


def _advise(label: str, style: str, advice: list[Advice]) -> None:
    for each in advice:
        print("  " + terminal.styled(f"{label:<8} {each.problem}", style))
        terminal.say(f"{'':<11}{'Fix: ' * (label == 'problem')}{each.fix}")
