"""Words that follow "the password is" or `password:` without being a password."""

from __future__ import annotations

from holdover.redact.values import words

# Words that can go on with the sentence after a password.
LINKS = words(
    """and but so for on in at if or then now btw please thanks by with to which when because though too as
    until use can i it we you from just don do today yesterday tomorrow go try let"""
)
_ORDINARY = words(
    """a an the this that these those my your our their his her its some any no not never always also still
    only already again very quite more most less much all both each every either neither none nothing
    something anything whatever what where who why how here there they he she them me us one two three is are
    was were be been being has have had do does did will would should could must may might cannot of off out
    up down over under into inside outside within without via per about above below after before behind
    between like than else elsewhere somewhere nowhere anywhere everywhere often sometimes even ever yet well
    rather almost indeed perhaps maybe instead however otherwise therefore once ok okay yes isn't doesn't
    wrong right correct incorrect valid invalid empty blank null fine good bad weak strong long short longer
    shorter weaker stronger better worse safe unsafe secure insecure same different new old older stale fresh
    present absent optional mandatory necessary unnecessary sensitive insensitive public private plain clear
    plaintext cleartext text random unique simple easy hard complex common default standard temporary
    permanent current previous next last first ready due gone lost known unknown hidden shown given taken
    written chosen forgotten stolen broken sent set unset reset kept held read put made built left found
    told seen done run bound split cut shut thrown part equal similar identical important irrelevant relevant
    critical essential enough sufficient such just local remote global static dynamic constant live dead
    active inactive open free real fake true false case literal exact good close nil undefined opaque
    accurate legit bogus corrupt obsolete trivial obvious useless worthless redundant subject prone likely
    password passwords passwd pass pwd passphrase token tokens secret secrets key keys credentials hash value
    values string str int integer number bool boolean bytes byte char varchar object void float list dict map
    array option input output field form data arg args argument param params parameter name username email
    login auth authentication policy manager prompt change changes check checks rules strength length entry
    error errors failure fail fails mismatch match matches flow page link file storage protection recovery
    enter type see get use using need needs add make try await async lambda function return self import
    require contains contain min max minimum maximum least secretstr example unchanged header bearer basic
    missing working failing changing expiring leaking pending loading confidential user flag variable
    complicated simply only really exactly probably ambiguous dangerous authorization encryption validation
    files compat
    falsch richtig korrekt abgelaufen leer nicht ein eine zu im erforderlich incorrecta correcta obligatoria
    muy demasiado la el un una le trop obligatoire requis faux vide dans pas errada sbagliata onjuist niet"""
)
_ENDINGS = ("ed", "able", "ible", "less", "ive")
# "Currently stored" describes, but "butterfly" with nothing after it does not.
_ENDINGS_WITHIN = (*_ENDINGS, "ing", "ly", "tion", "sion", "ous", "ful", "ment", "ness")


def is_ordinary(word: str, last: bool = False) -> bool:
    """Whether a lower-case word, or a compound such as `case-sensitive`, describes rather than gives."""
    if word.count("-") == 1:
        first, _, word = word.partition("-")
        if first in ("non", "un", "re") or word in ("specific", "side", "level", "time", "use", "free"):
            return True
    elif "-" in word or "_" in word:
        return False
    if word in _ORDINARY or word in LINKS:
        return True
    return len(word) > 3 and word.isalpha() and word.endswith(_ENDINGS if last else _ENDINGS_WITHIN)
