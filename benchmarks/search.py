"""How often search finds the right session, beside plain FTS5 BM25.

On the real sessions it also counts what `resume` does, with the described session and without its
thread, and what is found with a slip in the query's longest word.

usage: python -m benchmarks.search [real] [locomo] [longmemeval] [--chains FILE]
"""

import argparse
import random
import re
import sqlite3
import string
from collections import Counter

from benchmarks import search_sets

SETS = {"real": search_sets.real, "locomo": search_sets.locomo, "longmemeval": search_sets.longmemeval}


class Plain:
    """The baseline: one document a session, stemmed, any word of the query, ranked by bm25()."""

    def __init__(self, documents):
        self.db = sqlite3.connect(":memory:")
        self.db.execute("CREATE VIRTUAL TABLE plain USING fts5 (id UNINDEXED, text, tokenize = porter)")
        self.db.executemany("INSERT INTO plain VALUES (?, ?)", documents.items())

    def search(self, query):
        words = " OR ".join(f'"{word}"' for word in dict.fromkeys(re.findall(r"\w+", query.lower())))
        return [id for (id,) in self.db.execute("SELECT id FROM plain(?) ORDER BY rank LIMIT 5", [words])]


def quality(name, haystacks):
    hits, outcomes, without, asked = Counter(), Counter(), Counter(), 0
    is_coding = name in ("real", "chains")
    for haystack in haystacks:
        with haystack.library() as holdover:
            holdover.sync()
            plain = Plain(haystack.documents or documents(holdover))
            for query, right in haystack.questions:
                asked += 1
                found = {"BM25": plain.search(query), "Holdover": search(holdover, query)}
                if is_coding:
                    found["misspelt"] = search(holdover, misspelt(query))
                for method, ids in found.items():
                    hits.update({(method, k): bool(right & set(ids[:k])) for k in (1, 5)})
                if is_coding:
                    outcomes[outcome(holdover, query, right)] += 1
                    without[outcome_without(holdover, query, right)] += 1
    print(f"{name}, {asked} queries")
    for method in dict.fromkeys(method for method, _ in hits):
        print(f"  {method:<10} hit@1 {hits[method, 1] / asked:6.1%}   hit@5 {hits[method, 5] / asked:6.1%}")
    for trial, counts in (("resume", outcomes), ("resume without its thread", without)):
        for what, count in counts.most_common():
            print(f"  {trial}: {count / asked:6.1%} ({count}) {what}")


def documents(holdover):
    ids = [session.id for session in holdover.sessions()]
    return {id: "\n".join(event.text for event in holdover.show(id).events) for id in ids}


def search(holdover, query):
    return [hit.session.id for hit in holdover.search(query, limit=5)]


def misspelt(query):
    """With a swap, or a missing, extra or wrong letter, in its longest word."""
    chance, word = random.Random(query), max(filter(str.isalpha, query.split()), key=len)
    at, letter = chance.randrange(len(word) - 1), chance.choice(string.ascii_lowercase)
    first, second = word[at : at + 2]
    slip = chance.choice([second + first, second, letter + first + second, letter + second])
    return query.replace(word, word[:at] + slip + word[at + 2 :])


def outcome(holdover, query, right):
    brief = holdover.resume(query)
    if brief.session is None:
        offered = right & {session.id for session in brief.candidates}
        return f"{brief.outcome}, {'with' if offered else 'without'} the right one among the candidates"
    if brief.session.id in right:
        return "picked the right one"
    carried_on = any(f"fits session {id[:8]}" in note for id in right for note in brief.notes)
    return "picked the session that continues the right one" if carried_on else "picked a wrong one"


def outcome_without(holdover, query, right):
    threads = {session.id: session.thread for session in holdover.sessions()}
    gone = {threads[id] for id in right}
    brief = holdover.resume(query, exclude=[id for id, thread in threads.items() if thread in gone])
    return "picked another" if brief.session else brief.outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(SETS)} (default: all)")
    parser.add_argument(
        "--chains", metavar="FILE", help="JSON lines: a `query`, and its `sessions` in the public chains"
    )
    arguments = parser.parse_args()
    parts = arguments.parts or ([] if arguments.chains else list(SETS))
    if unknown := set(parts) - set(SETS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for part in parts:
        quality(part, SETS[part]())
    if arguments.chains:
        quality("chains", search_sets.chains(arguments.chains))


if __name__ == "__main__":
    main()
