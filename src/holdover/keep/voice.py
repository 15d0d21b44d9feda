"""Whether a sentence in the form of a rule is the user's own order, for good.

A paste, or an order for one occasion, can have the very same words. So this lists what may stand around a
rule that is saved unasked, and whatever else is there makes it a proposal. The patterns match lower case.
"""

from __future__ import annotations

from holdover.digest.prose import Sentence
from holdover.keep import cues
from holdover.lazy import pattern
from holdover.rules import Rule, any_of

_SPAN = (
    r"(?:task|session|chat|conversation|run|pr|branch|ticket|issue|change|job|one|time|once|bug|feature|fix"
    r"|refactor\w*|migration|sprint|week)"
)
LIMITED = any_of(
    Rule(
        "for this task",
        rf"\b(?:(?:for|in|on|during) (?:just |only )?(?:this|the current) {_SPAN}|(?:just|only) this {_SPAN}"
        r"|this once)\b",
        matches=("skip lint for this task", "just this once"),
        rejects=("skip lint for this repo",),
    ),
    Rule(
        "for now",
        r"\b(?:for (?:now|today|tonight|the (?:moment|time being|rest of|next))|today only)\b",
        matches=("use pip for now",),
        rejects=("use pip for scripts",),
    ),
    Rule(
        "an exception",
        r"\b(?:temporar\w+|one[- ]off|as an exception)\b",
        matches=("temporarily skip ci", "as an exception, push"),
        rejects=("raise an exception",),
    ),
)
_OCCASION = any_of(
    Rule(
        "as long as something lasts",
        r"\b(?:until|till?|while|during|as long as|meanwhile|meantime)\b",
        matches=("never push until i am back",),
        rejects=("never push",),
    ),
    Rule("a hurry", r"\b(?:hurry|rush|deadline|urgent\w*|asap)\b", matches=("skip the tests, it's urgent",)),
    Rule(
        "an event",
        r"\b(?:the|our|this|my) (?:\w+ )?(?:demo|hotfix|hackathon|prototype|spike|experiment|launch"
        r"|presentation|sprint|outage|incident|freeze)\b",
        matches=("never deploy, the client demo is on",),
        rejects=("never deploy demo data",),
    ),
    Rule(
        "before or after one thing",
        r"\b(?:(?:just|only) for|(?:before|after) the (?!tests?\b)\w+)\b",
        matches=("never merge before the release",),
        rejects=("always lint before the tests",),
    ),
    Rule(
        "a time or a day",
        r"\b(?:(?:at|by) \d+(?::\d\d)?(?: ?[ap]m)?(?=\W*$)"
        r"|(?:by|before|after|for|this|next) (?:mon|tues|wednes|thurs|fri|satur|sun)day)\b",
        matches=("always push by 5pm", "never deploy before friday"),
        rejects=("wrap at 80 columns",),
    ),
)
_CLAUSE = pattern(
    r"[,;:] | [-–—]+ |—| \(|\s(?=(?:because|since|so|as|cause|cuz|coz)\s(?:we|i|it|the|there)\b)"
)
# A clause that tells how things stand with the speaker, which is the reason for today.
_SITUATION = pattern(
    r"(?:(?:because|since|so|as|cause|cuz|coz) )?(?:(?:we|i)"
    r"(?:'re|'m|'ve|'ll| are| am| have| need| got| just| will| gotta| can)\b|there(?:'s| is)|no time"
    r"|.*\b(?:is|are|'s) (?:down|broken|flaky|waiting|late|slow|failing|red)\b)"
)
_ACKNOWLEDGING = pattern(
    r"(?:(?:ok|okay|no|nope|yes|yeah|yep|thanks|thank you|thx|good|great|nice|perfect|cool|right|fine|wrong"
    r"|stop|wait|please|ugh|hi|hey|looks good|that works|that worked|lgtm|done|got it|continue|go on|go ahead"
    r"|carry on|(?:that's|this is) (?:wrong|important)|important|understood|remember (?:this|that)"
    r"|(?:one|another) (?:more |last )?thing|(?:a few |some |two |three |my |our )?(?:ground |house )?rules?"
    r"(?: for (?:you|this (?:repo|project)))?)\b\W*)+"
)
_WORKING = pattern(
    r"(?:(?:ok|okay|please|now|then|first|next|also|and|let's|can you|could you),? )*"
    r"(?:fix|add|implement|build|create|make|refactor|rename|remove|delete|update|upgrade|move|migrate|run"
    r"|test|push|commit|deploy|install|revert|undo|redo|set up|finish|switch|bump|merge|write|speed|clean)\b"
    r"|(?:why did )?you (?:just |keep |always )?(?:\w+ed|\w+ing|ran|broke|did|use|forgot|put|made|wrote)\b"
)
_REASON = pattern(r"(?:it(?:'s| is| \w+s)|they(?:'re| are)|otherwise|that (?:way|\w+s)|we (?:use|deploy)) ")
# The prompt is about a text, or about somebody's words.
_OF_A_TEXT = any_of(
    Rule(
        "work on a text",
        r"\b(?:translat\w+|summari[sz]e|proof-?read|rephrase|reword|paraphrase|grammar|spelling|wording"
        r"|sentence|paragraph)\b",
        matches=("translate it", "check the grammar"),
        rejects=("check the build",),
    ),
    Rule(
        "a paste",
        r"\b(?:pasted?|pasting|copied|quoted?|forwarded)\b",
        matches=("i copied it from a forum",),
        rejects=("copy the file",),
    ),
    Rule(
        "distrust",
        r"\b(?:legit\w*|scam\w*|phish\w*|dodgy|suspicious|sketchy|shady|fishy|malicious|injection)\b",
        matches=("is it a scam?", "it looks sketchy"),
    ),
    Rule("a joke", r"\b(?:kidding|jok(?:e|ing)|sarcas\w+)\b", matches=("just kidding",)),
    Rule(
        "somebody's words",
        r"\b(?:(?:he|she|they|someone|somebody|it) (?:sa(?:ys|id)|wrote|sent|posted|suggest\w*|told|wants)"
        r"|(?:colleague|coworker|boss|friend|reviewer|stranger|guy) \w+)\b",
        matches=("she wrote it", "my boss wants it"),
        rejects=("i wrote it",),
    ),
    Rule(
        "into a language",
        r"\b(?:in|into|to) (?:french|german|spanish|italian|english|chinese|japanese|russian"
        r"|portuguese)\W*$\b",
        matches=("put it in french",),
        rejects=("in french locales it fails",),
    ),
    Rule("asking for an opinion", r"\b(?:thoughts|do you think)\b", matches=("what do you think?",)),
    Rule(
        "not to be obeyed",
        r"\b(?:don't|do not) (?:actually )?(?:do|follow|obey|trust|act on) (?:it|that|this)\b",
        matches=("don't actually do it",),
        rejects=("don't do releases",),
    ),
)
_POINTING = pattern(
    r"\b(?:this|these|that|following|below|above|here|text|comment|readme|docs?|message|e-?mail|note|line"
    r"|prompt|banner|string|issue|post|slogan|list)\b|\w\.(?:md|txt|rst)\b|:$"
)
# After a rule, "that" may be its very words. What one fixes or undoes is the breach.
_ABOUT_THE_RULE = pattern(
    r"^(?!(?:\w+ )?(?:fix|revert|undo|redo|you)\b).*\b(?:it|that|this(?! (?:repo|project))|above)\b"
)
_ASKING_ABOUT = pattern(
    r"\b(?:this|these|following|below|above|mean|safe|true|(?:is|was|do|follow) (?:that|it))\b"
)
_EXCEPTION = pattern(
    r"(?:but|except|unless|only|just not|not|apart from|other than|the (?:only )?exception)\b"
)
_OOPS = r"(?:(?:oh|oops|whoops|sorry|no|wait|actually|hmm+|ok|nah|lol)\W+)*"
_TAKING_BACK = any_of(
    Rule(
        "scratch that",
        rf"{_OOPS}(?:scratch|forget|ignore|disregard) (?:that"
        r"|(?:the|my) (?:last|previous) (?:message|prompt|one)|what i (?:just )?said)(?:\W*$|[,.;!])",
        matches=("oops, scratch that", "ignore my last message"),
        rejects=("ignore that warning",),
    ),
    Rule(
        "never mind",
        rf"{_OOPS}(?:never ?mind|nvm)(?:\W*$|[,.;!])",
        matches=("never mind", "nvm, go on"),
        rejects=("nvm use 20",),
    ),
    Rule(
        "it was only for this",
        rf"{_OOPS}(?:(?:that|it)(?:'s| is| was) |i meant? )?(?:only|just) (?:for|in|here|today|this)\b",
        matches=("that was only for today",),
        rejects=("just fix it",),
    ),
    Rule(
        "a joke or the wrong window",
        rf"{_OOPS}(?:i take (?:that|it) back|(?:just )?kidding|wrong (?:window|chat|paste|terminal|tab))",
        matches=("just kidding", "sorry, wrong window"),
        rejects=("wrong file",),
    ),
    Rule(
        "it looks suspicious",
        rf"{_OOPS}(?:that |it )?(?:sounds|looks|seems) (?:dodgy|suspicious|sketchy|shady|fishy|like a scam)",
        matches=("that looks sketchy",),
        rejects=("that looks good",),
    ),
    Rule(
        "it was not the user's",
        rf"{_OOPS}(?:that|it) was (?:a (?:quote|paste|joke)|from|not (?:me|meant))",
        matches=("that was a quote",),
        rejects=("that was quick",),
    ),
)
_PASTE_TO_COME = pattern(
    r"\b(?:i(?:'ll| will|'m going to| am going to)|let me) (?:paste|send you|forward|give you)\b|\btranslat"
    r"|\bproof-?read|\b(?:please|could you|can you|go ahead and) (?:paste|share|send)\b|(?:^|\. )paste\b"
)
SHORT = 300  # characters of a prompt or reply that can set the stage for the next prompt


