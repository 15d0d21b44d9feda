"""The index follows the store: through appends, late results, re-reading and forgetting."""

import sqlite3
import sys
from contextlib import closing

from holdover.find.search.words import parts, tokens
from holdover.model import Event
from holdover.store import search_index
from holdover.store.opening import open_database
from holdover.store.search_text import passages, spelled_out


def entries(home):
    """Every (word, passage) in the index."""
    with closing(sqlite3.connect(home.data / "holdover.db")) as db:
        db.execute("CREATE VIRTUAL TABLE temp.words USING fts5vocab (main, search, instance)")
        return set(db.execute("SELECT term, doc FROM words"))


def test_reading_line_by_line_gives_the_same_index_as_reading_at_once(home, project):
    session = home.claude(project)
    session.prompt("Split parseHttpHeader, 拆开").run("make test", "3 failed", exit=1).edit("http.py")
    session.todos(write_docs="pending").reply("A long answer. " * 100).chat("Now the footer")
    home.sync()
    at_once = entries(home)
    lines = session.path.read_bytes().splitlines(keepends=True)
    session.path.unlink()
    (home.data / "holdover.db").unlink()
    for line in lines:
        session.raw(line)
        home.sync()
    assert entries(home) == at_once
    assert {"fail", "header", "doc", "footer"} <= {word for word, _ in at_once}


def test_an_appended_line_indexes_only_itself(home, project, monkeypatch):
    session = home.claude(project)
    for number in range(200):
        session.chat(f"Do step {number}")
    home.sync()
    indexed = []
    monkeypatch.setattr(search_index, "spelled_out", lambda text: indexed.append(text) or text)
    session.reply("One more thing")
    home.sync()
    assert indexed == ["One more thing"]


def test_a_rewritten_transcript_loses_its_old_words(home, project, found):
    session = home.claude(project).chat("Feed the walrus")
    assert found("walrus") == [session.id]
    session.path.write_bytes(session.path.read_bytes().replace(b"walrus", b"pelicans"))
    assert (found("walrus"), found("pelican")) == ([], [session.id])


def test_a_deleted_transcript_is_still_found_and_says_so(home, project, search):
    session = home.claude(project).chat("Feed the walrus")
    helper = home.claude(project, parent=session).chat("Look around", "It eats clams.")
    home.sync()
    helper.path.unlink()
    session.path.write_bytes(session.path.read_bytes().replace(b"Feed", b"Nourish"))  # read anew
    assert [hit.session.source_exists for hit in search("clams")] == [True]
    session.path.unlink()
    assert [hit.session.source_exists for hit in search("clams")] == [False]
    assert "cannot resume it natively" in home.run("search", "walrus").stdout
    assert "cannot resume it natively" in home.run("resume", "walrus").stdout


def test_forgetting_leaves_no_word_behind(home, project, found):
    # The index stores a word without the start that it shares with the one before, so look for their ends.
    ends = [b"qzprompt", b"qzoutput", b"qzbranch", b"qzhump", b"qzearlier", "鱻麤".encode()]
    kept = home.claude(project).chat("Keep the walrus")
    home.sync()
    before = entries(home)
    session = home.claude(project, branch="aqzbranch").chat("bqzearlier walrus")
    home.sync()
    session.path.write_bytes(session.path.read_bytes().replace(b"bqzearlier", b"cqzprompt getDqzhump"))
    session.call("Bash", command="make")
    home.sync()
    session.result("eqzoutput 鱻麤")
    home.sync()
    assert all(end in home.stored_bytes() for end in ends)
    with home.library() as holdover:
        holdover.forget(session.id)
    assert [end for end in ends if end in home.stored_bytes()] == []
    assert entries(home) == before
    assert found("walrus") == [kept.id]


def test_forgetting_the_only_session_empties_the_index(home, project):
    session = home.claude(project).chat("Feed the xqzwalrus")
    with home.library() as holdover:
        holdover.sync()
        holdover.forget(session.id)
    assert b"qzwalru" not in home.stored_bytes()


def test_what_is_indexed_of_an_event_is_part_of_the_stored_format():
    """Entries are deleted by their text. If this has to change, a migration must rebuild the index."""
    assert spelled_out("a parseHTTPHeader 购物车") == "a parseHTTPHeader  购物  物车  车  parse HTTP Header"
    reply = Event("reply", "", 0, "One sentence here. " * 70)
    assert [(voice, len(text)) for voice, text in passages(reply)] == [(3, 550), (3, 551), (3, 229)]
    assert passages(Event("command", "", 0, "ls", {"output": "a"})) == [(4, "ls"), (5, "a")]


def test_a_word_of_a_query_is_never_several_to_sqlite(tmp_path):
    """It would be a phrase, which an index without positions refuses."""
    db = open_database(str(tmp_path / "store.db"))
    db.run("INSERT INTO search (rowid, text) VALUES (1, 'a')")
    letters = "".join(tokens("".join(map(chr, range(sys.maxunicode + 1)))))
    for start in range(0, len(letters), 200):
        for word in parts(f"aa{letters[start : start + 200]}aa")[:1]:
            assert search_index.holding(db, word) == []
    db.close()


def test_a_fork_counts_only_what_is_its_own(home, project, found):
    origin = home.claude(project).chat("Feed the walrus")
    fork = origin.fork(home.path).chat("Now the pelican")
    origin.fork(home.path)  # a bare copy
    assert (found("walrus"), found("pelican")) == ([origin.id], [fork.id])
    with home.library() as holdover:
        holdover.forget(origin.id)
    assert (found("walrus"), found("pelican")) == ([], [fork.id])


def test_a_subagent_counts_for_its_parent_and_an_orphan_for_nobody(home, project, found):
    parent = home.claude(project)
    home.claude(project, parent=parent).chat("Look around", "There is a walrus.")
    assert found("walrus") == []
    parent.chat("Survey the zoo")
    assert found("walrus") == [parent.id]


def test_what_is_out_of_scope_stays_out(home, project, found):
    mine, own, guest = (home.claude(project).chat("Feed the walrus") for _ in range(3))
    home.claude(home.folder("code/secret")).chat("Feed the walrus")
    assert len(found("walrus")) == 4
    home.configure('exclude = ["~/code/secret"]')
    home.sync()  # a new `exclude` has every session read again
    with closing(sqlite3.connect(home.data / "holdover.db")) as db, db:
        db.execute("UPDATE sessions SET chat = 'telegram:7' WHERE id = ?", [guest.id])
    env = {"CLAUDE_CODE_SESSION_ID": own.id}
    assert found("walrus", env=env) == [mine.id]
    brief = home.json("resume", "walrus", env=env)
    assert (brief["session"]["id"], brief["related"]) == (mine.id, [])


def test_an_earlier_search_is_not_found(home, project, found):
    home.claude(project).prompt("Find it").run("holdover search walrus", "walrus").reply("Nothing.")
    assert found("walrus") == []
