"""Measure any model as the background model, on real chains of sessions.

usage: python -m benchmarks.judging write FOLDER [--part open|held-out] [--set SET]
       python -m benchmarks.judging score FOLDER [--part open|held-out] [--set SET]

`write` puts Holdover's system prompt into FOLDER/instructions.txt, and its message about each session into
FOLDER/requests/PART/ID.json. Put the model's reply to each into FOLDER/answers/ID.json. `score` keeps the
sessions in order with those replies, prints the counts, and lists all that was kept or dropped in
FOLDER/PART.md, for a reader to judge. `python -m benchmarks.replay --answers FOLDER` gives the needed facts.

The requests are written all at once, so the memories that they list as known are only those of the rules.
Scripted sessions are passed over, as the hooks pass over them.
"""

import argparse
import json
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks import answer_files
from benchmarks.chains import CHAINS, json_lines, part_of
from holdover import HoldoverError
from holdover.keep.judge import answer, call
from holdover.keep.judge.evidence import plain
from holdover.keep.meaning import Meaning
from holdover.keep.scope import MemoryScope
from holdover.store import events, memories, notes, sessions
from tests.support.home import Home


@dataclass
class Judged:
    """One session. `kept` holds each memory that it gave, with the text of the event that it cites."""

    id: str
    status: str = "not asked"
    checked: answer.Answer = field(default_factory=answer.Answer)
    kept: list = field(default_factory=list)
    skills: list = field(default_factory=list)
    wants_note: bool = False
    has_note: bool = False


def keep_all(chains, sets_home, model):
    """Keep every session in its chain's order, through the same code as the hooks."""
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(scratch)
        home.configure(model.settings)
        with home.library() as holdover:
            holdover.sync(sets_home)
        for chain in chains:
            for session in chain["sessions"]:
                with home.library(**{answer_files.VARIABLE: session}) as holdover:
                    yield keep_one(holdover, session, model)


def keep_one(holdover, session, model):
    db, judged = holdover.context.db, Judged(session)
    stored = sessions.find(db, holdover.context.viewer(), session)
    if stored.headless:
        return judged
    scope = MemoryScope.of_session(db, holdover.config, stored)
    question = call.question_about(scope, stored, memories.last_event(db, stored))
    kept = holdover.keep(session)
    for memory in kept.saved + kept.proposed:
        cited = events.around(db, stored.number, memory.source.at or 0)
        judged.kept.append((memory, cited[0].text if cited else ""))
    judged.skills, judged.has_note = kept.skills, bool(notes.of_session(db, stored))
    if session in model.asked:
        judged.status, judged.wants_note = "unanswered", question.handoff
        if reply := model.answer(session):
            try:
                judged.status, judged.checked = "answered", answer.read(reply, question)
            except HoldoverError:
                judged.status = "unreadable"
    return judged


def memory_for(label, judged):
    """A memory from the labelled prompt that shares at least half of its own or the quotation's words."""
    quoted = Meaning(label["quote"]).every
    for memory, cited in judged.kept:
        words = Meaning(memory.text).every
        is_alike = 2 * len(words & quoted) >= max(1, min(len(words), len(quoted)))
        if is_alike and plain(label["quote"]) in plain(cited):
            return memory
    return None


def durable(every, labels):
    """Each clear lasting statement, with its session and the memory that it became, if any."""
    return [
        (judged.id, label["quote"], memory_for(label, judged))
        for judged in every
        for label in labels.get(judged.id, {}).get("durable") or []
        if label["clear"]
    ]


def counts(every, statements):
    found = sum(memory is not None for *_, memory in statements)
    states = Counter(memory.state for judged in every for memory, _ in judged.kept)
    dropped = Counter(part for judged in every for part, _ in judged.checked.dropped)
    items = sum(len(items) for judged in every for items in judged.checked.note.values())
    written, wanted = sum(j.has_note for j in every), sum(j.wants_note for j in every)
    return [
        "sessions: " + ", ".join(f"{n} {status}" for status, n in Counter(j.status for j in every).items()),
        f"clear durable statements saved or proposed: {found} of {len(statements)}"
        f" ({found / (len(statements) or 1):.0%})",
        f"memories: {states['active']} saved, {states['proposed']} proposed",
        f"notes: {written} of {wanted} wanted, with {items} items",
        f"skills, with those of the rules: {sum(len(judged.skills) for judged in every)}",
        f"dropped: {dropped['note']} note items, {dropped['findings']} findings, {dropped['skill']} skills",
    ]


