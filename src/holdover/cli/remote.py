"""Name the team store, a PostgreSQL database; set it up; and say who may use it."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.cli import add_json, terminal
from holdover.model import Member, Remote

EXAMPLES = (
    "holdover remote add postgresql://ana@db.example.com/holdover",
    "holdover remote init",
    "holdover remote grant ben --project github.com/acme/shop",
    "holdover remote members",
    "holdover remote revoke ben",
    "holdover remote list",
    "holdover remote remove --cwd ~/code/shop",
)


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")

    def action(name: str, summary: str) -> ArgumentParser:
        built = actions.add_parser(name, help=summary, description=summary)
        add_json(built)
        return built

    action("add", "name the team store").add_argument("url", metavar="URL", help="without the password")
    action("list", "show it, with the projects that are pushed (the default)")
    remove = action("remove", "stop using it; nothing is erased")
    remove.add_argument("--cwd", metavar="DIR", help="only stop pushing this project")
    action("init", "create its schema, or bring that up to date")
    action("members", "list who was given which projects")
    for built in (
        action("grant", "let a PostgreSQL role read and push a project"),
        action("revoke", "take a project from a member, or remove the member"),
    ):
        built.add_argument("role", metavar="ROLE")
        built.add_argument("--cwd", metavar="DIR", help="the project in this folder")
        built.add_argument("--project", metavar="REPOSITORY", help="a repository's address, or * for all")


def run(holdover: Holdover, arguments: Namespace) -> int:
    action = arguments.action or "list"
    result: object
    if action == "list":
        result = remotes = holdover.remotes()
        lines = [line for remote in remotes for line in _described(remote)] or ["No team store."]
    elif action == "add":
        result = remote = holdover.add_remote(arguments.url)
        lines = [f"Added {remote.url}.", "If it is new, `holdover remote init` sets it up."]
    elif action == "remove":
        result = remote = holdover.remove_remote(arguments.cwd)
        lines = [f"Removed {remote.url}."] if arguments.cwd is None else _described(remote)
    else:
        result = members = _administer(holdover, arguments)
        lines = [f"{member.role}: {', '.join(member.projects)}" for member in members]
    if arguments.json:
        terminal.print_json(result)
    else:
        terminal.say("\n".join(lines))
    return 0


def _administer(holdover: Holdover, arguments: Namespace) -> list[Member]:
    if arguments.action in ("grant", "revoke"):
        change = holdover.grant if arguments.action == "grant" else holdover.revoke
        return change(arguments.role, arguments.cwd, project=arguments.project)
    return holdover.init_remote() if arguments.action == "init" else holdover.members()


def _described(remote: Remote) -> list[str]:
    return [
        remote.url,
        f"  pushes: {', '.join(remote.projects) or 'no project yet'}",
        f"  last push: {remote.pushed_at or 'never'}; last pull: {remote.pulled_at or 'never'}",
        *([f"  forgotten here, but not yet there: {remote.to_forget}"] if remote.to_forget else []),
        *([f"  last error: {remote.error}"] if remote.error else []),
    ]
