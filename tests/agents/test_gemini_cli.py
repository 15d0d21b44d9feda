import json
import uuid
from dataclasses import replace
from hashlib import sha256

import pytest

from holdover import agents
from holdover.agents.base import Reading, Source
from tests.agents.test_pi import assert_pieces_read_as_whole, texts
from tests.support.transcripts import Transcript

SNAPSHOT = "Notes first.\n<state_snapshot>\n<overall_goal>A working cart</overall_goal>\n</state_snapshot>"


class GeminiSession(Transcript):
    def __init__(self, home, cwd, *, top=".gemini", hashed=False, parent=None, **options):
        super().__init__(cwd, **options)
        digest = sha256(self.cwd.encode()).hexdigest()
        self.folder = home.folder(f"{top}/tmp/{digest if hashed else 'shop'}")
        if not hashed:
            (self.folder / ".project_root").write_text(self.cwd)
        name = f"{parent.id}/{self.id}" if parent else f"session-2030-01-01T00-00-{self.id[:8]}"
        self.path = self.folder / "chats" / f"{name}.jsonl"
        self.raw({"sessionId": self.id, "projectHash": digest, "kind": "subagent" if parent else "main"})

    def message(self, kind, content, **fields):
        self.last = {"id": str(uuid.uuid4()), "timestamp": self.stamp(), "type": kind, "content": content}
        return self.again(**fields)

    def again(self, **fields):
        self.last = self.last | fields
        return self.raw(self.last)

    def prompt(self, *parts, **fields):
        self.message("user", [{"text": part} for part in parts], **fields)
        self.asked = self.last["id"]
        return self

    def reply(self, text):
        return self.message("gemini", text, model="m")

    def call(self, name, **arguments):
        return self.reply("").again(
            toolCalls=[{"id": "c", "name": name, "args": arguments, "status": "scheduled"}]
        )

    def result(self, text="", status="success"):
        result = [{"functionResponse": {"id": "c", "response": {"output": text}}}]
        self.again(toolCalls=[self.last["toolCalls"][0] | {"status": status, "result": result}])
        return self.message("user", result)

    def compress(self, *kept):
        stamp = self.stamp()
        self.message("user", [{"text": SNAPSHOT}], timestamp=stamp)
        for kind, text in (("gemini", "Got it. Thanks for the additional context!"), *kept):
            self.message(kind, [{"text": text}], timestamp=stamp)
        return self

    def as_document(self):
        header, *rows = map(json.loads, self.path.read_text().splitlines())
        messages = list({row["id"]: row for row in rows}.values())
        self.path.with_suffix(".json").write_text(json.dumps({**header, "messages": messages}, indent=2))
        return self.path.with_suffix(".json")


@pytest.fixture
def gemini(home, project):
    return GeminiSession(home, project)


def test_a_message_that_is_written_again_counts_once(home, gemini):
    gemini.prompt("Fix the cart").reply("Look")
    home.sync()
    gemini.again(content="Looking.").again(tokens={"total": 9})
    assert texts(home, gemini) == ["Fix the cart", "Looking."]


def test_what_a_person_did_not_type_is_no_prompt(home, gemini):
    hook = "<hook_context>Last time: the cart</hook_context>"
    for text in (
        "<session_context>\nSetting up\n</session_context>",
        hook,
        "Please continue.",
        "System: Potential loop detected. Step back.",
        "Here is the user's editor context as JSON",
        "I ran the following shell command:\n```sh\nls\n```\n\n"
        "This produced the following result:\n```\na\n```",
    ):
        gemini.prompt(text)
    gemini.prompt(f"{hook}\n\nOne").prompt("Two", hook).prompt("Expanded", displayContent=f"{hook} Three")
    gemini.prompt("Four @a.py", "\n--- Content from referenced files ---", "print()").call("glob").result("a")
    assert texts(home, gemini, "prompt") == ["One", "Two", "Three", "Four @a.py"]
    assert texts(home, gemini, "command") == ["ls\na\n[run by the user]"]


@pytest.mark.parametrize("closed", [True, False])
def test_compression_neither_removes_nor_repeats(home, gemini, closed):
    gemini.chat("Fix the cart").compress(("user", "Fix the cart"), ("gemini", "Done."))
    if closed:
        gemini.raw({"$patch": {"removeIds": [gemini.asked]}})
    gemini.prompt("Fix the cart")
    assert texts(home, gemini) == ["Fix the cart", "Done.", "A working cart", "Fix the cart"]


def test_an_older_compression_replaces_the_messages(home, gemini):
    gemini.chat("Fix the cart")
    for _ in range(2):
        kept = [{"id": str(uuid.uuid4()), "type": "user", "content": t} for t in (SNAPSHOT, "Fix the cart")]
        gemini.raw({"$set": {"messages": kept}})
    assert texts(home, gemini) == ["Fix the cart", "Done.", "A working cart"]


