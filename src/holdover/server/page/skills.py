"""The view of the skills with their published copies, and what can be done to one there."""

import os
from dataclasses import dataclass

from holdover.api.skill_book import collection_of
from holdover.brief.wording import plural
from holdover.errors import HoldoverError
from holdover.keep.skills import document, files
from holdover.reports import Skill, SkillVersion
from holdover.server.page.outcomes import Outcome
from holdover.server.page.request import PER_PAGE, PageRequest
from holdover.store import folders, imported, skills
from holdover.store import skills as table
from holdover.store.viewer import UNRESTRICTED


@dataclass
class Listed:
    """`seen` stands for the skill's text in its form.

    `edits` has each edited copy's text, by its path. `older` are the copies that hold an earlier version.
    """

    skill: Skill
    history: list[SkillVersion]
    seen: str
    edits: dict[str, str]
    older: list[str]
    homeless: bool

    @property
    def lacks_a_copy(self) -> bool:
        """Whether publishing it again would write one."""
        return bool(self.skill.missing or self.older or not self.skill.published)

    @property
    def trouble(self) -> str:
        """Why the agents do not all have what was approved."""
        skill = self.skill
        if skill.state == "draft":
            return ""
        if not skill.published:
            return "no agent has it"
        if skill.missing:
            return "a copy is missing"
        if skill.edited:
            return "a copy was edited"
        return "a copy is out of date" if self.older and skill.state == "published" else ""


def view(page: PageRequest) -> str:
    holdover, skip = page.holdover, page.number("skip")
    found = skills.page(page.db, UNRESTRICTED, skip, PER_PAGE + 1)  # the owner's page shows every chat
    rows = [_listed(page, row.name) for row in found[:PER_PAGE] if not holdover.config.excludes(row.project)]
    more = page.but(skip=skip + PER_PAGE) if found[PER_PAGE:] else None
    return page.render("skills.html", rows=rows, more=more)


def _listed(page: PageRequest, name: str) -> Listed:
    skill = page.holdover.skill(name)
    edits = {
        path: document.cleaned((files.read(path) or b"").decode(errors="replace")[: document.MAX_TEXT])
        for path in skill.edited
    }
    older = [
        path for path in skill.published if path not in edits and files.read(path) != skill.text.encode()
    ]
    history = page.holdover.skill_history(name)
    return Listed(skill, history, _mark(skill), edits, older, _is_homeless(page, skill))


def _mark(skill: Skill) -> str:
    return files.digest(skill.text.encode())


def _is_homeless(page: PageRequest, skill: Skill) -> bool:
    """Whether the user has to say where its project is. One from another machine may have a checkout here."""
    if not skill.project or os.path.isdir(skill.project):
        return False
    folder = folders.get(page.db, skill.project)
    return not (folder and imported.is_away(folder) and imported.checkout_here(page.db, skill.project))


def change(page: PageRequest) -> Outcome:
    """Every button sends the row's editor along, so what takes effect is the text on screen."""
    holdover, text = page.holdover, page.text("text")
    action = "approve" if page.text("over") else page.choice("do", "approve", "edit", "reject", "forget")
    skill = holdover.skill(page.text("name"))
    is_edited = text.strip() != skill.text.strip()
    # Agents follow a skill, so nobody approves words that they have not seen, or writes over them.
    if is_edited and page.text("seen") != _mark(skill):
        raise HoldoverError(f"the skill {skill.name} has changed since it was shown; read it again")
    if action == "forget":
        return _forget(page, skill)
    if action == "reject":
        return _reject_amendment(page, skill)
    if is_edited:
        skill = holdover.edit_skill(skill.name, text, expected=skill.text)
    if action == "approve":
        return _approve(page, skill)
    if skill.state == "published":
        return Outcome("Nothing has changed.")
    return Outcome("Saved. It still needs approving before agents get it.")


def _approve(page: PageRequest, skill: Skill) -> Outcome:
    holdover, name, over = page.holdover, skill.name, page.text("over")
    folder = holdover.places.expand(page.text("cwd").strip()) if page.text("cwd").strip() else None
    if folder and not os.path.isabs(folder):
        raise HoldoverError(f"give the project's whole path, not {folder[:200]!r}")
    before = collection_of(holdover.context).find(name).approved
    done = holdover.approve_skill(name, cwd=folder, expected=skill.text, over=[over])
    after = collection_of(holdover.context).find(name).approved
    written = len(done.published) - len(done.edited)
    said = [f"Published in {plural(written, 'place')}." if written else "No copy was written."]
    said += [f"Your edit of {page.folder(path)} was left as it is." for path in done.edited]
    if over:
        return Outcome(" ".join([*said, "What the copy held is in the history."]))
    if before == after:
        return Outcome(" ".join(said))
    return Outcome(
        " ".join(["Approved.", *said]),
        lambda later: collection_of(later.context).withdraw(name, after, before),
    )


def _reject_amendment(page: PageRequest, skill: Skill) -> Outcome:
    row = collection_of(page.holdover.context).find(skill.name)
    rejected = [version for version in table.versions(page.db, row) if version.number > row.approved]
    page.holdover.reject_amendment(skill.name, expected=skill.text)
    return Outcome(
        "The amendment is rejected. Agents keep the version that you approved.",
        lambda later: collection_of(later.context).amend_again(skill.name, rejected),
    )


def _forget(page: PageRequest, skill: Skill) -> Outcome:
    row = collection_of(page.holdover.context).find(skill.name)
    versions = table.versions(page.db, row)
    left = page.holdover.forget_skill(skill.name).edited
    if skill.state == "draft":
        return Outcome(
            "Rejected. It will not be drafted again.",
            lambda later: collection_of(later.context).restore(row, versions),
        )
    return Outcome(" ".join(["Erased.", *(f"Your edit of {page.folder(path)} stays." for path in left)]))
