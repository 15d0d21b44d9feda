"""Whether two statements say the same, or the opposite. It is on the hook's path, so it compiles nothing."""

from __future__ import annotations

from holdover.keep import rivals


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FILLER = _words(
    """a an the i i'm i've i'd we we're we've you your you're me my our us it it's its this that these those
    there there's be been being am was were do does did have has had will would should must can shall may to
    of at by with as so then than also just only please always ever now here use uses using used prefer
    prefers preferred want wants like likes need needs user user's going forward future reference remember
    note fyi btw ok okay actually really any all every each some sure stick go goes project repo repository
    codebase anymore longer more instead rather again get up via switch switched moved migrated changed from
    mind told said already run runs running ran put write keep make add adding let's or and but"""
)
_REFUSING = _words(
    "not no never don't dont doesn't isn't aren't can't cannot won't shouldn't mustn't avoid stop hate "
    "dislike instead than nor dropped"
)
_CHANGING = _words("switch switched moved migrated changed renamed upgraded")
_QUALIFYING = _words("in for on when inside under")
_ORDERING = _words("before after into")
_EQUATING = _words("is are lives live listens")
_ALIKE = {"dependency": "package", "dependencies": "package", "deps": "package", "directory": "folder"}
_ALIKE |= {"dir": "folder", "database": "db", "brief": "short"}
_ALIKE |= dict.fromkeys(("reply", "replies", "respond", "responses"), "answer")
_ALIKE |= {"concise": "short", "postgresql": "postgres", "prior": "before", "remove": "delete"}
_BANNING = _words("never don't dont mustn't shouldn't avoid stop forbidden prohibited banned off-limits")
_BANS = (" do not ", " must not ", " should not ", " not allowed ", " off limits ", " under no ")
_OTHER_BANS = ("nunca", "niemals", "jamais", "никогда", "нельзя", "不要", "禁止", "しないで")
_UNITS = _words("spac charact column")
_VERSIONED = _words("nod python java ruby php postgr react")
_NAMED = _words("branch nam host shel editor timezon zon region domain usernam")  # each has just one name
_JOINTS = str.maketrans("-/.", "   ")
_BREAKS = str.maketrans(
    {"’": "'", ";": " , ", "—": " , ", "(": " , ", ")": " , "} | dict.fromkeys('`"*“”', " ")
)
# Chinese has no spaces, so each character counts as a word, and its small words as the English ones.
_CHINESE = {
    "从现在开始": "", "以后": "", "今后": "", "记住": "", "总是": "always", "始终": "always", "永远": "",
    "使用": "use", "不要": "not", "禁止": "not", "而不是": "not", "之前": "before", "之后": "after",
    "不": "not", "别": "not", "用": "use", "前": "before", "再": "before", "后": "after", "到": "to",
    "，": ",", "；": ",", "。": ".", "！": ".", "：": ":",
} | dict.fromkeys("请都要的了先把时在、", "")  # fmt: skip
_ROLES = _ORDERING | _words("to from for in on with over then is are")


def _spaced(text: str) -> str:
    if text.isascii() or not any(map(_is_chinese, text)):
        return text
    for word, english in _CHINESE.items():
        text = text.replace(word, f" {english} ")
    return "".join(f" {each} " if _is_chinese(each) else each for each in text)


def _is_chinese(character: str) -> bool:
    return "\u4e00" <= character <= "\u9fff"


def stem(word: str) -> str:
    word = _ALIKE.get(word, word).removesuffix("'s")
    if not word.isalpha() or len(word) < 4 or word == "docker":
        return word
    for suffix in ("ations", "ation", "ings", "ing", "ers", "ies", "er", "ed", "es", "ly", "s", "e"):
        if word.endswith(suffix) and len(word) - len(suffix) >= 3 and not word.endswith("ss"):
            word = word.removesuffix(suffix) + ("y" if suffix == "ies" else "")
            break
    return word[:-1] if word[-1] == word[-2] else word


