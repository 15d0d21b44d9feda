"""Statements that last though nothing marks them so: habits, limits and how things are set up.

People say these in passing, in the simple present. So are complaints, which is why a sentence that
reports trouble is passed over. All of this is only ever proposed. The patterns match lower-case text.
"""

from __future__ import annotations

from holdover.keep import cues
from holdover.lazy import pattern
from holdover.rules import Rule, any_of

_CLAUSE = pattern(r"[,;:] | [-–—]+ |\s(?:so|because|since|but|and(?= (?:we|i)\b))\s")
_FILLER = pattern(r"(?:(?:oh|and|also|nah|no|yeah|hmm+|ok|well|pls|fwiw|fyi|btw) )+")
_TROUBLE = any_of(
    Rule(
        "a fault",
        r"\b(?:fail\w*|broken?|bugs?|buggy|crash\w*|wrong|stuck|missing|(?<!does )nothing|blank|empty|weird"
        r"|ugly|slow|odd|funny|dead(?! code)|harmless|huge|cut off|off by|none|null|undefined)\b",
        matches=("the build fails", "the page is blank"),
        rejects=("we remove dead code",),
    ),
    Rule(
        "a state of the moment",
        r"\b(?:down|red|green|still|again|anymore|now|already|twice|sometimes|too \w+)\b",
        matches=("staging is down", "it is too long"),
        rejects=("staging is shared",),
    ),
    Rule(
        "an error",
        r"\b(?:seems?|looks?|issues?|problems?|an? error|the error|times? out|keeps? \w+ing|mis\w+ed"
        r"|duplicated|outdated)\b",
        matches=("i get an error", "it keeps restarting"),
        rejects=("errors go to sentry",),
    ),
    Rule(
        "a verdict",
        r"\b(?:fine|good|correct|ready|wanted|didn't|it (?:freezes|hangs))\b",
        matches=("the names are fine", "it hangs"),
        rejects=("the names are short",),
    ),
    Rule(
        "pointing at something",
        r"\b(?:this(?! (?:repo|project|code|app|machine|box|laptop|server|vm))|these|those)\b",
        matches=("this test is long",),
        rejects=("this repo is public",),
    ),
)

_ADVERB = r"(?:(?:only|all|also|\w+ly|just|always|never|don't|dont|do not|doesn't|can't|cannot) )*"
# Words after a subject that tell of a wish, a passing state or the past, not of a habit.
_NO_HABIT = (
    r"(?!(?:\w*[^e]ed|\w+ing|\w+ly|only|all|also|just|always|never|don't|dont|do not|can't|cannot|needs?"
    r"|wants?|should\w*|can|could\w*|will|won't|would\w*|might|may|must|ha(?:ve|s|d)\w*|am|is\w*|are\w*"
    r"|was\w*|were\w*|did\w*|gets?|got|see|saw|think|know|mean|meant|like|love|hate|agree|understand|believe"
    r"|feel|hope|care|mind|remember|forg[eo]t|found|made|lost|ran|went|said|told|sent|left|broke|took|gave"
    r"|did|wrote|built|thought|came|read|put|set|hit|shows?|appears?|click|open|press|tap|try|to|of|in|on|for"
    r"|with|and|or|the|an?|it|that|from|by|at|as|up|out|me|you|we|i|not|no|first|then|here|there)\b)"
)
_SYSTEM = (
    r"(?:(?:the|our|my|this) )?(?:[\w-]+ )?(?:prod|production|staging|ci|main|master|linter|formatter|hook"
    r"|sandbox|vm|laptop|box|machine|cluster|proxy|firewall|suite|repo|code ?base|backend|frontend|team"
    r"|client|users|customers|database|db)"
)
_HOST = r"(?:(?:from |in |around )?here|locally|on (?:this|the|my|our) (?:\w+ )?(?:vm|server|box|laptop))"
_PARTICIPLE = r"(?:[\w-]+ed|kept|built|written|run|cut|set|done|sent|held|read)"
_PLURAL = r"(?!(?:th\w+|its|his|yes|lets|does|has|was|is|thanks|always|plus)\b)[\w-]+[^\Wsu]s"
_THING = r"(?!(?:it|that|there|here|what|which|he|she|they|you|i|we)\b)(?:[\w-]+ )?[\w.-]+"

