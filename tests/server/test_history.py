"""`log` and `why` in the JSON API."""

from tests.support.threads import two_threads


def test_log_and_why(client, home, project):
    work = two_threads(home, project)
    days = client.get("/api/log", cwd=str(project), since="2 days ago")["days"]
    told = {session for day in days for worked in day["threads"] for session in worked["sessions"]}
    assert told == {work.first.id, work.second.id, work.other.id}
    (change,) = client.get(f"/api/why?path={project}/worker.py")["changes"]
    assert change["session"]["id"] == work.first.id
    assert client.send("GET", "/api/why?path=worker.py").status == 400
