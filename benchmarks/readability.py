"""Can a reader who sees only the brief tell what the session was about?

usage: python -m benchmarks.readability export FOLDER
       python -m benchmarks.readability score FOLDER

`export` writes FOLDER/briefs/ and FOLDER/transcripts/, a file for each public session. A model that has
seen neither reads each brief and writes down the task, what got done, what is open and what comes next.
Only then are its answers checked against the transcript, giving FOLDER/labels.json:

    {"SESSION": {"task": true, "done": true, "open": true, "next": true, "misleading": []}}

where "misleading" lists the lines of the brief that would make a reader believe something false.
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks import public
from tests.support.home import Home

ANSWERS = ("task", "done", "open", "next")
LONGEST = {"prompt": 900, "reply": 1500, "question": 500, "plan": 300, "failure": 200, "summary": 500}


def condensed(event):
    if event.kind in LONGEST:
        most = LONGEST[event.kind]
        return (
            event.text
            if len(event.text) <= most
            else f"{event.text[: most // 2]} […] {event.text[-most // 2 :]}"
        )
    lines = event.text.split("\n")
    return lines[0][:140] + (f" … {lines[-1][:40]}" if len(lines) > 1 else "")


def export(folder):
    for part in ("briefs", "transcripts"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, Home(scratch).library(HOME=str(public.HOME)) as holdover:
        holdover.sync()
        for session in holdover.sessions():
            events = holdover.show(session.id).events
            text = "\n".join(f"#{event.at} {event.kind}: {condensed(event)}" for event in events)
            (folder / "transcripts" / f"{session.short_id}.txt").write_text(text, encoding="utf-8")
            brief = holdover.resume(session=session.id).text
            (folder / "briefs" / f"{session.short_id}.txt").write_text(brief, encoding="utf-8")


def score(folder):
    labels = json.loads((folder / "labels.json").read_text(encoding="utf-8"))
    if missing := {path.stem for path in (folder / "briefs").iterdir()} - labels.keys():
        raise SystemExit(f"no label for {', '.join(sorted(missing))}")
    for answer in ANSWERS:
        print(f"{answer}: {sum(label[answer] for label in labels.values())} of {len(labels)}")
    print(f"all four: {sum(all(label[a] for a in ANSWERS) for label in labels.values())} of {len(labels)}")
    print(f"misleading lines: {sum(len(label['misleading']) for label in labels.values())}")


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in ("export", "score"):
        raise SystemExit(__doc__)
    {"export": export, "score": score}[sys.argv[1]](Path(sys.argv[2]))
