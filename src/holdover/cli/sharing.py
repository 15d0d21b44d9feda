"""Other machines and colleagues: `export`, `import`, `remote`, `push` and `pull`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.brief.wording import plural
from holdover.cli import terminal
from holdover.cli.command import Command, add_json
from holdover.cli.syncing import catch_up
from holdover.reports import Member, Remote, Transfer


def _configure_export(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the file to write; one that exists is replaced")


def _run_export(holdover: Holdover, arguments: Namespace) -> int:
    catch_up(holdover)
    return _report_transfer("Exported", holdover.export_store(arguments.file), arguments)


def _report_transfer(verb: str, transfer: Transfer, arguments: Namespace) -> int:
    for error in transfer.errors:
        terminal.warn(error)
    if arguments.json:
        terminal.print_json(transfer)
    else:
        memories = f"{transfer.memories} {'memory' if transfer.memories == 1 else 'memories'}"
        counts = f"{plural(transfer.sessions, 'session')}, {memories} and {plural(transfer.skills, 'skill')}"
        terminal.say(f"{verb} {counts}{f'; {transfer.forgotten} forgotten' if transfer.forgotten else ''}.")
    return int(bool(transfer.errors))


def _configure_import(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the file to read")


def _run_import(holdover: Holdover, arguments: Namespace) -> int:
    catch_up(holdover)
    return _report_transfer("Imported", holdover.import_store(arguments.file), arguments)


def _configure_remote(parser: ArgumentParser) -> None:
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


def _run_remote(holdover: Holdover, arguments: Namespace) -> int:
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


def _configure_push(parser: ArgumentParser) -> None:
    parser.add_argument("--cwd", metavar="DIR", help="add this project to those that are pushed")


def _run_push(holdover: Holdover, arguments: Namespace) -> int:
    catch_up(holdover)
    transfer = holdover.push(arguments.cwd)
    if not any(remote.projects for remote in holdover.remotes()):
        terminal.warn("no project is pushed yet; `holdover push --cwd DIR` names one")
    return _report_transfer("Pushed", transfer, arguments)


def warn_of_unsent_forgetting(holdover: Holdover) -> None:
    """For the commands that forget: say so if the team store could not be told."""
    for remote in holdover.remotes():
        if remote.to_forget:
            late = "forgotten here, but not in the team store until the next `holdover push`"
            terminal.warn(f"{late}: {remote.error}")


def _run_pull(holdover: Holdover, arguments: Namespace) -> int:
    catch_up(holdover)
    return _report_transfer("Pulled", holdover.pull(), arguments)


COMMANDS = {
    "export": Command(
        description="Write every session, memory and skill to one file, which `holdover import` reads.",
        examples=("holdover export laptop.jsonl",),
        configure=_configure_export,
        run=_run_export,
    ),
    "import": Command(
        description="Add what is new in a file from `holdover export`, or in an export of agentmemory's.",
        examples=("holdover import laptop.jsonl", "holdover import agentmemory-export.json"),
        configure=_configure_import,
        run=_run_import,
    ),
    "remote": Command(
        description="Name the team store, a PostgreSQL database; set it up; and say who may use it.",
        examples=(
            "holdover remote add postgresql://ana@db.example.com/holdover",
            "holdover remote init",
            "holdover remote grant ben --project github.com/acme/shop",
            "holdover remote members",
            "holdover remote revoke ben",
            "holdover remote list",
            "holdover remote remove --cwd ~/code/shop",
        ),
        configure=_configure_remote,
        run=_run_remote,
    ),
    "push": Command(
        description=(
            "Send the team store what is new in the projects you have named, and your global memories"
            " and skills."
        ),
        examples=("holdover push --cwd .", "holdover push"),
        configure=_configure_push,
        run=_run_push,
    ),
    "pull": Command(
        description="Fetch what is new in the team store: from your other machines, and from colleagues.",
        examples=("holdover pull",),
        run=_run_pull,
    ),
}