_RIVALS = [frozenset(map(stem, line.split())) for line in rivals.EXCLUSIVE.strip().splitlines()]
CHOICES = frozenset[str]().union(*_RIVALS)
FAMILY = {
    stem(word): line for line in (rivals.EXCLUSIVE + rivals.ALIKE).splitlines() for word in line.split()
}


def _parts(word: str) -> list[str]:
    """The words in "squash-merge" or "legacy/"."""
    if word.isalpha():
        return []
    return [stem(part) for part in word.translate(_JOINTS).split() if len(part) > 3 and part not in _FILLER]


def _with_parts(words: set[str]) -> set[str]:
    return words | {part for word in words for part in _parts(word)}


def is_prohibition(text: str) -> bool:
    words = [word.strip(".,:!") for word in text.casefold().translate(_BREAKS).split()]
    if words[:1] == ["no"] or not _BANNING.isdisjoint(words):
        return True
    spaced = f" {' '.join(words)} "
    return any(ban in spaced for ban in (*_BANS, *_OTHER_BANS))


class Meaning:
    """A statement's telling words, each `wanted` or `refused`."""

    def __init__(self, text: str, *, by_character: bool = True) -> None:
        self.text = text
        self.words: list[tuple[bool, str]] = []
        self.clauses: list[tuple[bool, set[str]]] = [(True, set())]
        self.circumstances: set[str] = set()  # where or when it holds
        self.subject: set[str] = set()  # of "X is Y"
        self.compounds: set[tuple[str, str]] = set()  # telling words in a row: "password resets"
        self.pivots: dict[str, int] = {}  # of "X before Y": how many telling words come first
        self.replacing = False  # it says what gives way to what
        self.roles: dict[str, int] = {}  # the same, of "X to Y" and the like too
        plain = (_spaced(text) if by_character else text).casefold().translate(_BREAKS)
        self._read(plain.replace("n't forget", " ").replace("from now on", " ").split())
        self.wanted = {word for sign, word in self.words if sign}
        self.refused = {word for sign, word in self.words if not sign} - self.wanted
        self.every = self.wanted | self.refused
        self.parts = _with_parts(self.every)
        # Rival tools are one topic, so that "pnpm" leads to a memory about yarn.
        self.topics = {FAMILY.get(word, word) for word in self.parts}

    def _read(self, tokens: list[str]) -> None:
        sign, qualifying, seen = True, False, set[str]()
        previous = None
        for token in tokens:
            word, before, root = token.rstrip(".,:!?").strip("'"), sign, None
            if word in _ORDERING:
                self.pivots.setdefault(word, len(self.words))
            if word in _ROLES:
                self.roles.setdefault(word, len(self.words))
            if word in _REFUSING or (word == "over" and seen) or (word == "from" and seen & _CHANGING):
                sign = False
                self.replacing |= word == "instead" or bool(seen & _CHANGING)
            elif word == "without":
                sign = not sign
            elif word in ("but", "always", "-") or (word == "to" and "from" in seen and seen & _CHANGING):
                sign = True
            elif word in _QUALIFYING:
                qualifying = True
            elif word in _EQUATING:
                self.subject = self.subject or (set(self.clauses[-1][1]) if sign else set())
            elif word and (word not in _FILLER or (qualifying and word == "go")):
                root = stem(word)
                self.words.append((sign, root))
                self.clauses[-1][1].add(root)
                if qualifying and root not in CHOICES:
                    self.circumstances.add(root)
                if previous and not word.endswith("ly"):
                    self.compounds.add((previous, root))
            seen.add(word)
            previous = root if word == token else None
            if token[-1] == ":" and not (sign or self.clauses[-1][1] or word == "no"):
                continue  # "Never do these: force-push"
            if (ends := token[-1] in ".,:!?") or sign != before:
                sign, qualifying = sign or ends, False
                self.clauses.append((sign, set()))

    def fingerprint(self) -> str:
        """The same for a rewording that changes only the order and the small words."""
        from hashlib import sha256  # late: it loads OpenSSL, and recalling needs no fingerprint

        # Stores hold the fingerprints of erased memories, in which Chinese was not split.
        words = self.words if self.text.isascii() else Meaning(self.text, by_character=False).words
        return sha256(repr(sorted(set(words)) or self.text).encode()).hexdigest()[:32]

    def is_worded_like(self, other: Meaning) -> bool:
        """The same telling words: in the same order, or with whole clauses or one phrase moved."""
        if (self.words or self.text) == (other.words or other.text):
            return True
        if not self.words or sorted(self.words) != sorted(other.words):
            return False
        if len(self._phrases()) > 1 and self._phrases() == other._phrases():
            return True
        differing = [place for place, word in enumerate(self.words) if word != other.words[place]]
        ours, theirs = (each.words[differing[0] : differing[-1] + 1] for each in (self, other))
        is_moved = any(ours[cut:] + ours[:cut] == theirs for cut in range(1, len(ours)))
        return is_moved and not self.exchanges_roles(other)

    def overlaps(self, other: Meaning) -> bool:
        """Whether most words of the shorter one are in the other."""
        return len(self.every & other.every) > min(len(self.every), len(other.every)) / 2

    def turns_a_word_of(self, other: Meaning) -> bool:
        """Whether one wants what the other refuses, be it only a part of a word such as "force-push"."""
        for one, another in ((self, other), (other, self)):
            refused = _with_parts(another.refused) - _with_parts(another.wanted)
            wanted = _with_parts(one.wanted) - _with_parts(one.refused)
            if wanted & refused or one.wanted & another.refused:
                return True
        return False

    def exchanges_roles(self, other: Meaning) -> bool:
        """Whether one has "X to Y", and the other "Y to X"."""
        for word in self.roles.keys() & other.roles.keys():
            here, there = self.roles[word], other.roles[word]
            went_right = set(self.words[:here]) & set(other.words[there:]) - set(other.words[:there])
            went_left = set(self.words[here:]) & set(other.words[:there]) - set(other.words[there:])
            if went_right and went_left:
                return True
        return False

    def _phrases(self) -> list[list[tuple[bool, str]]]:
        """The words of each clause, whichever clause comes first."""
        parts = _spaced(self.text).replace(";", ",").replace(". ", ",").split(",")
        return sorted(words for part in parts if (words := Meaning(part).words))

    def repeats(self, known: Meaning) -> bool:
        """Whether what is known already says all of this. One other word can make another rule."""
        if not self.every or self.wanted & known.refused or self.refused & known.wanted:
            return self.text == known.text
        if self._is_swapped(known):
            return False
        if self.refused and not known.refused <= self.every:
            return False  # "never push" is more than "never push to main"
        new = self.every - known.every
        if not new:
            return True
        # "Use uv for installs, not pip" is only an instance of "use uv, never pip".
        is_instance = new <= self.circumstances and known.every <= self.every and not known.circumstances
        return is_instance and (not self.wanted or new <= self.wanted)

    def reverses(self, earlier: Meaning) -> bool:
        """Whether this turns the earlier statement round, or names what it gives up. Nothing less will do."""
        if self._is_swapped(earlier):
            return False
        if self.every == earlier.every:
            return bool(self.wanted & earlier.refused or self.refused & earlier.wanted)
        if self._replaces(earlier):
            return True
        if earlier.refused:  # more words than a ban has make an exception to it
            return False
        if earlier.every <= self.every and set() < self.refused <= earlier.wanted:
            return self.circumstances <= earlier.every
        if len(self.every - earlier.every) != 1 or len(earlier.every - self.every) != 1:
            return False
        is_news = not {"now", "instead", "forward"}.isdisjoint(self.text.casefold().replace(",", " ").split())
        return self._sets_otherwise(earlier) or (is_news and self._chooses_otherwise(earlier))

    def contradicts(self, earlier: Meaning) -> bool:
        """Whether the words suggest that both cannot hold. That is cause for a doubt, and no more."""
        if self._is_swapped(earlier):
            return self.refused == earlier.refused  # "ask before deleting" is "never delete before asking"
        if self.reverses(earlier) or self._sets_otherwise(earlier):
            return True
        if self._elsewhere(earlier):
            return False
        if self.wanted & earlier.refused and self.refused & earlier.wanted:
            return True
        return self._refuses(earlier) or earlier._refuses(self) or self._chooses_otherwise(earlier)

    def _is_swapped(self, other: Meaning) -> bool:
        """Whether one has "X before Y", and the other "Y before X"."""
        ours, theirs = [word for _, word in self.words], [word for _, word in other.words]
        for word in self.pivots.keys() & other.pivots.keys():
            here, there = self.pivots[word], other.pivots[word]
            if set(ours[:here]) & set(theirs[there + 1 :]) and set(ours[here + 1 :]) & set(theirs[:there]):
                return ours != theirs and self.every == other.every
        return False

    def _elsewhere(self, other: Meaning) -> bool:
        return bool(
            self.circumstances - other.every
            and other.circumstances - self.every
            and not self.circumstances & other.circumstances & self.refused
        )

    def _replaces(self, earlier: Meaning) -> bool:
        """What this gives up is what the earlier one chose, for one purpose at most."""
        return (
            self.replacing
            and self.circumstances <= earlier.circumstances
            and set() < self.refused <= earlier.wanted
            and len(earlier.wanted - self.refused) <= 1
            and self.wanted.isdisjoint(earlier.wanted)
            and earlier.refused <= self.every | CHOICES  # or it holds a ban on something else too
        )

    def _refuses(self, other: Meaning) -> bool:
        if any(first in self.refused and second not in self.every for first, second in other.compounds):
            return False  # a ban on passwords says nothing of password resets
        return not self.refused.isdisjoint(other.wanted) and any(
            refused <= wanted and len(wanted & self.every) > len(wanted) / 2
            for sign, refused in self.clauses
            if refused and not sign and refused.isdisjoint(self.wanted)
            for other_sign, wanted in other.clauses
            if other_sign
        )

    def _chooses_otherwise(self, other: Meaning) -> bool:
        return bool(self.wanted & CHOICES) and any(self._differs_in(other, family) for family in _RIVALS)

    def _differs_in(self, other: Meaning, choices: frozenset[str]) -> bool:
        """Whether the two pick differently among `choices`, and one says no more than the other does."""
        ours, theirs = self.wanted & choices, other.wanted & choices
        if not (ours and theirs and ours.isdisjoint(theirs)):
            return False
        rest, other_rest = self.wanted - choices, other.wanted - choices
        return rest == other_rest or rest >= other_rest > set() or (not rest and len(other_rest) < 3)

    def _sets_otherwise(self, other: Meaning) -> bool:
        """The same thing has another number, or a name or path in place of the one it had."""
        ours, theirs = self.wanted - other.wanted, other.wanted - self.wanted
        shared = self.wanted & other.wanted
        if not (shared and ours and len(theirs) == 1):
            return False
        (old,) = theirs
        if len(ours) == 1 and all(word[0].isdigit() for word in (old, *ours)):
            version = len(shared) == 1 and ("." in old or shared <= _VERSIONED)  # "use Python 3.12"
            if version or shared & _UNITS:
                return True
        last = [word for sign, word in other.words if sign][-1]
        if old != last or old in other.subject or self.subject - other.wanted:
            return False
        if old.isalpha():
            return len(ours) == 1 and bool(shared & _NAMED) and self.subject == other.subject == shared
        stated = self.subject or shared & {"port", "version"} or old in self.refused
        return bool(stated) and any(
            word[0].isdigit() == old[0].isdigit() for word in ours if not word.isalpha()
        )
