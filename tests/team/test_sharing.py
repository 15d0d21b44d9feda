import json
import shutil
import time

import pytest

from holdover import HoldoverError
from holdover.model import Event
from holdover.store import recorded
from tests.support.repos import Repo


@pytest.fixture
def laptop(team):
    return team.join("ana", "laptop")


@pytest.fixture
def desk(team):
    return team.join("ana", "desk")


@pytest.fixture
def ben(team):
    return team.join("ben", "tower")


def exchange(*machines):
    for each in machines * 2:
        assert not each.push().errors + each.pull().errors


def details(brief):
    return "\n".join(check.detail for check in brief.checks)


def test_a_question_left_on_one_machine_comes_first_on_the_other(laptop, desk):
    desk.claude(desk.cwd, ago=9000).chat("Rename the cart")
    session = laptop.claude(laptop.cwd).prompt("Add VAT to the cart").edit("cart.py")
    session.reply("VAT is in. Should I round per line, or per order?")
    assert laptop.json("push", "--cwd", laptop.cwd)["sessions"] == desk.json("pull")["sessions"] == 1

    brief = desk.json("resume", cwd=desk.cwd)
    assert (brief["outcome"], brief["session"]["id"]) == ("found", session.id)
    assert brief["question"] == laptop.json("resume", cwd=laptop.cwd)["question"]
    assert brief["session"]["cwd"] == str(desk.cwd)
    assert brief["files"] == [{"path": str(desk.cwd / "cart.py"), "now": "changed"}]
    text = brief["text"]
    assert text.index("round per line") < text.index("Add VAT to the cart", text.index("round per line"))
    assert "your session, from the machine laptop; it cannot be resumed natively" in text
    assert "uncommitted edits on laptop are not here: cart.py" in text


def test_commits_are_missed_until_they_are_fetched(laptop, desk):
    session = laptop.claude(laptop.cwd).prompt("Add VAT to the cart").edit("cart.py")
    sha = laptop.repo.commit("Add VAT", {"cart.py": "vat = 1\n"}, when=session.time + 1)
    session.run('git commit -am "Add VAT"', f"[main {sha[:7]}] Add VAT").reply("Committed.")
    laptop.push()
    desk.pull()
    brief = desk.brief(desk.cwd)
    assert f"commit {sha[:7]} is not in this repository" in brief.text
    assert brief.next_step.text.startswith("Get the work from laptop")
    desk.repo.git("pull", "-q", laptop.cwd, "main")
    brief = desk.brief(desk.cwd)
    assert f"commit {sha[:7]} is on this branch" in details(brief)
    assert "not here" not in brief.text and "Get the work" not in brief.text


def test_a_windows_path_is_mapped(laptop, desk, team):
    laptop.claude(laptop.cwd).prompt("Add VAT").edit("src/vat.py").reply("Shall I go on?")
    laptop.push()
    with team.connect() as lead:
        for table in ("items", "pages"):
            change = "replace(replace(body, %s, %s), '/src/', %s)"
            lead.execute(
                f"UPDATE holdover.{table} SET body = {change}", [str(laptop.cwd), r"C:\\shop", r"\\src\\"]
            )
    desk.pull()
    assert [file.path for file in desk.brief(desk.cwd).files] == [str(desk.cwd / "src" / "vat.py")]


def test_a_repository_without_a_remote_is_known_by_its_first_commit(laptop, desk, team):
    laptop.repo.git("remote", "remove", "origin")
    desk.repo.git("remote", "set-url", "origin", laptop.cwd)
    twin = laptop.repo.clone(laptop.path / "from-the-same-template")
    twin.git("remote", "remove", "origin")
    laptop.claude(twin).chat("Plan the surprise party")
    session = laptop.claude(laptop.cwd).chat("Add VAT")
    team.lead.json("remote", "grant", "ana", "--cwd", laptop.cwd)
    assert laptop.push().sessions == desk.pull().sessions == 1
    brief = desk.brief(desk.cwd)
    assert (brief.outcome, brief.session.id) == ("found", session.id)


def test_own_sessions_come_before_a_colleagues(laptop, ben):
    anas = laptop.claude(laptop.cwd, ago=100).chat("Always use tabs. Add VAT", "Per line, or per order?")
    exchange(laptop, ben)
    brief = ben.brief(ben.cwd)
    assert brief.session.id == anas.id
    assert "ana's session, from the machine laptop" in brief.text
    kept = ben("keep", anas.id)
    assert kept.saved == kept.proposed == []
    bens = ben.claude(ben.cwd, ago=9000).chat("Rename the cart")
    brief = ben.json("resume", cwd=ben.cwd)
    assert (brief["session"]["id"], brief["candidates"][0]["id"]) == (bens.id, anas.id)
    assert "it is ana's" in brief["text"]
    assert ben.brief(ben.path, session=anas.id).session.cwd == str(ben.cwd)


