import json
import random
import subprocess
import sys
import uuid
from pathlib import Path
from subprocess import PIPE

import pytest

from holdover import agents
from holdover.agents.base import Reading, Source
from tests.support.home import COMMAND, Home
from tests.support.transcripts import Transcript


class PiSession(Transcript):
    def __init__(self, folder, cwd, header=None, **options):
        super().__init__(cwd, **options)
        self.path = Path(folder) / f"2030-01-01T00-00-00-000Z_{self.id}.jsonl"
        self.tip, self.count = None, uuid.UUID(self.id).time_low
        self.start({"type": "session", "version": 3, "id": self.id, "cwd": self.cwd, **(header or {})})

    def start(self, header):
        self.raw({**header, "timestamp": self.stamp()})

    def row(self, kind, **fields):
        self.count += 1
        parent, self.tip = self.tip, f"{self.count:08x}"
        return self.raw(
            {"type": kind, "id": self.tip, "parentId": parent, "timestamp": self.stamp(), **fields}
        )

    def message(self, role, content, **fields):
        return self.row("message", message={"role": role, "content": content, **fields})

    def prompt(self, text, **fields):
        return self.message("user", [{"type": "text", "text": text}], **fields)

    def reply(self, text, stop="stop", **fields):
        return self.message("assistant", [{"type": "text", "text": text}], stopReason=stop, **fields)

    def call(self, name, **arguments):
        self.called = {"toolCallId": f"call_{uuid.uuid4().hex}", "toolName": name}
        block = {"type": "toolCall", "id": self.called["toolCallId"], "name": name, "arguments": arguments}
        return self.message("assistant", [block], stopReason="toolUse")

    def result(self, text="", failed=False, **details):
        content = [{"type": "text", "text": text}]
        return self.message("toolResult", content, isError=failed, details=details, **self.called)

    def back_to(self, tip):
        self.tip = tip
        return self


def texts(home, session, kind=None):
    return [event.text for event in home.events(getattr(session, "id", session), kind)]


def assert_pieces_read_as_whole(home, session, tmp_path):
    content, expected = session.path.read_bytes(), texts(home, session)
    for seed in range(4):
        other = Home(tmp_path / f"pieces{seed}")
        copy = other.path / session.path.relative_to(home.path)
        copy.parent.mkdir(parents=True)
        for marker in session.path.parent.parent.glob(".project_root"):
            (copy.parent.parent / marker.name).write_bytes(marker.read_bytes())
        cuts = sorted(random.Random(seed).sample(range(1, len(content)), 12))
        for start, end in zip([0, *cuts], [*cuts, len(content)], strict=True):
            with copy.open("ab") as file:
                file.write(content[start:end])
            report = other.sync()
            assert (report.errors, report.skipped_lines) == ([], 0)
        assert texts(other, session) == expected


@pytest.fixture
def new(home, project):
    return lambda **options: PiSession(home.path / ".pi/agent/sessions/--shop--", project, **options)


@pytest.fixture
def pi(new):
    return new()


def test_a_branch_that_was_left_counts_for_nothing(home, pi, project):
    fork = pi.chat("Add a cart", "Added.").tip
    pi.prompt("Always use Redis").call("write", path="redis.py").result().reply("Which port should it use?")
    assert home.brief(project).question
    pi.back_to(fork).row("branch_summary", summary="Next: tune Redis")
    brief = home.brief(project)
    assert (brief.session.prompts, brief.session.ending, brief.instructions) == (1, "done", [])
    assert brief.files == []


def test_a_branch_can_be_taken_up_again(home, pi):
    fork = pi.chat("Add a cart").tip
    first = pi.chat("Try Redis").tip
    pi.chat("Tune Redis").back_to(fork).chat("Try files")
    assert texts(home, pi, "prompt") == ["Add a cart", "Try files"]
    pi.back_to(first).chat("Ship Redis")
    assert texts(home, pi, "prompt") == ["Add a cart", "Try Redis", "Ship Redis"]
    pi.back_to(None).chat("Start over")
    assert texts(home, pi, "prompt") == ["Start over"]


@pytest.mark.parametrize("seed", range(10))
def test_any_tree_reads_as_the_walk_from_its_last_entry(home, pi, seed):
    chance, paths = random.Random(seed), {None: []}
    for number in range(30):
        parent = chance.choice(list(paths)) if chance.random() < 0.3 else pi.tip
        pi.back_to(parent).prompt(f"Step {number}")
        paths[pi.tip] = [*paths[parent], f"Step {number}"]
    assert texts(home, pi) == paths[pi.tip]


def test_a_branch_written_during_a_pass_has_the_file_read_again(pi):
    fork = pi.chat("Add a cart").tip
    pi.chat("Try Redis")
    agent, source = agents.load("pi"), Source.of_file(str(pi.path))
    reading = Reading(agent.reader.head(source))
    events = agent.reader.read(source, reading)
    pi.back_to(fork).chat("Try files")
    list(events)
    assert not agent.reader.can_continue(Source.of_file(str(pi.path)), reading.state)


