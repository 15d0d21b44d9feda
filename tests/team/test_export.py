import hashlib
import itertools
import json
import os
import subprocess
import sys
from dataclasses import replace
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holdover import HoldoverError
from holdover.team import portable
from holdover.team.incoming import Incoming
from tests.support.home import Home
from tests.support.repos import Repo

TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"


@pytest.fixture
def laptop(machine):
    made = machine("laptop")
    made.session = made.claude(made.cwd).prompt("Add VAT to the cart").todos(add_tests="pending")
    made.session.edit("cart.py").run("pytest", "1 failed", exit=1).reply("Round per line, or per order?")
    made.memory = made.remember("Prices are in cents")
    made("edit_memory", made.memory.id, "Prices are in euro cents")
    made("add_skill", "ship-it", "When releasing", "Run make ship.", cwd=made.cwd)
    return made


@pytest.fixture
def file(laptop, tmp_path):
    laptop("export_store", tmp_path / "export.jsonl")
    return tmp_path / "export.jsonl"


def test_only_the_team_store_needs_psycopg(laptop, tmp_path):
    code = """
import sys
sys.modules["psycopg"] = None
import holdover
h = holdover.Holdover()
h.export_store(sys.argv[1])
h.import_store(sys.argv[1])
h.add_remote("postgresql://ana@/holdover")
try:
    h.pull()
except holdover.HoldoverError as error:
    print(error)
"""
    argv = [sys.executable, "-c", code, str(tmp_path / "export.jsonl")]
    done = subprocess.run(argv, env=laptop.env, cwd=laptop.cwd, capture_output=True, text=True, check=True)
    assert "needs psycopg" in done.stdout


def rewrite(file, change):
    """Change the records, and give the file a checksum that fits."""
    records = [json.loads(line) for line in file.read_text().splitlines()[:-1]]
    for record in records:
        change(record)
    content = "".join(json.dumps(record) + "\n" for record in records)
    file.write_text(
        content + json.dumps({"type": "end", "sha256": hashlib.sha256(content.encode()).hexdigest()})
    )


def dump(home):
    with home.library() as holdover:
        tables = holdover.context.db.rows(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'search'"
        )
        return [holdover.context.db.rows(f"SELECT * FROM {name}") for (name,) in tables]


def test_everything_arrives_and_a_second_import_changes_nothing(laptop, machine, tmp_path):
    desk, file = machine("desk"), tmp_path / "all.jsonl"
    counts = {"sessions": 1, "memories": 1, "skills": 1, "forgotten": 0, "errors": []}
    assert laptop.json("export", file) == desk.json("import", file) == counts
    assert os.name != "posix" or file.stat().st_mode & 0o077 == 0
    assert desk.events(laptop.session.id) == laptop.events(laptop.session.id)
    assert desk("memory_history", laptop.memory.id) == laptop("memory_history", laptop.memory.id)
    assert [memory.text for memory in desk("memories", desk.cwd)] == ["Prices are in euro cents"]
    assert [(skill.name, skill.state) for skill in desk("skills", desk.cwd)] == [("ship-it", "draft")]
    assert desk("search", "VAT")[0].session.id == laptop.session.id
    assert desk.brief(desk.cwd).question == laptop.brief(laptop.cwd).question
    before = dump(desk)
    assert desk.json("import", file) == counts | {"sessions": 0, "memories": 0, "skills": 0}
    assert dump(desk) == before


