import subprocess
import sys

from holdover.system.lock import exclusive

HOLDER = """
import sys
from holdover.system.lock import exclusive
with exclusive(sys.argv[1], 0) as mine:
    print(mine, flush=True)
    input()
"""


def test_one_holder_at_a_time_also_within_a_process(tmp_path):
    path = str(tmp_path / "new" / "job.lock")
    with exclusive(path, 0) as first, exclusive(path, 0.05) as second:
        assert (first, second) == (True, False)
    with exclusive(path, 0) as again:
        assert again


def test_it_ends_with_a_holder_that_is_killed(tmp_path):
    path = str(tmp_path / "job.lock")
    command = [sys.executable, "-c", HOLDER, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        assert holder.stdout.readline() == "True\n"
        with exclusive(path, 0) as mine:
            assert not mine
        holder.kill()
        with exclusive(path, 60) as mine:
            assert mine