# Plain enough to count in a sentence that also complains.
_PLAIN = {
    "environment": any_of(
        Rule(
            "not available here",
            r"\b(?:(?:isn't|aren't|not) (?:installed|available)|(?:doesn't|don't|won't) work|can't .{3,40})"
            rf" {_HOST}\b",
            matches=("docker isn't installed here",),
            rejects=("docker isn't installed",),
        ),
        Rule(
            "behind a gate",
            r"\bbehind (?:the|a|our) (?:\w+ )?(?:vpn|proxy|firewall|bastion|sso)\b",
            matches=("it's behind the vpn",),
            rejects=("it's behind the modal",),
        ),
        Rule(
            "what the machine lacks or renames",
            r"\bno (?:internet|network|root|sudo|gpu|admin)\b|\b(?:aliased|symlinked) to\b",
            matches=("the sandbox has no internet", "ls is aliased to eza"),
            rejects=("no idea",),
        ),
        Rule(
            "what it is here",
            r"^(?:it's|its|it is|we're) [\w.-]+ (?:in )?here\b",
            matches=("it's python3 here",),
            rejects=("it's here",),
        ),
        Rule(
            "the version that we are on",
            r"\bwe(?:'re| are) (?:stuck )?on (?!the\b|an?\b|it\b|track|th)",
            matches=("we're stuck on java 8",),
            rejects=("we're on track",),
        ),
    ),
    "preference": any_of(
        Rule(
            "a dislike",
            r"\b(?:can't|cannot) stand\b|\bpet peeve\b|\bnot a (?:big )?fan of (?!th|it\b)"
            r"|\bdrives? me (?:nuts|crazy|mad)\b",
            matches=("i can't stand emojis", "nested ternaries drive me nuts"),
            rejects=("not a fan of that",),
        ),
        Rule(
            "a taste",
            r"\bi find (?!th|it\b)[\w -]+s \w|\bhow i (?:like|work)\b",
            matches=("i find long names hard to read", "that's how i work"),
            rejects=("i find it odd",),
        ),
        Rule(
            "ask first",
            r"\b(?:ask|check with|tell|warn) me (?:first|before|whenever)\b"
            r"|\bwithout (?:asking|checking with)\b|\bleave .{3,40} to me\b",
            matches=("ask me before deleting", "leave the merging to me"),
            rejects=("tell me why",),
        ),
        Rule(
            "stick to",
            r"\bstick (?:to|with) (?!th[ai]|it\b)",
            matches=("stick to the standard library",),
            rejects=("stick with that",),
        ),
        Rule(
            "where possible",
            r"\b(?:where|when|whenever) (?:possible|you can)\b|\blike the rest of\b",
            matches=("use pathlib where possible", "name it like the rest of them"),
            rejects=("is it possible",),
        ),
        Rule(
            "whenever you edit",
            r"\b(?:after|when|whenever) you (?:edit|change|touch|add|write|commit|push|open)\b",
            matches=("run make when you change a proto",),
            rejects=("ping me when you finish",),
        ),
        Rule(
            "who the user is",
            r"\bi(?:'m| am) (?:new to|the only|an? (?!bit|little|lot)|colou?r-?blind|dyslexic|blind"
            r"|not (?:an?|familiar))",
            matches=("i'm new to rust", "i'm a designer"),
            rejects=("i'm a bit lost",),
        ),
        Rule(
            "an annoyance or a wish",
            r"\b(?:bugs?|annoys?|bothers?) me\b|^next time\b|\bi'd appreciate\b|\bfor everything\b",
            matches=("trailing space bugs me", "next time ask"),
            rejects=("two bugs remain",),
        ),
        Rule(
            "the user's name",
            r"\bmy (?:name|pronouns)(?:'s| is| are)\b",
            matches=("my name is sam",),
            rejects=("my branch is old",),
        ),
        Rule(
            "please always, in other languages",
            r"\b(?:bitte immer|por favor siempre)\b",
            matches=("bitte immer auf deutsch",),
        ),
    ),
    "fact": any_of(
        Rule(
            "not to be changed",
            r"\b(?:off[ -]limits|(?:read|append)[ -]only|(?:auto-?)generated|source of truth"
            r"|(?:is|are) (?:protected|deprecated|frozen|vendored|banned|forbidden|mandatory|dead code))\b",
            matches=("vendor/ is off limits", "main is protected"),
            rejects=("main is red",),
        ),
        Rule(
            "a policy",
            r"\b(?:(?:not|isn't|aren't) allowed|won't let us|forbids|enforces|standardi[sz]ed on|ages ago"
            r"|by convention)\b",
            matches=("we standardised on ruff", "force pushes aren't allowed"),
        ),
        Rule(
            "a limit to keep",
            r"\b(?:(?:stay|remain|be) (?:\w+ )?compatible|rate[ -]limit(?:s|ed) (?:at|to))\b",
            matches=("it must stay compatible", "it is rate limited to 10"),
            rejects=("add a rate limit",),
        ),
        Rule(
            "how it is done here",
            r"\b(?:in (?:this|our) (?:code ?base|repo)|(?:with|for|on|in) (?:each|every) "
            r"(?:pr|commit|release|merge|deploy|function)|everything else (?:here )?(?:uses|is))\b",
            matches=("ci runs on every pr", "in our codebase ids are strings"),
            rejects=("ci runs on my pr",),
        ),
        Rule(
            "who must approve",
            r"\b(?:has|have|needs?) to (?:approve|sign off)\b",
            matches=("dana has to approve migrations",),
            rejects=("dana approved it",),
        ),
        Rule(
            "for the record",
            r"^(?:heads up|for (?:context|reference|the record)|just (?:so you know|a note)|note that"
            r"|be aware|remember(?=,| the .{2,40} (?:is|are) ))\b",
            matches=("heads up, staging is shared",),
            rejects=("remember to push",),
        ),
    ),
}

