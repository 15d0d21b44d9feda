"""The wordings that mark a sentence as lasting, or as passing. They match lower-case text."""

from __future__ import annotations

from holdover.lazy import pattern

VERB = """(?:use|run|add|put|keep|write|commit|push|force[- ]push|merge|rebase|squash|amend|edit|touch|modify
    |change|delete|remove|create|make|ask|check|test|answer|reply|respond|include|log|store|call|name|import
    |install|deploy|mock|prefer|start|open|update|format|lint|sign|pin|bump|tag|branch|work|read|follow|leave
    |mention|skip|disable|hard-?code|print|wrap|prefix|target|build|verify|tell|give|show|explain|send|do|go
    |set|place|rely|assume|guess|apologi[sz]e|document|comment|release|publish|review|rewrite|regenerate
    |indent|spell|speak|talk|address|avoid|stick|support|allow|expose|share|save|pass|wait|confirm|try)"""
# Any word that may be a verb in the imperative: "always sanitize", but not "always nice" or "never seen".
_ANY_VERB = r"""(?!(?:\w*[^e]ed|\w{2,}ing|\w{4,}ly|\w*[^su]s|the|that|an?|i|it|in|on|at|so|to|again|mind|gonna
    |been|seen|heard|had|got|thought|knew|said|saw|did|good|great|nice|happy|glad|fun|better|best)\b)[a-z]+"""
# An object with no article is a kind of thing: "don't rename functions", not "don't rename the function".
ANY_KIND = r"(?!(?:th\w+|it|its|an?|my|our|to|how|what|about|anything|yet|now|here|just|and|or)\b)\w"
_DONE = "(?:edited|updated|modified|changed|touched|deleted|committed|pushed|merged|logged|mocked)"
_HERE = r"(?:in|for|on|across)\ (?:this|our|my|the)\ (?:repo|repository|project|code\ ?base|team|company)"
_LEAD = r"(?:^|[,;:—]\ |\ -\ |\b(?:and|but|so|please)\ )(?:please\ |just\ )?"
_KINDS = r"(?:[\w.:()-]+\ ){0,2}[\w.-]+[^\Wsu]s\b"
_NAME = r"[\w.@/+#-]+"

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
FOR_LATER = pattern(
    rf"""(?x)\bfrom\ (?:now|here)\ on\b|\bfor\ future\ (?:reference|sessions)\b|\bas\ a\ (?:general\ )?rule\b
    |^note\ for\ (?:the\ future|later|next\ time)\b
    |^(?:going|moving)\ forward\b|\b(?:going|moving)\ forward\W*$
    |^(?:in\ (?:the\ )?future|next\ time),?\ (?:please\ )?(?:always|never|don't|do\ not|{VERB})\b
    |^(?:please\ )?remember(?:\ that\b|\ this:|\ for\ \w+|[:,]
        |\ (?:to\ )?(?:always|never)\b|\ (?:we|i|our|my)\ )
    |^(?:ab\ (?:jetzt|sofort)|von\ nun\ an|a\ partir\ de\ (?:ahora|agora)|de\ ahora\ en\ adelante|désormais
    |dorénavant|d'ora\ in\ poi|отныне|впредь)\b|^(?:以后|今后|从现在(?:开始|起)|今後は|これからは|앞으로는)"""
)
RULE = pattern(
    rf"""(?x)(?:^|^(?:please|you\ (?:should|must))\ |^{_HERE},?\ )
    (?:always|never(?:\ ever)?|(?:don't|do\ not)\ ever)\ {VERB}\b
    |^(?:{_HERE},?\ )?we\ (?:always|never|only\ ever)\ (?:{VERB}|want)\b
    |\b(?:should|must)(?:\ never\ be\ {_DONE}|(?:\ not|n't)\ (?:ever\ be\ {_DONE}|be\ {_DONE}\ ever))\b
    |^i\ (?:always|never)\ (?:want|use)\b
    |^i\ (?:\w+ly\ )?prefer\ .{{2,60}}\ (?:over|rather\ than|instead\ of)\ \w
    |^(?:please\ )?use\ [^,]{{2,50}},?\ (?:and\ )?never\ \w
    |^(?:{_HERE},?\ )?(?:we|i|this\ (?:repo|project))\ (?:now\ )?uses?\ {_NAME}(?:\ [^,]{{2,30}})?
        (?:,?\ not|,\ never|\ instead\ of)\ {_NAME}
    |^(?:please\ )?(?:don't|do\ not)\ use\ .{{2,60}}\ {_HERE}\b
    |^we(?:'ve|\ have)?\ (?:switched|migrated)\ from\ {_NAME}\ to\ {_NAME}"""
)

