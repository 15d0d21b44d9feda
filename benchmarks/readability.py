"""Can a reader who sees only the brief tell what the session was about?

usage: python -m benchmarks.readability export FOLDER open|held-out
       python -m benchmarks.readability score FOLDER

`export` writes FOLDER/briefs/ and FOLDER/transcripts/, a file for each of 40 sessions of the public chains
in that part, taken evenly. A transcript opens with the earlier sessions of its thread, in short. A model that
has seen neither reads each brief and writes down the task, what got done, what is open and what comes next.
Only then are its answers checked against the transcript, giving FOLDER/labels.json:

    {"SESSION": {"task": true, "done": true, "open": true, "next": true, "misleading": []}}

where "misleading" lists the lines of the brief that would make a reader believe something false.
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.chains import CHAINS
from benchmarks.replay import part_of
from tests.support.home import Home

SESSIONS = 40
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


def chosen_sessions(part):
    chains = json.loads((CHAINS / "chains.json").read_text(encoding="utf-8"))
    every = [
        each for number, chain in enumerate(chains) if part_of(number) == part for each in chain["sessions"]
    ]
    return [every[place * len(every) // SESSIONS] for place in range(SESSIONS)]


def transcript(session, events):
    return "\n".join([f"== session {session}", *(f"#{e.at} {e.kind}: {condensed(e)}" for e in events)])


def in_short(holdover, session):
    """Its requests, and the reply before each."""
    said = [event for event in holdover.show(session).events if event.kind in ("prompt", "plan", "reply")]
    followed = zip(said, [*said[1:], None], strict=True)
    return transcript(
        session, [e for e, then in followed if e.kind != "reply" or not then or then.kind == "prompt"]
    )


def export(folder, part):
    """Each session is briefed as the last of its thread: the later ones are forgotten first."""
    for kind in ("briefs", "transcripts"):
        (folder / kind).mkdir(parents=True, exist_ok=True)
    chosen = chosen_sessions(part)
    with (
        tempfile.TemporaryDirectory() as scratch,
        Home(scratch).library(HOME=str(CHAINS / "home")) as holdover,
    ):
        holdover.sync()
        for session in [each for each in holdover.sessions() if each.id in chosen]:  # the latest first
            members = holdover.resume(session=session.id).thread.sessions
            later = [
                each.id
                for each in holdover.sessions()
                if each.id in members and each.ended_at > session.ended_at
            ]
            if later:
                holdover.forget(*later)
            brief = holdover.resume(session=session.id)
            earlier = [each for each in brief.thread.sessions if each != session.id][-5:]
            texts = [in_short(holdover, each) for each in earlier]
            texts.append(transcript(session.id, holdover.show(session.id).events))
            (folder / "transcripts" / f"{session.short_id}.txt").write_text(
                "\n\n".join(texts), encoding="utf-8"
            )
            (folder / "briefs" / f"{session.short_id}.txt").write_text(brief.text, encoding="utf-8")


def score(folder):
    labels = json.loads((folder / "labels.json").read_text(encoding="utf-8"))
    if missing := {path.stem for path in (folder / "briefs").iterdir()} - labels.keys():
        raise SystemExit(f"no label for {', '.join(sorted(missing))}")
    for answer in ANSWERS:
        print(f"{answer}: {sum(label[answer] for label in labels.values())} of {len(labels)}")
    print(f"all four: {sum(all(label[a] for a in ANSWERS) for label in labels.values())} of {len(labels)}")
    misleading = sum(bool(label["misleading"]) for label in labels.values())
    print(f"with a misleading line: {misleading} of {len(labels)}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["export", folder, "open" | "held-out" as part]:
            export(Path(folder), part)
        case ["score", folder]:
            score(Path(folder))
        case _:
            raise SystemExit(__doc__)