def test_every_listing_says_whose_session_it_is(laptop, ben):
    anas = laptop.claude(laptop.cwd).chat("Add VAT")
    ben.claude(ben.cwd, ago=9000).chat("Remove VAT")
    exchange(laptop, ben)
    assert [(s.owner, s.machine) for s in ben.sessions()] == [("ana", "laptop"), (None, None)]
    for command in (["sessions"], ["search", "VAT"], ["show", anas.id]):
        assert ben.run(*command, cwd=ben.cwd).stdout.count("ana's, on laptop") == 1


def test_only_named_projects_leave(laptop, team):
    team.lead.json("remote", "grant", "ana", "--project", "*")
    private, secret = Repo.create(laptop.path / "private"), laptop.cwd / "secret"
    private.commit("Start")
    secret.mkdir()
    laptop.claude(laptop.cwd).chat("Add VAT")
    laptop.claude(private).chat("Write my diary")
    laptop.claude(secret).chat("Plan the merger")
    laptop("remember", "The diary is in Latin", cwd=private.path)
    with laptop.library() as holdover:
        chat = recorded.Recording("bot", "c1", time.time(), str(laptop.cwd), "telegram:7")
        recorded.write(
            holdover.context.db, holdover.config, chat, [Event("prompt", "1", chat.time, "My horoscope")]
        )
        holdover.remember("Their horoscope is Leo", cwd=laptop.cwd, session="c1")
    laptop("push")
    assert team.everything() == "[]"
    laptop.configure('exclude = ["secret"]')
    assert laptop.push().sessions == 1
    assert "Add VAT" in team.everything()
    assert not any(word in team.everything() for word in ("diary", "merger", "horoscope", "hunter2"))
    for folder, cause in ((secret, "excluded"), (laptop.folder("plain"), "not in a git repository")):
        with pytest.raises(HoldoverError, match=cause):
            laptop("push", folder)
    laptop.json("remote", "remove", "--cwd", laptop.cwd)
    laptop.claude(laptop.cwd).chat("Add shipping")
    assert laptop("push").sessions == 0


def test_a_mistyped_folder_and_dotfiles_name_no_project(laptop, team):
    team.lead.json("remote", "grant", "ana", "--project", "*")
    Repo.create(laptop.path).commit("Dotfiles", {".profile": ""})
    laptop.claude(laptop.folder("diary")).chat("Write my diary")
    laptop.claude(laptop.path).chat("Tidy the profile")
    for folder, cause in ((laptop.cwd / "blgo", "no folder"), (laptop.path / "diary", "not in a git")):
        with pytest.raises(HoldoverError, match=cause):
            laptop("push", folder)
    assert laptop("push", laptop.path).sessions == 1 and "diary" not in team.everything()


def test_a_deleted_checkout_can_be_pushed_and_taken_off_the_list(laptop):
    laptop.claude(laptop.cwd).chat("Add VAT")
    laptop.sync()
    shutil.rmtree(laptop.cwd)
    assert laptop.push().sessions == 1
    assert laptop("remove_remote", laptop.cwd).projects == []


def test_only_what_has_changed_is_sent(laptop, desk, team):
    session = laptop.claude(laptop.cwd)
    for number in range(4):
        session.chat(f"Step {number}", "and so on, " * 13_000)
    laptop.claude(laptop.cwd).chat("Another")
    exchange(laptop, desk)
    versions = "SELECT key, number, xmin::text FROM holdover.pages"
    before = set(team.rows(versions))
    assert laptop.push().sessions == desk.pull().sessions == desk.push().sessions == 0
    session.chat("One more")
    assert laptop.push().sessions == desk.pull().sessions == 1
    assert (len(before), len(set(team.rows(versions)) - before)) == (5, 1)
    assert desk.events(session.id) == laptop.events(session.id)


def test_the_work_for_each_session_does_not_grow_with_the_store(laptop, desk):
    def steps(machine, method):
        """Of SQLite's virtual machine, in hundreds."""
        counted = []
        with machine.library() as holdover:
            holdover.sync()
            holdover.context.db.connection.set_progress_handler(lambda: counted.append(1), 100)
            return getattr(holdover, method)().sessions, len(counted)

    laptop.push()
    costs = []
    for count in (60, 600):
        for number in range(count):
            laptop.claude(laptop.cwd).chat(f"Task {number}")
        (pushed, push), (pulled, pull) = steps(laptop, "push"), steps(desk, "pull")
        assert pushed == pulled == count
        costs.append((push / count, pull / count))
    assert all(large < 1.25 * small for small, large in zip(*costs, strict=True)), costs


