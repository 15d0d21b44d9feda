"""The timer's files, and what a stand-in for the service manager is told."""

import os
import plistlib
import shutil
import subprocess
import sys

import pytest

from holdover import config
from holdover.wiring.timer import Launchd
from tests.support.home import COMMAND, Home

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-in is for systemd")


@pytest.fixture
def home(tmp_path):
    made = Home(tmp_path / "100% my $home")
    made.env["PATH"] = str(made.folder("bin"))  # the real manager is out of reach
    return made


def manager(home, name="systemctl", status=0):
    path = home.path / "bin" / name
    path.write_text(f'#!/bin/sh\necho "$@" >> "$HOME/calls"\nexit {status}\n')
    path.chmod(0o755)
    return lambda: (home.path / "calls").read_text().splitlines()


def units(home):
    return sorted(home.path.glob(".config/systemd/user/*"))


def test_install_again_and_uninstall(home):
    calls = manager(home)
    home.configure('contacts.me = { env = "MY_URL" }')
    assert len(home.json("install", "--timer", "--dry-run")["agents"][0]["files"]) == 2
    assert units(home) == []
    assert "variable MY_URL" in home.run("install", "--timer", env={"MY_URL": "x://hunter2"}).stdout
    service = units(home)[0].read_text()
    assert f'"{COMMAND}" "tick"' in service
    assert f'Environment="HOLDOVER_HOME={str(home.data).replace("%", "%%")}"' in service
    assert "hunter2" not in service
    assert calls() == ["--user daemon-reload", "--user enable --now holdover-tick.timer"]
    assert home.json("install", "--timer")["agents"][0]["files"] == []
    home.json("uninstall")
    assert (units(home), calls()[-1]) == ([], "--user disable --now holdover-tick.timer")


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is absent")
def test_systemd_accepts_the_units(home):
    manager(home)
    home.json("install", "--timer")
    command = [shutil.which("systemd-analyze"), "verify", *units(home)]
    done = subprocess.run(command, env=home.env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "holdover-tick" not in done.stderr


@pytest.mark.parametrize("present", [False, True])
def test_with_no_working_manager_nothing_is_left(home, present):
    if present:
        manager(home, status=1)
    done = home.run("install", "--timer")
    assert (done.returncode, units(home)) == (1, [])
    assert "holdover watch" in done.stderr


def test_a_unit_of_the_users_own_is_left(home):
    manager(home)
    own = home.folder(".config/systemd/user") / "holdover-tick.timer"
    own.write_text("[Timer]\n")
    assert "not Holdover's" in home.run("install", "--timer").stderr
    home.json("uninstall")
    assert units(home) == [own]


def test_launchd(home):
    calls = manager(home, "launchctl")
    timer = Launchd(home.env, config.places(home.env), pinned=True)
    assert timer.install(dry_run=False).error is None
    (path,) = home.path.glob("Library/LaunchAgents/*")
    job = plistlib.loads(path.read_bytes())
    assert (job["ProgramArguments"], job["StartInterval"]) == ([COMMAND, "tick"], 60)
    timer.uninstall(dry_run=False)
    assert [call.split()[0] for call in calls()] == ["bootout", "bootstrap", "bootout"]
    assert not path.exists()


def test_the_timer_outlasts_a_logout(home):
    calls = manager(home)
    manager(home, "loginctl")
    assert "would be turned on" in home.run("install", "--timer", "--dry-run").stdout
    assert "enable-linger" not in str(calls())
    assert "disable-linger" in home.run("install", "--timer").stdout
    assert calls()[-1] == f"--no-ask-password enable-linger {os.getuid()}"

    manager(home, "loginctl", status=1)
    done = home.run("install", "--timer")
    assert (done.returncode, "sudo loginctl enable-linger" in done.stdout) == (0, True)

    (home.path / "bin" / "loginctl").write_text("#!/bin/sh\necho Linger=yes\n")
    assert "linger" not in home.run("install", "--timer").stdout.lower()


def test_the_advice_gives_the_timer_a_variable_for_good(home, web):
    manager(home)
    home.configure('contacts.me = { env = "MY_URL" }\nflags.x.before.notify = ["me"]')
    steps = home.json("install", "--timer")["agents"][0]["steps"]
    (command,) = [step.split("`")[1] for step in steps if "MY_URL" in step]
    subprocess.run(
        ["/bin/sh", "-c", command], env=home.env | {"MY_URL": web.url("me") + "?a=1&b=%20"}, check=True
    )
    home.json("flag", "set", "x")  # with no such variable, as after a reboot
    assert web.of("me") == ["x was set"]
    assert (home.data / "contacts.env").stat().st_mode & 0o077 == 0
    assert "MY_URL" not in home.run("install", "--timer").stdout
