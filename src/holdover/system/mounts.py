"""Whether a file may be open on several machines at once."""

from __future__ import annotations

import os
import sys

from holdover.system.paths import within

# File systems, without their "fuse." and their version number.
SHARED = """nfs cifs smb smbfs afpfs webdav davfs sshfs afs ceph ceph-fuse glusterfs lustre gpfs beegfs panfs
    wekafs ocfs gfs juicefs"""


def is_shared(path: str) -> bool:
    path = os.path.realpath(path)
    if sys.platform == "win32":
        return path.startswith("\\\\")  # which a mapped drive resolves to
    if _is_on_root(path):  # which is one machine's own
        return False
    holding = [(folder, kind) for folder, kind in _mounts() if within(path, folder)]
    # Of two mounts on one folder, the later hides the earlier.
    _, kind = max(reversed(holding), key=lambda mount: len(mount[0]), default=("", ""))
    return kind.removeprefix("fuse.").rstrip("0123456789") in SHARED.split()


def _is_on_root(path: str) -> bool:
    """Whether the path is on the root file system. It need not exist."""
    while os.path.basename(path):
        if os.path.ismount(path):
            return False
        path = os.path.dirname(path)
    return True


def _mounts() -> list[tuple[str, str]]:
    """Each one's folder and file system."""
    import psutil  # late: it costs a Python start-up, and most stores are on the root file system

    try:
        return [(each.mountpoint, each.fstype) for each in psutil.disk_partitions(all=True)]
    except OSError:
        return []  # a sandbox may hide the table