def test_a_shorter_copy_of_a_transcript_does_not_replace_a_longer_one(laptop, desk, ben):
    session = laptop.claude(laptop.cwd).chat("Add VAT")
    desk.claude(laptop.cwd, id=session.id).raw(session.path.read_bytes())
    session.chat("Now shipping")
    exchange(laptop, desk, ben)
    assert ben.events(session.id) == laptop.events(session.id)
    assert (len(desk.events(session.id)), desk.push().sessions, laptop.push().sessions) == (2, 0, 0)


def test_what_is_recorded_onto_a_pulled_session_is_kept_and_pushed(laptop, desk, ben):
    laptop("record", "chat-1", "prompt", "Book the dentist", agent="bot", cwd=laptop.cwd)
    exchange(laptop, desk)
    desk("record", "chat-1", "reply", "Booked for Monday.", agent="bot")
    exchange(desk, laptop, ben)
    for each in (desk, ben):
        assert [event.text for event in each.events("chat-1")] == ["Book the dentist", "Booked for Monday."]


def test_memories_and_skills_follow_their_owner_and_are_proposed_to_others(laptop, desk, ben, team):
    laptop.remember("Prices are in cents")
    laptop.remember("I like short answers", is_global=True)
    laptop("add_skill", "ship-it", "When releasing", "Run make ship.", cwd=laptop.cwd)
    laptop("add_skill", "my-notes", "When writing", "Open the notebook.", is_global=True)
    ben.folder(".claude")
    ben.configure("[keep]\npublish_skills = true")
    exchange(laptop, desk, ben)
    assert desk.memories() == {"Prices are in cents": "active", "I like short answers": "active"}
    assert ben.memories() == {"Prices are in cents": "proposed"}
    assert ben("memories", ben.cwd) == []
    assert [(s.name, s.state, s.published) for s in ben("skills", ben.cwd)] == [("ship-it", "draft", [])]
    assert "no checkout of" in ben.run("skill", "approve", "ship-it").stderr
    assert ben.json("skill", "approve", "ship-it", cwd=ben.cwd)["published"][0].startswith(str(ben.cwd))
    assert "short answers" not in team.everything("ben") and "notebook" not in team.everything("ben")
    team.lead.json("pull")
    assert b"short answers" not in team.lead.stored_bytes()

    desk("edit_skill", "ship-it", desk("skill", "ship-it").text + "Then tag it.")
    laptop("edit_skill", "ship-it", laptop("skill", "ship-it").text + "Then tell support.")
    exchange(laptop, desk, ben)
    assert len(desk("skill_history", "ship-it")) == 3
    assert desk("skill_history", "ship-it") == laptop("skill_history", "ship-it")
    assert ben("skill", "ship-it").state == "amended"


def test_two_edits_of_one_memory_are_both_kept(laptop, desk, ben, team):
    memory = laptop.remember("Deploy on Mondays")
    exchange(laptop, desk)
    laptop("edit_memory", memory.id, "Deploy on Tuesdays")
    desk("edit_memory", memory.id, "Deploy on Fridays")
    desk.push()
    ben.pull()
    laptop.push()  # the earlier edit, pushed later, without a pull
    ben.pull()
    assert len(ben("memory_history", memory.id)) == 3
    for each in (team.join("ana", "server"), laptop, desk):
        each.pull()
        assert each.memories() == {"Deploy on Fridays": "active"}
        assert [c.text.split()[-1] for c in each("memory_history", memory.id)] == [
            "Mondays",
            "Tuesdays",
            "Fridays",
        ]
        assert each.push().memories == 0


def test_a_colleagues_edit_is_kept_and_proposed(laptop, ben):
    memory = laptop.remember("Deploy on Mondays")
    exchange(laptop, ben)
    ben("accept_memory", memory.id)
    laptop("edit_memory", memory.id, "Deploy on Tuesdays")
    ben("edit_memory", memory.id, "Deploy on Fridays")
    exchange(laptop, ben)
    assert laptop.memories() == {"Deploy on Tuesdays": "active", "Deploy on Fridays": "proposed"}
    assert ben.memories() == {"Deploy on Fridays": "active", "Deploy on Tuesdays": "proposed"}
    for each in (laptop, ben):
        assert len({change.text for change in each("memory_history", memory.id)}) == 3
    laptop("accept_memory", laptop("memories", laptop.cwd, state="proposed")[0].id)
    exchange(laptop, ben)
    assert laptop.memories() == {"Deploy on Tuesdays": "superseded", "Deploy on Fridays": "active"}
    assert sorted(m.text for m in ben("memories", all=True)) == ["Deploy on Fridays", "Deploy on Tuesdays"]


