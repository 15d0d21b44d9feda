#!/bin/sh
# Finds the `holdover` program for the plugin: `run.sh mcp`, or `run.sh hook EVENT`. It downloads nothing.

# An agent that was started from a desktop often lacks the folders of `uv tool` and pipx.
PATH="$PATH${UV_TOOL_BIN_DIR:+:$UV_TOOL_BIN_DIR}${PIPX_BIN_DIR:+:$PIPX_BIN_DIR}${XDG_BIN_HOME:+:$XDG_BIN_HOME}${XDG_DATA_HOME:+:$XDG_DATA_HOME/../bin}:$HOME/.local/bin"

# The program stands back where `holdover install` has wired it too.
export HOLDOVER_PLUGIN=1

# Both agents set CLAUDE_PLUGIN_ROOT. Only Codex sets PLUGIN_ROOT, which Claude Code may inherit from elsewhere.
agent=claude-code
if [ -n "$PLUGIN_ROOT" ] && [ "$PLUGIN_ROOT" = "$CLAUDE_PLUGIN_ROOT" ]; then
    agent=codex
fi

if [ "$1" = mcp ]; then
    exec holdover mcp --agent "$agent"
fi

if ! command -v holdover >/dev/null 2>&1; then
    trouble="cannot find the holdover program"
elif holdover hook "$agent" 2>/dev/null; then
    exit 0
else
    trouble="found a holdover program that does not start"
fi

# Once for a session: not at its prompts, nor when it is cleared or compacted.
if [ "$2" = SessionStart ] && grep -Eq '"source" *: *"(startup|resume)"'; then
    printf '{"systemMessage": "%s"}\n' "Holdover's plugin $trouble. Run \`uv tool install .\` or \`pipx install .\` in a clone of the repository that the plugin came from, then start a new session."
fi
exit 0 # an agent may take a failure for "block"
