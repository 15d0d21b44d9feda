"""Whether the file, folder or URL that a query names exists now."""

from __future__ import annotations

import os
from collections.abc import Iterator

from holdover.brief.wording import Wording
from holdover.digest.claims import Claims
from holdover.find.search.anchors import Anchor
from holdover.model import Check
from holdover.redact import redact
from holdover.store.folders import Folder
from holdover.system.paths import foreign


def checks(
    anchor: Anchor, claims: Claims, folder: Folder | None, home: str, *, probe: bool
) -> Iterator[Check]:
    """`claims` and `folder` are those of the session that was found."""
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
    from holdover.brief.checks.probe import request_all

    ((verdict, words),) = request_all([given])
    return Check("url", url, verdict, f"{url} {words}")
