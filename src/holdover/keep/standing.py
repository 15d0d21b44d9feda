"""Statements that last though nothing marks them so: habits, limits and how things are set up.

People say these in passing, in the simple present. So are complaints, which is why a sentence that
reports trouble is passed over. All of this is only ever proposed. The patterns match lower-case text.
"""

from __future__ import annotations

from holdover.keep import cues
from holdover.lazy import pattern

_CLAUSE = pattern(r"[,;:] | [-–—]+ |\s(?:so|because|since|but|and(?= (?:we|i)\b))\s")
_ASIDE = pattern(r"(?:(?:oh|and|also|nah|no|yeah|hmm+|ok|well|pls|fwiw|fyi|btw) )+")
_TROUBLE = pattern(
    r"""(?x)\b(?:fail\w*|broken?|bugs?|buggy|crash\w*|wrong|stuck|missing|(?<!does\ )nothing|blank|empty
    |weird|ugly|slow|odd|funny|dead(?!\ code)|harmless|huge|cut\ off|off\ by|none|null|undefined
    |down|red|green|still|again|anymore|now|already|twice|sometimes|too\ \w+|seems?|looks?|issues?|problems?
    |an?\ error|the\ error|times?\ out|keeps?\ \w+ing|mis\w+ed|duplicated|outdated|fine|good|correct|ready
    |wanted|didn't|it\ (?:freezes|hangs)
    |this(?!\ (?:repo|project|code|app|machine|box|laptop|server|vm))|these|those)\b"""
)

_ADVERB = r"(?:(?:only|all|also|\w+ly|just|always|never|don't|dont|do\ not|doesn't|can't|cannot)\ )*"
# Words after a subject that tell of a wish, a passing state or the past, not of a habit.
_NO_HABIT = r"""(?!(?:\w*[^e]ed|\w+ing|\w+ly|only|all|also|just|always|never|don't|dont|do\ not|can't|cannot
    |needs?|wants?|should\w*|can|could\w*|will|won't|would\w*|might|may|must|ha(?:ve|s|d)\w*|am|is\w*|are\w*
    |was\w*|were\w*|did\w*|gets?|got|see|saw|think|know|mean|meant|like|love|hate|agree|understand|believe
    |feel|hope|care|mind|remember|forg[eo]t|found|made|lost|ran|went|said|told|sent|left|broke|took|gave|did
    |wrote|built|thought|came|read|put|set|hit|shows?|appears?|click|open|press|tap|try
    |to|of|in|on|for|with|and|or|the|an?|it|that|from|by|at|as|up|out
    |me|you|we|i|not|no|first|then|here|there)\b)"""
_SYSTEM = r"""(?:(?:the|our|my|this)\ )?(?:[\w-]+\ )?(?:prod|production|staging|ci|main|master|linter
    |formatter|hook|sandbox|vm|laptop|box|machine|cluster|proxy|firewall|suite|repo|code\ ?base|backend
    |frontend|team|client|users|customers|database|db)"""
_HOST = (
    r"(?:(?:from\ |in\ |around\ )?here|locally|on\ (?:this|the|my|our)\ (?:\w+\ )?(?:vm|server|box|laptop))"
)
_PARTICIPLE = r"(?:[\w-]+ed|kept|built|written|run|cut|set|done|sent|held|read)"
_PLURAL = r"(?!(?:th\w+|its|his|yes|lets|does|has|was|is|thanks|always|plus)\b)[\w-]+[^\Wsu]s"
_THING = r"(?!(?:it|that|there|here|what|which|he|she|they|you|i|we)\b)(?:[\w-]+\ )?[\w.-]+"