def test_real_sessions_come_back_the_same(shared, tmp_path):
    one, two = Home(tmp_path / "one"), Home(tmp_path / "two")
    assert one.sync(shared / "samples").added > 20
    with one.library() as first, two.library() as second:
        first.export_store(tmp_path / "first")
        second.import_store(tmp_path / "first")
        second.export_store(tmp_path / "second")
        local = {"source_exists": False, "short_id": "", "machine": None}
        assert [replace(s, **local) for s in first.sessions()] == [
            replace(s, **local) for s in second.sessions()
        ]
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[:-120], "cut short"),
        (lambda content: content[: content.rindex(b'{"type": "end"')], "cut short"),
        (lambda content: content.replace(b"VAT", b"CAT"), "checksum"),
        (lambda content: content.replace(b'"kind":"edit"', b'"kind":"\xff"'), "line 5"),
        (lambda content: content.replace(b'"version": 1', b'"version": 2'), "upgrade Holdover"),
        (lambda content: content + content, "more after"),
        (lambda content: content.decode().encode("utf-16"), "line 1: .* UTF-8"),
        (lambda content: b"\n" + content, "line 1: .* header"),
        (lambda content: b"", "not JSON"),
        (lambda content: b"[" * 100_000, "neither"),
    ],
)
def test_a_damaged_file_is_refused_whole(file, home, damage, cause):
    file.write_bytes(damage(file.read_bytes()))
    before = dump(home)
    with home.library() as holdover, pytest.raises(HoldoverError, match=cause):
        holdover.import_store(file)
    assert dump(home) == before


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("skill", {"name": "../../escape"}),
        ("event", {"data": {"items": [1]}}),
        ("event", {"data": {"cause": "moon"}}),
        ("event", {"at": 1}),
        ("session", {"ended": 1e300}),
        ("session", {"machine": "a\nb"}),
        ("session", {"type": "event", "at": 1, "key": "0" * 16, "kind": "reply", "time": 1, "text": ""}),
        ("memory", {"text": "x" * 5000}),
    ],
)
def test_a_misshapen_record_is_refused_whatever_the_checksum(file, home, kind, fields):
    rewrite(file, lambda record: record.update(fields if record["type"] == kind else {}))
    with home.library() as holdover:
        with pytest.raises(HoldoverError, match=r"line \d+: .* Nothing was imported"):
            holdover.import_store(file)
        assert not holdover.sessions()


def test_what_arrives_is_cleaned(file, home):
    def taint(record):
        for holder in (record, *record.get("history", ()), *record.get("versions", ())):
            if "text" in holder:
                holder["text"] += f" \x1b[2J {TOKEN}"
        record["title"] = record["branch"] = TOKEN

    rewrite(file, taint)
    assert home.json("import", file)["sessions"] == 1
    assert TOKEN.encode() not in home.stored_bytes()
    assert b"\x1b[2J" not in home.stored_bytes()


def test_a_local_session_is_never_replaced_and_a_copy_only_by_a_later_one(laptop, file, machine, tmp_path):
    desk = machine("desk")
    laptop.session.chat("Per line")
    laptop("export_store", tmp_path / "later")
    assert [desk("import_store", f).sessions for f in (file, tmp_path / "later", file)] == [1, 1, 0]
    assert desk.events(laptop.session.id) == laptop.events(laptop.session.id)
    rewrite(file, lambda record: record.update(ended=2e9))
    assert laptop("import_store", file).sessions == 0


def test_a_copy_outlives_syncs_and_gives_way_to_its_transcript(laptop, file, machine):
    desk = machine("desk")
    desk("import_store", file)
    desk.claude(desk.cwd).chat("Something else")
    assert len(desk.sessions()) == 2
    laptop.session.chat("Per line")
    desk.sync(laptop.session.path)
    assert desk.events(laptop.session.id) == laptop.events(laptop.session.id)
    assert len(desk.sessions()) == 2
    assert "laptop;" not in desk.brief(session=laptop.session.id).text


def test_forgetting_and_excluding_hold_on_both_sides(laptop, file, machine, tmp_path):
    desk, shy = machine("desk"), machine("shy")
    desk("import_store", file)
    desk("forget", laptop.session.id)
    desk("forget_memory", laptop.memory.id)
    desk("forget_skill", "ship-it")
    desk("import_store", file)
    assert (desk.ids(), desk.memories(), desk("skills", all=True)) == ([], {}, [])
    counts = desk("export_store", tmp_path / "gone")
    assert (counts.forgotten, counts) == (3, machine("new")("import_store", tmp_path / "gone"))
    laptop("import_store", tmp_path / "gone")  # a file erases nothing
    assert laptop.ids() and laptop.memories() and laptop("skills", all=True)

    shy.configure('exclude = ["~/shy-code"]')  # the same repository, at another path
    shy.claude(shy.cwd).chat("Hello")
    shy("import_store", file)
    assert b"VAT" not in shy.stored_bytes() and b"cents" not in shy.stored_bytes()
    laptop.configure('exclude = ["~/laptop-code"]')
    laptop("export_store", file)
    assert len(file.read_text().splitlines()) == 2


