"""The wordings that mark a sentence as lasting, or as passing. They match lower-case text."""

from __future__ import annotations

from holdover.lazy import pattern
from holdover.rules import Rule, any_of

VERB = (
    r"(?:use|run|add|put|keep|write|commit|push|force[- ]push|merge|rebase|squash|amend|edit|touch|modify"
    r"|change|delete|remove|create|make|ask|check|test|answer|reply|respond|include|log|store|call|name"
    r"|import|install|deploy|mock|prefer|start|open|update|format|lint|sign|pin|bump|tag|branch|work|read"
    r"|follow|leave|mention|skip|disable|hard-?code|print|wrap|prefix|target|build|verify|tell|give|show"
    r"|explain|send|do|go|set|place|rely|assume|guess|apologi[sz]e|document|comment|release|publish|review"
    r"|rewrite|regenerate|indent|spell|speak|talk|address|avoid|stick|support|allow|expose|share|save|pass"
    r"|wait|confirm|try)"
)
# An object with no article is a kind of thing: "don't rename functions", not "don't rename the function".
ANY_KIND = r"(?!(?:th\w+|it|its|an?|my|our|to|how|what|about|anything|yet|now|here|just|and|or)\b)\w"
_DONE = "(?:edited|updated|modified|changed|touched|deleted|committed|pushed|merged|logged|mocked)"
HERE = r"(?:in|for|on|across) (?:this|our|my|the) (?:repo|repository|project|code ?base|team|company)"
NAME = r"[\w.@/+#-]+"

# What leads up to the point: an interjection, or the request that a rule is given as the reason for.
OPENING = pattern(
    r"(?i)(?:(?:(?:no|nope|ok|okay|oh|ah|ugh|hmm+|yes|yeah|thanks|well|one (?:more )?thing|important)[,.:!]+"
    r"|(?:also|and|but|so|btw|by the way|actually|fyi|fwiw|nah|hey|dude|hang on|pl[sz]|omf?g|wtf|ffs)\b[,:!]*"
    r"|(?:let['’]?s|fix|redo|undo|revert|change|remove) [^,]{1,60},(?= (?:we|i) (?:always|never) )) +)+"
)
CORRECTING = pattern(
    r"^(?:no|nope|ugh|actually|wrong)\b|\bi (?:already )?told you\b|\byou keep\b|^stop \w+ing"
)
EVERYWHERE = pattern(
    r"\b(?:(?:in|for|across|on) (?:all|every|any)(?: of)?(?: my| our)? (?:projects?|repos?|repositor\w+)"
    r"|(?:remember|save) (?:this |that )?globally)\b"
)

NOT_EVERYWHERE = pattern(
    r"(?:\bnot|n't|\bexcept)(?: \w+)? (?:globally|(?:in|for|across|on) (?:all|every|any))\b"
    r"|\b(?:only|just) (?:here|(?:in|for) this)\b"
)

