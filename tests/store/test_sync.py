import os
import stat
import subprocess

import pytest

from holdover import UnknownSessionError, UsageError
from holdover.agents import jsonl
from holdover.store import clean
from tests.support.home import COMMAND

SECRETS = [
    "Zr8" + "kQ2vLm9xTp4",
    "hunter" + "2Swordfish",
    "MIIEvQIBADANBg" + "kqhkiG9w0BAQEFAASC" * 3,
    "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m",
]


def test_a_grown_file_is_read_from_where_it_ended(home, project, monkeypatch):
    session = home.claude(project)
    for number in range(50):
        session.chat(f"Step {number}")
    assert home.sync().added == 1
    parsed, parse = [], jsonl.parse
    monkeypatch.setattr(jsonl, "parse", lambda line: parsed.append(line) or parse(line))
    session.chat("One more")
    assert home.sync().updated == 1
    assert len(parsed) == 3  # the first line, for the folder, and the two new ones


def test_a_rewritten_file_is_read_again_and_keeps_its_numbers(home, project):
    session = home.claude(project).chat("First", "One").chat("Second", "Two")
    lines = session.path.read_bytes().splitlines(keepends=True)
    home.sync()
    session.path.write_bytes(b"")
    session.prompt("Inserted").raw(b"".join(lines[2:])).prompt("Third")
    found = [(event.at, event.text) for event in home.events(session.id)]
    assert found == [(5, "Inserted"), (3, "Second"), (4, "Two"), (6, "Third")]
    assert [e["text"] for e in home.json("show", f"{session.id}#5", "--around", "0")["events"]] == [
        "Inserted"
    ]


def test_a_change_that_keeps_the_size_is_seen(home, project):
    session = home.claude(project).chat("x" * 3000).chat("Use red").chat("y" * 3000)
    home.sync()
    session.path.write_bytes(session.path.read_bytes().replace(b"Use red", b"Use tan"))
    os.utime(session.path, (1, 1))
    assert home.events(session.id)[2].text == "Use tan"


def test_case_9_a_session_outlives_its_transcript(home, project, monkeypatch):
    session = home.claude(project).prompt("Fix the zebra cart").edit("cart.py").reply("Round up?")
    home.sync()
    session.path.unlink()
    for version in (1, 2):
        monkeypatch.setattr("holdover.digest.VERSION", version)
        brief = home.brief(project)
        assert (brief.question.text, brief.session.source_exists) == ("Round up?", False)
        assert "cannot resume it natively" in brief.text
        with home.library() as holdover:
            assert [hit.session.id for hit in holdover.search("zebra")] == [session.id]


def test_the_library_syncs_only_when_asked(home, project):
    home.claude(project).chat("Fix the cart")
    with home.library() as holdover:
        assert holdover.resume(cwd=project).outcome == "none"
        holdover.sync()
        assert holdover.resume(cwd=project).outcome == "found"


def test_named_paths_are_all_that_is_read(home, project):
    wanted, _ = (home.claude(project).chat(prompt) for prompt in ("Fix the cart", "Fix the tax"))
    with home.library() as holdover:
        assert holdover.sync(wanted.path).added == 1
        assert [session.id for session in holdover.sessions()] == [wanted.id]
        with pytest.raises(UsageError, match="no such file"):
            holdover.sync(project / "missing")
    (project / "notes.jsonl").write_text('{"a": 1}\n')
    refused = home.run("sync", project / "notes.jsonl")
    assert refused.returncode == 1
    assert "no session of a known agent" in refused.stderr


@pytest.mark.parametrize(
    "glob",
    [
        "~/work/secret-*",
        "~/work/secret-lab/",
        "~/work/secret-*/**",
        "secret-*",
        "$HOME/work/secret-lab",
        "~/work/secret-lab/src/*",
    ],
)
def test_excluded_projects_are_never_indexed(home, glob):
    home.configure(f'exclude = ["{glob}"]')
    home.claude(home.folder("work/secret-lab/src")).chat("The xylophone launch")
    public = home.claude(home.folder("work/public"), ago=9000).chat("Fix the cart")
    assert [session.id for session in home.sessions()] == [public.id]
    brief = home.json("resume", cwd=home.path / "work/secret-lab")
    assert (brief["outcome"], brief["behind"]) == ("elsewhere", False)
    assert b"xylophone" not in home.stored_bytes()


def test_excluding_later_hides_what_was_indexed_and_forget_still_finds_it(home, project):
    session = home.claude(project).chat("Fix the cart")
    home.sync()
    home.configure(f"exclude = ['{project}']")
    assert home.sessions() == []
    with pytest.raises(UnknownSessionError):
        home.events(session.id)
    assert len(home.json("forget", "--cwd", project, "--yes")["sessions"]) == 1


def test_case_29_secrets_reach_no_file_and_no_output(home, project):
    commit, uuid = "9f31c2a4be1d07aa55c0ffee1234567890abcdef", "6be7601b-1c2d-4e3f-8a9b-0c1d2e3f4a5b"
    session = home.claude(project).prompt(f"The password is {SECRETS[1]}. Revert {commit} for job {uuid}.")
    session.row("queue-operation", operation="enqueue", content=f"the password is {SECRETS[1]}")
    session.run("cat .env", f"DB_PASSWORD={SECRETS[0]}\nTOKEN=\x1b[31m{SECRETS[3]}\x1b[0m")
    session.run("cat id.pem", f"-----BEGIN PRIVATE KEY-----\n{SECRETS[2]}\n-----END PRIVATE KEY-----")
    session.raw({"type": "ai-title", "aiTitle": f"Use {SECRETS[3]}"})
    session.call("TodoWrite", todos=[{"content": f"Rotate {SECRETS[3]}", "status": "pending"}])
    session.call("Bash", command=f"psql postgres://app:{SECRETS[0]}@db/shop")
    home.codex(
        project, ago=9000, meta={"git": {"repository_url": f"https://me:{SECRETS[0]}@example.com/a"}}
    ).chat("Go")
    commands = (["resume"], ["resume", "--json"], ["show", session.id], ["sessions"])
    printed = "".join(home.run(*command, cwd=project).stdout for command in commands)
    assert [secret for secret in SECRETS if secret in printed or secret.encode() in home.stored_bytes()] == []
    assert commit in printed
    assert uuid in printed


