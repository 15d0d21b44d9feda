"""Kills, races and a dead remote. A lock held on the server stops a push at a known point."""

import json
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import psycopg
import pytest

from holdover.team.pull import BATCH
from tests.support.home import COMMAND
from tests.survival.scene import overwrite, root_page

COUNT = "SELECT count(*) FROM holdover.items"


def wait_until(condition):
    give_up = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.05)


@contextmanager
def stalled_push(team, machine, session):
    """A push that has written all that comes before this session, and waits."""
    blocker = team.connect("ana")
    blocker.execute("BEGIN")
    insert = "INSERT INTO holdover.items (kind, key, stamp) VALUES ('session', %s, '')"
    blocker.execute(insert, [f"claude-code:{session.id}"])
    argv = [COMMAND, "push", "--cwd", machine.cwd]
    with subprocess.Popen(argv, env=machine.env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as push:
        try:
            wait_until(lambda: team.rows("SELECT 1 FROM pg_locks WHERE NOT granted"))
            yield push
        except BaseException:
            push.kill()
            raise
        finally:
            blocker.close()


@pytest.mark.parametrize("victim", ["client", "server"])
def test_a_kill_in_mid_push_loses_and_doubles_nothing(team, victim):
    laptop, desk = team.join("ana", "laptop"), team.join("ana", "desk")
    made = [laptop.claude(laptop.cwd, ago=9000 - n).chat(f"Task {n}") for n in range(BATCH + 20)]
    with stalled_push(team, laptop, made[0]) as push:
        if victim == "client":
            push.kill()
        else:
            team.postgres.crash()
            team.postgres.start()
            assert push.wait() == 1
            message = push.stderr.read().decode()
            assert "cannot use the team store" in message and message.count("\n") == 1
    assert team.rows(COUNT) == [(BATCH,)]
    assert (desk.pull().sessions, laptop.push().sessions, desk.pull().sessions) == (BATCH, 20, 20)
    assert desk.ids() == laptop.ids()
    with desk.library() as holdover:
        assert {len(holdover.show(session.id).events) for session in made} == {2}


def test_a_push_does_not_read_the_rows_that_were_pushed_before(team):
    laptop = team.join("ana", "laptop")
    for number in range(100):
        laptop.claude(laptop.cwd).chat(f"Task {number}")
    with team.connect("ana") as ana:
        rows = "SELECT 'session', n, '', '' FROM generate_series(1, 2000) AS n"
        ana.execute(f"INSERT INTO holdover.items (kind, key, stamp, body) {rows}")
    assert laptop.push().sessions == 100
    read = """SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables
        WHERE relname = 'items' AND n_tup_ins = 2100"""
    wait_until(lambda: team.rows(read))  # a connection reports its counts when it has ended
    assert team.rows(read)[0][0] < 1000


def test_a_push_whose_answer_was_lost_is_not_sent_again(team):
    laptop = team.join("ana", "laptop")
    laptop.claude(laptop.cwd).chat("Add VAT")
    laptop.push()
    before = team.everything()
    with laptop.library() as holdover:
        holdover.context.db.run("DELETE FROM shared_items")
    assert (laptop.push().sessions, team.everything()) == (0, before)


def test_what_a_push_has_sent_without_hearing_back_can_be_forgotten(team, monkeypatch):
    laptop = team.join("ana", "laptop")
    session, commit = laptop.claude(laptop.cwd).chat("Price the zebrafish"), psycopg.Transaction.__exit__

    def commit_and_stop(*arguments):
        commit(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(psycopg.Transaction, "__exit__", commit_and_stop)
        laptop.push()
    assert "zebrafish" in team.everything()
    laptop("forget", session.id)
    assert "zebrafish" not in team.everything()


def test_a_push_that_began_first_and_commits_last_is_not_missed(team):
    laptop, ben, desk = team.join("ana", "laptop"), team.join("ben", "tower"), team.join("ana", "desk")
    older = laptop.claude(laptop.cwd, ago=9000).chat("Add VAT")
    laptop.claude(laptop.cwd).chat("Add shipping")
    ben.claude(ben.cwd).chat("Rename the cart")
    with stalled_push(team, laptop, older):
        assert ben.push().sessions == desk.pull().sessions == 1
    assert desk.pull().sessions == 2


def test_eight_clients_that_push_at_once_converge(team):
    machines = [team.join(("ana", "ben")[number % 2], f"m{number}") for number in range(8)]
    memory = machines[0].remember("Deploy from main")
    machines[0].push()
    for number, each in enumerate(machines):
        each.pull()
        if number % 2 == 0:
            each("edit_memory", memory.id, f"Deploy from branch {number}")
        for task in range(5):
            each.claude(each.cwd).chat(f"Task {task} of machine {number}")
    with team.connect() as gate, ThreadPoolExecutor(8) as pool:
        with gate.transaction():  # all eight wait here, and start together
            gate.execute("LOCK holdover.members")
            work = [pool.submit(lambda m: (m.push(), m.pull()), each) for each in machines]
            wait_until(lambda: len(team.rows("SELECT 1 FROM pg_locks WHERE NOT granted")) == 8)
        assert [future.result()[0].sessions for future in work] == [5] * 8
    for each in machines:
        assert not each.pull().errors
        assert each.ids() == machines[0].ids() and len(each.ids()) == 40
        assert len({change.text for change in each("memory_history", memory.id)}) == 5
        assert list(each.memories()) == ["Deploy from branch 6"]


def hook(machine, event, session):
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(machine.cwd), "source": "startup"}
    done = machine.run("hook", "claude-code", stdin=json.dumps(payload))
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def is_idle(machine):
    return not any(str(machine.data) in (p.info["cmdline"] or ()) for p in psutil.process_iter(["cmdline"]))


def test_hooks_push_and_pull_in_the_background_if_that_is_set(team):
    laptop, desk = team.join("ana", "laptop"), team.join("ana", "desk")
    laptop.push()
    session = laptop.claude(laptop.cwd).chat("Add VAT", "Per line, or per order?")
    hook(laptop, "SessionEnd", session.id)
    wait_until(lambda: is_idle(laptop))
    assert team.rows(COUNT) == [(0,)]
    for each, event in ((laptop, "SessionEnd"), (desk, "SessionStart")):
        each.configure("", team="auto = true")
        hook(each, event, "another")
        wait_until(lambda each=each: each("remotes")[0].pulled_at and is_idle(each))
    assert desk.ids() == [session.id]
    desk.configure("")
    assert "Per line, or per order?" in hook(desk, "SessionStart", "new")


def test_even_a_one_line_mention_says_whose_session_it_was(team):
    laptop, ben = team.join("ana", "laptop"), team.join("ben", "tower")
    for ago in (30 * 86400, 3600):  # too old for a brief; finished
        laptop.claude(laptop.cwd, ago=ago).chat("Explain the cart", "It adds up the lines.")
        laptop.push()
        ben.pull()
        told = hook(ben, "SessionStart", "new")
        assert "last session here" in told and "ana's session, from the machine laptop" in told


def test_a_silent_remote_holds_up_neither_hooks_nor_indexing_nor_forgetting(machine):
    laptop = machine("laptop")
    laptop.configure("", team="auto = true")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(90)
        laptop("add_remote", f"postgresql://ana@127.0.0.1:{silent.getsockname()[1]}/x?connect_timeout=600")
        hook(laptop, "SessionEnd", "first")
        with silent.accept()[0], laptop.library() as holdover:  # the push now hangs
            session = laptop.claude(laptop.cwd).chat("Add VAT")
            hook(laptop, "SessionEnd", session.id)
            wait_until(holdover.sessions)
            assert laptop.run("forget", session.id).returncode == 0
            silent.close()
    wait_until(lambda: is_idle(laptop))
    assert "cannot use the team store" in laptop("remotes")[0].error


def test_forgetting_while_the_remote_is_away_is_passed_on_later(team):
    laptop = team.join("ana", "laptop")
    session = laptop.claude(laptop.cwd).chat("Price the zebrafish")
    laptop.push()
    team.postgres.crash()
    done = laptop.run("forget", session.id)
    team.postgres.start()
    assert done.returncode == 0 and "next `holdover push`" in done.stderr
    assert laptop("remotes")[0].to_forget == 1
    assert laptop.push().forgotten == 1 and "zebrafish" not in team.everything()


@pytest.mark.parametrize(
    "tables", [["events"], ["arrivals"], ["memories", "memory_changes", "skills", "skill_versions"]]
)
def test_what_a_repair_has_lost_comes_back_and_stays_in_the_team_store(team, tables):
    laptop, ben = team.join("ana", "laptop"), team.join("ben", "tower")
    session = laptop.claude(laptop.cwd).chat("Add VAT")
    ben.claude(ben.cwd).chat("Rename the cart")
    laptop.remember("Prices are in cents")
    laptop("add_skill", "ship-it", "When releasing", "Run make ship.", cwd=laptop.cwd)
    assert laptop.push().sessions == ben.push().sessions == laptop.pull().sessions == 1
    session.path.unlink()
    before, store = team.everything(), laptop.data / "holdover.db"
    for page in [root_page(store, table) for table in tables]:
        overwrite(store, page)
    with laptop.library() as holdover:
        assert holdover.repair().lost
    assert not laptop.push().errors + laptop.pull().errors
    assert team.everything() == before
    assert {s.title: s.owner for s in laptop.sessions()} == {"Add VAT": None, "Rename the cart": "ben"}
    assert laptop.memories() == {"Prices are in cents": "active"}
    assert [skill.description for skill in laptop("skills", all=True)] == ["When releasing"]
