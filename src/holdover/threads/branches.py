"""Which branches say what the work is."""

from __future__ import annotations

from holdover.lazy import pattern

FOLLOWED_UP = 3 * 86400  # seconds for which work on a shared branch is still the work in hand
# Branches that hold one task after another.
_LONG_LIVED = pattern(
    r"(?i)(?:head|main|master|trunk|default|dev|devel|develop|development|next|stable|staging|stage|prod|wip"
    r"|production|hotfix|hotfixes|fixes|work|test|testing|beta|canary|v?\d[\d.x]*|releases?(?:[-/].*)?)"
)


def task_branch(branch: str | None) -> str | None:
    return None if not branch or _LONG_LIVED.fullmatch(branch) else branch