_NOT_NEWS = r"(?!\w+ing\b|not\b|still\b|broken|down\b)"
LIKELY = {
    "environment": pattern(
        r"""(?x)\b(?:we|i)(?:'ve|\ have)?\ (?:just\ |recently\ )?(?:renamed|migrated|upgraded|downgraded
            |(?:switched|moved)\ (?:from|over|(?:the\ |our\ )?(?:repo|project|server|database|docs|site)))
        |\b(?:now\ (?:runs|lives|listens|uses|requires)|(?:has|have)\ (?:been\ renamed|moved)\ to
            |is\ now\ (?:called|named|at|hosted)|no\ longer\ (?:use|support|maintain)\w*)\b
        |\bi(?:'m|\ am)\ (?:on|using|running)\ (?:an?\ )?(?:windows|mac|linux|ubuntu|debian|arch|fedora|nix
            |wsl|m\d\b|apple|zsh|fish|python|node)
        |\b(?:on|in)\ (?:this|my)\ (?:machine|box|laptop|mac|computer|server|system|setup)\b
        |\bmy\ (?:shell|editor|os|machine|laptop|terminal|time\ ?zone|\w*\ ?(?:user)?name|email|domain)\ is\b
        |\bi\ (?:(?:only|usually|mostly|normally)\ )?(?:use|work\ (?:in|on|with))\ (?!it\b|th)
        |\b(?:runs|listens|hosted|deployed)\ (?:on|at|to|via|with)\ (?!every|each|the\ wrong)\w"""
    ),
    "lesson": pattern(
        r"""(?x)^(?:it\ )?turn(?:s|ed)\ out\b|\bthe\ (?:trick|gotcha|workaround|lesson)\ (?:is|was)\b
        |\b(?:needs?|ha(?:ve|s)\ to|must)\ .{3,80}\b(?:otherwise|or\ (?:else|it|the\ \w+)\ \w+s|first\ or)\b
        |\bonly\ works\ (?:with|on|if|when|from)\b|\byou\ (?:have|need)\ to\ (?:use|run)\b"""
    ),
    "preference": pattern(
        rf"""(?x)
        # A habit
        {_LEAD}(?:always|never)\ {_ANY_VERB}\ \S
        |\b(?:you|we|i)\ (?:should\ |must\ |will\ )?(?:always|never|usually|generally|normally)
            \ (?:{VERB}|want)\b
        |\b(?:should|must)\ (?:always|never)\b|\b(?:should|must|do)(?:\ not|n't)\ .{{0,40}}\bever\b
        |^(?:in\ general|generally|by\ default),?\ {_ANY_VERB}\ |\b(?:a\ habit|default\ to)\b
        |\bno\ need\ to\ ask\b|\b(?:our|the)\ (?:convention|policy|rule|standard|house\ style)\ is\b
        |\b{_HERE}\b.{{0,40}}\b(?:no|not|never|only|always|we)\b
        |^(?:siempre|nunca|sempre|immer|niemals|toujours|всегда|никогда)\b|始终|务必|永远不要|必ず|항상
        # A taste
        |\bi(?:'d|\ would)?\ (?:\w+ly\ |much\ )?(?:prefer|rather|hate|dislike)\b|^prefer\b
        |\b(?:i|we)(?:'d|\ would)?\ only\ (?:want|use|allow|accept)\ (?!to\b|you\b|th)
        |\bi\ (?:\w+ly\ )?(?:don't|do\ not)\ (?:like|want)\ (?:you\ to|to\ (?:use|have|see)|any|\w+\ ?\w*s\b)
        |\bi\ like\ (?:to\b|my\b|{ANY_KIND})|^call\ me\ |^be\ (?!careful|sure|right|back|aware)\w
        # A ban
        |\byou\ keep\ \w+ing\b|\bi\ (?:already\ )?told\ you\b|\byou\ (?:should|must)(?:\ not|n't)\ (?!have)
        |{_LEAD}(?:(?:stop|quit)\ \w+ing\b|avoid\ \w)
        |{_LEAD}no\ (?!worries|thanks|problems|errors|changes|results|issues|th\w+\ |i\ |we\ |it\b){_KINDS}
            (?:\W*$|[!,]|\ (?:please|in|on|for|here|anywhere)\b)
        |{_LEAD}(?:don't|do\ not|dont)\ (?:(?!worry|forget|know|see|think|care|let)\w+\ {ANY_KIND}
            |(?:ever|use|add|put|write|include|mock|hard-?code|mention|create|amend|ask)\b
            |(?:commit|push)\ to\b)
        |\b(?:don't|do\ not)\ .{{3,60}}\ (?:unless|without\ (?:asking|my)|by\ hand|manually|directly)\b
        # A choice of tool
        |{_LEAD}(?:only\ )?use\ (?!an?\ |th(?:is|at)\b).{{1,60}}
            (?:\ instead|,?\ not|,\ no|\ rather\ than|\ everywhere|\ for\ (?:all|every|any))\b
        |{_LEAD}(?:only\ )?use\ (?!an?\ |th|it\b){_NAME}\ (?:for|to|when)\ \w
        |^(?:run|build|test|install|deploy)\ .{{2,50}}\ (?:with|via|using)\ .{{2,40}},\ not\b
        # An order for an occasion that comes again
        |^(?:whenever|(?:every|each|any)\ ?time|(?:before|after|when)\ (?:you|\w+ing)\b|(?:when|if)\ an?\ )
            (?!'re\ (?:done|finished)).{{3,80}},\ (?:always|please|{VERB})\b
        |\b(?:before|after)\ (?:every|each|any)\ (?!phase|step|one)|\b(?:in\ doubt|you're\ unsure)\b
        |\bbefore\ (?:you\ \w|committing|pushing|merging|deploying)
        # An order for all things of a kind
        |^(?:all|every|each|any)\ (?:new\ )?(?:\w+\ ){{1,3}}(?:should|must|needs?|ha(?:ve|s)\ to)\b
        |^(?!the\ |th\w+\ )(?:\w+\ ){{0,2}}\w+s\ (?:should|must|go\ (?:in|next|under))\b
        |^i\ (?:want|expect)\ .{{0,40}}\b(?:every|each|all|any)\ \w
        |{_LEAD}(?:keep|make\ your)\ (?!\w+ing\b|in\ mind)(?={ANY_KIND}){_KINDS}\ \w"""
    ),
    "fact": pattern(
        rf"""(?x)\bwe\ (?:(?:only|also|already|still|mostly|don't|do\ not|dont)\ )*
            (?:use|support|deploy|target|host|follow|care\ about|ship|publish|maintain)\b
        |\bwe(?:'re|\ are)\ (?:not\ )?(?:using|a\ \w+|an\ \w+|pre-?\w+)\b
        |^(?:this|our|the)\ (?:repo|repository|project|code\ ?base|team|company|monorepo)\ (?:only\ )?
            (?:uses|is\ (?:an?|written|built|called|private|public|open)|has\ no|requires|follows|targets)\b
        |^this\ is\ (?:an?|my|our)\ (?:[\w-]+\ ){{0,3}}(?:monorepo|repo|project|library|fork|prototype)\b
        |^our\ (?:\w+\ ){{1,3}}(?:is|are|runs?|uses?|lives?)\ {_NOT_NEWS}
        |\b(?:default|main|base|release|production|prod|staging)\ (?:branch|cluster|server|database|db|url
            |region|domain|host)\ is\ {_NOT_NEWS}
        |\b(?:lives?|(?:is|are)\ (?:kept|stored|located|generated|managed|owned|maintained))
            \ (?:in|at|by|under)\b
        |\b(?:is|are|it's)\ (?:\w+\ )?(?:x|"[^"]+"),?\ not\ (?:x\b|")  # x stands for a quotation or code
        |^keep\ in\ mind\b|\bit's\ (?:called|spelled|spelt)\b
        |\b(?:no|don't\ (?:need|care\ about))\ backwards?[ -]compat"""
    ),
}

