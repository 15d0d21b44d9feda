import os
import subprocess
import sys
import time

import pytest

from holdover.system.deadline import Deadline
from holdover.system.processes import alive


def python(deadline, program):
    return deadline.start([sys.executable, "-c", program], os.environ)


def test_alive_until_it_exits():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as child:
        assert alive(child.pid)
        assert alive(child.pid, time.time())
        assert not alive(child.pid, time.time() - 60)
        child.kill()
        if hasattr(os, "waitid"):
            os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)  # leaves it a zombie
            assert not alive(child.pid)
    assert not alive(child.pid)


@pytest.mark.parametrize("pid", [0, -1, 2**70])
def test_impossible_numbers(pid):
    assert not alive(pid)


def test_programs_give_their_output_and_status():
    with Deadline(60) as deadline:
        big = python(deadline, "import sys; sys.stderr.write('e' * 300000); sys.stdout.write('o' * 300000)")
        failing = python(deadline, "import sys; sys.exit(3 + len(sys.stdin.read()))")
        assert failing.wait().status == 3
        assert (big.wait().status, big.output, big.errors) == (0, "o" * 300000, "e" * 300000)
        assert deadline.start(["/no/such/program"], {}).wait().status is None


def test_a_child_that_is_late_or_never_waited_for_is_ended(tmp_path):
    note = tmp_path / "pid"
    program = (
        f"import os, time; print(os.getpid(), file=open({str(note)!r}, 'w'), flush=True); time.sleep(600)"
    )
    with Deadline(60) as deadline:
        python(deadline, program)
        while deadline.left() and not (note.exists() and note.read_text().endswith("\n")):
            time.sleep(0.01)
    assert not alive(int(note.read_text()))
    with Deadline(0.1) as deadline:
        assert python(deadline, "import time; time.sleep(600)").wait().status is None