# Plain enough to count in a sentence that also complains.
_PLAIN = {
    "environment": pattern(
        rf"""(?x)\b(?:(?:isn't|aren't|not)\ (?:installed|available)|(?:doesn't|don't|won't)\ work
            |can't\ .{{3,40}})\ {_HOST}\b
        |\bbehind\ (?:the|a|our)\ (?:\w+\ )?(?:vpn|proxy|firewall|bastion|sso)\b
        |\bno\ (?:internet|network|root|sudo|gpu|admin)\b|\b(?:aliased|symlinked)\ to\b
        |^(?:it's|its|it\ is|we're)\ [\w.-]+\ (?:in\ )?here\b
        |\bwe(?:'re|\ are)\ (?:stuck\ )?on\ (?!the\b|an?\b|it\b|track|th)"""
    ),
    "preference": pattern(
        r"""(?x)\b(?:can't|cannot)\ stand\b|\bpet\ peeve\b|\bnot\ a\ (?:big\ )?fan\ of\ (?!th|it\b)
        |\bdrives?\ me\ (?:nuts|crazy|mad)\b|\bi\ find\ (?!th|it\b)[\w -]+s\ \w|\bhow\ i\ (?:like|work)\b
        |\b(?:ask|check\ with|tell|warn)\ me\ (?:first|before|whenever)\b
        |\bwithout\ (?:asking|checking\ with)\b|\bleave\ .{3,40}\ to\ me\b
        |\bstick\ (?:to|with)\ (?!th[ai]|it\b)
        |\b(?:where|when|whenever)\ (?:possible|you\ can)\b|\blike\ the\ rest\ of\b
        |\b(?:after|when|whenever)\ you\ (?:edit|change|touch|add|write|commit|push|open)\b
        |\bi(?:'m|\ am)\ (?:new\ to|the\ only|an?\ (?!bit|little|lot)|colou?r-?blind
            |dyslexic|blind|not\ (?:an?|familiar))
        |\b(?:bugs?|annoys?|bothers?)\ me\b|^next\ time\b|\bi'd\ appreciate\b|\bfor\ everything\b
        |\bmy\ (?:name|pronouns)(?:'s|\ is|\ are)\b|\b(?:bitte\ immer|por\ favor\ siempre)\b"""
    ),
    "fact": pattern(
        r"""(?x)\b(?:off[ -]limits|(?:read|append)[ -]only|(?:auto-?)generated|source\ of\ truth
            |(?:is|are)\ (?:protected|deprecated|frozen|vendored|banned|forbidden|mandatory|dead\ code)
            |(?:not|isn't|aren't)\ allowed|won't\ let\ us|forbids|enforces|standardi[sz]ed\ on|ages\ ago
            |by\ convention|(?:stay|remain|be)\ (?:\w+\ )?compatible|rate[ -]limit(?:s|ed)\ (?:at|to)
            |in\ (?:this|our)\ (?:code\ ?base|repo)
            |(?:with|for|on|in)\ (?:each|every)\ (?:pr|commit|release|merge|deploy|function)
            |everything\ else\ (?:here\ )?(?:uses|is)|(?:has|have|needs?)\ to\ (?:approve|sign\ off))\b
        |^(?:heads\ up|for\ (?:context|reference|the\ record)|just\ (?:so\ you\ know|a\ note)|note\ that
            |be\ aware|remember(?=,|\ the\ .{2,40}\ (?:is|are)\ ))\b"""
    ),
}

