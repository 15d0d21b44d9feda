"""The wordings that make a sentence likely to last, and tell its kind. They match lower-case text."""

from __future__ import annotations

from holdover.keep.cues import ANY_KIND, HERE, NAME, VERB
from holdover.rules import Rule, any_of

# Any word that may be a verb in the imperative: "always sanitize", but not "always nice" or "never seen".
_ANY_VERB = (
    r"(?!(?:\w*[^e]ed|\w{2,}ing|\w{4,}ly|\w*[^su]s|the|that|an?|i|it|in|on|at|so|to|again|mind|gonna|been"
    r"|seen|heard|had|got|thought|knew|said|saw|did|good|great|nice|happy|glad|fun|better|best)\b)[a-z]+"
)
_LEAD = r"(?:^|[,;:—] | - |\b(?:and|but|so|please) )(?:please |just )?"
_KINDS = r"(?:[\w.:()-]+ ){0,2}[\w.-]+[^\Wsu]s\b"
_NOT_NEWS = r"(?!\w+ing\b|not\b|still\b|broken|down\b)"

# By the kind of memory. The first kind that fits is taken.
_WORDINGS = {
    "environment": any_of(
        Rule(
            "we moved or upgraded",
            r"\b(?:we|i)(?:'ve| have)? (?:just |recently )?"
            r"(?:renamed|migrated|upgraded|downgraded|(?:switched|moved) "
            r"(?:from|over|(?:the |our )?(?:repo|project|server|database|docs|site)))",
            matches=("we just upgraded postgres",),
            rejects=("i moved the button",),
        ),
        Rule(
            "it is elsewhere now",
            r"\b(?:now (?:runs|lives|listens|uses|requires)|(?:has|have) (?:been renamed|moved) to"
            r"|is now (?:called|named|at|hosted)|no longer (?:use|support|maintain)\w*)\b",
            matches=("the api now listens on 8081", "we no longer support java"),
            rejects=("now run it",),
        ),
        Rule(
            "the user's system",
            r"\bi(?:'m| am) (?:on|using|running) (?:an? )?"
            r"(?:windows|mac|linux|ubuntu|debian|arch|fedora|nix|wsl|m\d\b|apple|zsh|fish|python|node)",
            matches=("i'm on windows",),
            rejects=("i'm on it",),
        ),
        Rule(
            "on this machine",
            r"\b(?:on|in) (?:this|my) (?:machine|box|laptop|mac|computer|server|system|setup)\b",
            matches=("docker needs sudo on this machine",),
            rejects=("click on this button",),
        ),
        Rule(
            "the user's shell or name",
            r"\bmy (?:shell|editor|os|machine|laptop|terminal|time ?zone|\w* ?(?:user)?name|email|domain)"
            r" is\b",
            matches=("my shell is fish",),
            rejects=("my test is red",),
        ),
        Rule(
            "what the user works with",
            r"\bi (?:(?:only|usually|mostly|normally) )?(?:use|work (?:in|on|with)) (?!it\b|th)",
            matches=("i mostly use vim",),
            rejects=("i use it daily",),
        ),
        Rule(
            "where it runs",
            r"\b(?:runs|listens|hosted|deployed) (?:on|at|to|via|with) (?!every|each|the wrong)\w",
            matches=("staging runs on port 6000",),
            rejects=("it runs on every save",),
        ),
    ),
    "lesson": any_of(
        Rule(
            "it turns out",
            r"^(?:it )?turn(?:s|ed) out\b|\bthe (?:trick|gotcha|workaround|lesson) (?:is|was)\b",
            matches=("turns out the cache was stale", "the trick is to restart it"),
            rejects=("see how it turns out",),
        ),
        Rule(
            "needed, or else",
            r"\b(?:needs?|ha(?:ve|s) to|must) .{3,80}\b(?:otherwise|or (?:else|it|the \w+) \w+s|first or)\b",
            matches=("you must seed it, otherwise it hangs",),
            rejects=("you must seed it",),
        ),
        Rule(
            "the only way",
            r"\bonly works (?:with|on|if|when|from)\b|\byou (?:have|need) to (?:use|run)\b",
            matches=("it only works with node 18", "you have to use sudo"),
            rejects=("you have to see this",),
        ),
    ),
    "preference": any_of(
        Rule(
            "always or never, before any verb",
            rf"{_LEAD}(?:always|never) {_ANY_VERB} \S",
            matches=("always sanitize input",),
            rejects=("always nice to see",),
        ),
        Rule(
            "somebody's habit",
            r"\b(?:you|we|i) (?:should |must |will )?(?:always|never|usually|generally|normally) "
            rf"(?:{VERB}|want)\b",
            matches=("we usually rebase",),
            rejects=("we usually fail",),
        ),
        Rule(
            "should always, or not ever",
            r"\b(?:should|must) (?:always|never)\b|\b(?:should|must|do)(?: not|n't) .{0,40}\bever\b",
            matches=("ids must always be uuids", "don't do that ever"),
            rejects=("it should pass",),
        ),
        Rule(
            "by default",
            rf"^(?:in general|generally|by default),? {_ANY_VERB} |\b(?:a habit|default to)\b",
            matches=("in general, write small functions", "default to utc"),
            rejects=("generally it works",),
        ),
        Rule(
            "a convention",
            r"\bno need to ask\b|\b(?:our|the) (?:convention|policy|rule|standard|house style) is\b",
            matches=("our convention is snake case", "no need to ask"),
            rejects=("the rule fails",),
        ),
        Rule(
            "in this project",
            rf"\b{HERE}\b.{{0,40}}\b(?:no|not|never|only|always|we)\b",
            matches=("in this repo we rebase",),
            rejects=("in this repo, find the parser",),
        ),
        Rule(
            "always or never, in other languages",
            r"^(?:siempre|nunca|sempre|immer|niemals|toujours|всегда|никогда)\b|始终|务必|永远不要|必ず|항상",
            matches=("nunca uses pip", "必ずテストを書いて"),
        ),
        Rule(
            "I prefer",
            r"\bi(?:'d| would)? (?:\w+ly |much )?(?:prefer|rather|hate|dislike)\b|^prefer\b",
            matches=("i'd rather have small commits", "prefer composition"),
            rejects=("they prefer yaml",),
        ),
        Rule(
            "I only want",
            r"\b(?:i|we)(?:'d| would)? only (?:want|use|allow|accept) (?!to\b|you\b|th)",
            matches=("we only accept signed commits",),
            rejects=("i only want to look",),
        ),
        Rule(
            "I do not like",
            r"\bi (?:\w+ly )?(?:don't|do not) (?:like|want) (?:you to|to (?:use|have|see)|any|\w+ ?\w*s\b)",
            matches=("i don't like long functions",),
            rejects=("i don't like it",),
        ),
        Rule(
            "I like",
            rf"\bi like (?:to\b|my\b|{ANY_KIND})",
            matches=("i like small commits",),
            rejects=("i like that",),
        ),
        Rule(
            "how to address the user",
            r"^call me |^be (?!careful|sure|right|back|aware)\w",
            matches=("call me sam", "be brief"),
            rejects=("be careful",),
        ),
        Rule(
            "a reproach",
            r"\byou keep \w+ing\b|\bi (?:already )?told you\b|\byou (?:should|must)(?: not|n't) (?!have)",
            matches=("you keep adding comments", "you shouldn't guess"),
            rejects=("you shouldn't have",),
        ),
        Rule(
            "stop or avoid",
            rf"{_LEAD}(?:(?:stop|quit) \w+ing\b|avoid \w)",
            matches=("stop adding emojis", "avoid globals"),
            rejects=("stop the server",),
        ),
        Rule(
            "no things of a kind",
            rf"{_LEAD}no (?!worries|thanks|problems|errors|changes|results|issues|th\w+ |i |we "
            rf"|it\b){_KINDS}(?:\W*$|[!,]| (?:please|in|on|for|here|anywhere)\b)",
            matches=("no emojis in commits",),
            rejects=("no worries",),
        ),
        Rule(
            "do not, of a kind of thing",
            rf"{_LEAD}(?:don't|do not|dont) (?:(?!worry|forget|know|see|think|care|let)\w+ {ANY_KIND}"
            r"|(?:ever|use|add|put|write|include|mock|hard-?code|mention|create|amend|ask)\b"
            r"|(?:commit|push) to\b)",
            matches=("don't rename functions",),
            rejects=("don't rename the function",),
        ),
        Rule(
            "do not, unless",
            r"\b(?:don't|do not) .{3,60} (?:unless|without (?:asking|my)|by hand|manually|directly)\b",
            matches=("don't deploy without asking",),
            rejects=("don't deploy",),
        ),
        Rule(
            "use one instead",
            rf"{_LEAD}(?:only )?use (?!an? |th(?:is|at)\b).{{1,60}}"
            r"(?: instead|,? not|, no| rather than| everywhere| for (?:all|every|any))\b",
            matches=("use pathlib instead",),
            rejects=("use a list instead",),
        ),
        Rule(
            "use a tool for a job",
            rf"{_LEAD}(?:only )?use (?!an? |th|it\b){NAME} (?:for|to|when) \w",
            matches=("use ruff for linting",),
            rejects=("use it for now",),
        ),
        Rule(
            "run it with one, not another",
            r"^(?:run|build|test|install|deploy) .{2,50} (?:with|via|using) .{2,40}, not\b",
            matches=("run tests with make, not pytest",),
            rejects=("run tests with make",),
        ),
        Rule(
            "whenever, do",
            r"^(?:whenever|(?:every|each|any) ?time|(?:before|after|when) (?:you|\w+ing)\b|(?:when|if) an? )"
            rf"(?!'re (?:done|finished)).{{3,80}}, (?:always|please|{VERB})\b",
            matches=("whenever you edit a model, add a migration",),
            rejects=("when you're done with it, push",),
        ),
        Rule(
            "before every time",
            r"\b(?:before|after) (?:every|each|any) (?!phase|step|one)|\b(?:in doubt|you're unsure)\b",
            matches=("lint before every commit", "ask if in doubt"),
            rejects=("pause after each step",),
        ),
        Rule(
            "before you do",
            r"\bbefore (?:you \w|committing|pushing|merging|deploying)",
            matches=("lint before pushing",),
            rejects=("it worked before",),
        ),
        Rule(
            "all of a kind should",
            r"^(?:all|every|each|any) (?:new )?(?:\w+ ){1,3}(?:should|must|needs?|ha(?:ve|s) to)\b",
            matches=("all new endpoints need tests",),
            rejects=("all tests pass",),
        ),
        Rule(
            "things of a kind should",
            r"^(?!the |th\w+ )(?:\w+ ){0,2}\w+s (?:should|must|go (?:in|next|under))\b",
            matches=("migrations go in db/",),
            rejects=("the tests should pass",),
        ),
        Rule(
            "I want it for each",
            r"^i (?:want|expect) .{0,40}\b(?:every|each|all|any) \w",
            matches=("i want a test for every fix",),
            rejects=("i want a test",),
        ),
        Rule(
            "keep things of a kind so",
            rf"{_LEAD}(?:keep|make your) (?!\w+ing\b|in mind)(?={ANY_KIND}){_KINDS} \w",
            matches=("keep commits small",),
            rejects=("keep going",),
        ),
    ),
    "fact": any_of(
        Rule(
            "what we use or support",
            r"\bwe (?:(?:only|also|already|still|mostly|don't|do not|dont) )*"
            r"(?:use|support|deploy|target|host|follow|care about|ship|publish|maintain)\b",
            matches=("we only support postgres",),
            rejects=("we fixed it",),
        ),
        Rule(
            "what we are",
            r"\bwe(?:'re| are) (?:not )?(?:using|a \w+|an \w+|pre-?\w+)\b",
            matches=("we're a small team",),
            rejects=("we're late",),
        ),
        Rule(
            "what the project has",
            r"^(?:this|our|the) (?:repo|repository|project|code ?base|team|company|monorepo) (?:only )?"
            r"(?:uses|is (?:an?|written|built|called|private|public|open)|has no|requires|follows|targets)\b",
            matches=("this repo uses bazel",),
            rejects=("this repo is broken",),
        ),
        Rule(
            "what the project is",
            r"^this is (?:an?|my|our) (?:[\w-]+ ){0,3}(?:monorepo|repo|project|library|fork|prototype)\b",
            matches=("this is a pnpm monorepo",),
            rejects=("this is a bug",),
        ),
        Rule(
            "our things",
            rf"^our (?:\w+ ){{1,3}}(?:is|are|runs?|uses?|lives?) {_NOT_NEWS}",
            matches=("our ci runs on jenkins",),
            rejects=("our ci is failing",),
        ),
        Rule(
            "the main branch or server",
            r"\b(?:default|main|base|release|production|prod|staging) "
            rf"(?:branch|cluster|server|database|db|url|region|domain|host) is {_NOT_NEWS}",
            matches=("the default branch is develop",),
            rejects=("the staging server is down",),
        ),
        Rule(
            "where things live",
            r"\b(?:lives?|(?:is|are) (?:kept|stored|located|generated|managed|owned|maintained)) "
            r"(?:in|at|by|under)\b",
            matches=("secrets are kept in vault",),
            rejects=("secrets are leaking",),
        ),
        Rule(
            "one name, not another (x stands for a quotation or code)",
            r"""\b(?:is|are|it's) (?:\w+ )?(?:x|"[^"]+"),? not (?:x\b|")""",
            matches=("the flag is x, not x",),
            rejects=("it is slow, not broken",),
        ),
        Rule(
            "keep in mind",
            r"^keep in mind\b|\bit's (?:called|spelled|spelt)\b",
            matches=("keep in mind the api is public", "it's spelled holdover"),
        ),
        Rule(
            "no backward compatibility",
            r"\b(?:no|don't (?:need|care about)) backwards?[ -]compat",
            matches=("we don't need backwards compatibility",),
            rejects=("check backwards compatibility",),
        ),
    ),
}


def kind_of(words: str) -> str | None:
    return next((kind for kind, wording in _WORDINGS.items() if wording.search(words)), None)
