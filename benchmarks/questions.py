"""Open questions, faithful quotation and the budget, on the public sessions.

usage: python -m benchmarks.questions [--list]

The labelled endings are few, so the sessions are also cut before each later prompt. There a reply that
ends in a question mark, or that got a bare yes or no, is taken to have asked something; --list prints every
cut at which the two disagree, for reading.
"""

import json
import re
import sys
import tempfile

from benchmarks import public
from holdover import agents
from holdover.brief.budget import DEFAULT_BUDGET
from tests.support.home import Home

BUDGETS = (30, 100, 250, DEFAULT_BUDGET, 2000)


def quotations(brief):
    """Each with the session that it is said to be from."""
    lines = [brief.question, brief.goal, brief.last_request, brief.in_reply_to, brief.result]
    lines += [*brief.instructions, *brief.decisions, *brief.todos]
    found = [(line.session, line.text) for line in lines if line]
    found += [(brief.question.session, text) for text in brief.question.options] if brief.question else []
    found += [(error.session, error.text.partition(" … ")[2]) for error in brief.errors]
    parts = ((session, part) for session, text in found for part in text.split("…"))
    return [(session, " ".join(part.split())) for session, part in parts if part.strip()]


def labelled(holdover):
    labels = json.loads((public.FOLDER / "ENDINGS.json").read_text(encoding="utf-8"))
    labels = [label for label in labels if label["agent"] in agents.PACKAGES]
    asked = led = alarms = agreed = 0
    for label in labels:
        brief = holdover.resume(session=label["session_id"])
        agreed += brief.session.ending == label["ending"]
        if label["ending"] == "question":
            asked += 1
            led += label["key_phrase"] in "".join(brief.text.splitlines()[:2])
        else:
            alarms += brief.question is not None
    print(
        f"labelled: {led} of {asked} open questions lead the brief, {alarms} false alarms in "
        f"{len(labels) - asked}"
    )
    print(f"labelled: {agreed} of {len(labels)} endings agree")


def main():
    briefs = over = quoted = absent = 0
    cuts = {(True, True): 0, (True, False): 0, (False, True): 0, (False, False): 0}
    with tempfile.TemporaryDirectory() as scratch, Home(scratch).library(HOME=str(public.HOME)) as holdover:
        holdover.sync()
        labelled(holdover)
        texts = {head.id: public.all_text(source.path) for _, source, head in public.transcripts()}
        for agent, source, head in public.transcripts():
            events = public.located_events(agent, source, head)
            points = public.cut_points(events)
            made = [
                (DEFAULT_BUDGET, b) for b in public.briefs_before(source, head, [line for _, line in points])
            ]
            for (index, _), (_, brief) in zip(points, made, strict=True):
                reply, answer = events[index - 1][1], events[index][1]
                if reply.kind == "reply" and not answer.data.get("mid_turn"):
                    asks = bool(
                        re.search(r"\?\W*$", reply.text) or re.fullmatch(r"(?i)\W*(yes|no)\W*", answer.text)
                    )
                    cuts[asks, brief.question is not None] += 1
                    if "--list" in sys.argv and asks != (brief.question is not None):
                        print(
                            f"{head.id[:8]} {brief.question and brief.question.text!r}\n ends "
                            f"{reply.text[-200:]!r}"
                        )
                        print(f"  then {answer.text[:100]!r}")
            made += [(budget, holdover.resume(session=head.id, budget=budget)) for budget in BUDGETS]
            for budget, brief in made:
                briefs, over = briefs + 1, over + (len(brief.text) > 4 * budget)
                for session, text in quotations(brief):
                    whole = texts[session or head.id]
                    quoted, absent = quoted + 1, absent + (text not in whole)
                    if text not in whole:
                        print(f"{head.id[:8]} not in the transcript: {text!r}")
    asking, silent = cuts[True, True] + cuts[True, False], cuts[False, True] + cuts[False, False]
    print(f"cut: a question leads at {cuts[True, True]} of {asking} replies that plainly ask")
    print(f"cut: a question leads at {cuts[False, True]} of the other {silent}")
    print(f"{briefs} briefs: {over} over budget, {absent} of {quoted} quotations not in the transcript")
    return int(bool(over or absent))


if __name__ == "__main__":
    sys.exit(main())
