"""A folder that is in no repository, where only file times can tell what has changed."""

from __future__ import annotations

import os

from holdover.brief.live.scene import Scene
from holdover.brief.live.tree import Unanswered
from holdover.system.paths import real, within

MOST_ENTRIES = 5000
GENERATED = ("node_modules", "__pycache__", "venv")


def written(scene: Scene) -> dict[str, float]:
    """When each file was last written, less the hidden and generated ones. Raises Unanswered."""
    if within(real(os.path.expanduser("~")), scene.folder):
        raise Unanswered("the home folder is no project")
    times: dict[str, float] = {}
    pending, seen = [scene.folder], 0
    try:
        while pending:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    seen += 1
                    if seen > MOST_ENTRIES or not scene.children.left():
                        raise Unanswered("the folder has too many files")
                    if entry.name.startswith(".") or entry.name in GENERATED:
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    else:
                        times[entry.path] = entry.stat(follow_symlinks=False).st_mtime
    except OSError as error:
        raise Unanswered("the folder cannot be read") from error
    return dict(sorted(times.items()))
