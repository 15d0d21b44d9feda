"""Users' settings files, and ways to look at a home."""

import json

CLAUDE, CODEX, HERMES = ".claude/settings.json", ".codex/hooks.json", ".hermes/config.yaml"
OPENCLAW = ".openclaw/openclaw.json"
MINE = {"hooks": [{"type": "command", "command": "echo mine"}]}
SETTINGS = {
    CLAUDE: json.dumps({"env": {"KEY": "SECRET"}, "hooks": {"SessionStart": [MINE]}, "theme": "dark"}),
    CODEX: json.dumps({"hooks": {"SessionStart": [MINE]}}, indent=4) + "\n",
    ".gemini/settings.json": "{}",
    ".config/opencode/plugins/mine.js": "export {}\n",
    ".config/kilo/.bash-permission-migrated": "",  # it has been started once
    ".pi/agent/settings.json": "{}",
    HERMES: "# mine\nmodel:\n  api_key: SECRET  # keep\nplugins:\n  enabled:\n  - other\n",
    ".hermes/profiles/work/config.yaml": "model: {api_key: SECRET}",
    OPENCLAW: "{\n  // mine\n  gateway: {token: 'SECRET'},\n  plugins: {allow: ['other']},\n}\n",
}


def write(home, name, content):
    path = home.path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def load(home, name):
    return json.loads((home.path / name).read_bytes())


def snapshot(home):
    """Every file and folder but Holdover's own."""
    return {
        path: path.is_file() and path.read_bytes()
        for path in home.path.rglob("*")
        if not path.is_relative_to(home.data)
    }


def install(home, *names, **env):
    with home.library(**env) as holdover:
        return holdover.install(*names).agents


def uninstall(home, *names):
    with home.library() as holdover:
        return holdover.uninstall(*names).agents
