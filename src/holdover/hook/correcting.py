"""Whether a prompt may correct the agent, state a preference, or tell of a changed environment.

A hit only brings a reminder, and the agent judges. It is asked at every prompt, so it imports only `re`.
"""

import re

END = 300  # characters that are read at each end of a prompt; the middle of a long one is mostly pasted
REMARK = 200  # characters
# Plain phrases are looked up, since compiling them all would cost more than the rest of the hook.
_ANYWHERE = (
    # For later
    "from now on, going forward, in future, in the future, next time, keep in mind, as a rule, remember that",
    # Said before
    "told you, you keep, you forgot, how many times",
    # A change
    "we switched, we moved, we migrated, we renamed, we upgraded, we dropped, forget what, changed my mind",
    # Other languages
    "ab jetzt",
)
# In a longer prompt these mostly describe the task.
_IN_A_REMARK = (
    "always, never, every time, remember, by default, convention, everywhere, this repo, this project, "
    "this codebase, i said, again with, last time, why did you, why are you",
    # A liking
    "prefer, i'd rather, i hate, i like, i don't like, i don't want, i only want, too many, too much, "
    "we use, we don't use, we do not, we only, banned, not allowed, check with me, ask me, without asking",
    # A change
    "moved to, switched to, no longer, anymore, any more, is now on, is now at, is now called, now runs, "
    "now lives, fyi, i'm on, this machine, my machine, this box",
    # Other languages
    "immer, niemals, siempre, nunca, sempre, toujours, jamais, всегда, никогда",
)
_UNSPACED = ("以后", "不要", "总是", "记住", "说过", "必ず", "今後", "항상")
_REFUSAL = (
    r"^(?:no+|nope|ugh|wrong|whoa)\b(?! (?:problem|worries|thanks))|\b(?:stop|quit) \w+ing\b"
    r"|(?:^|[.,!] |please )(?:don'?t|do not|avoid) (?!worry|know)|\buse \S+(?: \S+)?,? (?:not|instead)\b"
)


def is_likely(prompt: str) -> bool:
    text = f"{prompt[:END]} {prompt[END:][-END:]}".lower().replace("’", "'").strip()
    words = " ".join(word.strip('.,;:!?()"*') for word in text.split())
    is_a_remark = len(prompt) <= REMARK
    groups = (*_ANYWHERE, *_IN_A_REMARK) if is_a_remark else _ANYWHERE
    if any(f" {phrase} " in f" {words} " for group in groups for phrase in group.split(", ")):
        return True
    if text.startswith(("always ", "never ")) or any(word in text for word in _UNSPACED):
        return True
    return is_a_remark and bool(re.search(_REFUSAL, text))
