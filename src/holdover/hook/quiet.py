"""The usual answer to a prompt, which is nothing. It comes before the rest of Holdover is loaded.

The hook runs at every prompt, so this module imports next to nothing.
"""

from __future__ import annotations

import json
import os
import re
import sys
import time

from holdover import faults
from holdover.hook import before_agent, correcting, nearing, told
from holdover.places import places

if sys.platform == "win32":
    import _winapi
    import msvcrt
else:
    import select

PATIENCE = 0.2  # seconds; a payload that takes longer is left to the hook's own clock
MOST_READ = 2**20
END = 300  # characters that are matched at each end of a prompt
# What the agents call that moment. Some name no event, and only a prompt's payload has a prompt.
_AT_A_PROMPT = ("UserPromptSubmit", "BeforeAgent", "beforeSubmitPrompt", "prompt", None)
_OTHER_WORK = (
    r"\b(?:get|go|come|switch|jump|head)\w* back (?:in)?to\b|^\W*(?:(?:ok|okay|now|so)\W+)*back to\b"
    r"|\b(?:resume|return to|switch to|pick (?:back )?up|continue (?:with|on|the|working))\b"
    r"|\bcarry on with\b|\bwhere (?:were|are) we (?:on|with)\b"
    r"|верн[её]мся к|zurück zu[mr]?\b|volvamos a\b|revenons |回到"
)


def peek() -> tuple[bytes, object]:
    """What has come on stdin so far, and its value if it is whole."""
    data, until = b"", time.monotonic() + PATIENCE
    while len(data) < MOST_READ and _wait_for_input(until):
        if not (chunk := os.read(0, MOST_READ)):
            break
        data += chunk
        if chunk.rstrip().endswith(b"}") and (value := parse(data)) is not None:
            return data, value
    return data, None


if sys.platform == "win32":

    def _wait_for_input(until: float) -> bool:
        """Windows cannot wait on a pipe, but it tells how many bytes are in one."""
        try:
            while not _winapi.PeekNamedPipe(msvcrt.get_osfhandle(0))[-2]:
                if time.monotonic() > until:
                    return False
                time.sleep(0.001)
        except OSError:  # it is closed, or is no pipe
            return False
        return True

else:

    def _wait_for_input(until: float) -> bool:
        return bool(select.select([0], [], [], max(until - time.monotonic(), 0))[0])


def parse(data: bytes | bytearray) -> object:
    try:
        return json.loads(data.decode("utf-8-sig", "surrogateescape"))
    except (ValueError, RecursionError):
        return None


def has_nothing_to_tell(agent: str, payload: object) -> bool:
    if not isinstance(payload, dict):
        return False
    name = payload.get("hook_event_name") or payload.get("event")
    session, prompt = session_of(payload), prompt_of(payload)
    if name not in _AT_A_PROMPT or not session or prompt is None:
        return False
    if name == "UserPromptSubmit" and not prompt:
        return True  # some agents call it after every tool result, when nobody has said anything
    data, transcript = places(os.environ).data, str(payload.get("transcript_path") or "")
    if name == "BeforeAgent" and not before_agent.is_only_a_prompt(data, agent, session, transcript, prompt):
        return False
    return is_quiet(prompt, transcript, told.get(data, agent, session), payload.get("context"))


def session_of(payload: dict[str, object]) -> str:
    named = (payload.get(key) for key in ("session_id", "sessionId", "conversation_id"))
    return next((each for each in named if isinstance(each, str)), "")


def prompt_of(payload: dict[str, object]) -> str | None:
    """Some agents send it in parts."""
    prompt = payload.get("prompt")
    if isinstance(prompt, list):
        return "\n".join(str(part.get("text", "")) for part in prompt if isinstance(part, dict))
    return prompt if isinstance(prompt, str) else None


def is_quiet(prompt: str, transcript: str, known: told.Told | None, context: object) -> bool:
    """Whether it is a later prompt with no call for other work, correction, error or new sign of the end."""
    if known is None or known.waiting or known.owed:
        return False
    if asks_for_other_work(prompt) or correcting.is_likely(prompt):
        return False
    return not (faults.find(prompt) or nearing.new_signs(prompt, transcript, known.heeded, context))


def without_asking(prompt: str) -> str:
    """The words that name the work: "the importer" of "switch back to the importer"."""
    return re.sub(_OTHER_WORK, " ", prompt, count=1, flags=re.IGNORECASE)


def asks_for_other_work(prompt: str) -> bool:
    """It may only be a manner of speaking: the search for that work decides."""
    return any(re.search(_OTHER_WORK, end.lower()) for end in (prompt[:END], prompt[END:][-END:]))
