"""What git knows of one file: the commits that changed it, and the one that a line comes from."""

from __future__ import annotations

from dataclasses import dataclass

from holdover.system.git import CONFIG, EMPTY, LOG, Git, Settings

MOST_COMMITS = 500
_FORM = "--format=%H%x00%at%x00%an%x00%ae%x00%B"


@dataclass
class Revision:
    """A commit that changed the file, which it left under the `name`. `time` is when it was first made."""

    sha: str
    time: float
    author: str
    email: str
    message: str
    name: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0].strip()


def revisions(git: Git, name: str, start: str = "HEAD") -> list[Revision] | None:
    """The latest first, through renames. None if git does not answer."""
    output = git.read(
        *LOG, "--follow", "--name-status", _FORM, f"--max-count={MOST_COMMITS}", start, "--", name
    )
    if output is None:
        return None
    fields, found = output.split("\0"), []
    while len(fields) > 5:
        sha, time, author, email, message, *fields = fields
        status = fields[0][1:2] if fields[0].startswith("\n") else ""
        taken = {"": 0, "R": 3, "C": 3}.get(status, 2)  # a merge names no file, and a rename two
        name = fields[taken - 1] if taken else name
        found.append(Revision(sha, float(time or 0), author, email, message, name))
        name = fields[1] if taken else name
        fields = fields[taken:]
        if status == "C":
            break  # the rest is the history of the file that it was copied from
    return found


def revisions_from(git: Git, name: str, sha: str) -> list[Revision] | None:
    """Beginning with this very commit, also if it is a merge, which git leaves out when it follows a file."""
    found = revisions(git, name, sha)
    if found is None or (found and found[0].sha == sha):
        return found
    output = git.read(*LOG, _FORM, "--max-count=1", sha, "--")
    if not output:
        return None
    _, time, author, email, message = output.split("\0")[:5]
    return [Revision(sha, float(time or 0), author, email, message, name), *found]


def is_cut_off_at(git: Git, sha: str) -> bool:
    """Whether a shallow clone ends at this commit, which then seems to have written every older line."""
    is_shallow = (git.read("rev-parse", "--is-shallow-repository") or "").strip() == "true"
    return is_shallow and git.read("rev-parse", "--quiet", "--verify", f"{sha}^") is None


def blame(git: Git, name: str, line: int) -> tuple[str | None, str] | None:
    """The line's commit, which is None if it is not committed, and the file that it was in then.

    None if git does not answer.
    """
    config = git.start(*CONFIG).wait()
    if config.status not in (0, 1):
        return None
    command = (*Settings(config.output).without_filters(), "-c", "core.quotePath=false", "blame")
    command += ("--porcelain", "--no-textconv", "-w", "-M", "-C", f"-L{line},{line}")
    # Many people name a file of revisions to ignore in their global settings, and few repositories have it.
    for ignoring in ((), ("--no-ignore-revs-file",)):
        process = git.start(*command, *ignoring, "--", name, env=EMPTY).wait()
        if process.status == 0:
            first, *headers = process.output.split("\n")
            sha = first.partition(" ")[0]
            then = next(header[9:] for header in headers if header.startswith("filename "))
            return (sha if sha.strip("0") else None), (name if then.startswith('"') else then)
    return None


def own_email(git: Git) -> str:
    return (git.read("config", "user.email") or "").strip()
