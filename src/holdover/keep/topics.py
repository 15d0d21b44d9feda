"""What a sentence is about. Only its words tell "I prefer cats over dogs" from a rule for the agent."""

from __future__ import annotations

from holdover.keep.meaning import CHOICES, stem
from holdover.lazy import pattern


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


_WORK = CHOICES | _stems(
    """you me use run add write commit push merge rebase squash amend edit touch modify change delete create
    ask check test answer include log store name import export install deploy mock update format lint sign pin
    bump tag branch mention disable hardcode print wrap prefix build verify explain assume guess apologize
    apologise document comment release publish review rewrite regenerate indent spell expose confirm switch
    migrate code repo repository project codebase file folder function method class type variable module
    package library framework component hook script command shell terminal editor tool config api endpoint
    query sql orm schema database table server client cache error exception bug loop return string async await
    callback promise interface composition inheritance syntax style quote semicolon line diff patch plan
    request pr ci main master prod production staging docs docstring readme changelog todo message summary
    explanation bullet emoji secret token key version dark theme git python typescript javascript rust java
    ruby react vue css html json yaml toml markdown linux macos vim neovim emacs"""
)
# Not "cat", "sleep" or "cookie", which programmers use too.
_LEISURE = _stems(
    """dog puppy kitten pet coffee tea latte beer wine milk pizza pasta steak sushi burger dessert chocolate
    vegetables breakfast lunch dinner eat cook drink wife husband kids mum mom dad grandma grandpa christmas
    birthday vacation beach mountain camping hiking gym football soccer tennis guitar piano movie netflix
    weather rainy summer winter bed"""
)
_WORD = pattern(r"[a-z]+")
_CODE = pattern(r"`|\w[_/.]\w|\s--?\w|[a-z][A-Z]")


def is_work(text: str) -> bool:
    return bool(_CODE.search(text)) or not _WORK.isdisjoint(_words(text))


def is_leisure(text: str) -> bool:
    return not _LEISURE.isdisjoint(_words(text))


def _words(text: str) -> set[str]:
    return {stem(word) for word in _WORD.findall(text.lower())}
