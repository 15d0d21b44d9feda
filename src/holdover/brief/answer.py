"""Which session a request means, with what supports that; or a question back."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import field, replace

from holdover.brief import budget
from holdover.brief.compose import Options
from holdover.brief.notes import on_forgotten
from holdover.brief.wording import Wording, ago, shorten
from holdover.config import Config
from holdover.digest.claims import Claims
from holdover.find import choose
from holdover.find.choose import Candidates, Choice
from holdover.find.present import Presenter
from holdover.find.project import BESIDE, HERE, Project
from holdover.find.search import decide, hits, related
from holdover.find.search.anchors import Anchor
from holdover.find.search.decide import Decision, Work
from holdover.find.search.field import Field, without_asker
from holdover.find.search.query import Query
from holdover.light import light_dataclass
from holdover.model import Brief, Check, Hit, Session
from holdover.redact import redact
from holdover.store import folders, imported, sessions, threads
from holdover.store.database import Database
from holdover.store.folders import Folder
from holdover.store.sessions import Filter, Stored
from holdover.store.viewer import Viewer
from holdover.system.paths import foreign

NEEDS_SOURCE = (
    "Which one do you mean? The request points at something, but names nothing to look for.\n"
    "Give the screenshot's path, the URL, the repository or the app's name, or a few words about the work."
)
NONE = "No session matches that. Try a file name, a URL, a branch or an error's text, or `holdover search`."
HOW_TO_CHOOSE = "Choose one with --session ID, or add a file name, a URL or a branch that sets it apart."


@light_dataclass
class Answer:
    """A choice, and what was learnt while making it. `project` is the one that the session is checked in."""

    choice: Choice
    project: Project
    viewer: Viewer
    notes: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # newer work that was not read
    checks: list[Check] = field(default_factory=list)  # of what the query named
    related: list[Hit] = field(default_factory=list)


class Chooser:
    """Lives for one answer."""

    def __init__(self, presenter: Presenter, config: Config, candidates: Candidates, *, probe: bool) -> None:
        self.db = presenter.db
        self.presenter = presenter
        self.config = config
        self.candidates = candidates
        self.probe = probe

    def of_project(self, *, unfinished: bool) -> Answer:
        """Its latest session; or, if that is preferred and there is one, its latest unfinished session."""
        self._leave_out_asker()
        db, candidates = self.db, self.candidates
        if unfinished:
            nearby = candidates.project.folders(HERE, BESIDE)
            wanted = Filter(folders=nearby, unfinished=True, headless=False, not_colleagues=True)
            for stored in candidates.newest(db, wanted):
                if threads.is_head(db, stored):
                    return self._answer(choose.around(db, candidates, stored))
        choice = choose.choose(db, candidates)
        since = choice.session.ended if choice.session and choice.outcome == "found" else 0.0
        return replace(self._answer(choice), gaps=on_forgotten(db, candidates, since))

    def of_session(self, stored: Stored) -> Answer:
        """What is told beside a session is what its own chat may see."""
        project = self.candidates.project
        if stored.cwd and stored.cwd not in project.tiers:
            here = imported.checkout_here(self.db, stored.cwd)
            project = Project(self.db, self.config, here or stored.cwd)
        self.candidates = Candidates(project, replace(self.candidates.asker, chat=stored.chat))
        choice = choose.around(self.db, self.candidates, stored)
        choice.tier = None
        return self._answer(choice)

    def of_thread(self, stored: Stored) -> Answer:
        viewer = replace(self.candidates.viewer, chat=stored.chat)
        return self.of_session(threads.head(self.db, viewer, stored))

    def of_query(self, query: Query) -> Answer | Decision:
        """The search's `Decision` if that does not single out one session."""
        db, home = self.db, self.config.places.user_home
        self._leave_out_asker()
        decision = self._decide(query)
        if decision.outcome != "found":
            return decision
        (work,) = decision.works
        claims, folder = sessions.digest(db, work.matched).claims, folders.get(db, work.matched.cwd)
        answer = self.of_session(work.latest)
        for anchor, _ in decision.ranking.found if decision.ranking else ():
            answer.checks += _check_named(anchor, claims, folder, home, probe=self.probe)
        answer.notes += [f"{check.detail}." for check in answer.checks] + _about_match(db, decision)
        return answer

    def _decide(self, query: Query) -> Decision:
        if query.points:
            return Decision("needs_source")
        viewer, agent = self.candidates.viewer, self.candidates.agent
        everywhere = Field(self.db, viewer, Filter(agent=agent))
        if not query.names_nothing:
            return decide.by_words(everywhere, query)
        nearby = self.candidates.project.folders(HERE, BESIDE)
        here = decide.by_time(Field(self.db, viewer, Filter(agent=agent, folders=nearby)), query)
        return here if here.works else decide.by_time(everywhere, query)

    def _answer(self, choice: Choice) -> Answer:
        db, stored, project = self.db, choice.session, self.candidates.project
        answer = Answer(choice, project, self.candidates.viewer)
        if stored and stored.ending != "empty":
            others = self.candidates.viewer.without([stored.id])
            nearby = project.folders(HERE, BESIDE) if stored.cwd in project.tiers else [stored.cwd or ""]
            searched, digest = Field(db, others, Filter(folders=nearby)), sessions.digest(db, stored)
            ranking, matches = related.related(searched, stored, digest)
            answer.related = [hits.hit(self.presenter, ranking, match) for match in matches]
        return answer

    def _leave_out_asker(self) -> None:
        self.candidates = replace(self.candidates, asker=without_asker(self.db, self.candidates.asker))


