"""Asking Codex one question. It has no switch for "no tools", so each source of them is turned off."""

from __future__ import annotations

import json
import os
from typing import Any

from holdover.agents.hooks import OneShot, Scratch
from holdover.errors import HoldoverError

_FEATURES = (
    "shell_tool",
    "view_image",
    "multi_agent",
    "apps",
    "plugins",
    "hooks",
    "goals",
    "image_generation",
    "sleep_tool",
    "tool_suggest",
)
_SETTINGS = (
    *(f"features.{feature}=false" for feature in _FEATURES),
    'web_search="disabled"',
    "notify=[]",
    "agents.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
    "skills.include_instructions=false",
)
# The script tool and apply_patch come with the model's entry in the catalog.
_NO_TOOLS: dict[str, Any] = {
    "tool_mode": "direct",
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}


def prepare(system: str, scratch: Scratch) -> OneShot:
    try:
        catalog = _listed(scratch, "debug", "models", "--bundled")
        for model in catalog["models"]:
            model.update(_NO_TOOLS)
        servers = [each["name"] for each in _listed(scratch, *_options(*_SETTINGS), "mcp", "list", "--json")]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise HoldoverError(
            "`codex` did not list its models and MCP servers, so its tools cannot be turned off; "
            "is it up to date, and its config.toml valid?"
        ) from None
    turned_off = ", ".join(f"{_string(name)} = {{ enabled = false }}" for name in servers)
    options = _options(
        *_SETTINGS,
        f"mcp_servers={{ {turned_off} }}",
        f"model_catalog_json={_file(scratch, 'models.json', json.dumps(catalog))}",
        f"model_instructions_file={_file(scratch, 'instructions.txt', system)}",
    )
    return OneShot(["exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", *options])


def _listed(scratch: Scratch, *arguments: str) -> Any:
    _, output = scratch.run(OneShot(list(arguments)))
    return json.loads(output)


def _options(*settings: str) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


def _file(scratch: Scratch, name: str, text: str) -> str:
    """Write it, and return its path as a TOML string."""
    path = os.path.join(scratch.folder, name)
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)
    return _string(path)


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