PASSING = pattern(
    r"""(?x)\b(?:for\ (?:now|the\ moment|the\ time\ being|this\ (?!repo|project|code|team)\w+)|right\ now
    |today|tonight|tomorrow|this\ (?:time|once|morning|afternoon|week)|yet|temporar\w+|at\ the\ moment
    |in\ this\ (?:pr|task|session|case|commit|change|step|review|conversation|run)
    |just\ now|until\ (?:i|we|you)
    |try\ again|(?:option|step|phase)\ \w\b|the\ (?:first|second|third|last|other)\ (?:one|option)
    |i\ (?:think|guess|suppose|reckon|wonder|thought)|never\ ?mind|maybe|perhaps|not\ sure|lol|haha
    |we(?:'re|\ are|\ were)\ (?:done|halfway|working\ on)|(?:is|are)\ (?:done|finished|still)|left\ off
    |we\ (?:still\ need|finished|stopped))\b"""
)
REMINDING = pattern(
    r"(?!.*\b(?:always|never|whenever|when|if|until|unless|before|after)\b)"
    r"(?:please )?(?:remember|note|keep in mind|heads up|for future)\b"
)
# Where the work stands, or an errand. "Remember that…" does not make these last.
PROGRESS = pattern(
    r"""(?x)\b(?:(?:i|we|you)(?:'ve|\ have|\ had)?\ (?:already|just)\ (?!use|want|need)\w+
    |(?:i|we|you)(?:'ve|\ have)?\ (?:fixed|finished|completed|merged|pushed|committed|started|tried|got\ to)
    |(?:is|are|was|were|am|'re|'m)\ (?:currently\ |now\ )?(?:failing|passing|broken|red|green|pending|blocked
        |complete|fixed|merged|unfinished|in\ progress|waiting|half\w*|(?:almost|nearly|mostly|partly)\ \w+
        |in\ the\ middle)\b(?!\ (?:by|into|with|on\ (?:every|each))\b)
    |(?:pr|issue|ticket)\ \#?\d+|still\ (?:needs?|ha(?:ve|s)\ to)|(?:is|are)\ (?:left|next)|next\ step|to-?do:
    |(?:have|got)\ an?\ (?:\w+\ )?(?:appointment|meeting|call|flight))\b"""
)
# These may describe the thing being built, or a slip, so they are not saved unasked.
DOUBTFUL = pattern(
    r"^(?:always|never) (?:show|send|allow)\b(?! (?:me|us|your?)\b).*\b(?:if|when|while|users)\b"
    r"|^(?:from now on|going forward),? the (?:\w+ )?\w*[^\Ws] (?:should|must|returns|shows)\b(?!.* every )"
    r"|^remember,?(?: that)? (?:time|(?:i|we|you) (?:asked|went|saw|talked|wanted|were|was|had))\b"
    r"|^we(?:'ve| have)? (?:switched|migrated) .*\b(?:but|though|although|however|back|then)\b"
    r"|^i (?:always|never) .*\bwrong\b|\bprefer the .*\bone\b"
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
ORDERING = pattern(rf"(?x)(?:please\ |only\ )?(?:{VERB}|don'?t|no|stop)\b")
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
