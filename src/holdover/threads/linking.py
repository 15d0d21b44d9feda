"""Which earlier session an opening takes up, if any. The strongest kind of evidence decides."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import field

from holdover.light import light_dataclass
from holdover.threads import terms
from holdover.threads.branches import FOLLOWED_UP
from holdover.threads.cues import Cues
from holdover.threads.opening import Opening

WINDOW = 30  # the latest sessions, which are compared by their subjects
DAY = 86400
ANSWERED = 14 * DAY
JUST_BEFORE = DAY / 8
CLOSE = 1.5 * DAY  # in time: the same day, or the next
ENOUGH_TO_REPEAT = 6  # words; a request that is made again in so many is the same one, however late
# A branch with so many sessions, over so long, holds many tasks whatever its name.
MANY_ON_BRANCH, LONG_LIVED = 6, 21 * DAY
# How alike two subjects must be, from 0 to 1.
NEARLY_THE_SAME, ALIKE, SOMEWHAT_ALIKE, FAINTLY_ALIKE = 0.8, 0.35, 0.27, 0.2
RIVAL = 0.85  # of the best one's likeness


@light_dataclass
class Earlier:
    """A session that may be taken up. `active` is the time of its last event before the new one's first."""

    number: int
    id: str
    thread: str
    started: float
    active: float
    cues: Cues
    here: bool = True  # in the same checkout
    scripted: bool = False
    running: bool = False  # in another window


@light_dataclass
class Newcomer:
    """A session that opens. The prompt hook knows no more of it than this; the indexer adds its `cues`."""

    opening: Opening
    time: float
    branch: str | None  # only one that was made for a task
    on_shared_branch: bool = False
    scripted: bool = False
    left: int | None = None  # the session that its window had before
    cues: Cues | None = None


@light_dataclass
class Link:
    """`rivals` fit about as well as `earlier`, and are of other threads."""

    earlier: Earlier
    why: str
    rivals: list[Earlier] = field(default_factory=list)


def link(new: Newcomer, sessions: Sequence[Earlier]) -> Link | None:
    if new.opening.manner == "new":
        return None
    # A script's run never displaces a person's work, nor becomes part of it.
    newest_first = sorted((s for s in sessions if s.scripted == new.scripted), key=lambda s: -s.active)
    subjects = Subjects(new, newest_first)
    return (
        _by_transcript(new, newest_first, subjects)
        or _by_anchor(new, newest_first, subjects)
        or _by_answer(new, newest_first)
        or _by_open_item(new, newest_first)
        or _by_branch(new, newest_first)
        or _by_bare_opening(new, newest_first)
        or _by_subject(new, newest_first, subjects)
    )


def went_on(own: Cues, briefed_on: Cues) -> bool:
    """Whether a session took up the work that it was briefed on."""
    if own.opening.manner == "follows_up":
        return not _did_other_work(own, briefed_on)
    if own.opening.manner in ("goes_on", "looks_back") or not own.opening.words:
        return True
    return not set(own.files).isdisjoint(briefed_on.files)


def _by_transcript(new: Newcomer, sessions: list[Earlier], subjects: Subjects) -> Link | None:
    """A plan names the session that made it, which may have finished other work before."""
    for earlier in sessions:
        if earlier.id in new.opening.transcripts and (
            earlier.cues.unfinished or subjects.likeness(earlier) >= FAINTLY_ALIKE
        ):
            return Link(earlier, "its transcript")
    return None


def _by_anchor(new: Newcomer, sessions: list[Earlier], subjects: Subjects) -> Link | None:
    named = set(new.opening.anchors)
    if all(map(terms.is_a_list, named)):  # a roadmap is worked through over months
        sessions = [s for s in sessions if _may_be_same_item(new, s, subjects)]
    holding = [earlier for earlier in sessions if not named.isdisjoint(earlier.cues.anchors)]
    if not holding:
        return None
    best = max(
        holding,
        key=lambda s: (
            s.cues.weight != "side",
            len(named.intersection(s.cues.anchors)),
            s.cues.branch == new.branch,
        ),
    )
    return Link(best, min(named.intersection(best.cues.anchors)))


def _may_be_same_item(new: Newcomer, earlier: Earlier, subjects: Subjects) -> bool:
    item = set(new.opening.words).difference(terms.words(" ".join([*new.opening.anchors, "item"])))
    if item and item.isdisjoint(earlier.cues.asked + earlier.cues.told):
        return False
    return new.time - earlier.active < CLOSE or subjects.likeness(earlier) >= FAINTLY_ALIKE


