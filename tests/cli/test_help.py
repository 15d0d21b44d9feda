"""Help and shell completion, which both come from the parsers."""

import re
import shlex
import shutil
import subprocess

import pytest

from holdover import cli
from holdover.cli.completion import walk


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_every_help_shows_an_example_that_parses(name):
    command = cli.parser(name)
    for parser in walk(command):
        shown = parser.format_help().partition("examples:\n")[2].splitlines()
        calls = [re.search(rf"\b{parser.prog}\b[^<>|]*", line) for line in shown]
        assert any(calls), f"{parser.prog} has no example"
        for call in filter(None, calls):
            command.parse_args(shlex.split(call[0], comments=True)[2:])


def test_a_subcommands_help_shows_only_its_own_examples(home):
    shown = home.run("flag", "clear", "--help").stdout
    assert shown.endswith("examples:\n  holdover flag clear migration_phase\n")


# Each prints what the shell would offer at the end of $LINE, a word at the start of each line.
DRIVERS = {
    "bash": """
        source ./_holdover
        read -ra COMP_WORDS <<< "$LINE"
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        spec=($(complete -p holdover))
        "${spec[-2]}"
        printf '%s\\n' "${COMPREPLY[@]}"
    """,
    "fish": 'source ./_holdover; complete -C "$LINE"',
    "zsh": """
        zmodload zsh/zpty
        zpty shell zsh -f -i
        zpty -w shell 'fpath+=($PWD); autoload -U compinit; compinit -u -D'
        zpty -w shell 'report() { print -r -- $BUFFER > line; exit }; zle -N report; bindkey ^T report'
        zpty -w shell 'print RE""ADY'
        zpty -r shell output '*READY*'
        zpty -wn shell "$LINE"$'\\t\\C-t'
        zpty -r shell > /dev/null
        words=($(< line))
        print -r -- $words[-1]
    """,
}


@pytest.mark.parametrize("shell", DRIVERS)
def test_a_real_shell_completes(home, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    (home.path / "_holdover").write_text(home.run("completion", shell).stdout, encoding="utf-8")
    (home.path / "code.txt").touch()
    home.folder("codebase")
    for typed, expected in {
        "ses": "sessions",
        "sessions --lim": "--limit",
        "memory hi": "history",
        "memory add --kind pre": "preference",
        "install gem": "gemini-cli",
        "sessions --cwd cod": "codebase",
        "import code.": "code.txt",
    }.items():
        done = subprocess.run(
            [shell, "-c", DRIVERS[shell]],
            cwd=home.path,
            env=home.env | {"LINE": f"holdover {typed}", "TERM": "xterm"},
            capture_output=True,
            encoding="utf-8",
            timeout=60,
            check=False,
        )
        offered = [line.split("\t")[0].rstrip("/") for line in done.stdout.splitlines()]
        assert offered == [expected], (typed, done.stderr)
