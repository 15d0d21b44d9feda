"""The released program itself, taken from the repository's history."""

import io
import subprocess
import tarfile
from pathlib import Path

import pytest

COMMIT = "bd1a1c6"  # 0.2.0


def unpack(folder):
    """The variables under which `home.run` runs 0.2.0."""
    root = Path(__file__).resolve().parents[2]
    done = subprocess.run(["git", "-C", root, "archive", COMMIT, "src"], capture_output=True, check=False)
    if done.returncode:
        pytest.skip(f"this checkout does not have commit {COMMIT}")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return {"PYTHONPATH": str(folder / "src")}