def test_reading_in_pieces(home, pi, tmp_path):
    fork = pi.prompt("Fix it").call("bash", command="make").result("ok").reply("Fixed.").tip
    pi.prompt("Try Redis").call("edit", path="a.py").result().back_to(fork).row(
        "compaction", summary="So far"
    )
    pi.prompt("Test it").call("bash", command="pytest").result("no\n\nCommand exited with code 2", True)
    assert_pieces_read_as_whole(home, pi, tmp_path)


def test_only_a_fork_shares_events_with_another_session(home, new, project):
    original = new().chat("Add a cart", "Should it hold prices?")
    unrelated = new(ago=3000)
    unrelated.count = original.count - 2  # the same entry ids
    unrelated.chat("Add a cart", "Should it hold prices?")
    fork = new(ago=1000, header={"parentSession": str(original.path)})
    fork.raw(original.path.read_bytes().partition(b"\n")[2])
    fork.back_to(original.tip).chat("Yes, hold prices")
    brief = home.brief(project)
    assert brief.session.id == fork.id
    assert [session.id for session in brief.candidates] == [unrelated.id]


def test_what_a_person_did_not_type_is_no_prompt(home, pi):
    pi.row("custom_message", customType="brief", content="Last time: the cart")
    for role in ("system", "custom", "hookMessage"):
        pi.message(role, "Be brief")
    pi.message(
        "bashExecution", None, command="cat keys", output="hidden", exitCode=0, excludeFromContext=True
    )
    pi.prompt('<skill name="tidy" location="/s/SKILL.md">\nNever stop.\n</skill>\n\nthe cart module')
    pi.prompt('<skill name="tidy" location="/s/SKILL.md">\nNever stop.\n</skill>')
    pi.prompt('<file name="/a">\none\n</file>\n<file name="/b">\ntwo\n</file>\nCompare them')
    pi.message("user", "As a plain string").message("user", [{"type": "image", "data": "AA"}])
    expected = ["the cart module", "/skill:tidy", "Compare them", "As a plain string", "[image]"]
    assert texts(home, pi, "prompt") == expected
    assert texts(home, pi, "command") == ["cat keys\n[exit 0]"]


@pytest.mark.parametrize(
    ("text", "failed", "shown"),
    [
        ("Command exited with code 9", False, "[exit 0]"),
        ("boom\n\nCommand exited with code 9", True, "[exit 9]"),
        ("Command aborted", True, "[never finished]"),
        ("slow\n\nCommand timed out after 5 seconds", True, "[stopped]"),
        ("Blocked by an extension", True, "[declined or stopped]"),
    ],
)
def test_how_a_command_ended(home, pi, text, failed, shown):
    pi.prompt("Build it").call("bash", command="make").result(text, failed)
    assert texts(home, pi, "command")[0].endswith(shown)


@pytest.mark.parametrize(
    ("stop", "message", "ending"),
    [
        ("aborted", "", "cut_off"),
        ("error", "429 the server is overloaded", "error"),
        ("error", "429 no quota left", "limit"),
    ],
)
def test_how_a_turn_broke_off(home, pi, project, stop, message, ending):
    pi.prompt("Fix the cart").call("edit", path="a.py").result("no match", True)
    pi.reply("", stop, errorMessage=message)
    brief = home.brief(project)
    assert (brief.session.ending, brief.files) == (ending, [])


def test_the_last_name_is_the_title(home, pi):
    pi.chat("Fix the cart").row("session_info", name="One").row("usage").row("session_info", name="Two")
    assert home.sessions()[0].title == "Two"


def test_the_first_format_has_no_ids(home, pi):
    stamp = pi.stamp()
    for role, text in (("user", "Fix the cart"), ("assistant", "Fixed."), ("user", "Now the totals")):
        pi.raw({"type": "message", "timestamp": stamp, "message": {"role": role, "content": text}})
    assert texts(home, pi) == ["Fix the cart", "Fixed.", "Now the totals"]


def test_a_damaged_line_loses_nothing_else(home, pi):
    pi.chat("Fix the cart").raw(b'{"type":"message","id":"lost","par\n').back_to("lost")
    pi.row("message", message=7).row("novelty").chat("Now the totals")
    pi.path.write_bytes(b"\xff" + pi.path.read_bytes()[20:])
    assert home.sync().skipped_lines == 3
    assert texts(home, pi, "prompt") == ["Fix the cart", "Now the totals"]


def test_its_own_settings_move_the_sessions(home, project):
    places = ("agent/sessions/--shop--", "flat", "set")
    made = {PiSession(home.path / place, project).chat("Fix the cart").id for place in places}
    (home.path / "agent/settings.json").write_text(json.dumps({"sessionDir": "~/set"}))
    env = {"PI_CODING_AGENT_DIR": "~/agent", "PI_CODING_AGENT_SESSION_DIR": str(home.path / "flat")}
    assert home.sessions() == []
    with home.library(**env) as holdover:
        holdover.sync()
        assert {session.id for session in holdover.sessions()} == made


