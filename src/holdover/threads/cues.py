"""What a session can be known by, when a later one is looked at."""

from __future__ import annotations

import json

from holdover.digest.model import Digest, Quote, Weight
from holdover.light import light_dataclass
from holdover.system.paths import within
from holdover.threads import terms
from holdover.threads.branches import task_branch
from holdover.threads.opening import Opening

MOST_WORDS, MOST_ANCHORS = 150, 40


@light_dataclass
class Cues:
    opening: Opening
    weight: Weight
    branch: str | None  # only one that was made for a task
    asked: list[str]  # the words of its title and its requests
    told: list[str]  # the further ones of its replies and its files' names
    files: list[str]  # that it edited, from its folder
    anchors: list[str]
    question: list[str] | None  # the words of its open question, if it has one
    left: list[str]  # the words of what it left to do
    next_commands: list[str]  # slash commands that its last reply names
    unfinished: bool
    produced: bool  # edits, commits or a plan

    def dump(self) -> str:
        return json.dumps(self, default=vars, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def load(cls, text: str) -> Cues:
        values = json.loads(text)
        return cls(**values | {"opening": Opening(**values["opening"])})


def of(session: str, digest: Digest, opening: Opening) -> Cues:
    requests = " \n".join([digest.title, *(_text(each.request) for each in digest.exchanges)])
    replies = [_text(each.result) for each in reversed(digest.exchanges)]
    replies += [line.text for line in digest.left]
    if digest.plan:
        replies.insert(0, f"{digest.plan.title} {digest.plan.about}")
    cwd, branch = digest.claims.cwd or "", task_branch(digest.branch)
    files = [path[len(cwd) + 1 :] if cwd and within(path, cwd) else path for path in digest.edited]
    asked = list(dict.fromkeys(opening.words + terms.words(requests)))[:MOST_WORDS]
    known = set(asked)
    told = [word for word in terms.words(" ".join(files[:10] + replies)) if word not in known]
    anchors = [
        f"id {session[:7]}",
        *(anchor for anchor in opening.anchors if not anchor.startswith("branch ")),  # those are guesses
        *terms.anchors(" \n".join([requests, *(line.text for line in digest.pull_requests)])),
        *terms.plans(" ".join([requests, *files, *replies[:1]]), in_any_folder=True),
        *(terms.anchors_of_branch(branch) if branch else ()),
        *(anchor for failure in digest.failures for anchor in terms.anchors(failure.detail)),
        *(f"id {commit.sha[:7]}" for commit in digest.claims.commits[::-1] if commit.sha),
    ]
    # Typed in small letters, a task's id reads as the name of a branch.
    anchors += [
        anchor.replace("task", "branch", 1).lower() for anchor in anchors if anchor.startswith("task ")
    ]
    question = digest.question
    return Cues(
        opening,
        digest.weight,
        branch,
        asked,
        told[:MOST_WORDS],
        files,
        list(dict.fromkeys(anchors))[:MOST_ANCHORS],
        terms.words(" ".join([question.text, *question.options])) if question else None,
        terms.words(" ".join(line.text for line in digest.left))[:MOST_WORDS],
        digest.next_commands,
        digest.unfinished,
        bool(digest.claims.edits or digest.claims.commits or digest.plan),
    )


def add_note(cues: Cues, said: list[str], left: list[str]) -> None:
    cues.weight = "work"
    cues.unfinished = cues.unfinished or any(left)
    cues.left = list(dict.fromkeys(terms.words(" ".join(left)) + cues.left))[:MOST_WORDS]
    told = dict.fromkeys(terms.words(" ".join(said)) + cues.told)
    cues.told = [word for word in told if word not in cues.asked][:MOST_WORDS]


def _text(quote: Quote | None) -> str:
    return " ".join(piece.text for piece in quote.pieces) if quote else ""
