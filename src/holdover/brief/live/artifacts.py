"""Screenshots, reports and other files that the session produced."""

from __future__ import annotations

from holdover.brief.live.scene import Scene, modified
from holdover.model import Check, Verdict
from holdover.system.paths import foreign


def checks(scene: Scene) -> list[Check]:
    groups: dict[tuple[Verdict, str], dict[str, int]] = {}
    for mention in reversed(scene.claims.artifacts):
        path = scene.real(mention.value)
        groups.setdefault(_state(path, scene), {}).setdefault(path, mention.at)
    found = []
    for (verdict, words), group in groups.items():
        paths = list(group)
        cited = "" if paths[1:] else f" (#{group[paths[0]]})"
        found.append(Check("artifact", paths[0], verdict, f"{words}: {scene.names(paths)}{cited}"))
    return found


def _state(path: str, scene: Scene) -> tuple[Verdict, str]:
    if not foreign(path) and scene.children.left():
        try:
            time = modified(path)
        except (OSError, ValueError):
            pass
        else:
            if time is None:
                return "changed", "no longer on disk"
            return (
                ("holds", "still on disk")
                if time <= scene.cutoff
                else ("changed", "on disk, but rewritten since")
            )
    return "unknown", "could not be checked"
