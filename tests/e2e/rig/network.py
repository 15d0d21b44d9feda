"""A network namespace with only loopback, where the system allows one.

A small process holds the namespace (this file, run as a script). Programs join it with nsenter. The tests
stay outside and get their sockets from the holder: a socket belongs to the namespace it was made in.
"""

import contextlib
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys

SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1

# Options for unshare and nsenter: as root, then as anyone who may make a user namespace.
WAYS = [
    (["--net"], ["--net"]),
    (["--net", "--map-root-user"], ["--net", "--user", "--preserve-credentials"]),
]


def namespace_of(pid):
    try:
        return os.readlink(f"/proc/{pid}/ns/net")
    except OSError:
        return None


class Network:
    def __init__(self, isolate=True):
        self.prefix = []  # put before a command to run it inside
        self._holder = self._channel = self._namespace = None
        unshare, nsenter = shutil.which("unshare"), shutil.which("nsenter")
        if isolate and unshare and nsenter:
            for create, join in WAYS:
                if self._open([unshare, *create], [nsenter, *join]):
                    break

    @property
    def isolated(self):
        return bool(self.prefix)

    def _open(self, unshare, nsenter):
        self._channel, theirs = socket.socketpair()
        self._channel.settimeout(30)
        with theirs:
            command = [*unshare, sys.executable, "-I", __file__, namespace_of("self") or ""]
            self._holder = subprocess.Popen(
                command, stdin=theirs, stderr=subprocess.DEVNULL, env={}, start_new_session=True
            )
        if self._channel.recv(1):
            prefix = [*nsenter, "--target", str(self._holder.pid), "--"]
            trial = subprocess.run([*prefix, "true"], capture_output=True, timeout=30, check=False)
            if trial.returncode == 0:
                self.prefix, self._namespace = prefix, namespace_of(self._holder.pid)
                return True
        self.close()
        return False

    def holds(self, pid):
        """Whether this process was started inside."""
        return bool(self._namespace) and pid != self._holder.pid and namespace_of(pid) == self._namespace

    def socket(self):
        """A new TCP socket inside, to listen or to connect with."""
        if not self.isolated:
            return socket.socket()
        self._channel.sendall(b"?")
        (descriptor,) = socket.recv_fds(self._channel, 1, 1)[1]
        os.set_inheritable(descriptor, False)
        return socket.socket(fileno=descriptor)

    def listen(self):
        """A socket that listens inside, on a free port of 127.0.0.1."""
        listener = self.socket()
        listener.bind(("127.0.0.1", 0))
        listener.listen(64)
        return listener

    def close(self):
        if self._holder:
            self._holder.kill()
            self._holder.wait(30)
            self._channel.close()
        self._holder = self._namespace = None


def hold(outside):
    import fcntl

    inside = namespace_of("self")
    if not (inside and outside) or inside == outside:
        sys.exit("not in a network namespace of its own")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    channel = socket.socket(fileno=0)
    channel.sendall(b"!")
    while channel.recv(1):
        with socket.socket() as made:
            socket.send_fds(channel, [b"!"], [made.fileno()])
    # The test run was killed before it could end what it had started.
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        if pid != os.getpid() and namespace_of(pid) == inside:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


if __name__ == "__main__":
    hold(sys.argv[1])