# The shapes of a general statement. Each is tried on every clause.
_GENERAL = {
    "environment": any_of(
        Rule(
            "what a system is or does",
            rf"^{_SYSTEM} {_ADVERB}(?:(?:is|are) {_ADVERB}(?:on|in|at|an?)\b|has (?:no|\d)"
            rf"|{_NO_HABIT}\w+s \w)",
            matches=("prod is on postgres 14", "the linter rejects tabs"),
            rejects=("ci was slow",),
        ),
        Rule(
            "what must be running or set",
            r"\b(?:needs?|requires?|expects?) (?!to\b).{2,40} (?:running|installed|set|exported|enabled)\b",
            matches=("the tests need redis running",),
            rejects=("it needs to be set",),
        ),
        Rule(
            "what happens without it",
            r"\b(?:without|you'll (?:want|need)) (?:--?\w|x\b|\w+=)|\botherwise\W*$",
            matches=("it hangs without --no-watch", "it hangs otherwise"),
            rejects=("do it without me",),
        ),
    ),
    "preference": any_of(
        Rule(
            "the user's habit",
            rf"^i (?:only |\w+ly )?{_NO_HABIT}[a-z]+ \w",
            matches=("i review diffs on a phone",),
            rejects=("i need a parser",),
        ),
        Rule(
            "an order for every one",
            rf"^{cues.VERB} (?:.{{2,40}} (?:in|for|on|to) )?(?:every|anything) {cues.ANY_KIND}",
            matches=("add a docstring to every function",),
            rejects=("add a docstring to the function",),
        ),
        Rule(
            "less or more, please",
            r"^(?:no|less|fewer|more) .{3,50} (?:here|please|anywhere)\W*$",
            matches=("fewer comments please",),
            rejects=("no comments were found",),
        ),
        Rule(
            "a style",
            r"^(?:[\w-]+ ){1,2}(?:spelling|units|style|quotes|case|indent\w*|english)\b"
            r"(?: please| only|\W*$)",
            matches=("british spelling please",),
            rejects=("british spelling is used twice",),
        ),
        Rule(
            "throughout",
            r"\b(?:throughout|everywhere|by default|as you go)\W*$",
            matches=("metric units throughout",),
            rejects=("look everywhere for it",),
        ),
    ),
    "fact": any_of(
        Rule(
            "our habit",
            rf"^we {_ADVERB}{_NO_HABIT}[a-z]+ \w|^we (?:don't|do not|can't) have \w",
            matches=("we deploy on fridays", "we don't have staging"),
            rejects=("we deployed on friday",),
        ),
        Rule(
            "how it is done, in the passive",
            rf"\b(?:is|are|gets?) {_ADVERB}(?:auto-?)?{_PARTICIPLE} "
            r'(?:by|in|as|from|via|through|with|on|at|every|x\b|")',
            matches=("releases are cut from main",),
            rejects=("releases are late",),
        ),
        Rule(
            "a schedule",
            r"\b(?:nightly|weekly|every (?:night|day|week|month|hour|\w+day)|on \w+days|between runs)\b",
            matches=("the database resets every night",),
            rejects=("it reset last night",),
        ),
        Rule(
            "what things of a kind do",
            rf"^(?!i |we |you )(?:[\w-]+ ){{0,2}}{_PLURAL} {_ADVERB}"
            r"(?:(?:is|are) (?:always|never|all|in|called)|go|get (?:the|an?)|come from|live|use|start with"
            r"|end in|follow|belong|need|require|take|run|pass with|stay|ha(?:ve|s) to)\b",
            matches=("branch names start with a ticket",),
            rejects=("branch names were long",),
        ),
        Rule(
            "what a thing is",
            rf"^(?:the |our |my )?{_THING} (?:is|are) (?:only |just )?(?:an? (?!bit|lot|little|mess)|\S*\d)",
            matches=("the timeout is 30s", "billing is a monolith"),
            rejects=("the code is a mess",),
        ),
        Rule("usually", r"\b(?:often|usually|tends? to)\b", matches=("the mirror tends to lag",)),
        Rule(
            "for all of a kind",
            r"\b(?:in|on|for|across) (?:all|every|each|any) (?!of\b|the)\w+\W*$",
            matches=("utc in all logs",),
            rejects=("look in all the logs",),
        ),
        Rule(
            "it is always so",
            r"^\w+ is (?:always|never)\b",
            matches=("money is always cents",),
            rejects=("money is short",),
        ),
        Rule(
            "where it goes",
            r"\b(?:goes|go|belongs?) (?:at the|against|through|into)\b",
            matches=("every query goes through the orm",),
            rejects=("it goes well",),
        ),
        Rule(
            "what an action sets off",
            r"^\w+ing (?:to|on|into) \w+ \w+s\b",
            matches=("pushing to main deploys",),
            rejects=("pushing to main failed",),
        ),
        Rule(
            "only under a condition",
            rf"\b(?!it |is |are )\w+ only {_NO_HABIT}\w+ (?:with|on|in|under|from|if|when)\b"
            rf"|^only {_PLURAL} \w",
            matches=("the script only works on linux", "only admins merge"),
            rejects=("it only works on linux",),
        ),
        Rule(
            "everything in a place",
            r"\b(?:any|every)thing (?:in|under|over|that) ",
            matches=("everything under gen/ is built",),
            rejects=("everything works",),
        ),
        Rule(
            "what has to hold",
            r"\b(?:has|have) to (?:work|support|run on|stay)\b",
            matches=("it has to work offline",),
            rejects=("it has to go",),
        ),
    ),
}
# Any named subject with a verb in the simple present. An order starts with its verb, so it has none.
_TASK = "fix|resolve|implement|refactor|rename|move|replace|revert|find|list|sort|clean|sleep|fetch|pull"
_SUBJECT = (
    rf"(?:(?:the|our|my) (?:[\w./'-]+ ){{1,3}}?|(?!(?:{cues.VERB}|{_TASK})\b"
    rf"|\w+ (?:the|an?|it|my|to)\b){_NO_HABIT}{_THING} )"
)
_PRESENT = pattern(
    rf"{_SUBJECT}{_ADVERB}(?:(?:is|are) (?!\w+ing\b|not\b|off\b)|needs? (?!to\b|an?\b|more\b)"
    rf"|{_NO_HABIT}{_PLURAL} |(?<=[^\Wsu]s ){_NO_HABIT}[a-z]+ (?:in|on|as|next|under|with|from)\b)"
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
        filler = _FILLER.match(clause)
        rest = clause[filler.end() :] if filler else clause
        for kind, shape in _GENERAL.items():
            if shape.search(rest):
                return kind
        if remark and _PRESENT.match(rest):
            return "fact"
    return None