def question_back(
    presenter: Presenter, decision: Decision, options: Options, tokens: int, home: str
) -> Brief:
    """What is said when a query does not single out one session."""
    shown = [presenter.session(work.latest) for work in decision.works]
    missing = decision.ranking.missing if decision.ranking else []
    notes = [redact(f"No session names {shorten(anchor.text, 120)}.") for anchor in missing]
    notes += hits.corrections(decision.ranking.corrected) if decision.ranking else []
    notes += options.general_notes()
    if decision.outcome == "ambiguous":
        opening = "Which session do you mean?" if shown[1:] else "Is this the session? It fits only in part."
        rows = [budget.fixed("", "", 0, opening)]
        for place, (work, session) in enumerate(zip(decision.works, shown, strict=True), 1):
            rows += _candidate(place, decision, work, session, Wording(session.cwd, home))
        rows.append(budget.fixed(" ", "", 12, HOW_TO_CHOOSE))
    else:
        rows = [budget.fixed("", "", 0, NONE if decision.outcome == "none" else NEEDS_SOURCE)]
    rows += [budget.fixed(" ", "", 13, note) for note in notes]
    text = budget.fit(rows, tokens)
    return Brief(decision.outcome, candidates=shown, notes=notes, behind=options.behind, text=text)


def _about_match(db: Database, decision: Decision) -> list[str]:
    """Notes for a session that was found, but not by quite what was asked for."""
    (work,) = decision.works
    notes = [
        redact(f"No session names {anchor.text}; this one names {form.text}.")
        for anchor, form in (decision.ranking.found if decision.ranking else ())
        if form is not anchor
    ]
    if work.matched is not work.latest:
        earlier = sessions.short_id(db, work.matched)
        notes.append(f"The query fits session {earlier}, which is of this thread.")
    return notes


def _candidate(
    place: int, decision: Decision, work: Work, session: Session, wording: Wording
) -> Iterator[budget.Row]:
    """What tells it from the others: its title, where and when it ran, and the words that matched."""
    title = shorten(wording.plain(session.title), 70)
    yield budget.fixed("", "candidates", 10 + place / 10, f"  {place}. {session.short_id}  {title}")
    state = "unfinished" if work.latest.unfinished else None
    facts = (
        session.cwd and wording.folder(session.cwd),
        session.branch,
        session.agent,
        ago(work.latest.ended),
    )
    yield budget.fixed("", "", 20 + place, "     " + " · ".join(filter(None, (*facts, state))))
    if decision.ranking and work.match:
        at, words = hits.snippet(decision.ranking, work.match)
        cited = f"  #{at}" if at and work.matched is work.latest else ""
        if words.rstrip(".?!") != session.title.rstrip(".?!"):
            yield budget.fixed("", "", 30 + place, f"     {wording.plain(words)}{cited}")


def _check_named(
    anchor: Anchor, claims: Claims, folder: Folder | None, home: str, *, probe: bool
) -> Iterator[Check]:
    """Whether the file, folder or URL that a query names exists now.

    `claims` and `folder` are those of the session that was found.
    """
    wording = Wording(None, home)
    if anchor.kind in ("url", "host"):
        url = anchor.given.partition("://")[0] + f"://{anchor.text}" if "://" in anchor.given else anchor.text
        if folder and folder.remote == anchor.text.lower():
            yield _on_disk(folder.root or folder.path, f"The checkout of {anchor.text} in {{}}", wording)
        else:
            yield _url(url, anchor.given, probe=probe)
    elif anchor.kind == "path" and (os.path.isabs(anchor.text) or foreign(anchor.text)):
        yield _on_disk(anchor.text, "{}", wording)
    elif anchor.kind in ("path", "name"):
        for artifact in claims.artifacts[::-1]:
            if artifact.value.replace("\\", "/").endswith(f"/{anchor.text}"):
                yield _on_disk(artifact.value, "{}", wording)
                return


def _on_disk(path: str, subject: str, wording: Wording) -> Check:
    name = redact(subject.replace("{}", wording.folder(path)))
    if foreign(path):
        return Check("artifact", redact(path), "unknown", f"{name} is not on this machine")
    if os.path.exists(path):
        return Check("artifact", redact(path), "holds", f"{name} exists now")
    return Check("artifact", redact(path), "changed", f"{name} no longer exists")


def _url(url: str, given: str, *, probe: bool) -> Check:
    url = redact(url)
    if not probe:
        return Check("url", url, "unknown", f"Whether {url} answers now is unknown without --probe")
    # Late: only --probe needs the HTTP client.
    from holdover.brief.checks.probe import request_all

    ((verdict, words),) = request_all([given])
    return Check("url", url, verdict, f"{url} {words}")