def _by_answer(new: Newcomer, sessions: list[Earlier]) -> Link | None:
    """The opening is mostly in the words of a question that waits, or is a yes or no to the last one."""
    said = set(new.opening.words)
    heads = [earlier for earlier in _heads(sessions) if earlier.cues.weight == "work"]
    asking = [
        earlier
        for earlier in heads
        if earlier.cues.question is not None
        and new.time - earlier.active < ANSWERED
        and _may_be_same_branch(new, earlier)
    ]
    for earlier in asking if said and new.opening.manner != "follows_up" else ():
        shared = len(said.intersection(earlier.cues.question or ()))
        if shared == len(said) or (shared >= 2 and 3 * shared >= len(said)):
            return Link(earlier, "its question")
    if new.opening.replies and not new.opening.is_bare and asking:
        last = next((earlier for earlier in heads if earlier.number == new.left), heads[0])
        if last in asking:
            return Link(last, "its question")
    return None


def _by_open_item(new: Newcomer, sessions: list[Earlier]) -> Link | None:
    """The opening names nothing but what a thread has left to do: "now the retries"."""
    said = set(new.opening.words)
    for earlier in _heads(sessions) if said and not new.opening.is_bare else ():
        is_at_hand = new.time - earlier.active < ANSWERED and _may_be_same_branch(new, earlier)
        if is_at_hand and said.issubset(earlier.cues.left):
            return Link(earlier, "an open item")
    return None


def _by_branch(new: Newcomer, sessions: list[Earlier]) -> Link | None:
    on_it = [earlier for earlier in sessions if new.branch and earlier.cues.branch == new.branch]
    if not on_it or _is_side_question(new):
        return None
    if len(on_it) >= MANY_ON_BRANCH and new.time - min(s.started for s in on_it) > LONG_LIVED:
        return None
    if not new.opening.is_bare and new.time - on_it[0].active > CLOSE and _is_personal(new.branch, on_it):
        return None
    working = [earlier for earlier in _heads(on_it) if earlier.cues.weight != "side"]
    if new.opening.is_bare and len(working) > 1:
        return None  # the window may tell them apart
    return Link(working[0], "its branch") if working else None


def _is_personal(branch: str | None, on_it: list[Earlier]) -> bool:
    """A name such as "anna" is one word, which the work on the branch never uses."""
    named = set(terms.words(branch)) if branch and branch.isalpha() else set()
    return bool(named) and all(named.isdisjoint(each.cues.asked + each.cues.told) for each in on_it)


def _by_bare_opening(new: Newcomer, sessions: list[Earlier]) -> Link | None:
    opening = new.opening
    names_other_work = any(anchor.startswith(("number", "task")) for anchor in opening.anchors)
    if names_other_work or not (opening.is_bare or opening.command):
        return None
    possible = [earlier for earlier in sessions if _may_go_on(new, earlier)]
    if not opening.is_bare:
        possible = [earlier for earlier in possible[:1] if _is_next_command(opening, earlier.cues)]
    if not possible:
        return None
    left = next((earlier.thread for earlier in sessions if earlier.number == new.left), None)
    last_was_elsewhere = bool(possible[0].cues.branch)

    def rank(earlier: Earlier) -> tuple[bool, ...]:
        is_work = earlier.cues.weight != "side"
        on_branch = bool(new.branch) and earlier.cues.branch == new.branch
        if new.on_shared_branch and not earlier.cues.branch:  # it has seen all kinds of work
            on_branch = (
                earlier.cues.unfinished and new.time - earlier.active < FOLLOWED_UP and last_was_elsewhere
            )
        return is_work, earlier.thread == left, not earlier.running, on_branch

    best = max(possible, key=rank)  # of equals, the latest
    if new.cues and _did_other_work(new.cues, best.cues):
        return None
    return Link(best, "a bare opening")


def _may_go_on(new: Newcomer, earlier: Earlier) -> bool:
    if new.branch and earlier.cues.branch == new.branch:
        return True
    if not earlier.here:
        return False
    if new.opening.manner == "goes_on":
        return True
    # "Fix the review comments" is about the branch that is checked out.
    is_recent = new.time - earlier.active < FOLLOWED_UP
    return (
        is_recent and _may_be_same_branch(new, earlier) and (earlier.cues.produced or earlier.cues.unfinished)
    )


def _may_be_same_branch(new: Newcomer, earlier: Earlier) -> bool:
    """Work that began on a shared branch may have been given one of its own since."""
    if earlier.cues.branch is None:
        return True
    return earlier.cues.branch == new.branch or not (new.branch or new.on_shared_branch)


def _is_next_command(opening: Opening, earlier: Cues) -> bool:
    """The last reply named it, or it is a later step of the same workflow: /gsd:plan, then /gsd:execute."""
    if opening.command in earlier.next_commands:
        return True
    before, family = earlier.opening.command, opening.command.replace(".", ":").partition(":")[0]
    in_family = family != opening.command and before.replace(".", ":").startswith(f"{family}:")
    return in_family and before != opening.command and len(opening.words) <= 4


