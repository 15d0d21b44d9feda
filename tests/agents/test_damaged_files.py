"""A bad line, file or folder never stops the rest."""

import json
import os
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holdover.agents import jsonl
from tests.support.home import Home
from tests.support.truth import OWN_SAMPLES, differences, sample_home, truths

writers = pytest.mark.parametrize("agent", ["claude", "codex"])
SAMPLES = sorted(path.parent for path in OWN_SAMPLES.glob("*/TRUTH.json"))
DAMAGE = {
    "empty": lambda content: b"",
    "half": lambda content: content[: len(content) // 2],
    "junk": lambda content: b"\xff\0 no session\n" * 50,
}


def prompts(home, session):
    return [event.text for event in home.events(session.id, "prompt")]


@writers
@pytest.mark.parametrize(
    "line",
    [
        b'{"type":"user","message":{"role":"us\n',
        b"\0" * 5000 + b"\n",
        b"\xff\xfe\x80 not text\n",
        b"[1, 2]\n",
        b'"a string"\n',
        b'{"a":' * 201 + b"1" + b"}" * 201 + b"\n",
        b'{"a":' + b"[" * 100_000 + b"\n",
    ],
    ids=["half", "nul", "bytes", "list", "string", "deep", "deeper"],
)
def test_case_1_what_follows_a_bad_line_is_read(home, project, agent, line):
    session = getattr(home, agent)(project).chat("Fix the cart")
    number = len(session.path.read_bytes().splitlines()) + 1
    session.raw(line).chat("Now the coupons")
    assert home.sync().skipped_lines == 1
    assert prompts(home, session) == ["Fix the cart", "Now the coupons"]
    with home.library() as holdover:
        assert [(problem.path, problem.line) for problem in holdover.problems()] == [
            (str(session.path), number)
        ]


@pytest.mark.parametrize("torn", [b"\0" * 300, b'{"parentUuid": "x", "message": {"cont'])
def test_a_record_appended_to_a_torn_line_is_kept(home, project, torn):
    session = home.claude(project).chat("Fix the cart").raw(torn).chat("Now the coupons")
    assert prompts(home, session) == ["Fix the cart", "Now the coupons"]


def test_a_record_of_the_wrong_shape_is_counted(home, project):
    session = home.claude(project).prompt("Fix the cart").row("assistant", message=7).reply("Fixed.")
    assert home.sync().skipped_lines == 1
    assert home.brief(project).result.text == "Fixed."
    assert prompts(home, session) == ["Fix the cart"]


def test_an_overlong_record_is_skipped_and_the_limit_named(home, project, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_RECORD", 2000)
    session = home.claude(project).chat("Fix the cart").prompt("x" * 9000).chat("Now the coupons")
    assert prompts(home, session) == ["Fix the cart", "Now the coupons"]
    with home.library() as holdover:
        assert "64 MiB" in holdover.problems()[0].reason


@writers
def test_case_2_a_record_is_read_once_it_is_whole_and_only_once(home, project, agent):
    session = getattr(home, agent)(project).chat("Fix the cart").prompt("Now the coupons")
    whole = session.path.read_bytes()
    session.path.write_bytes(whole[:-30])
    assert home.sync().skipped_lines == 0
    assert prompts(home, session) == ["Fix the cart"]
    session.raw(whole[-30:-1])
    assert prompts(home, session) == ["Fix the cart", "Now the coupons"]
    session.raw(b"\n").reply("Both fixed.")
    assert prompts(home, session) == ["Fix the cart", "Now the coupons"]
    assert home.brief(project).result.text == "Both fixed."


@writers
def test_case_3_half_an_emoji(home, project, agent):
    session = (
        getattr(home, agent)(project)
        .prompt("Fix the \ud83c banner 🎉")
        .run("make", "built \ud83c")
        .reply("Ok")
    )
    assert home.json("resume", cwd=project)["goal"]["text"] == "Fix the \ufffd banner 🎉"
    assert "built \ufffd" in home.run("show", session.id).stdout


def test_case_4_broken_links_and_shared_ids_lose_no_message(home, project):
    session = home.claude(project).prompt("First", parentUuid="nowhere", uuid="same")
    session.raw({"type": "file-history-snapshot", "messageId": "same", "uuid": "same"})
    session.prompt("Second", uuid="same").prompt("Third", parentUuid=None)
    assert prompts(home, session) == ["First", "Second", "Third"]


@writers
def test_case_5_a_mark_line_ends_and_blank_lines_change_nothing(home, project, agent, tmp_path):
    session = (
        getattr(home, agent)(project).prompt("Fix the cart").run("pytest", "1 passed").reply("Merge it?")
    )
    other = Home(tmp_path / "other")
    copy = other.path / session.path.relative_to(home.path)
    copy.parent.mkdir(parents=True)
    copy.write_bytes(b"\xef\xbb\xbf" + session.path.read_bytes().replace(b"\n", b"\r\n\r\n  \r\n"))
    assert other.sync().skipped_lines == 0
    assert (other.sessions(), other.events(session.id)) == (home.sessions(), home.events(session.id))


def test_case_6_memory_does_not_grow_with_the_file(home, project):
    def peak(rounds):
        session = home.claude(project).prompt("Read it all").run("cat big.log", "line of text\n" * 160_000)
        for number in range(rounds):
            session.read(f"file{number}.py", "x = 1\n" * 40_000)
        session.reply("Read.")
        tracemalloc.start()
        home.sync()
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert home.events(session.id)[-1].text == "Read."
        return used

    assert peak(10) * 1.3 > peak(200)
    assert len(home.stored_bytes()) < 1_000_000


def test_case_7_clutter_is_not_a_session(home, project):
    sessions = [home.claude(project).chat(f"Task number {number}") for number in range(57)]
    shelf = sessions[0].path.parent
    for number in range(300):
        home.claude(project, parent=sessions[number % 57]).chat("Look around")
        old = home.claude(project, parent=sessions[number % 57]).chat("Warmup")
        old.path.rename(shelf / f"agent-{number:08x}.jsonl")
    (shelf / "00000000-0000-4000-8000-000000000000.jsonl").touch()
    (shelf / "titles.jsonl").write_text(json.dumps({"type": "summary", "summary": "Old"}) + "\n")
    for folder in (shelf / "memory", shelf / sessions[0].id / "tool-results"):
        folder.mkdir()
        (folder / "notes.jsonl").write_bytes(sessions[0].path.read_bytes())
    assert {(s.id, s.prompts) for s in home.sessions()} == {(session.id, 1) for session in sessions}


def test_an_unreadable_file_or_folder_is_reported_and_the_rest_is_read(home, project):
    good = home.claude(project).chat("Fix the cart")
    home.codex(project).path.with_suffix(".jsonl.zst").write_bytes(b"not compressed")
    os.mkfifo(good.path.with_name("pipe.jsonl")) if hasattr(os, "mkfifo") else None
    report = home.json("sync", "--problems")
    assert len(report["errors"]) == len(report["problems"]) == 1
    assert "Zstandard" in report["problems"][0]["reason"]
    assert home.json("resume", cwd=project)["session"]["id"] == good.id


def test_a_file_where_the_agents_folder_should_be_is_reported(home, project):
    session = home.codex(project).chat("Fix the cart")
    (home.folder(".claude") / "projects").write_text("")
    assert "projects" in home.sync().errors[0]
    assert home.brief(project).session.id == session.id


@writers
def test_reading_in_pieces_equals_reading_whole(tmp_path_factory, agent):
    whole = Home(tmp_path_factory.mktemp("whole"))
    session = getattr(whole, agent)("/nowhere/shop", ago=4000)  # its age reads the same throughout the test
    session.prompt("Fix the cart. Never touch tax.py.").edit("cart.py")
    session.run("pytest -q", "1 failed", exit=1).raw(b"{broken\n").edit("cart.py").run(
        "pytest -q", "1 passed"
    )
    session.reply("Fixed, café 🎉.").prompt("Commit it").run("git commit -am Fix", "[main 1234abc] Fix")
    content = session.reply("Committed. Shall I push?").path.read_bytes()
    expected = whole.brief(session=session.id), whole.events(session.id)

    @settings(max_examples=25)
    @given(st.lists(st.integers(1, len(content)), max_size=6))
    def check(cuts):
        home = Home(tmp_path_factory.mktemp("pieces"))
        path = home.path / session.path.relative_to(whole.path)
        path.parent.mkdir(parents=True)
        skipped = 0
        for end in [*sorted(cuts), len(content)]:
            with path.open("ab") as file:
                file.write(content[file.tell() : end])
            skipped += home.sync().skipped_lines
        assert (home.brief(session=session.id), home.events(session.id)) == expected
        assert skipped == 1

    check()


def assert_true_to(sample, holdover):
    assert [found for truth in truths(sample) if (found := differences(holdover, truth))] == []


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_an_agents_damaged_files_stop_no_other_and_are_read_once_whole(tmp_path, sample, damage):
    home = sample_home(sample, tmp_path / "home")
    whole = {path: path.read_bytes() for path in home.path.rglob("*") if path.is_file()}
    for path, content in whole.items():
        path.write_bytes(DAMAGE[damage](content))
    good = home.claude(home.folder("shop")).chat("Fix the cart")
    with home.library() as holdover:
        report = holdover.sync()
        assert not any("unexpected" in error for error in report.errors), report.errors
        assert damage != "junk" or holdover.problems()
        assert good.id in [session.id for session in holdover.sessions()]
        for path, content in whole.items():
            path.write_bytes(content)
        holdover.sync()
        assert_true_to(sample, holdover)
        assert holdover.problems() == []


@pytest.mark.parametrize(
    "sample", [each for each in SAMPLES if any(each.rglob("*.jsonl"))], ids=lambda sample: sample.name
)
def test_case_1_bad_lines_a_mark_and_line_ends_cost_no_agent_a_record(tmp_path, sample):
    home = sample_home(sample, tmp_path / "home")
    for path in home.path.rglob("*.jsonl"):
        spoilt = path.read_bytes().replace(b"\n", b'\r\n{"type":"us\n\xff\0\n[1]\n\n')
        path.write_bytes(b"\xef\xbb\xbf" + spoilt)
    with home.library() as holdover:
        assert holdover.sync().skipped_lines
        assert_true_to(sample, holdover)
