"""What works and what to fix. Nothing that is broken stops the examination."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator, Mapping

from holdover import config
from holdover.agents import PACKAGES, headless
from holdover.agents.base import Env
from holdover.agents.setup import lookup, settings
from holdover.brief.wording import plural
from holdover.config import Places
from holdover.errors import ConfigError, HoldoverError
from holdover.find.present import iso
from holdover.handoff.contacts import Contacts
from holdover.handoff.log import Log
from holdover.keep.judge import usage
from holdover.reports import Advice, AgentHealth, ContactHealth, Diagnosis, ModelUse
from holdover.store import drift, sessions
from holdover.store import health as store_health
from holdover.store.database import Database, explain
from holdover.store.opening import open_database
from holdover.store.viewer import UNRESTRICTED
from holdover.switch import hooks_are_off
from holdover.version import __version__
from holdover.wiring import skills
from holdover.wiring.installer import Installer

LOCK_SECONDS = 2.0
_PROBLEMS = "`holdover sync --problems` says where"
_WRONG = {"missing": "not installed", "outdated": "out of date"}
_OUTDATED = "the hook is incomplete, or is for an older release, another Holdover or another HOLDOVER_HOME"
NO_AGENT = Advice(
    f"found none of {', '.join(PACKAGES)}",
    "install an agent and run `holdover install`, or wire one beforehand with `holdover install AGENT`",
)
TEST_MESSAGE = "This is a test from `holdover doctor`."


def diagnose(installers: list[Installer], env: Env, places: Places, send_test: bool) -> Diagnosis:
    problems = list(_settings_problems(env, places))
    agents = [AgentHealth(installer.agent, found=False) for installer in installers]
    latest: dict[str, float] = {}
    has_sessions = False
    try:
        latest, has_sessions = _read_store(places.store, agents)
    except HoldoverError as error:
        problems.append(_advice(error, "correct that, then run `holdover doctor` again"))
    for installer, health in zip(installers, agents, strict=True):
        try:
            _examine(installer, health)
            # With Holdover itself off or broken, silence says nothing about the wiring.
            _check_fired(installer, health, places, 0 if problems else latest.get(health.agent, 0))
        except (HoldoverError, OSError) as error:
            health.hook = "unknown"
            health.problems.append(
                _advice(error, f"correct that, then run `holdover install {health.agent}`")
            )
        if health.hook == "plugin":
            health.mcp, health.skills = "plugin", dict.fromkeys(skills.NAMES, "plugin")
        elif health.found:
            _examine_the_rest(installer, health)
    reached = _examine_contacts(places, env, send=send_test)
    # Someone who only records sessions, or only sends notices, needs no agent of ours.
    if not (any(health.found for health in agents) or reached or has_sessions):
        problems.append(NO_AGENT)
    problems += _contact_advice(reached, places)
    ok = not problems and not any(health.problems for health in agents)
    model = _model_use(places)
    return Diagnosis(ok, __version__, places.config_file, places.store, problems, agents, reached, model)


def _model_use(places: Places) -> ModelUse | None:
    try:
        return usage.use(config.load(places))
    except ConfigError:
        return None  # it is reported among Holdover's own problems


def _advice(error: Exception, fix: str) -> Advice:
    """Most of our errors end in their own fix, after a semicolon."""
    if isinstance(error, OSError):
        return Advice(f"{error.filename}: {error.strerror}", fix)
    problem, _, own = str(error).partition("; ")
    return Advice(problem, own or fix)


def _settings_problems(env: Env, places: Places) -> Iterator[Advice]:
    if hooks_are_off(env):
        yield Advice("HOLDOVER_DISABLE is set, so hooks do nothing", "unset it")
    try:
        loaded = config.load(places)
        headless.check(loaded.section("keep").get("model", {}).get("agent"), places.config_file)
        if failure := usage.last_failure(loaded):
            yield Advice(
                f"the last call to [keep] model failed, at {failure}", "correct that; the rules work on"
            )
        if loaded.section("inject").get("mode") == "off":
            yield Advice(
                '[inject] mode is "off", so no session is briefed', f"change it in {places.config_file}"
            )
    except HoldoverError as error:
        yield Advice(str(error), "correct that file; until then commands refuse to run")


def _read_store(path: str, agents: list[AgentHealth]) -> tuple[dict[str, float], bool]:
    """Fill in what was read of each agent. Returns when each last began a session, and if there is any."""
    db = open_database(path, LOCK_SECONDS)
    try:
        if not store_health.is_sound(db):
            raise HoldoverError(
                f"the store {path} is damaged; `holdover doctor --repair` saves what it still holds"
            )
        drifted = drift.drifted(db)
        for health in agents:
            _count(db, health)
            if fault := drifted.get(health.agent):
                problem = (
                    f"its latest sessions {fault}, so briefs miss their work; its format may have changed"
                )
                health.problems.append(Advice(problem, "upgrade Holdover, which then reads them again"))
        db.deadline = time.monotonic() + LOCK_SECONDS
        with db.writing():
            return store_health.latest_starts(db), sessions.exist(db, UNRESTRICTED)
    except sqlite3.Error as error:
        raise explain(error, path) from error
    finally:
        db.close()


def _count(db: Database, health: AgentHealth) -> None:
    health.sessions = store_health.session_count(db, health.agent)
    health.skipped_lines, unknown = store_health.passed_over(db, health.agent)
    health.unknown_records = dict(unknown.most_common())
    if health.skipped_lines:
        health.notes.append(Advice(f"skipped {plural(health.skipped_lines, 'unreadable line')}", _PROBLEMS))
    if unknown:
        kinds = ", ".join(f"{kind} ({count})" for kind, count in unknown.most_common(10))
        health.notes.append(Advice(f"passed over unknown records: {kinds}", "a newer Holdover may read them"))
    if errors := store_health.read_errors(db, health.agent):
        more = f" (and {len(errors) - 1} more; {_PROBLEMS})" if len(errors) > 1 else ""
        health.problems.append(Advice(f"could not read {errors[0]}{more}", "make it readable, or move it"))


def _examine(installer: Installer, health: AgentHealth) -> None:
    health.found = installer.is_present()
    health.folders = installer.folders()
    if not health.found:
        return
    health.hook = installer.state()
    fix = f"run `holdover install {health.agent}`"
    if health.hook == "missing" and installer.setup.has_plugin(installer.env):
        health.hook = "plugin"
    if health.hook == "missing":
        health.problems.append(Advice("the hook is not installed", fix))
        return
    if health.hook == "outdated":
        health.problems.append(Advice(_OUTDATED, fix))
    health.trusted = installer.setup.trusted(installer.env)
    health.problems += installer.obstacles()


def _examine_the_rest(installer: Installer, health: AgentHealth) -> None:
    """The server, its permissions and the skills. `install` mends all: without a hook, only that is said."""
    fix = f"run `holdover install {health.agent}`"
    problems = []
    health.mcp = "unknown"
    health.notes += filter(None, [installer.setup.limit])
    try:
        health.skills = installer.skill_states()
        health.mcp = installer.server_state()
        health.notes += installer.kept()
        if installer.lacks_permissions():
            problems.append(Advice("the agent must ask before it reads, or saves a note or a memory", fix))
    except (HoldoverError, OSError) as error:
        problems.append(_advice(error, f"correct that, then {fix}"))
    parts = {"the MCP server": health.mcp} | {f"the {name} skill": s for name, s in health.skills.items()}
    for part, state in parts.items():
        if state in _WRONG:
            problems.append(Advice(f"{part} is {_WRONG[state]}", fix))
    if health.hook == "current":
        health.problems += problems


def _check_fired(installer: Installer, health: AgentHealth, places: Places, latest_start: float) -> None:
    last = settings(os.path.join(places.data, "hooks", f"{health.agent}.json"))
    when = lookup(last, "time")
    health.fired_at = iso(when) if isinstance(when, int | float) else None
    if health.hook not in ("current", "plugin"):
        return
    if error := lookup(last, "error"):
        fix = "if that is corrected, start a new session to clear this"
        health.problems.append(Advice(f"the hook's last run failed: {error}", fix))
    elif health.hook == "current" and not (health.fired_at or health.problems):
        installed = max(os.path.getmtime(change.path) for change in installer.hooks())
        if latest_start > installed:
            problem = "a session began after the hook was installed, but it never fired"
            fix = "restart the agent, without options that turn hooks or plugins off"
            health.problems.append(Advice(problem, fix))


def _examine_contacts(places: Places, env: Mapping[str, str], *, send: bool) -> list[ContactHealth]:
    try:
        contacts = Contacts(config.load(places), env)
    except ConfigError:
        return []  # it is reported among Holdover's own problems
    found = []
    for name in contacts.known:
        problem = contacts.check(name)
        if send and not problem:
            problem = contacts.send(name, TEST_MESSAGE, [])
            Log(places.data).write(time.time(), f"test message to {name}: {problem or 'sent'}")
        found.append(ContactHealth(name, problem, not problem if send else None))
    return found


def _contact_advice(examined: list[ContactHealth], places: Places) -> list[Advice]:
    fix = f"correct it under [contacts] in {places.config_file}, then run `holdover doctor --send-test`"
    return [Advice(f"contact {each.name}: {each.problem}", fix) for each in examined if each.problem]
