"""`skill` and its subcommands."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.cli import terminal
from holdover.cli.command import Command, add_subcommand
from holdover.cli.sharing import warn_of_unsent_forgetting
from holdover.cli.syncing import check_folder, read_source
from holdover.errors import UsageError
from holdover.keep.skills import document
from holdover.reports import Skill


def _configure(parser: ArgumentParser) -> None:
    parser.set_defaults(action="list", cwd=None, all=False)
    actions = parser.add_subparsers(dest="action", metavar="ACTION")

    def action(name: str, summary: str) -> ArgumentParser:
        built = add_subcommand(actions, name, summary)
        if name != "list":
            built.add_argument("name", metavar="NAME")
        return built

    scope = action("list", "list the skills that apply here (the default)").add_mutually_exclusive_group()
    scope.add_argument("--cwd", metavar="DIR", help="those of this folder's project")
    scope.add_argument("--all", action="store_true", help="those of every project")
    show = action("show", "print a skill's SKILL.md")
    show.add_argument("--history", action="store_true", help="print every version")
    add = action("add", "draft a skill, or amend the one of that name")
    add.add_argument("--description", metavar="TEXT", help="when an agent should use it")
    add.add_argument(
        "--body", metavar="TEXT", help="its steps in Markdown; by default stdin, which may be a SKILL.md"
    )
    scope = add.add_mutually_exclusive_group()
    scope.add_argument("--cwd", metavar="DIR", help="for this folder's project")
    scope.add_argument("--global", dest="is_global", action="store_true", help="for every project")
    approve = action("approve", "publish a skill where your agents look for skills")
    approve.add_argument("--cwd", metavar="DIR", help="where its project is now, if that has moved")
    action("reject", "erase a skill's amendment, and keep the approved version")
    action("forget", "erase a skill and its published copies")


def _run(holdover: Holdover, arguments: Namespace) -> int:
    result: object
    if arguments.action in ("list", None):
        result = found = holdover.skills(arguments.cwd, all=arguments.all)
        lines = [line for skill in found for line in _listed(skill, arguments.all)] or ["No skills yet."]
    elif arguments.action == "show" and arguments.history:
        result = history = holdover.skill_history(arguments.name)
        lines = [f"Version {v.number}, {v.change} {v.time}\n\n{v.text}" for v in history]
    elif arguments.action == "show":
        result = skill = holdover.skill(arguments.name)
        lines = [skill.text.rstrip()]
    elif arguments.action == "forget":
        result = skill = holdover.forget_skill(arguments.name)
        warn_of_unsent_forgetting(holdover)
        lines = [f"Forgot {skill.name}.", *_left_alone(skill)]
    elif arguments.action == "reject":
        result = skill = holdover.reject_amendment(arguments.name)
        lines = [f"Rejected the amendment to {skill.name}. Agents keep the approved version."]
    elif arguments.action == "add":
        result = skill = _add(holdover, arguments)
        lines = _outcome(skill)
    else:
        result = skill = holdover.approve_skill(arguments.name, cwd=arguments.cwd)
        lines = _outcome(skill)
    if arguments.json:
        terminal.print_json(result)
    else:
        terminal.say("\n".join(lines))
    return 0


def _add(holdover: Holdover, arguments: Namespace) -> Skill:
    body = _from_stdin() if arguments.body is None else arguments.body
    read_source(holdover, None)
    check_folder(holdover, arguments.cwd)
    return holdover.add_skill(
        arguments.name, arguments.description or "", body, cwd=arguments.cwd, is_global=arguments.is_global
    )


def _from_stdin() -> str:
    if sys.stdin.isatty():
        raise UsageError("give the skill's steps with --body, or on stdin")
    return document.decoded(sys.stdin.buffer.read(document.MAX_BYTES), "the skill on stdin")


def _listed(skill: Skill, with_project: bool) -> list[str]:
    place = "global"
    if skill.project is not None:
        place = skill.project if with_project else ""
    lost = skill.state != "draft" and bool(skill.missing or not skill.published)
    copies = ["edited" if skill.edited else "", "a copy is missing: approve it again" if lost else ""]
    notes = ", ".join(filter(None, [skill.state, place, *copies]))
    return [f"{skill.name}  ({notes})", terminal.fitted(f"  {skill.description}", terminal.width())]


def _outcome(skill: Skill) -> list[str]:
    if skill.state != "published":
        verb = "Drafted" if skill.state == "draft" else "Amended"
        return [f"{verb} {skill.path}", f"`holdover skill approve {skill.name}` publishes it."]
    return [*(f"Published {p}" for p in skill.published if p not in skill.edited), *_left_alone(skill)]


def _left_alone(skill: Skill) -> list[str]:
    return [f"Left {path} as it is, since it was edited." for path in skill.edited]


COMMANDS = {
    "skill": Command(
        description=(
            "Skills are reusable procedures, each a SKILL.md. A draft reaches your agents once you "
            "approve it."
        ),
        examples=(
            "holdover skill list",
            "holdover skill show release-to-staging",
            "holdover skill add release-to-staging --description 'Use when releasing to staging' < steps.md",
            "holdover skill approve release-to-staging",
            "holdover skill reject release-to-staging",
            "holdover skill forget release-to-staging",
        ),
        configure=_configure,
        run=_run,
    ),
}
