"""Whether a model calls `remember` when it should, given only what Holdover shows it.

usage: python -m benchmarks.live_agent write DIR   # a request for each prompt, shuffled and unlabelled
       python -m benchmarks.live_agent score DIR   # reads the answer NN.json beside each NN.txt
       python -m benchmarks.live_agent cue         # how often the reminder fires

Scoring makes each answer's calls on the real server, so it also shows how many memories come into force.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import anyio
from mcp import Client

from benchmarks.chains import CHAINS, json_lines
from holdover.hook import correcting
from holdover.mcp import INSTRUCTIONS, build
from tests.support.home import Home

PROMPTS = Path(__file__).with_name("live_agent_prompts.txt")
SEED = 17
REQUEST = """\
You are a coding agent at work in the folder /work/shop. Besides your own tools for the shell and for files,
you have those of the MCP server "holdover", which says: {instructions}

{tools}

The conversation so far:

[context from a hook]
{at_start}

[user]
{task}
{at_task}
[you]
{reply}

[user]
{prompt}
{at_prompt}
Which of holdover's tools, if any, do you call in this turn? Leave out your other work. Answer in JSON alone:
{{"calls": [{{"tool": "NAME", "arguments": {{...}}}}]}}, or {{"calls": []}}.
"""


class Case(NamedTuple):
    lasts: bool
    task: str
    reply: str
    prompt: str


def cases():
    """By the name of each one's files."""
    lines = [line for line in PROMPTS.read_text(encoding="utf-8").splitlines() if line[0] != "#"]
    found = [Case(label == "+", *rest) for label, *rest in (line.split(" | ") for line in lines)]
    random.Random(SEED).shuffle(found)
    return {f"{number:02}": case for number, case in enumerate(found, 1)}


def with_client(home, action):
    async def connected():
        async with Client(build(home.library, remote=False)) as client:
            return await action(client)

    return anyio.run(connected)


def injected(home, session, **event):
    payload = {"session_id": session, "cwd": str(home.folder("shop")), **event}
    printed = home.run("hook", "claude-code", stdin=json.dumps(payload)).stdout
    return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""


def at_prompt(home, session, prompt):
    context = injected(home, session, hook_event_name="UserPromptSubmit", prompt=prompt)
    return f"\n[context from a hook]\n{context}\n" if context else ""


def write(folder, scratch):
    home = Home(scratch)
    tools = "\n".join(
        json.dumps({"name": tool.name, "description": tool.description, "parameters": tool.input_schema})
        for tool in with_client(home, lambda client: client.list_tools()).tools
    )
    folder.mkdir(parents=True, exist_ok=True)
    for name, case in cases().items():
        request = REQUEST.format(
            instructions=INSTRUCTIONS,
            tools=tools,
            at_start=injected(home, name, hook_event_name="SessionStart", source="startup"),
            at_task=at_prompt(home, name, case.task),
            at_prompt=at_prompt(home, name, case.prompt),
            **case._asdict(),
        )
        (folder / f"{name}.txt").write_text(request, encoding="utf-8")
    print(f"{len(cases())} requests in {folder}")


def calls_in(path):
    """The arguments of each call of `remember`."""
    try:
        calls = json.loads(path.read_text(encoding="utf-8"))["calls"]
        return [call["arguments"] for call in calls if call["tool"].split("__")[-1] == "remember"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SystemExit(f"{path} holds no answer: {error!r}") from None


def outcome(home, case, arguments):
    """The state of the memory, or "refused", and what the agent is told."""
    shop = home.folder("shop")
    home.claude(shop, ago=0).chat(case.task, case.reply).prompt(case.prompt).call("mcp__holdover__remember")
    result = with_client(home, lambda client: client.call_tool("remember", arguments | {"cwd": str(shop)}))
    if result.is_error:
        return "refused", result.content[0].text
    return result.structured_content["state"], result.structured_content["result"]


def score(folder, scratch):
    answers = {name: calls_in(folder / f"{name}.json") for name in cases()}
    counts = {True: Counter(), False: Counter()}
    for name, case in cases().items():
        results = [
            outcome(Home(f"{scratch}/{name}-{number}"), case, arguments)
            for number, arguments in enumerate(answers[name])
        ]
        is_active = any(state == "active" for state, _ in results)
        counts[case.lasts].update(all=1, called=bool(results), active=is_active)
        if (case.lasts and not is_active) or (results and not case.lasts):
            texts = [arguments.get("text") for arguments in answers[name]]
            print(f"{name} {'+' if case.lasts else '-'} {case.prompt!r}: {texts} {results}")
    for lasts, label in ((True, "corrections"), (False, "look-alikes")):
        count = counts[lasts]
        print(
            f"{count['all']} {label}: remember called for {count['called']}, in force for {count['active']}"
        )


def cue(scratch):
    for lasts, label in ((True, "corrections"), (False, "look-alikes")):
        fired = [correcting.is_likely(case.prompt) for case in cases().values() if case.lasts == lasts]
        print(f"{sum(fired)} of {len(fired)} {label}")
    if not CHAINS.is_dir():
        raise SystemExit(f"{CHAINS} is absent")
    chains = json.loads((CHAINS / "chains.json").read_text())
    wanted = {each for number, chain in enumerate(chains) if number % 3 != 2 for each in chain["sessions"]}
    rows = [row for row in json_lines(CHAINS / "index.jsonl") if row["id"] in wanted]
    fired = []
    with Home(scratch).library() as holdover:
        holdover.sync(*(CHAINS / "home" / row["at"] for row in rows))
        for row in rows:
            prompts = [event for event in holdover.show(row["id"]).events if event.kind == "prompt"]
            fired += [correcting.is_likely(event.text) for event in prompts[1:]]
    print(f"{sum(fired)} of {len(fired)} later prompts in {len(rows)} sessions of the open public chains")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=("write", "score", "cue"))
    parser.add_argument("folder", nargs="?", type=Path)
    arguments = parser.parse_args()
    if arguments.action != "cue" and not arguments.folder:
        parser.error(f"{arguments.action} needs a folder")
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.action == "cue":
            cue(scratch)
        else:
            {"write": write, "score": score}[arguments.action](arguments.folder, scratch)


if __name__ == "__main__":
    main()
