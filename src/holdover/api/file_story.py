"""`why`: finding the file, and following its line through git."""

from __future__ import annotations

import os

from holdover.api.context import Context, Path
from holdover.brief.wording import ago, plural, shorten
from holdover.errors import UsageError
from holdover.history import commits, log_text, why_text
from holdover.history.touches import Finder
from holdover.history.why import Inquiry
from holdover.lazy import pattern
from holdover.reports import Why
from holdover.store.clean import scrub
from holdover.system import file_history
from holdover.system.deadline import Deadline
from holdover.system.git import Git
from holdover.system.paths import foreign, real, within

HISTORY_SECONDS = 20
_PLACE = pattern(r"(?s)(.+?)(?::|#L)(\d{1,9})(?:[:-]L?\d{1,9})?:?")  # cart.py:40, cart.py:40:7, cart.py#L40


def why(context: Context, place: Path, line: int | None, cwd: Path | None, limit: int) -> Why:
    if limit < 0:
        raise UsageError("the limit must be 0 (no limit) or more")
    finder, name, line = _locate(context, os.fspath(place), line, cwd)
    project = finder.project
    path = (
        os.path.join(project.root, *name.split("/"))
        if not foreign(project.root)
        else f"{project.root}/{name}"
    )
    answer, most = Why(path, line), limit + 1 if limit else 0
    if context.config.excludes(os.path.dirname(path)):
        answer.notes.append(f"{name} is in an excluded folder, of which Holdover tells nothing.")
    else:
        with Deadline(HISTORY_SECONDS) as deadline:
            # Someone else's chat is told of its own sessions, and nothing of the owner's repository.
            git = Git(project.root, deadline) if project.checkout and finder.viewer.is_owner else None
            _inquire(context, finder, git, name, answer, most)
    answer.more = 0 < limit < len(answer.changes)
    answer.changes = answer.changes[: limit or None]
    answer.text = why_text.of(context.db, answer)
    return answer


def _locate(
    context: Context, given: str, line: int | None, cwd: Path | None
) -> tuple[Finder, str, int | None]:
    """The file's project, its name in that, and the line."""
    if not given.strip() or "\0" in given or given != given.encode(errors="replace").decode():
        raise UsageError("name a file, such as src/cart.py or src/cart.py:40")
    project = context.project(cwd)
    given = context.config.places.expand(given)
    if not os.path.isfile(os.path.join(project.asked, given)) and (found := _PLACE.fullmatch(given)):
        given, line = found[1], int(found[2]) if line is None else line
    path = given if foreign(given) else real(os.path.join(project.asked, given))
    if os.path.isdir(path):
        raise UsageError(f"{given} is a folder; name a file in it")
    if line is not None and line < 1:
        raise UsageError("lines are counted from 1")
    if line and context.viewer().is_owner and os.path.isfile(path) and line > (count := _count_lines(path)):
        raise UsageError(f"{given} has only {plural(count, 'line')}")
    if os.path.isfile(path) or not within(path, project.root):
        nearest = context.project(path.replace("\\", "/").rpartition("/")[0] or "/")
        if nearest.checkout or not within(path, project.root):
            project = nearest
    context.presenter()
    finder = Finder(context.db, project.restrict(context.viewer_with_own().in_own_chats()), project)
    name = path[len(project.root) :].replace("\\", "/").lstrip("/")
    if not (os.path.exists(path) or os.path.isabs(given) or foreign(given)):
        name = _only_one_ending_so(finder, name, given.replace("\\", "/"))
    return finder, name, line


def _count_lines(path: str) -> int:
    with open(path, "rb") as file:
        return sum(1 for _ in file)


def _only_one_ending_so(finder: Finder, name: str, ending: str) -> str:
    names = finder.whole_names(ending)
    if len(names) > 1 and name not in names:
        raise UsageError(f"there is no {ending} here; did you mean {' or '.join(names[:5])}?")
    return names[0] if len(names) == 1 else name


def _inquire(context: Context, finder: Finder, git: Git | None, name: str, answer: Why, most: int) -> None:
    presenter, line, is_here = context.presenter(), answer.line, os.path.isfile(answer.path)
    history = file_history.revisions(git, name) if git else None
    inquiry = Inquiry(presenter, finder, name, history or [])
    blamed = file_history.blame(git, name, line) if git and line and history and is_here else None
    sha, then = blamed or (None, name)
    is_cut_off = git and sha and file_history.is_cut_off_at(git, sha)
    earlier = file_history.revisions_from(git, then, sha) if git and sha and not is_cut_off else None
    if git and earlier:
        revision, own = earlier[0], file_history.own_email(git)
        is_own = not own or own.lower() == revision.email.lower()
        answer.commit = commits.public(revision)
        answer.changes = Inquiry(presenter, finder, then, earlier).of_the_first_revision(most, is_own=is_own)
        by = f"{shorten(scrub(revision.author), 60)}, {ago(revision.time)}"
        renamed = f", in {scrub(then)}" if then != name else ""
        answer.notes.append(f"{name}:{line} comes from {log_text.commit(answer.commit)}, by {by}{renamed}.")
        if not answer.changes:
            answer.notes.append("No session on record can be tied to that commit.")
    elif line and is_here and (history == [] or (blamed and not sha)):
        answer.changes = inquiry.of_uncommitted_lines(most)
        answer.notes.append(f"{name}:{line} is not committed.")
        if not answer.changes:
            answer.notes.append("No session on record has edited the file since its last commit.")
    else:
        answer.changes = inquiry.of_the_file(most)
        if line:
            cause = "git does not answer" if git else "no git repository can be asked"
            if is_cut_off:
                cause = "this shallow clone's history ends too soon"
            answer.notes.append(f"The line cannot be traced: {cause if is_here else 'the file is not here'}.")
        if not answer.changes:
            lacking = "" if is_here or history else ", and there is no such file"
            answer.notes.append(f"No session on record changed {name}{lacking}.")
        elif line:
            answer.notes.append("This is the work that changed the file.")
        return
    if len(answer.changes) > 1:
        answer.notes.append("Which of these threads wrote the line cannot be told.")
