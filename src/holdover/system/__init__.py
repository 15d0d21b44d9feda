"""The machine: child processes, git repositories, ports."""
