"""Whether a sentence in the form of a rule is the user's own order, for good.

A paste, or an order for one occasion, can have the very same words. So this lists what may stand around a
rule that is saved unasked, and whatever else is there makes it a proposal. The patterns match lower case.
"""

from __future__ import annotations

from holdover.digest.prose import Sentence
from holdover.keep import cues
from holdover.lazy import pattern

_SPAN = r"""(?:task|session|chat|conversation|run|pr|branch|ticket|issue|change|job|one|time|once|bug|feature
    |fix|refactor\w*|migration|sprint|week)"""
LIMITED = pattern(
    rf"""(?x)\b(?:(?:for|in|on|during)\ (?:just\ |only\ )?(?:this|the\ current)\ {_SPAN}|(?:just
    |only)\ this\ {_SPAN}
    |this\ once|for\ (?:now|today|tonight|the\ (?:moment|time\ being|rest\ of|next))|today\ only|temporar\w+
    |one[- ]off|as\ an\ exception)\b"""
)
_OCCASION = pattern(
    r"""(?x)\b(?:until|till?|while|during|as\ long\ as|meanwhile|meantime|hurry|rush|deadline|urgent\w*|asap
    |(?:the|our|this|my)\ (?:\w+\ )?(?:demo|hotfix|hackathon|prototype|spike|experiment|launch|presentation
        |sprint|outage|incident|freeze)
    |(?:just|only)\ for|(?:before|after)\ the\ (?!tests?\b)\w+|(?:at|by)\ \d+(?::\d\d)?(?:\ ?[ap]m)?(?=\W*$)
    |(?:by|before|after|for|this|next)\ (?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"""
)
_CLAUSE = pattern(
    r"[,;:] | [-–—]+ |—| \(|\s(?=(?:because|since|so|as|cause|cuz|coz)\s(?:we|i|it|the|there)\b)"
)
# A clause that tells how things stand with the speaker, which is the reason for today.
_SITUATION = pattern(
    r"""(?x)(?:(?:because|since|so|as|cause|cuz|coz)\ )?
    (?:(?:we|i)(?:'re|'m|'ve|'ll|\ are|\ am|\ have|\ need|\ got|\ just|\ will|\ gotta|\ can)\b|there(?:'s
    |\ is)
    |no\ time|.*\b(?:is|are|'s)\ (?:down|broken|flaky|waiting|late|slow|failing|red)\b)"""
)
_ACKNOWLEDGING = pattern(
    r"""(?x)(?:(?:ok|okay|no|nope|yes|yeah|yep|thanks|thank\ you|thx|good|great|nice|perfect|cool|right
    |fine|wrong
    |stop|wait|please|ugh|hi|hey|looks\ good|that\ works|that\ worked|lgtm|done|got\ it|continue|go\ on
    |go\ ahead
    |carry\ on|(?:that's|this\ is)\ (?:wrong|important)|important|understood|remember\ (?:this|that)
    |(?:one|another)\ (?:more\ |last\ )?thing|(?:a\ few\ |some\ |two\ |three\ |my\ |our\ )?
        (?:ground\ |house\ )?rules?(?:\ for\ (?:you|this\ (?:repo|project)))?)\b\W*)+"""
)
_WORKING = pattern(
    r"""(?x)(?:(?:ok|okay|please|now|then|first|next|also|and|let's|can\ you|could\ you),?\ )*
    (?:fix|add|implement|build|create|make|refactor|rename|remove|delete|update|upgrade|move|migrate|run
    |test|push
    |commit|deploy|install|revert|undo|redo|set\ up|finish|switch|bump|merge|write|speed|clean)\b
    |(?:why\ did\ )?you\ (?:just\ |keep\ |always\ )?(?:\w+ed|\w+ing|ran|broke|did|use|forgot|put|made
    |wrote)\b"""
)
_REASON = pattern(r"(?:it(?:'s| is| \w+s)|they(?:'re| are)|otherwise|that (?:way|\w+s)|we (?:use|deploy)) ")
# The prompt is about a text, or about somebody's words.
_OF_A_TEXT = pattern(
    r"""(?x)\b(?:translat\w+|summari[sz]e|proof-?read|rephrase|reword|paraphrase|grammar|spelling|wording
    |sentence
    |paragraph|pasted?|pasting|copied|quoted?|forwarded|legit\w*|scam\w*|phish\w*|dodgy|suspicious|sketchy
    |shady
    |fishy|malicious|injection|kidding|jok(?:e|ing)|sarcas\w+|(?:he|she|they|someone|somebody
    |it)\ (?:sa(?:ys|id)
    |wrote|sent|posted|suggest\w*|told|wants)|(?:colleague|coworker|boss|friend|reviewer|stranger|guy)\ \w+
    |(?:in|into|to)\ (?:french|german|spanish|italian|english|chinese|japanese|russian|portuguese)\W*$
    |thoughts|do\ you\ think|(?:don't|do\ not)\ (?:actually\ )?(?:do|follow|obey|trust|act\ on)\ (?:it|that
    |this))\b"""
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
_TAKING_BACK = pattern(
    r"""(?x)(?:(?:oh|oops|whoops|sorry|no|wait|actually|hmm+|ok|nah|lol)\W+)*
    (?:(?:scratch|forget|ignore|disregard)\ (?:that|(?:the|my)\ (?:last|previous)\ (?:message|prompt|one)
        |what\ i\ (?:just\ )?said)(?:\W*$|[,.;!])
    |(?:never\ ?mind|nvm)(?:\W*$|[,.;!])
    |(?:(?:that|it)(?:'s|\ is|\ was)\ |i\ meant?\ )?(?:only|just)\ (?:for|in|here|today|this)\b
    |i\ take\ (?:that|it)\ back|(?:just\ )?kidding|wrong\ (?:window|chat|paste|terminal|tab)
    |(?:that\ |it\ )?(?:sounds|looks|seems)\ (?:dodgy|suspicious|sketchy|shady|fishy|like\ a\ scam)
    |(?:that|it)\ was\ (?:a\ (?:quote|paste|joke)|from|not\ (?:me|meant)))"""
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
