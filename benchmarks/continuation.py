"""Does the brief name the files and commands that the work comes back to?

usage: python -m benchmarks.continuation [--list]

Each public session is cut before each later prompt. The targets are the files edited and the short
commands run in the next 30 tool calls that the session had already read, edited or run. A file is named if
its base name is in the text; a command if it is there without its redirections, pipes and leading `cd`.
This takes commands apart in its own way, not the product's. --list prints the misses.
"""

import re
import sys
from collections import Counter

from benchmarks import public

CALLS, SHORT, TAIL = 30, 80, 2400
TRIVIAL = re.compile(
    r"(git|gh|ls|cat|cd|pwd|echo|grep|rg|find|sed|nl|head|tail|wc|which|mkdir|rm|cp|mv|sleep|true)\b"
)


def command_name(text):
    text = re.sub(r"^cd \S+ && ", "", text.strip())
    text = re.sub(r" 2>(&1|/dev/null)", "", re.split(r" \|\|? ", text)[0]).strip()
    return text if len(text) <= SHORT and "\n" not in text and not TRIVIAL.match(text) else None


def base_name(path):
    return path.rpartition("/")[2]


def targets(events, index):
    before = [event for _, event in events[:index]]
    calls = [event for _, event in events[index:] if event.kind in ("command", "edit", "tool")][:CALLS]
    commands = [event.text for event in before if event.kind == "command"]
    paths = {event.text if event.kind == "edit" else event.data.get("read") for event in before}
    printed = " ".join(text for text in commands if re.match(r"(cat|sed|nl|head|tail) ", text))
    edited = {e.text for e in calls if e.kind == "edit" and (e.text in paths or base_name(e.text) in printed)}
    ran = {command_name(event.text) for event in calls if event.kind == "command"}
    again = ran & set(map(command_name, commands)) - {None}
    return [("files", name) for name in set(map(base_name, edited))] + [("commands", name) for name in again]


def main():
    total, named, in_tail, cuts = Counter(), Counter(), Counter(), 0
    for agent, source, head in public.transcripts():
        events = public.located_events(agent, source, head)
        points = public.cut_points(events)
        briefs = public.briefs_before(source, head, [line for _, line in points])
        for (index, _), brief in zip(points, briefs, strict=True):
            cuts += 1
            tail = "\n".join(event.text for _, event in events[:index])[-TAIL:]
            for kind, name in targets(events, index):
                for key in (kind, "all", f"all of {agent.name}"):
                    total[key] += 1
                    named[key] += name in brief.text
                    in_tail[key] += name in tail
                if "--list" in sys.argv and name not in brief.text:
                    print(f"{head.id[:8]} before event {index + 1}: {name}")
    print(f"{cuts} cuts")
    for key, count in sorted(total.items()):
        print(
            f"{key}: {count} targets; the brief names {named[key] / count:.1%}, the last {TAIL} "
            f"characters {in_tail[key] / count:.1%}"
        )


if __name__ == "__main__":
    main()
