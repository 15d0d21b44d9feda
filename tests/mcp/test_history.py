"""The tools log and why."""

from tests.support.threads import GOAL, in_chat, two_threads


def test_log_and_why_tell_the_work_as_recorded_history(serve, tools, home, project):
    work = two_threads(home, project)
    in_chat(home, "telegram:7", "stranger", "Book a table at the harbour")
    for text in (
        tools.text("log", since="2 days ago"),
        tools.text("resume", query="what did I do this past week"),
    ):
        assert (
            text.startswith("<holdover-brief>") and "Retries are in place" in text and "harbour" not in text
        )
    (change,) = tools("why", path="retry.py")["changes"]
    assert change["session"]["id"] == work.second.id and change["goal"]["text"] == GOAL
    guest = {"meta": {"threadId": "stranger"}}
    assert "harbour" in tools.text("log", **guest) and "Retries" not in tools.text("log", **guest)
    assert tools("why", path=str(project / "retry.py"), **guest)["changes"] == []
    assert "not a date" in tools.error("log", since="whenever")
    assert "absolute" in serve(remote=True).error("why", path="retry.py")
