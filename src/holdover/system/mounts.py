"""Whether a file may be open on several machines at once."""

from __future__ import annotations

import os
import sys

from holdover.system.paths import within

TABLE = "/proc/self/mounts"
# File systems, without their "fuse." and their version number.
SHARED = """nfs cifs smb smbfs afpfs webdav davfs sshfs afs ceph ceph-fuse glusterfs lustre gpfs beegfs panfs
    wekafs ocfs gfs juicefs"""


def is_shared(path: str) -> bool:
    path = os.path.realpath(path)
    if sys.platform == "win32":
        return path.startswith("\\\\")  # which a mapped drive resolves to
    holding = [(folder, kind) for folder, kind in _mounts() if within(path, folder)]
    # Of two mounts on one folder, the later hides the earlier.
    _, kind = max(reversed(holding), key=lambda mount: len(mount[0]), default=("", ""))
    return kind.removeprefix("fuse.").rstrip("0123456789") in SHARED.split()


def _mounts() -> list[tuple[str, str]]:
    """Each one's folder and file system."""
    if sys.platform != "linux":
        import psutil

        return [(each.mountpoint, each.fstype) for each in psutil.disk_partitions(all=True)]
    try:
        with open(TABLE, "rb") as file:
            rows = [os.fsdecode(line).split(" ") for line in file]
    except OSError:
        return []  # a sandbox may have no /proc
    return [(row[1].replace("\\040", " "), row[2]) for row in rows]
