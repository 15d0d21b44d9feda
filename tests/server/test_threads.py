"""Threads in the JSON API."""

from tests.support.threads import two_threads


def test_threads_are_listed_resumed_and_corrected(client, home, project):
    work = two_threads(home, project)
    page = client.get("/api/threads", cwd=str(project), limit=1)
    [footer], [queue] = page["items"], client.get("/api/threads", offset=page["next"])["items"]
    assert client.get("/api/threads", open="true")["items"] == [footer]
    for named in ({"thread": queue["id"]}, {"thread": work.first.id}, {"query": queue["id"]}):
        assert client.get("/api/resume", **named)["session"]["id"] == work.second.id

    assert client.post(f"/api/threads/{footer['id']}/done")["state"] == "done"
    assert client.post(f"/api/threads/claude-code:{work.other.id}/reopen")["state"] == "open"
    assert client.post(f"/api/threads/{queue['id']}/rename", title="Queue")["title"] == "Queue"
    assert client.post("/api/threads/join", threads=[footer["id"], queue["id"]])["id"] == queue["id"]
    assert client.post("/api/threads/split", session=work.other.id) == footer


def test_refusals_have_their_status(client):
    for path, body, status in (
        ("t-0123456789/done", {}, 404),
        ("t-0123456789/rename", {}, 400),
        ("t-0123456789/rename", {"title": " "}, 400),
        ("join", {"threads": ["t-0123456789"]}, 400),
        ("split", {"session": "nonesuch"}, 404),
    ):
        assert client.send("POST", f"/api/threads/{path}", body).status == status


def test_the_description_has_them(client):
    described = client.get("/openapi.json")
    assert "post" in described["paths"]["/api/threads/{id}/rename"]
    assert "sessions" in described["components"]["schemas"]["Thread"]["properties"]


def test_notes_are_added_listed_and_forgotten(client, home, project):
    work = two_threads(home, project)
    added = client.send("POST", "/api/notes", {"text": "Halfway", "session": work.first.id})
    (note,) = client.get("/api/notes", cwd=str(project))["items"]
    assert (added.status, note["text"], note["author"]) == (201, "Halfway", "user")
    assert client.send("POST", "/api/notes", {"text": "Whose?"}).status == 400
    assert [client.send("DELETE", f"/api/notes/{note['id']}").status for _ in range(2)] == [200, 404]
