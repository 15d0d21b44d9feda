"""Labelled prompts, and what keeping makes of each."""

from pathlib import Path


def own_prompts(name="prompts.txt"):
    """(text, durable) of each."""
    durable = None
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines():
        if line in ("[durable]", "[passing]"):
            durable = line == "[durable]"
        elif line and not line.startswith("#"):
            yield line.replace("\\n", "\n"), durable


def outcomes(home, prompts):
    """(text, durable, "saved", "proposed" or "skipped") of each prompt, typed in a session of its own."""
    typed = [(home.claude(home.folder("project")).chat(text), text, durable) for text, durable in prompts]
    with home.library() as holdover:
        holdover.sync()
        for session, text, durable in typed:
            kept = holdover.keep(session.id, dry_run=True)
            yield text, durable, "saved" if kept.saved else "proposed" if kept.proposed else "skipped"