def listing(every, statements):
    yield "\n## Clear durable statements\n"
    for session, quote, memory in statements:
        yield f"- {session} “{quote}”: " + (f"{memory.state}: {memory.text}" if memory else "MISSED")
    for state, heading in (("active", "Saved memories"), ("proposed", "Proposed memories")):
        yield f"\n## {heading}\n"
        for judged in every:
            by_model = {finding.text for finding in judged.checked.findings}
            for memory in (memory for memory, _ in judged.kept if memory.state == state):
                who = "model" if memory.text in by_model else "rules"
                yield f"- {judged.id} #{memory.source.at} ({who}, {memory.kind}): {memory.text}"
    yield "\n## Notes"
    for judged in (each for each in every if each.has_note):
        yield f"\n### {judged.id}\n"
        for part, items in judged.checked.note.items():
            yield from (f"- {part}: {item.text}\n  #{item.at} “{item.quote}”" for item in items)
    yield "\n## Skills"
    for judged in every:
        yield from (f"\n### {judged.id}\n\n````\n{skill.text}````" for skill in judged.skills)
    yield "\n## Dropped\n"
    for judged in every:
        for part, item in judged.checked.dropped:
            yield f"- {judged.id} {part}: {json.dumps(item, ensure_ascii=False)}"


def write(folder, part, every, model):
    asked = [judged.id for judged in every if judged.id in model.asked]
    (folder / "requests" / part).mkdir(parents=True, exist_ok=True)
    (folder / "answers").mkdir(exist_ok=True)
    for session in asked:
        system, question = model.asked[session]
        (folder / "instructions.txt").write_text(system, encoding="utf-8")
        (folder / "requests" / part / f"{session}.json").write_text(question, encoding="utf-8")
    size = sum(len(model.asked[session][1]) for session in asked)
    print(f"{part} chains: {len(asked)} requests for {len(every)} sessions, {size:,} characters")


def score(folder, part, every, labels):
    statements = durable(every, labels)
    figures = counts(every, statements)
    lines = [f"# The {part} chains\n", *(f"- {line}" for line in figures), *listing(every, statements)]
    (folder / f"{part}.md").write_text("\n".join(lines) + "\n", encoding="utf-8")
    print(f"{part} chains, listed in {folder / part}.md", *figures, sep="\n  ")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("action", choices=("write", "score"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=("open", "held-out"))
    parser.add_argument("--set", type=Path, default=CHAINS)
    arguments = parser.parse_args()
    folder, source = arguments.folder, arguments.set.absolute()
    if not (source / "chains.json").exists():
        raise SystemExit(f"{source / 'chains.json'} is absent")
    if arguments.action == "write" and any(folder.glob("answers/*")):
        raise SystemExit(f"{folder} holds answers to earlier requests; write to a new folder")
    if arguments.action == "score" and not (folder / "requests").is_dir():
        raise SystemExit(f"{folder} holds no requests; run `write` first")
    chains = json.loads((source / "chains.json").read_text())
    parts = {session: part_of(n) for n, chain in enumerate(chains) for session in chain["sessions"]}
    chosen = [chain for number, chain in enumerate(chains) if arguments.part in (None, part_of(number))]
    with answer_files.serving(folder) as model:
        judged = list(keep_all(chosen, source / "home", model))
    for part in [arguments.part] if arguments.part else ["open", "held-out"]:
        every = [each for each in judged if parts[each.id] == part]
        if arguments.action == "write":
            write(folder, part, every, model)
        else:
            score(folder, part, every, {row["id"]: row for row in json_lines(source / "labels.jsonl")})


if __name__ == "__main__":
    main()