def test_what_the_user_rewinds_counts_for_nothing(home, gemini, project):
    gemini.chat("Fix the cart").prompt("Try Redis").call("write_file", file_path="redis.py").result()
    gemini.reply("Which port should it use?")
    assert home.brief(project).question
    gemini.raw({"$rewindTo": gemini.asked})
    brief = home.brief(project)
    assert (brief.session.prompts, brief.session.ending) == (1, "done")
    assert brief.files == []


def test_a_turn_that_fails_is_rewound_but_stays(home, gemini, project):
    gemini.prompt("Fix the cart").raw({"$rewindTo": gemini.asked})
    assert home.brief(project).session.ending == "error"
    gemini.message("error", "[API Error: quota exceeded]")
    assert home.brief(project).session.ending == "limit"
    gemini.prompt("Fix the totals").call("glob").result().raw({"$rewindTo": gemini.asked})
    session = home.brief(project).session
    assert (session.ending, session.prompts) == ("cut_off", 2)


def test_a_rewind_written_during_a_pass_has_the_file_read_again(gemini):
    gemini.chat("Fix the cart")
    agent, source = agents.load("gemini-cli"), Source.of_file(str(gemini.path))
    reading = Reading(agent.reader.head(source))
    events = agent.reader.read(source, reading)
    next(events)
    gemini.raw({"$rewindTo": gemini.asked})
    list(events)
    assert not agent.reader.can_continue(Source.of_file(str(gemini.path)), reading.state)


def test_reading_in_pieces(home, gemini, tmp_path):
    gemini.prompt("Fix it").call("run_shell_command", command="make").result("Output: no\nExit Code: 2")
    gemini.reply("Broken.").compress(("user", "Fix it"), ("gemini", "Broken.")).raw({"$patch": {}})
    gemini.prompt("Try Redis").call("replace", file_path="a.py").result().reply("Tried.")
    gemini.raw({"$rewindTo": gemini.asked}).prompt("Test it").raw({"$rewindTo": gemini.asked})
    assert_pieces_read_as_whole(home, gemini, tmp_path)


@pytest.mark.parametrize(
    ("text", "status", "shown"),
    [
        ("<untrusted_context>\nOutput: no\nExit Code: 2\n</untrusted_context>", "success", "no\n[exit 2]"),
        ("Output: Exit Code: 2\nok\nProcess Group PGID: 7", "success", "Exit Code: 2\nok\n[exit 0]"),
        ("Command: make\nOutput: no\nError: (none)\nExit Code: 1\nSignal: (none)", "success", "no\n[exit 1]"),
        ("Output: (empty)\nSignal: 9", "success", "[stopped]"),
        ("Command moved to background (PID: 7).", "success", "[left running]"),
        ("[Operation Cancelled] Reason: User denied execution.", "cancelled", "[declined or stopped]"),
        ("[Operation Cancelled] Reason: User cancelled operation", "cancelled", "[never finished]"),
        ("Denied by policy", "error", "Denied by policy\n[declined or stopped]"),
    ],
)
def test_how_a_command_ended(home, gemini, text, status, shown):
    gemini.prompt("Build it").call("run_shell_command", command="make").result(text, status)
    assert texts(home, gemini, "command") == [f"make\n{shown}"]


def test_a_question_is_open_until_it_is_answered(home, gemini, project):
    gemini.prompt("Fix the cart").call(
        "ask_user", questions=[{"question": "How?", "options": [{"label": "Up"}]}]
    )
    assert home.brief(project).question.options == ["Up"]
    gemini.result('{"answers": {"0": "Up"}}')
    assert home.brief(project).question is None


def test_what_is_written_later_is_no_activity(home, gemini):
    gemini.chat("Fix the cart")
    (before,) = home.sessions()
    gemini.message("error", "Unknown command: /foo").raw({"$set": {"summary": "Cart repair"}})
    assert home.sessions() == [replace(before, title="Cart repair")]


def test_a_resumed_document_and_its_twin_are_one_session(home, gemini):
    gemini.prompt("Fix the cart").call("run_shell_command", command="make").result().reply(
        "Done."
    ).as_document()
    log = gemini.path.read_bytes()
    gemini.path.unlink()
    before = texts(home, gemini)
    gemini.raw(log).chat("Now the totals")
    assert texts(home, gemini) == [*before, "Now the totals", "Done."]
    assert (len(before), len(home.sessions())) == (3, 1)


def test_a_half_written_document_loses_nothing(home, gemini):
    document = gemini.chat("Fix the cart").as_document()
    gemini.path.unlink()
    home.sync()
    document.write_bytes(document.read_bytes()[:150])
    assert home.sync().errors == [f"{document}: it is not JSON"]
    assert texts(home, gemini) == ["Fix the cart", "Done."]