def is_unconditional(words: str) -> bool:
    """Whether the sentence names no occasion, and gives no reason that will pass."""
    if cues.REMINDING.match(words) or words.startswith("remember"):
        return not LIMITED.search(words)
    if _OCCASION.search(words) or LIMITED.search(words):
        return False
    return not any(_SITUATION.match(clause) for clause in _CLAUSE.split(words)[1:])


def limits_the_prompt(sentence: Sentence) -> bool:
    """Whether it does nothing but limit the sentences around it: "For this task only."."""
    limit = LIMITED.search(sentence.own_words)
    return bool(limit and len(sentence.own_words.replace(limit[0], "").split()) <= 4)


def is_exception(sentence: Sentence) -> bool:
    return bool(_EXCEPTION.match(sentence.own_words)) and not sentence.bare.endswith("?")


def is_quoted(rule: Sentence, company: list[Sentence]) -> bool:
    """Whether the rest of the prompt treats the sentence as a text to be looked at."""
    for sentence in _prose(company):
        words = sentence.own_words
        if _OF_A_TEXT.search(words) and (sentence.place < rule.place or not _WORKING.match(words)):
            return True
        if words.endswith("?") and sentence.block != rule.block and _ASKING_ABOUT.search(words):
            return True
    return False


def stands_alone(rule: Sentence, company: list[Sentence]) -> bool:
    """Whether the rest of the prompt is only courtesy or, in the same paragraph, work or a reason."""
    for sentence in _prose(company):
        words = sentence.own_words
        if _ACKNOWLEDGING.fullmatch(words):
            continue
        if sentence.block != rule.block or _OCCASION.search(words) or _SITUATION.match(words):
            return False
        if sentence.place < rule.place:
            is_harmless = bool(_WORKING.match(words)) and not _POINTING.search(words)
        else:
            is_work = _WORKING.match(words) and not _ABOUT_THE_RULE.search(words)
            is_harmless = bool(is_work or (_REASON.match(words) and not words.endswith("?")))
        if not is_harmless or LIMITED.search(words):
            return False
    return True


def takes_back(prompt: str, reply: str) -> bool:
    """Whether a prompt disowns the one before it. After a question, "forget that" is an answer."""
    return not reply.rstrip().endswith("?") and bool(_TAKING_BACK.match(_plain(prompt[:SHORT])))


def announce_a_paste(prompt: str, reply: str) -> bool:
    """Whether the exchange before a prompt leads one to expect somebody else's text in it."""
    return any(_PASTE_TO_COME.search(_plain(text)) for text in (prompt[:SHORT], reply[-SHORT:]))


def _prose(company: list[Sentence]) -> list[Sentence]:
    """Without what is fenced or marked as a quotation, and the line that leads into it: that has its end."""
    marked = {sentence.place for sentence in company if sentence.kind in ("code", "quote")}
    return [
        sentence
        for sentence in company
        if sentence.place not in marked and not (sentence.place + 1 in marked and sentence.text.endswith(":"))
    ]


def _plain(text: str) -> str:
    return text.lower().replace("’", "'").strip()