# These say outright that they are for later.
FOR_LATER = any_of(
    Rule(
        "from now on",
        r"\bfrom (?:now|here) on\b|\bfor future (?:reference|sessions)\b|\bas a (?:general )?rule\b",
        matches=("from now on, use uv", "as a rule we squash"),
        rejects=("start from here",),
    ),
    Rule(
        "a note for later",
        r"^note for (?:the future|later|next time)\b",
        matches=("note for next time: seed the database",),
        rejects=("add a note for later",),
    ),
    Rule(
        "going forward",
        r"^(?:going|moving) forward\b|\b(?:going|moving) forward\W*$",
        matches=("going forward, use uv", "use uv moving forward"),
        rejects=("the cursor is moving forward twice",),
    ),
    Rule(
        "an order for next time",
        rf"^(?:in (?:the )?future|next time),? (?:please )?(?:always|never|don't|do not|{VERB})\b",
        matches=("next time, run the tests",),
        rejects=("next time it may crash",),
    ),
    Rule(
        "remember that",
        r"^(?:please )?remember(?: that\b| this:| for \w+|[:,]| (?:to )?(?:always|never)\b"
        r"| (?:we|i|our|my) )",
        matches=("remember that staging is shared", "remember to always lint"),
        rejects=("remember to push",),
    ),
    Rule(
        "from now on, in other languages",
        r"^(?:ab (?:jetzt|sofort)|von nun an|a partir de (?:ahora|agora)|de ahora en adelante|désormais"
        r"|dorénavant|d'ora in poi|отныне|впредь)\b"
        r"|^(?:以后|今后|从现在(?:开始|起)|今後は|これからは|앞으로는)",
        matches=("ab jetzt nur uv", "以后都用中文回答"),
    ),
)
RULE = any_of(
    Rule(
        "always or never, as an order",
        rf"(?:^|^(?:please|you (?:should|must)) |^{HERE},? )"
        rf"(?:always|never(?: ever)?|(?:don't|do not) ever) {VERB}\b",
        matches=("never force-push to main", "in this repo, always squash"),
        rejects=("never seen that",),
    ),
    Rule(
        "we always",
        rf"^(?:{HERE},? )?we (?:always|never|only ever) (?:{VERB}|want)\b",
        matches=("we always squash",),
        rejects=("we always had trouble",),
    ),
    Rule(
        "must never be done",
        rf"\b(?:should|must)(?: never be {_DONE}|(?: not|n't) (?:ever be {_DONE}|be {_DONE} ever))\b",
        matches=("the lock file should never be edited",),
        rejects=("it should never be empty",),
    ),
    Rule(
        "I always want",
        r"^i (?:always|never) (?:want|use)\b",
        matches=("i always want type hints",),
        rejects=("i always forget",),
    ),
    Rule(
        "I prefer one over another",
        r"^i (?:\w+ly )?prefer .{2,60} (?:over|rather than|instead of) \w",
        matches=("i prefer tabs over spaces",),
        rejects=("i prefer the first",),
    ),
    Rule(
        "use one, never another",
        r"^(?:please )?use [^,]{2,50},? (?:and )?never \w",
        matches=("use uv, never pip",),
        rejects=("use uv",),
    ),
    Rule(
        "we use one, not another",
        rf"^(?:{HERE},? )?(?:we|i|this (?:repo|project)) (?:now )?uses? {NAME}(?: [^,]{{2,30}})?"
        rf"(?:,? not|, never| instead of) {NAME}",
        matches=("we use pnpm, not npm",),
        rejects=("we use pnpm",),
    ),
    Rule(
        "do not use it in this project",
        rf"^(?:please )?(?:don't|do not) use .{{2,60}} {HERE}\b",
        matches=("don't use mocks in this repo",),
        rejects=("don't use mocks in this test",),
    ),
    Rule(
        "we switched from one to another",
        rf"^we(?:'ve| have)? (?:switched|migrated) from {NAME} to {NAME}",
        matches=("we've switched from npm to pnpm",),
        rejects=("we switched branches",),
    ),
)


