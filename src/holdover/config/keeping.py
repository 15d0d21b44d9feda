"""The keys that govern memories and skills."""

from typing import Any

from holdover.config.rules import Rule, duration, expect, matching, switch, table, whole_number


def _timeout(value: Any, key: str) -> float | None:
    seconds = duration(value, key)
    expect(seconds and seconds <= 3600, key, 'a duration of up to an hour, such as "90s"')
    return seconds


def _model(value: Any, key: str) -> dict[str, Any]:
    forms = '{ agent = "…" } or { base_url = "…", name = "…", key_env = "…" }'
    expect(isinstance(value, dict), key, forms)
    model: dict[str, Any] = table(
        agent=matching(r"\S+", "an agent's name"),
        base_url=matching(
            r"https?://[^\s/@?#]+(/[^\s?#]*)?", 'an address such as "http://localhost:11434/v1"'
        ),
        name=matching(r"[^\s-].*", "a model's name"),
        key_env=matching(r"[A-Za-z_]\w*", "the name of the variable that holds the key, not the key"),
        timeout=_timeout,
        daily_calls=whole_number(1, 10_000),
        max_input=whole_number(4_000, 400_000),
    )(value, key)
    by_agent = "agent" in model and not model.keys() & {"base_url", "key_env"}
    expect(
        by_agent or ("agent" not in model and model.keys() >= {"base_url", "name"}), key, f"either {forms}"
    )
    return model


KEYS: dict[str, Rule] = {"keep": table(model=_model, publish_skills=switch)}