def test_a_path_that_means_another_project_here_is_not_mixed_up_with_it(laptop, file, machine):
    desk = machine("desk")
    other = Repo.create(desk.path / "workspace")
    other.commit("Another project", {"cart.py": ""})
    rewrite(file, lambda r: r.update(json.loads(json.dumps(r).replace(str(laptop.cwd), str(other)))))
    desk("import_store", file)
    assert desk.sessions(other) == [] and desk("memories", other) == []
    assert [f.path for f in desk.brief(desk.cwd).files] == [str(desk.cwd / "cart.py")]


def test_a_skill_whose_name_is_taken_gets_another_and_can_be_approved(file, machine):
    desk = machine("desk")
    desk.folder(".claude")
    desk("add_skill", "ship-it", "When posting", "Call the courier.", is_global=True)
    desk.claude(desk.cwd).chat("Hello")
    desk("import_store", file)
    (published,) = desk("approve_skill", "ship-it-2").published
    assert published.startswith(str(desk.cwd))
    assert "courier" in desk("skill", "ship-it").text


def test_an_odd_record_does_not_stop_an_export(laptop, machine):
    laptop("record", "odd", "command", "make", agent="bot", data={"exit": 2**70, "output": "made"})
    laptop("record", "bad", "prompt", "Hello there", agent="bot")
    with laptop.library() as holdover:
        holdover.context.db.run("DELETE FROM memory_changes")  # as a repair may leave it
        holdover.context.db.run("UPDATE sessions SET started = -1 WHERE id = 'bad'")
        (error,) = holdover.export_store("~/all.jsonl").errors
    assert "'bad' was left out: started" in error
    desk = machine("desk")
    desk("import_store", laptop.path / "all.jsonl")
    assert desk.ids() == sorted([laptop.session.id, "odd"]) and desk.memories() == laptop.memories()
    assert "made" in desk.events("odd")[0].text


def test_export_does_not_write_over_the_store_or_into_nowhere(laptop):
    for target, cause in (
        (laptop.data / "holdover.db", "store itself"),
        (laptop.path / "no/x", "cannot write"),
    ):
        with pytest.raises(HoldoverError, match=cause):
            laptop("export_store", target)
    assert laptop.ids() == [laptop.session.id]


TEXTS = st.sampled_from(
    ["", " ", "/a/b.py", "git commit -m x", "pytest", "Which one?", "approved", "proposed", "\0"]
)
DATA = st.fixed_dictionaries(
    {},
    optional={
        **dict.fromkeys(
            ("answer", "artifact", "cwd", "delegates", "output", "read", "status", "task"), TEXTS
        ),
        **dict.fromkeys(
            (
                "answered",
                "aside",
                "background",
                "declined",
                "failed",
                "final",
                "objects",
                "ok",
                "recap",
                "request",
                "sub",
                "user",
            ),
            st.booleans() | st.integers(0, 1) | TEXTS | st.lists(TEXTS, max_size=1),
        ),
        "cause": st.sampled_from(["limit", "error", "cancelled"]),
        "exit": st.integers(-1, 1),
        "sums": st.lists(st.integers(0, 1), max_size=3),
        "options": st.lists(TEXTS, max_size=2),
        "items": st.lists(st.fixed_dictionaries(dict.fromkeys(("id", "text", "status"), TEXTS)), max_size=2),
    },
)
KINDS = st.sampled_from(get_args(portable.Event.model_fields["kind"].annotation))


def test_any_session_that_passes_the_check_can_be_stored_briefed_and_exported(home, tmp_path):
    numbers = itertools.count()

    @settings(max_examples=100)
    @given(st.lists(st.tuples(KINDS, TEXTS, DATA, st.integers(0, 3)), max_size=6))
    def check(found):
        session = portable.Session(agent="bot", id=str(next(numbers)), started=0, ended=5, last_at=9)
        events = [
            portable.Event(at=9 - n, key=f"{key:016}", kind=kind, time=n, text=text, data=data)
            for n, (kind, text, data, key) in enumerate(found)
        ]
        with holdover.context.db.writing():
            assert incoming.take(session, events), incoming.report.errors
        assert holdover.resume(session=session.id, cwd=home.path).session.id == session.id
        assert len(holdover.show(session.id).events) <= len(events)

    with home.library() as holdover:
        incoming = Incoming(holdover.context.db, holdover.config, {}, pulled=False)
        check()
        assert holdover.export_store(tmp_path / "all").sessions == next(numbers)