PASSING = any_of(
    Rule(
        "for now",
        r"\b(?:for (?:now|the moment|the time being|this (?!repo|project|code|team)\w+)|right now|today"
        r"|tonight|tomorrow|this (?:time|once|morning|afternoon|week)|yet|temporar\w+|at the moment)\b",
        matches=("skip it for now", "use pip today"),
        rejects=("use uv for this repo",),
    ),
    Rule(
        "in this task",
        r"\b(?:in this (?:pr|task|session|case|commit|change|step|review|conversation|run)|just now"
        r"|until (?:i|we|you))\b",
        matches=("no tests in this pr", "wait until i say so"),
        rejects=("no mocks in this repo",),
    ),
    Rule(
        "a step or an option",
        r"\b(?:try again|(?:option|step|phase) \w\b|the (?:first|second|third|last|other) (?:one|option))\b",
        matches=("go with option b", "use the second one"),
        rejects=("use one option per line",),
    ),
    Rule(
        "unsure or joking",
        r"\b(?:i (?:think|guess|suppose|reckon|wonder|thought)|never ?mind|maybe|perhaps|not sure|lol"
        r"|haha)\b",
        matches=("i think we use uv", "maybe use tabs"),
        rejects=("we use uv",),
    ),
    Rule(
        "how far the work is",
        r"\b(?:we(?:'re| are| were) (?:done|halfway|working on)|(?:is|are) (?:done|finished|still)|left off"
        r"|we (?:still need|finished|stopped))\b",
        matches=("we're halfway", "the build is still red"),
        rejects=("we're a small team",),
    ),
)
REMINDING = pattern(
    r"(?!.*\b(?:always|never|whenever|when|if|until|unless|before|after)\b)"
    r"(?:please )?(?:remember|note|keep in mind|heads up|for future)\b"
)
# Where the work stands, or an errand. "Remember that…" does not make these last.
PROGRESS = any_of(
    Rule(
        "somebody has just done it",
        r"\b(?:(?:i|we|you)(?:'ve| have| had)? (?:already|just) (?!use|want|need)\w+"
        r"|(?:i|we|you)(?:'ve| have)? (?:fixed|finished|completed|merged|pushed|committed|started|tried"
        r"|got to))\b",
        matches=("we already ran it", "i fixed the parser"),
        rejects=("we already use uv",),
    ),
    Rule(
        "the state of the work",
        r"\b(?:is|are|was|were|am|'re|'m) (?:currently |now )?"
        r"(?:failing|passing|broken|red|green|pending|blocked|complete|fixed|merged|unfinished|in progress"
        r"|waiting|half\w*|(?:almost|nearly|mostly|partly) \w+|in the middle)\b"
        r"(?! (?:by|into|with|on (?:every|each))\b)\b",
        matches=("the build is failing",),
        rejects=("releases are blocked by legal",),
    ),
    Rule(
        "what is left",
        r"\b(?:(?:pr|issue|ticket) #?\d+|still (?:needs?|ha(?:ve|s) to)|(?:is|are) (?:left|next)|next step"
        r"|to-?do:)\b",
        matches=("see pr #12", "the docs are next"),
        rejects=("every pr needs a review",),
    ),
    Rule(
        "an appointment",
        r"\b(?:have|got) an? (?:\w+ )?(?:appointment|meeting|call|flight)\b",
        matches=("i have a dentist appointment",),
        rejects=("we have a monorepo",),
    ),
)
# These may describe the thing being built, or a slip, so they are not saved unasked.
DOUBTFUL = any_of(
    Rule(
        "what the product shows",
        r"^(?:always|never) (?:show|send|allow)\b(?! (?:me|us|your?)\b).*\b(?:if|when|while|users)\b",
        matches=("always show a spinner while loading",),
        rejects=("always show me the diff when done",),
    ),
    Rule(
        "what the product should do",
        r"^(?:from now on|going forward),? the (?:\w+ )?\w*[^\Ws] (?:should|must|returns|shows)\b"
        r"(?!.* every )",
        matches=("from now on the endpoint returns json",),
        rejects=("from now on the tests must pass",),
    ),
    Rule(
        "a recollection",
        r"^remember,?(?: that)? (?:time|(?:i|we|you) (?:asked|went|saw|talked|wanted|were|was|had))\b",
        matches=("remember we talked about caching",),
        rejects=("remember we use uv",),
    ),
    Rule(
        "a switch with a sequel",
        r"^we(?:'ve| have)? (?:switched|migrated) .*\b(?:but|though|although|however|back|then)\b",
        matches=("we switched to bun but went back",),
        rejects=("we switched to bun",),
    ),
    Rule(
        "a slip or a pick",
        r"^i (?:always|never) .*\bwrong\b|\bprefer the .*\bone\b",
        matches=("i always use the wrong flag", "i prefer the blue one"),
        rejects=("i always use uv",),
    ),
)
# A remark about oneself, or a proverb. Such a rule may be meant for nobody.
UNADDRESSED = pattern(
    r"(?:(?:from now on|going forward|as a rule),? )?(?:i|we|my)\b"
    r"|(?:always|never) (?:go|do|give|tell|try|wait|talk)\b"
)
# A question in form only.
REQUESTING = pattern(
    r"(?:can|could|would|will) you (?:please |mind )*"
    r"(?:always|never|not|(?:stop|quit) \w+ing|.*\b(?:from now on|going forward|in (?:the )?future))\b"
)
ASKING = pattern(
    r"(?:why|what|how|where|which|who"
    r"|(?:can|could|should|would|shall|do|did|are) (?:you|we|i)|does|is|if(?! you're| in doubt| an? ))\b"
)
# What follows these is a thing to make or to read, not a rule for the agent.
COMMISSIONING = pattern(
    r"(?:please |now |let's )?(?:add|write|create|implement|make(?! sure)|build|update|translate|generate"
    r"|change|fix|check|explain|document|test)\b.*(?:\b(?:that|which|says?|saying|about|so)\b|:)"
    r"|.*(?:\b(?:says|said|wrote|according to)|\w (?:writes|reads|claims))\b"
)
ORDERING = pattern(rf"(?:please |only )?(?:{VERB}|don'?t|no|stop)\b")
HEARSAY = pattern(r"\b(?:says|(?<!\bi )said|(?<!\bi )wrote|writes|claims|according to)\b")
POINTING = pattern(
    r"\b(?:(?:this|these|those)(?! (?:repo|project|code ?base|team|machine)|:)|above|below)\b"
    r"|^(?:\S+ ){1,5}(?:that|it|them)\W*(?:$|again|from now|going forward)"
)
INTRODUCING = pattern(
    r"\b(?:here(?:'s| is| are)|this|these|following|below|says?|said|wrote|got|get|error|output|logs?|review"
    r"|comments?|feedback|page|e-?mail|message|article|docs?|readme|issue|ticket|text|from (?!now)\w+"
    r"|summari[sz]e|translate|paste\w*|file)\b"
)
ROLE = pattern(r"(?:you are|you're|act as) (?:an?|the) |your (?:task|job|role) is|implement the following")
LOGGED = pattern(
    r"\b(?:WARN(?:ING)?|ERR(?:OR)?|INFO|DEBUG|FATAL)\b|^(?i:warning|error|hint|fatal|remote|user|assistant):"
)