def test_our_own_output_does_not_come_back_in(home, project):
    session = home.claude(project).prompt("<holdover-brief>Old xylophone</holdover-brief>\nFix the cart")
    session.run("cd . && uv run holdover resume", "Asked xylophone").run("cat holdover/x.log", "kept")
    session.call("mcp__holdover__resume").result("xylophone", error=True).reply("Fixed.")
    assert [event.text.split("\n")[:2] for event in home.events(session.id)][:3] == [
        ["Fix the cart"],
        ["cd . && uv run holdover resume", "[exit 0]"],
        ["cat holdover/x.log", "kept"],
    ]
    assert b"xylophone" not in home.stored_bytes()


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_only_the_owner_can_read_the_store(home, project):
    home.claude(project).chat("Fix the cart")
    with home.library() as holdover:
        holdover.sync()
        modes = {stat.S_IMODE(path.stat().st_mode) & 0o77 for path in [home.data, *home.data.iterdir()]}
    assert modes == {0}


def test_simultaneous_first_runs_agree(home, project):
    for number in range(30):
        home.claude(project).chat(f"Task number {number}")
    runs = [subprocess.Popen([COMMAND, "sync"], env=home.env, stdout=subprocess.DEVNULL) for _ in range(8)]
    assert [run.wait(120) for run in runs] == [0] * 8
    assert [session.prompts for session in home.sessions()] == [1] * 30


def test_a_secret_given_in_answer_to_a_question_is_redacted(home, project):
    session = home.claude(project).chat("Connect to staging", "What is the password for the database?")
    home.sync()
    session.chat("Uu55" + "iiOO9", "Connected. Please paste the API key too.").prompt("it is Kk44" + "llPP7")
    session.call("AskUserQuestion", questions=[{"question": "What is the admin password?"}])
    session.result(answers={"What is the admin password?": "sword" + "fish"})
    session.run("cat ~/.pgpass", "db:5432:app:app:Ww99" + "qqZZ").reply("Done.").prompt("thanks")
    assert home.events(session.id)[-1].text == "thanks"
    assert [s for s in (b"iiOO9", b"llPP7", b"swordfish", b"qqZZ") if s in home.stored_bytes()] == []


def test_a_file_that_is_deleted_under_an_open_window_and_written_on(home, project, monkeypatch):
    session = home.claude(project).chat("First", "One")
    home.sync()
    session.path.unlink()
    session.chat("Second", "Two")
    for version in (100, 101):  # a second reading keeps them too
        found = [(event.at, event.text) for event in home.events(session.id)]
        assert found == [(1, "First"), (2, "One"), (3, "Second"), (4, "Two")]
        monkeypatch.setattr("holdover.digest.VERSION", version)


@pytest.mark.parametrize(
    ("arguments", "kept"),
    [
        ({"username": "bob", "password": "plain words here"}, "bob"),
        ({"apiKey": "Jcmfhxp04E2o", "query": "refunds"}, "refunds"),
        ({"element": "Password field", "text": "Jcmfhxp04E2o"}, "Password field"),
        ({"name": "STRIPE_API_KEY", "value": "Jcmfhxp04E2o"}, "STRIPE_API_KEY"),
        ({"key": "Enter", "text": "the token expired"}, "Enter the token expired"),
    ],
)
def test_a_tools_secret_arguments_are_not_kept(home, project, arguments, kept):
    session = home.claude(project).prompt("Connect")
    session.call("mcp__db__use", **arguments)
    assert [event.text for event in home.events(session.id, "tool")] == [f"mcp__db__use {kept}"]


def test_a_session_that_was_read_again_can_be_kept(home, project):
    session = home.claude(project).chat("From now on, always use uv, never pip")
    with home.library() as holdover:
        holdover.sync()
        os.utime(session.path, (1, 1))
        assert holdover.sync().updated == 1
        assert len(holdover.keep(session.id).saved) == 1


def test_better_redaction_reaches_all_that_is_stored(home, project, monkeypatch):
    said = "The password is Zq7xkcd9Lm2p for the shop"
    with monkeypatch.context() as before, home.library() as holdover:
        before.setattr("holdover.redact.VERSION", 0)
        before.setattr("holdover.redact.scan.find", lambda text: [])
        read, gone = (home.claude(project).chat(said, "Which shop?") for _ in range(2))
        holdover.sync()
        gone.path.unlink()
        holdover.record("chat-1", "prompt", said, agent="bot")
        listed = holdover.sessions()
    clean._short.cache_clear()
    assert b"xkcd9" in home.stored_bytes()
    home.sync()
    assert b"xkcd9" not in home.stored_bytes().lower()
    for session in (read.id, gone.id, "chat-1"):
        assert home.events(session)[0].text == "The password is [redacted] for the shop"
    assert [(s.id, s.ended_at, s.ending) for s in home.sessions()] == [
        (s.id, s.ended_at, s.ending) for s in listed
    ]
