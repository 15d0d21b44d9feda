"""Wiring the agents up, and checking on that: `install`, `uninstall`, `doctor` and `hook`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from holdover import agents
from holdover.api import Holdover
from holdover.brief.wording import plural
from holdover.cli import terminal, welcome
from holdover.cli.command import Command
from holdover.cli.syncing import catch_up
from holdover.errors import HoldoverError
from holdover.reports import Advice, AgentHealth, Diagnosis, FileChange, ModelUse, WiringReport
from holdover.wiring import model_offer
from holdover.wiring.doctor import NO_AGENT

_DONE = {"create": "created", "edit": "edited", "delete": "deleted"}
_STATES = {
    "plugin": "from the plugin",
    "yours": "your own",
    "current": "installed",
    "outdated": "out of date",
    "missing": "not installed",
    "unknown": "unknown",
}


def _configure_install(parser: ArgumentParser) -> None:
    _add_agents(parser)
    parser.add_argument("--timer", action="store_true", help="also run `holdover tick` every minute")


def _add_agents(parser: ArgumentParser) -> None:
    names = ", ".join(agents.PACKAGES)
    parser.add_argument("agents", metavar="AGENT", nargs="*", help=f"{names}; by default, all that are here")
    parser.add_argument("--dry-run", action="store_true", help="show the changes, and make none")


def _run_install(holdover: Holdover, arguments: Namespace) -> int:
    report = holdover.install(*arguments.agents, dry_run=arguments.dry_run, timer=arguments.timer)
    status = _show_wiring(report, arguments.json, changed="wired", unchanged="already wired")
    if not report.agents:
        terminal.warn(f"{NO_AGENT.problem}; {NO_AGENT.fix}")
        return 1
    wired = [each.agent for each in report.agents if each.agent in agents.PACKAGES and not each.error]
    if arguments.dry_run or not wired:
        return status
    if sys.stdin.isatty() and sys.stdout.isatty() and not arguments.json:
        _offer_a_model(holdover, wired)
    last_words = welcome.after_install(holdover, wired[0])
    if not arguments.json:
        terminal.say(f"\n{last_words}")
    return status


def _offer_a_model(holdover: Holdover, wired: list[str]) -> None:
    agent = model_offer.agent_to_offer(holdover.config, holdover.env, wired)
    if agent is None:
        return
    terminal.say(f"\n{model_offer.terms(agent)}")
    try:
        accepted = input("Turn it on? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return
    model_offer.answer(holdover.config, agent, accepted=accepted)
    where = f"[keep.model] in {holdover.places.config_file}"
    if accepted:
        terminal.say(f"It is on: see {where}. `holdover doctor` shows its use.")
    else:
        terminal.say(f'It stays off. To change that, put agent = "{agent}" under {where}.')


def _show_wiring(report: WiringReport, as_json: bool, changed: str, unchanged: str) -> int:
    """Print what was done, and return the exit status."""
    if as_json:
        terminal.print_json(report)
    for each in report.agents:
        if each.error:
            terminal.warn(f"{each.agent} was left as it is: {each.error}")
        elif not as_json:
            done = f"would be {changed}" if report.dry_run else changed
            print(f"{terminal.styled(each.agent, 'bold')}: {done if each.files else unchanged}")
            for file in each.files:
                _show_file(file, report.dry_run)
            if each.files and each.allowed:
                verb = "would allow" if report.dry_run else "allowed"
                terminal.say(f"  {verb} without asking, of Holdover's tools: {', '.join(each.allowed)}")
            for step in each.steps:
                print("  " + terminal.styled(f"Your step: {step}", "yellow"))
    return int(any(each.error for each in report.agents))


def _show_file(file: FileChange, dry_run: bool) -> None:
    if not dry_run:
        terminal.say(f"  {_DONE[file.action]} {file.path}")
        return
    terminal.say(f"  {file.action} {file.path}")
    for edit in file.edits:
        print("    " + terminal.styled(edit, "green" if edit.startswith("+") else "red"))


def _run_uninstall(holdover: Holdover, arguments: Namespace) -> int:
    report = holdover.uninstall(*arguments.agents, dry_run=arguments.dry_run)
    if not (report.agents or arguments.json):
        terminal.say("No agent is wired.")
    return _show_wiring(report, arguments.json, changed="unwired", unchanged="not wired")


def _configure_doctor(parser: ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--send-test", action="store_true", help="send each contact a test message")
    either.add_argument(
        "--repair", action="store_true", help="save what a damaged store holds into a new one"
    )


def _run_doctor(holdover: Holdover, arguments: Namespace) -> int:
    if arguments.repair:
        return _repair(holdover, arguments.json)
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
        _show_diagnosis(diagnosis)
    return int(not diagnosis.ok)


def _show_diagnosis(diagnosis: Diagnosis) -> None:
    print(terminal.styled(f"holdover {diagnosis.version}", "bold"))
    terminal.say(f"  config   {diagnosis.config}\n  store    {diagnosis.store}")
    terminal.say(f"  model    {_model_line(diagnosis.model)}")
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


def _model_line(use: ModelUse | None) -> str:
    if use is None:
        return "none. It is optional, and writes the notes that your agents did not: see docs/keep-model.md"
    name = use.name or "the default model (keep.model.name chooses a smaller one)"
    line = f"{name} through {use.through}: {use.calls} of {use.daily_calls} calls in the last 24 hours"
    if use.calls >= use.daily_calls:
        return f"{line}, so only the rules work for now"
    return f"{line}, the latest at {use.called_at}" if use.called_at else line


def _show_agent(health: AgentHealth) -> None:
    print("\n" + terminal.styled(health.agent, "bold"))
    terminal.say(f"  found    {', '.join(health.folders) or ('on PATH' if health.found else 'no')}")
    if health.sessions is not None:
        terminal.say(f"  read     {plural(health.sessions, 'session')}")
    facts = [_STATES[health.hook]]
    if health.trusted is not None:
        facts.append("trusted" if health.trusted else "not trusted")
    if health.hook in ("current", "outdated", "plugin"):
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
        fix = f"Fix: {each.fix}" if label == "problem" else each.fix
        terminal.say(f"{'':<11}{fix}")


def _repair(holdover: Holdover, as_json: bool) -> int:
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


def _configure_hook(parser: ArgumentParser) -> None:
    """Only for --help: a call goes straight to `holdover.hook`, which loads no parser."""
    parser.add_argument("agent", metavar="AGENT", help=f"one of {', '.join(agents.PACKAGES)}")


COMMANDS = {
    "install": Command(
        description="Wire the agents up, so that each new session starts briefed. It is safe to run again.",
        examples=("holdover install", "holdover install --dry-run"),
        configure=_configure_install,
        run=_run_install,
    ),
    "uninstall": Command(
        description=(
            "Take out of the agents what `holdover install` put in. The store and the configuration stay."
        ),
        examples=("holdover uninstall", "holdover uninstall --dry-run"),
        configure=_add_agents,
        run=_run_uninstall,
    ),
    "doctor": Command(
        description=(
            "Say what was found and read of each agent, whether its hook works, and what to fix. "
            "Exits 1 if anything."
        ),
        examples=("holdover doctor", "holdover doctor --json", "holdover doctor --repair"),
        configure=_configure_doctor,
        run=_run_doctor,
    ),
    "hook": Command(
        description=(
            "What the agents call as a session starts, compacts or ends, with their payload on stdin.\n\n"
            "`holdover install` sets it up. It always exits 0, and does nothing if HOLDOVER_DISABLE=1.\n"
        ),
        examples=("holdover hook AGENT < payload.json",),
        configure=_configure_hook,
    ),
}