def _did_other_work(own: Cues, earlier: Cues) -> bool:
    """A chore on another branch, and in other files, was about work that no session here has seen."""
    if own.opening.manner != "follows_up" or own.branch == earlier.branch:
        return False
    return bool(own.files) and set(own.files).isdisjoint(earlier.files)


def _is_side_question(new: Newcomer) -> bool:
    return bool(new.cues and new.cues.weight == "side")


def _by_subject(new: Newcomer, sessions: list[Earlier], subjects: Subjects) -> Link | None:
    """The same subject, with something more: the same files, or words that look back."""
    if new.opening.manner == "begins":
        return None
    fitting: dict[str, tuple[float, Earlier]] = {}
    for earlier in sessions:
        likeness = subjects.likeness(earlier)
        if new.cues and new.opening.manner == "looks_back" and set(new.cues.files) & set(earlier.cues.files):
            likeness = max(
                likeness, FAINTLY_ALIKE
            )  # "yesterday's changes broke it", and it mends those files
        if new.time - earlier.active < JUST_BEFORE and _knows_a_name(earlier.cues, new.opening):
            likeness += ALIKE
        if likeness >= _needed(new, earlier) and likeness > fitting.get(earlier.thread, (0.0,))[0]:
            fitting[earlier.thread] = likeness, earlier
    if not fitting:
        return None
    if new.cues:  # what it went on to edit settles a tie
        own = set(new.cues.files)
        fitting = {
            thread: fit for thread, fit in fitting.items() if own.intersection(fit[1].cues.files)
        } or fitting
    ranked = sorted(fitting.values(), key=lambda pair: (pair[1].cues.weight == "side", -pair[0]))
    (most, best), *others = ranked
    rivals = [
        earlier for likeness, earlier in others if likeness >= RIVAL * most and earlier.cues.weight != "side"
    ]
    return Link(best, "its subject", rivals)


def _knows_a_name(earlier: Cues, opening: Opening) -> bool:
    """Whether the opening names a command or an identifier that the earlier session was asked about."""
    asked, said = set(earlier.asked), {*earlier.asked, *earlier.told}
    return any(said.issuperset(name) and not asked.isdisjoint(name) for name in opening.names)


def _needed(new: Newcomer, earlier: Earlier) -> float:
    """How alike the subjects must be."""
    age = new.time - earlier.active
    if new.opening.manner == "looks_back":
        return FAINTLY_ALIKE if age < CLOSE else ALIKE
    is_elsewhere = not earlier.here or (new.branch and earlier.cues.branch not in (None, new.branch))
    if is_elsewhere or age > CLOSE:
        return NEARLY_THE_SAME if len(new.opening.words) >= ENOUGH_TO_REPEAT else math.inf
    alike = SOMEWHAT_ALIKE if age < JUST_BEFORE else ALIKE
    if not (new.cues and new.cues.files and earlier.cues.files):
        return alike
    same_files = len(set(new.cues.files).intersection(earlier.cues.files))
    return FAINTLY_ALIKE if same_files > 1 else alike if same_files else math.inf


def _heads(newest_first: Iterable[Earlier]) -> list[Earlier]:
    """The latest session of each thread that did something."""
    found: dict[str, Earlier] = {}
    for earlier in newest_first:
        if earlier.cues.weight != "idle":
            found.setdefault(earlier.thread, earlier)
    return list(found.values())


class Subjects:
    """Sets an opening's words against each earlier session's. A word that many threads use counts less."""

    FEWEST = 3  # shared words; fewer are chance, unless the opening looks back or has no more
    TOLD = 0.6  # what a word counts for that only the agent used
    SHORTEST = 10  # words that an earlier session's requests are taken to have

    def __init__(self, new: Newcomer, sessions: Sequence[Earlier]) -> None:
        said = set(new.opening.words)
        self._asked = {s.number: said.intersection(s.cues.asked) for s in sessions}
        self._told = {s.number: said.intersection(s.cues.told) for s in sessions}
        uses = {(s.thread, word) for s in sessions for word in self._asked[s.number] | self._told[s.number]}
        threads = Counter(word for _, word in uses)
        self._weights = {word: 1 / math.sqrt(threads[word] or 1) for word in said}
        self._whole = sum(self._weights.values())
        if new.opening.manner == "looks_back":
            self._fewest = 1 if len(said) <= 2 else 2
        else:
            self._fewest = min(max(len(said), 2), self.FEWEST)

    def likeness(self, earlier: Earlier) -> float:
        asked, told = self._asked[earlier.number], self._told[earlier.number]
        if not asked or len(asked) + len(told) / 2 < self._fewest:
            return 0.0
        weigh = self._weights.__getitem__
        # A long opening, such as a plan, says much that the short request behind it did not.
        theirs = min(max(len(earlier.cues.asked), self.SHORTEST), self._whole)
        return (sum(map(weigh, asked)) + self.TOLD * sum(map(weigh, told))) / math.sqrt(self._whole * theirs)
