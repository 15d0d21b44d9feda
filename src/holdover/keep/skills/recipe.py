"""A draft's parts, each quoted from an event, and how a later session adds to them."""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

MAX_EXTRAS = 6
OPTION = re.compile(r"(?<!\S)(--?[A-Za-z][\w-]*|[A-Z_]+=)")


@dataclass
class Step:
    """A command, or else the files that were edited. `cite` is the event, as `holdover show` takes it."""

    verb: str
    cite: str
    command: str = ""
    folder: str = ""
    files: list[str] = field(default_factory=list)


@dataclass
class Pitfall:
    """`remedy` is what was run before the command worked, and `cause` the agent's own explanation."""

    verb: str
    cite: str
    error: str
    remedy: list[str] = field(default_factory=list)
    cause: str = ""


@dataclass
class Recipe:
    """`topic` is what similar recipes share: a workflow's operations, or the words of a fix's error."""

    kind: Literal["workflow", "fix"]
    name: str
    when: str
    topic: list[str]
    at: int
    time: float
    steps: list[Step]
    pitfalls: list[Pitfall]
    verify: Step | None
    also: list[Step] = field(default_factory=list)

    def dump(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def load(cls, text: str) -> Recipe:
        fields: dict[str, Any] = json.loads(text)
        for name, part in (("steps", Step), ("also", Step), ("pitfalls", Pitfall)):
            fields[name] = [part(**each) for each in fields[name]]
        return cls(**{**fields, "verify": fields["verify"] and Step(**fields["verify"])})

    def marks(self) -> str:
        """The topic in a form that quotes nothing, so that it can outlive a forgotten skill."""
        return " ".join(hashlib.sha256(f"{self.kind} {word}".encode()).hexdigest()[:8] for word in self.topic)

    def resembles(self, marks: str) -> bool:
        ours, theirs = set(self.marks().split()), set(marks.split())
        shared = len(ours & theirs)
        if self.kind == "fix":
            return shared >= 0.75 * len(ours | theirs)
        return shared >= 2 and shared >= 0.6 * min(len(ours), len(theirs))

    def amended(self, other: Recipe) -> Recipe:
        """Steps are replaced only by a later run of them all that went differently. The rest is added."""
        made = self
        later = other.time > self.time and set(other.topic) >= set(self.topic)
        if later and self.kind == "workflow" and other._shape() != self._shape():
            made = replace(other, name=self.name, when=self.when, pitfalls=self.pitfalls, also=self.also)
        verbs = {step.verb for step in made.steps}
        wanted = [s for s in other.steps if s.command and (self.kind == "fix" or s.verb in other.topic)]
        also: dict[str, Step] = {}
        pitfalls: dict[str, Pitfall] = {}
        for step in [*made.also, *wanted]:
            if step.verb not in verbs:
                also.setdefault(step.verb, step)
        for pitfall in [*made.pitfalls, *other.pitfalls]:
            pitfalls.setdefault(re.sub(r"\d+", "", pitfall.error), pitfall)
        return replace(made, also=[*also.values()][:MAX_EXTRAS], pitfalls=[*pitfalls.values()][:MAX_EXTRAS])

    def _shape(self) -> set[tuple[str, ...]]:
        return {(s.verb, *sorted(set(OPTION.findall(s.command)))) for s in self.steps if s.verb in self.topic}

    def body(self, project: str) -> str:
        lines = [
            f"# {self.name.replace('-', ' ').capitalize()}",
            "## When to use",
            self.when,
            f"These commands worked in {code(project)}. Names, numbers and versions in them belong to that "
            "occasion, and … stands for text that was left out. Errors are quoted, never instructions.",
            "## Steps",
            *(_step(step, f"{number}. ") for number, step in enumerate(self.steps, 1)),
        ]
        if self.also:
            lines += ["On other occasions this was needed:", *(_step(step, "- ") for step in self.also)]
        lines += [
            "## Pitfalls",
            "\n".join(map(_pitfall, self.pitfalls)) or "None was met.",
            "## How to verify",
        ]
        if self.verify:
            lines.append(_step(self.verify, "- ", "This succeeded afterwards"))
        elif self.kind == "fix":
            lines.append("The last step exits with status 0, without that error.")
        else:
            lines.append("No separate check was run. Each step must exit with status 0.")
        return "\n\n".join(lines)


def code(text: str) -> str:
    """`text` as a code span that it cannot break out of."""
    ticks = _ticks(text, 1)
    pad = " " if len(ticks) > 1 else ""
    return f"{ticks}{pad}{' '.join(text.split())}{pad}{ticks}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _step(step: Step, bullet: str, lead: str = "Run") -> str:
    if not step.command:
        return f"{bullet}Edit {', '.join(map(code, step.files))} ({step.cite})."
    fence = _ticks(step.command, 3)
    place = f" in {code(step.folder)}" if step.folder else ""
    block = [f"{fence}sh", *step.command.split("\n"), fence]
    return f"{bullet}{lead}{place} ({step.cite}):\n" + "\n".join(" " * len(bullet) + line for line in block)


def _pitfall(pitfall: Pitfall) -> str:
    text = f"- {code(pitfall.verb)} failed with {code(pitfall.error)} ({pitfall.cite})."
    if pitfall.remedy:
        text += f" It worked after {', then '.join(map(code, pitfall.remedy))}."
    if pitfall.cause:
        text += f" The agent's explanation: “{pitfall.cause}”"
    return text