def test_forgetting_reaches_the_remote_and_the_other_machines(laptop, desk, ben, team):
    session = laptop.claude(laptop.cwd).chat("Price the zebrafish")
    memory = laptop.remember("The zebrafish costs nine")
    laptop("add_skill", "feeding", "When feeding", "Feed the zebrafish.", cwd=laptop.cwd)
    exchange(laptop, ben)
    ben("accept_memory", memory.id)
    exchange(ben, desk)
    for command in (["forget", session.id], ["memory", "forget", memory.id], ["skill", "forget", "feeding"]):
        assert desk.run(*command).stderr == ""  # not where they were made
    assert team.rows("SELECT body FROM holdover.items WHERE owner = 'ana'") == [(None,)] * 3
    late = team.join("ben", "late")
    late.pull()
    session.chat("More on the zebrafish")
    exchange(laptop, ben, desk)
    assert "zebrafish" not in team.everything()
    for each in (laptop, desk, ben, late):
        assert b"zebrafish" not in each.stored_bytes()


def test_the_library_forgets_in_the_team_store_at_once_and_sends_nothing_new(laptop, team):
    session, memory = laptop.claude(laptop.cwd).chat("Price the zebrafish"), laptop.remember("Carp cost nine")
    laptop("add_skill", "feeding", "When feeding", "Feed the guppies.", cwd=laptop.cwd)
    laptop.push()
    laptop.claude(laptop.cwd).chat("Order more plankton")
    for method, name, word in (
        ("forget", session.id, "zebrafish"),
        ("forget_memory", memory.id, "Carp"),
        ("forget_skill", "feeding", "guppies"),
    ):
        assert word in team.everything()
        laptop(method, name)
        assert word not in team.everything()
    assert "plankton" not in team.everything()


@pytest.mark.parametrize("where", ["laptop", "desk"])
def test_forgetting_reaches_the_copy_in_a_fork(laptop, desk, team, where):
    session = laptop.claude(laptop.cwd).chat("Price the zebrafish")
    fork = session.fork(laptop.path).chat("Fix the cart")
    exchange(laptop, desk)
    if where == "laptop":
        laptop("forget", session.id)
    else:
        desk("forget", session.id)
        laptop.pull()
        laptop.push()
    desk.pull()
    assert "zebrafish" not in team.everything()
    for each in (laptop, desk):
        assert each.ids() == [fork.id] and b"zebrafish" not in each.stored_bytes()


def test_forgetting_a_memory_takes_its_edits_from_colleagues_too(laptop, ben):
    memory = laptop.remember("Deploy on Mondays")
    exchange(laptop, ben)
    ben("accept_memory", memory.id)
    laptop("edit_memory", memory.id, "Deploy with the zebrafish")
    exchange(laptop, ben)
    assert ben.memories()["Deploy with the zebrafish"] == "proposed"
    laptop("forget_memory", memory.id)
    exchange(ben, laptop)
    assert ben.memories() == {} and b"zebrafish" not in ben.stored_bytes()


def test_forgetting_a_colleagues_things_is_for_oneself(laptop, ben):
    session, memory = laptop.claude(laptop.cwd).chat("Add VAT"), laptop.remember("Prices are in cents")
    exchange(laptop, ben)
    ben("accept_memory", memory.id)
    ben.push()
    ben("forget", session.id)
    ben("forget_memory", memory.id)
    session.chat("And shipping")
    exchange(ben, laptop)
    assert (ben.ids(), ben.memories()) == ([], {})
    assert (laptop.ids(), laptop.memories()) == ([session.id], {"Prices are in cents": "active"})


def test_a_bad_row_is_named_and_the_others_arrive(laptop, ben, team):
    good, moved, garbled = (laptop.claude(laptop.cwd).chat(f"Task {number}") for number in range(3))
    laptop.push()
    with team.connect("ana") as ana:
        change = "UPDATE holdover.{} SET body = replace(body, %s, %s) WHERE key = 'claude-code:' || %s"
        ana.execute(change.format("items"), ["acme/shop", "acme/bank", moved.id])
        ana.execute(change.format("pages"), ['"reply"', "7", garbled.id])
    done = ben.run("pull", "--json")
    assert (done.returncode, len(json.loads(done.stdout)["errors"]), ben.ids()) == (1, 2, [good.id])
    assert moved.id in done.stderr and garbled.id in done.stderr
