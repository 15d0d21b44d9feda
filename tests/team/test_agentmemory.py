import io
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdover import HoldoverError
from holdover.team import json_stream

TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"
SESSION = {"id": "s1", "startedAt": "2026-03-01T10:00:00Z"}


def test_agentmemorys_export(home, project, tmp_path):
    def seen(minute, **fields):
        return {"id": f"obs_{minute}", "timestamp": f"2026-03-01T10:0{minute}:00Z", **fields}

    def memory(name, content, **fields):
        return {"id": name, "content": content, "createdAt": "2026-03-01T11:00:00Z", **fields}

    session = {"id": "s1", "project": "shop", "cwd": str(project), "startedAt": "2026-03-01T10:00:00Z"}
    export = {
        "version": "0.9.29",
        "sessions": [session | {"status": "completed"}, session | {"id": "s2", "firstPrompt": "Hi \ud83d"}],
        "observations": {
            "s1": [
                seen(3, type="error", title="Bash", narrative=f'{{"command":"pytest"}} | 1 failed {TOKEN}'),
                seen(1, type="conversation", title="prompt_submit", narrative="Add VAT to the cart"),
                seen(2, type="file_edit", title="Edit", files=["cart.py"]),
                seen(4, hookType="post_tool_use", toolName="Bash", toolInput={"command": "ls"}),
            ]
        },
        "summaries": [{"sessionId": "s1", "narrative": "VAT was added.", "keyDecisions": ["Round per line"]}],
        "memories": [
            memory("mem_1", "Prices are in cents", type="fact", project="shop"),
            memory("mem_2", "Prices are floats", type="fact", project="shop", isLatest=False),
            memory("mem_3", "Use tabs", type="preference", project="unheard-of"),
        ],
        "lessons": [memory("lsn_1", "Read the log first"), memory("lsn_2", "Gone", deleted=True)],
    }
    (file := tmp_path / "agentmemory.json").write_text(json.dumps(export, indent=2))
    assert [home.json("import", file)[key] for key in ("sessions", "memories")] == [2, 0]
    assert [event.kind for event in home.events("s1")] == ["prompt", "edit", "command", "command", "reply"]
    brief = home.brief(project, session="s1")
    assert (brief.goal.text, brief.files[0].path) == ("Add VAT to the cart", str(project / "cart.py"))
    assert [(command.command, command.exit) for command in brief.commands] == [("pytest", 1), ("ls", 0)]
    assert {
        (m["text"], m["kind"], m["state"], m["project"]) for m in home.json("memory", "list", "--all")
    } == {
        ("Prices are in cents", "fact", "active", str(project)),
        ("Prices are floats", "fact", "superseded", str(project)),
        ("Use tabs", "preference", "proposed", None),
        ("Read the log first", "lesson", "active", None),
    }
    assert TOKEN.encode() not in home.stored_bytes()


def export_of(observations):
    """The observations stand before their session, and are not in the order of their times."""
    seen = [{"id": f"obs_{n}", "timestamp": 2e9 - n, **fields} for n, fields in enumerate(observations)]
    return json.dumps({"observations": {"s1": seen}, "version": "0.9.29", "sessions": [SESSION]}, indent=1)


def test_an_export_that_is_not_utf_8_is_refused_by_name(home, tmp_path):
    (file := tmp_path / "export.json").write_text(export_of([]), encoding="utf-16")
    done = home.run("import", str(file))
    assert done.returncode and "UTF-8" in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_uncompressed_observations_in_any_order_and_encoding(home, tmp_path, encoding):
    def call(tool, **arguments):
        return {"hookType": "post_tool_use", "toolName": tool, "toolInput": arguments}

    found = [
        call("NotebookEdit", notebook_path="/a/plot.ipynb"),
        call("Write", file_path="/a/vat.py", content="rate = 1"),
        call("Read", file_path="/a/cart.py") | {"toolOutput": "total = 0"},
        {"hookType": "prompt_submit", "files": None, "userPrompt": "\ude00 税 \U0001f600"},
    ]
    (file := tmp_path / "export.json").write_text(export_of(found), encoding=encoding)
    with home.library() as holdover:
        holdover.import_store(file)
    assert [(event.kind, event.text) for event in home.events("s1")] == [
        ("prompt", "? 税 \U0001f600"),
        ("tool", "Read /a/cart.py"),
        ("edit", "/a/vat.py"),
        ("edit", "/a/plot.ipynb"),
    ]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-30], "cut short"),
        (lambda text: text[:-2], "cut short"),
        (lambda text: text + "{}", "more after the end"),
        (lambda text: text.replace('"timestamp":', '"timestamp"'), "line 6"),
        (lambda text: text.replace('"obs_0"', "7"), "observations.s1.0.id"),
        (lambda text: text.replace('"id": "s1"', '"id": ""'), "id: String"),
        (lambda text: text.replace('"obs_0"', "[" * 100_000), "too deeply"),
        (lambda text: text.replace("version", "edition"), "lacks `version`"),
        (lambda text: '{"success": false, "oversized": true}', "ask for pages"),
    ],
)
def test_a_damaged_export_is_refused_whole(home, tmp_path, damage, cause):
    (file := tmp_path / "export.json").write_text(damage(export_of([{"userPrompt": "Add VAT"}])))
    with home.library() as holdover:
        with pytest.raises(HoldoverError, match=cause):
            holdover.import_store(file)
        assert not holdover.sessions()


def test_an_export_is_not_held_in_memory(home, tmp_path):
    read = {"hookType": "post_tool_use", "toolName": "Read", "toolInput": {"file_path": "/a/cart.py"}}
    (file := tmp_path / "export.json").write_text(export_of([read | {"toolOutput": "x" * 100_000}] * 300))
    with home.library() as holdover:
        holdover.export_store(tmp_path / "empty")  # loads the modules
        tracemalloc.start()
        try:
            assert holdover.import_store(file).sessions == 1
            assert tracemalloc.get_traced_memory()[1] < file.stat().st_size / 3
        finally:
            tracemalloc.stop()


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@given(
    st.dictionaries(st.text(), st.lists(VALUES, max_size=3), max_size=3), st.integers(1, 40), st.booleans()
)
def test_reading_in_pieces_equals_reading_whole(document, size, escaped):
    text = json.dumps(document, ensure_ascii=escaped, indent=size % 3 or None)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "CHUNK", size)
        stream = json_stream.JsonStream(io.BytesIO(text.encode()))
        assert {key: [stream.value() for _ in stream.elements()] for key in stream.names()} == document
        stream.end()
