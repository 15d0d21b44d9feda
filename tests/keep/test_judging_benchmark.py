import json
import sys

from benchmarks import judging
from tests.support.transcripts import ClaudeSession

CENTS, LOCALE = "Sadly our accountants read amounts in whole cents.", "Sadly the bank reads Swedish dates."


def test_answers_are_read_back_and_scored(tmp_path, project, monkeypatch, capsys):
    source, folder = tmp_path / "set", tmp_path / "run"
    session = ClaudeSession(source / "home", project).prompt(f"Fix the invoice. {CENTS} {LOCALE}")
    session.edit("invoice.py").reply("The totals are right now.")
    durable = [{"quote": quote, "clear": True} for quote in (CENTS, LOCALE)]
    (source / "chains.json").write_text(json.dumps([{"sessions": [session.id]}]))
    (source / "labels.jsonl").write_text(json.dumps({"id": session.id, "durable": durable}))

    def run(action):
        monkeypatch.setattr(sys, "argv", ["", action, str(folder), "--set", str(source), "--part", "open"])
        judging.main()
        return capsys.readouterr().out

    run("write")
    assert CENTS in (folder / f"requests/open/{session.id}.json").read_text()
    assert "1 unanswered" in run("score")

    state = [{"text": "Fixed.", "quote": quote} for quote in ("totals are right", "it was never said")]
    answer = {"findings": [{"kind": "fact", "quote": CENTS}], "note": {"state": state}}
    (folder / f"answers/{session.id}.json").write_text(json.dumps(answer))
    printed = run("score")
    assert all(figure in printed for figure in ("1 of 2 (50%)", "1 of 1 wanted", "dropped: 1 note items"))
    assert "it was never said" in (folder / "open.md").read_text(encoding="utf-8")