def test_damaged_lines_lose_nothing_else(home, gemini):
    gemini.prompt("Fix the cart").raw(b"{torn\n").raw({"$set": 7}).raw({"$rewindTo": None}).raw({"$new": 1})
    gemini.message("gemini", 7, toolCalls=[7, {"args": 7, "result": 7, "status": "error"}]).reply("Fixed.")
    report = home.sync()
    assert (report.errors, report.skipped_lines) == ([], 1)
    assert texts(home, gemini, "prompt") + texts(home, gemini, "reply") == ["Fix the cart", "Fixed."]


@pytest.mark.parametrize(
    ("cwd", "mention"),
    [("/srv/my shop", "See '/srv/my shop/src/a.py'."), ("C:\\work\\shop", "ls /tmp\nC:\\work\\shop\\a.py")],
)
def test_a_hashed_folder_is_recovered_from_paths_in_its_sessions(home, cwd, mention):
    GeminiSession(home, cwd, hashed=True).chat("Fix the cart", mention)
    GeminiSession(home, cwd, hashed=True).chat("Explain carts")
    GeminiSession(home, "/srv/other", hashed=True, ago=9000).chat("Fix the totals", mention)
    assert [session.cwd for session in home.sessions()] == [cwd, cwd, None]


def test_a_hashed_folder_is_recovered_from_the_list_of_projects(home, project):
    GeminiSession(home, project, hashed=True).chat("Fix the cart")
    (home.path / ".gemini/projects.json").write_text(json.dumps({"projects": {str(project): "shop"}}))
    assert home.sessions()[0].cwd == str(project)


def test_a_subagent_is_part_of_its_parent(home, gemini, project):
    gemini.prompt("Fix the cart").call("invoke_agent", agent_name="generalist")
    child = GeminiSession(home, project, parent=gemini, ago=3500)
    child.prompt("Write cart.py").call("write_file", file_path="cart.py").result()
    brief = home.brief(project)
    assert (brief.session.prompts, [file.path for file in brief.files]) == (1, [str(project / "cart.py")])
    assert len(home.sessions()) == 1


@pytest.mark.parametrize("same_id", [True, False])
def test_a_scripted_run_ranks_below_a_typed_session(home, gemini, project, same_id):
    gemini.chat("Fix the cart")
    logged = {"sessionId": gemini.id, "message": "/cart"} if same_id else {"message": "Fix the cart"}
    (gemini.folder / "logs.json").write_text(json.dumps([logged]))
    GeminiSession(home, project, ago=60).chat("Fix the totals")
    assert home.brief(project).session.id == gemini.id


def test_its_own_variable_moves_it(home, project):
    made = {
        GeminiSession(home, project, top=top).chat("Fix it").id for top in ("x/.gemini", "x/.cache/.gemini")
    }
    assert home.sessions() == []
    with home.library(GEMINI_CLI_HOME=str(home.path / "x")) as holdover:
        holdover.sync()
        assert {session.id for session in holdover.sessions()} == made


def test_the_session_that_runs_the_command_is_passed_over(home, gemini, project):
    earlier = home.claude(project, ago=7200).chat("Add a cart to the shop")
    gemini.prompt("Find out what the last session did").call("run_shell_command", command="holdover resume")
    (gemini.folder / "logs.json").write_text(json.dumps([{"sessionId": gemini.id}]))
    assert home.json("resume", cwd=project)["session"]["id"] == gemini.id
    GeminiSession(home, home.folder("other"), hashed=True).prompt("Another window").call("glob")
    assert home.json("resume", cwd=project, env={"GEMINI_CLI": "1"})["session"]["id"] == earlier.id
    gemini.result().reply("Shall I go on with the cart?")  # and the user runs `!holdover resume` elsewhere
    assert home.json("resume", cwd=project, env={"GEMINI_CLI": "1"})["session"]["id"] == gemini.id


def test_case_50_a_commands_arguments_are_the_users(home, gemini, project):
    typed = [{"text": "/ship Never push to main."}]
    gemini.prompt("Always deploy. Never push to main.", displayContent=typed).reply("Shipped.")
    assert [line.text for line in home.brief(project).instructions] == ["Never push to main."]


@pytest.mark.parametrize(("between", "scripted"), [("nothing", False), ("resume", True), ("notice", False)])
def test_case_49_a_session_that_is_not_in_the_log_may_show_a_person(home, gemini, project, between, scripted):
    person = home.claude(project, ago=7200).chat("Add a cart to the shop")
    gemini.chat("Show the total with tax")
    assert home.brief(project).session.id == person.id
    if between != "nothing":
        gemini.raw({"$set": {"sessionId": gemini.id}})
    if between == "notice":
        gemini.message("info", "An update is available.")
    gemini.chat("Round it to whole cents")
    assert home.brief(project).session.id == (person if scripted else gemini).id