# The shapes of a general statement. Each is tried on every clause.
_GENERAL = {
    "environment": pattern(
        rf"""(?x)^{_SYSTEM}\ {_ADVERB}(?:(?:is|are)\ {_ADVERB}(?:on|in|at|an?)\b|has\ (?:no|\d)
            |{_NO_HABIT}\w+s\ \w)
        |\b(?:needs?|requires?|expects?)\ (?!to\b).{{2,40}}\ (?:running|installed|set|exported|enabled)\b
        |\b(?:without|you'll\ (?:want|need))\ (?:--?\w|x\b|\w+=)|\botherwise\W*$"""
    ),
    "preference": pattern(
        rf"""(?x)^i\ (?:only\ |\w+ly\ )?{_NO_HABIT}[a-z]+\ \w
        |^{cues.VERB}\ (?:.{{2,40}}\ (?:in|for|on|to)\ )?(?:every|anything)\ {cues.ANY_KIND}
        |^(?:no|less|fewer|more)\ .{{3,50}}\ (?:here|please|anywhere)\W*$
        |^(?:[\w-]+\ ){{1,2}}(?:spelling|units|style|quotes|case|indent\w*|english)\b(?:\ please|\ only|\W*$)
        |\b(?:throughout|everywhere|by\ default|as\ you\ go)\W*$"""
    ),
    "fact": pattern(
        rf"""(?x)^we\ {_ADVERB}{_NO_HABIT}[a-z]+\ \w|^we\ (?:don't|do\ not|can't)\ have\ \w
        |\b(?:is|are|gets?)\ {_ADVERB}(?:auto-?)?{_PARTICIPLE}
            \ (?:by|in|as|from|via|through|with|on|at|every|x\b|")
        |\b(?:nightly|weekly|every\ (?:night|day|week|month|hour|\w+day)|on\ \w+days|between\ runs)\b
        |^(?!i\ |we\ |you\ )(?:[\w-]+\ ){{0,2}}{_PLURAL}\ {_ADVERB}
            (?:(?:is|are)\ (?:always|never|all|in|called)|go|get\ (?:the|an?)|come\ from|live|use
            |start\ with|end\ in|follow|belong|need|require|take|run|pass\ with|stay|ha(?:ve|s)\ to)\b
        |^(?:the\ |our\ |my\ )?{_THING}\ (?:is|are)\ (?:only\ |just\ )?(?:an?\ (?!bit|lot|little|mess)|\S*\d)
        |\b(?:often|usually|tends?\ to)\b
        |\b(?:in|on|for|across)\ (?:all|every|each|any)\ (?!of\b|the)\w+\W*$
        |^\w+\ is\ (?:always|never)\b|\b(?:goes|go|belongs?)\ (?:at\ the|against|through|into)\b
        |^\w+ing\ (?:to|on|into)\ \w+\ \w+s\b
        |\b(?!it\ |is\ |are\ )\w+\ only\ {_NO_HABIT}\w+\ (?:with|on|in|under|from|if|when)\b
        |^only\ {_PLURAL}\ \w
        |\b(?:any|every)thing\ (?:in|under|over|that)\ |\b(?:has|have)\ to\ (?:work|support|run\ on|stay)\b"""
    ),
}
# Any named subject with a verb in the simple present. An order starts with its verb, so it has none.
_TASK = "fix|resolve|implement|refactor|rename|move|replace|revert|find|list|sort|clean|sleep|fetch|pull"
_SUBJECT = rf"""(?:(?:the|our|my)\ (?:[\w./'-]+\ ){{1,3}}?
    |(?!(?:{cues.VERB}|{_TASK})\b|\w+\ (?:the|an?|it|my|to)\b){_NO_HABIT}{_THING}\ )"""
_PRESENT = pattern(
    rf"""(?x){_SUBJECT}{_ADVERB}(?:(?:is|are)\ (?!\w+ing\b|not\b|off\b)|needs?\ (?!to\b|an?\b|more\b)
    |{_NO_HABIT}{_PLURAL}\ |(?<=[^\Wsu]s\ ){_NO_HABIT}[a-z]+\ (?:in|on|as|next|under|with|from)\b)"""
)
_CHOICE = pattern(
    r"[a-z][\w.+#-]*(?: (?!it\b)[\w.+#-]+)?,? not "
    r"(?!th|an? |yet|now|here|quite|really|\w+ing)[a-z][\w.+#-]*\W*"
)


def kind_of(words: str, *, remark: bool) -> str | None:
    """The kind of memory that a sentence may be, if it states how things are or are done.

    A `remark` is from a very short prompt. In a longer one, a plain statement mostly explains the task.
    """
    words = words.replace("’", "'")
    if plain := next((kind for kind, cue in _PLAIN.items() if cue.search(words)), None):
        return plain
    if _CHOICE.fullmatch(words):
        return "preference"
    if _TROUBLE.search(words):
        return None
    for clause in _CLAUSE.split(words):
        aside = _ASIDE.match(clause)
        rest = clause[aside.end() :] if aside else clause
        for kind, shape in _GENERAL.items():
            if shape.search(rest):
                return kind
        if remark and _PRESENT.match(rest):
            return "fact"
    return None