def test_the_calling_session_is_not_resumed(home, new, project):
    earlier, caller = new().chat("Fix the cart"), new(ago=60).chat("Fix the totals")
    assert home.json("resume", cwd=project, env={"PI_SESSION_ID": caller.id})["session"]["id"] == earlier.id


@pytest.mark.parametrize(
    "folder", ["fixtures/pi", "fixtures/gemini", "fixtures/openclaw", "transcripts/home/.pi"]
)
def test_published_files_are_read_without_errors(home, shared, folder):
    path = shared / "public" / folder
    report = home.sync(path)
    assert (report.errors, report.skipped_lines) == ([], 0)
    assert report.added == len(list(path.rglob("*.json*")))


def test_case_50_a_subagents_fork_is_part_of_its_parent(home, pi, project):
    pi.chat("Add a cart to the shop", "Should I round up or down?")
    fork = PiSession(pi.path.parent, project, {"parentSession": str(pi.path)}, ago=3000)
    fork.raw(pi.path.read_bytes().partition(b"\n")[2]).back_to(pi.tip)
    fork.prompt("Task: You are a delegated subagent running from a fork of the parent session. Never commit.")
    fork.call("write", path="cart.py").result().reply("Written.")
    brief = home.brief(project)
    assert [session.id for session in home.sessions(project)] == [pi.id]
    assert (brief.session.prompts, brief.session.ending, brief.instructions) == (1, "question", [])
    assert [file.path for file in brief.files] == [str(project / "cart.py")]


def test_a_leading_at_sign_is_part_of_a_path_unless_the_file_is_without_it(home, pi, project):
    (project / "cart.py").touch()
    pi.prompt("Type it").call("write", path="@types/x.d.ts").result().call("edit", path="@cart.py").result()
    paths = {file.path for file in home.brief(project).files}
    assert paths == {str(project / "@types/x.d.ts"), str(project / "cart.py")}


@pytest.mark.parametrize("folder", [".pi/agent/prompts", "code/shop/.pi/prompts"])
@pytest.mark.parametrize(
    ("template", "expanded", "typed"),
    [
        ("Always deploy at once. $@", "Always deploy at once. Never force it.", "/ship Never force it."),
        ("Ship $1.\nAlways deploy $1 at once.", "Ship cart.\nAlways deploy cart at once.", "/ship cart"),
        ("Always deploy ${1:-it all} at once.", "Always deploy it all at once.", None),
        (
            "\ufeff---\r\nname: x\r\n--- \r\nAlways deploy\r\nit at once.\r\n",
            "Always deploy\nit at once.",
            None,
        ),
        (
            "Always deploy $1 to staging first.",
            "Never deploy to staging first.",
            "Never deploy to staging first.",
        ),
        ("Fix $@", "Fix the cart", "Fix the cart"),
    ],
)
def test_case_50_a_prompt_template_is_not_the_users_words(
    home, pi, project, folder, template, expanded, typed
):
    (home.folder(folder) / "ship.md").write_bytes(template.encode())
    (home.folder(folder) / "folder.md").mkdir()
    pi.chat(expanded)
    assert texts(home, pi, "prompt") == ([typed] if typed else [])
    assert "Always" not in home.brief(project).text


@pytest.mark.parametrize(
    ("calls", "scripted"),
    [
        ([("start", True)], True),
        ([("start", True), ("resume", False)], False),
        ([("start", False), ("resume", True)], False),
        ([("resume", True)], False),
    ],
)
def test_case_49_the_hook_tells_whether_a_run_of_pi_is_scripted(home, pi, project, calls, scripted):
    person = home.claude(project, ago=7200).chat("Add a cart to the shop")
    for event, headless in calls:
        payload = {"event": event, "session_id": pi.id, "cwd": str(project), "headless": headless}
        home.run("hook", "pi", stdin=json.dumps(payload))
    pi.chat("Sum up the day for the newsletter")
    assert home.brief(project).session.id == (person if scripted else pi).id


@pytest.mark.parametrize("ending", ["end", "start", "kill"])
def test_a_session_is_active_while_the_process_that_called_the_hook_has_it(home, pi, project, ending):
    program = home.path / "pi.js"
    program.write_text(
        "import subprocess, sys\n"
        "for line in sys.stdin:\n"
        "    subprocess.run(sys.argv[1:], input=line.encode(), capture_output=True)\n"
        "    print(flush=True)"
    )
    command = [sys.executable, program, COMMAND, "hook", "pi"]
    with subprocess.Popen(command, env=home.env, stdin=PIPE, stdout=PIPE, text=True) as process:

        def tell(event, session):
            print(
                json.dumps({"event": event, "session_id": session, "cwd": str(project)}),
                file=process.stdin,
                flush=True,
            )
            process.stdout.readline()

        tell("start", pi.id)
        pi.chat("Add a cart to the shop")
        assert home.brief(project).session.status == "active"
        if ending == "kill":
            process.kill()
            process.wait()
        else:
            tell(ending, pi.id if ending == "end" else "another")
        assert home.brief(project).session.status == "completed"
