"""Makes the English lemma table from WordNet 3.0's folder, such as /usr/share/wordnet.

Usage: english_lemmas.py FOLDER | zstd -19 > crates/textmill/data/english-lemmas.zst

Each form goes to the lemma that most often explains it: the lemma's count in WordNet's tagged
texts, times the usual share of that kind of form. A word that is commoner as itself stays.
"""

import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

PARTS = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
# Far above its true share, because WordNet counts plurals such as `eggs` as words of their own too.
PLURAL = 1.0
# WordNet has only nouns, verbs, adjectives and adverbs.
CLOSED = """as was has does his this thus its hers ours yours theirs ourselves themselves yourselves
    during unless whereas towards besides versus plus
    yes more most less least another other after ever never over under either neither rather
    whether her us per data media"""
# As Universal Dependencies has them.
GIVEN = """am:be is:be are:be was:be were:be been:be being:be has:have had:have having:have does:do
    did:do done:do doing:do an:a me:i him:he them:they these:this those:that
    better:good best:good worse:bad worst:bad women:woman men:man others:other
    nt:not ve:have ll:will"""


def regular_forms(word: str, part: str) -> Iterator[tuple[str, float]]:
    """Each form, with its usual share of the lemma's occurrences."""
    ends_in_y = re.search("[^aeiou]y$", word)
    stem = word[:-1] + "i" if ends_in_y else word.removesuffix("e")
    with_s = (
        stem + "es" if ends_in_y else word + ("es" if re.search("[sxz]$|[cs]h$", word) else "s")
    )
    # Where the last letter doubles, as in `hopping`, WordNet lists the form as an exception.
    doubles = re.fullmatch("[^aeiouy]*[aeiou][^aeiouwxy]", word)
    if part == "noun":
        yield (word[:-3] + "men" if word.endswith("man") else with_s), PLURAL
        yield with_s, PLURAL
    elif part == "verb":
        yield (word + "es" if re.search("[^aeiou]o$", word) else with_s), 0.1
        if not doubles:
            yield stem + "ed", 0.5
            yield re.sub("(?<=[^eoy])e$", "", word) + "ing", 0.15
    elif part == "adj" and not doubles and len(re.findall("[aeiouy]+", stem)) <= 2:
        yield stem + "er", 0.04
        yield stem + "est", 0.04


def table(folder: Path) -> dict[str, str]:
    def rows(name: str) -> list[list[str]]:
        lines = (folder / name).read_text().splitlines()
        return [line.split() for line in lines if not line.startswith(" ")]

    counts: Counter[tuple[str, str]] = Counter()
    for key, _, count in rows("cntlist.rev"):
        word, sense = key.split("%")
        counts[word, PARTS[sense[0]]] += int(count)

    weights: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for part in ["noun", "verb", "adj", "adv"]:
        words = {row[0] for row in rows(f"index.{part}") if row[0].isalpha()}
        exceptions = [row[:2] for row in rows(f"{part}.exc") if row[0].isalpha()]
        irregular = {word for form, word in exceptions if not form.endswith(("ing", "s"))}
        for word in words:
            # An untagged word is rarer than one that was tagged once.
            weight = counts[word, part] + 0.3
            weights[word][word] += weight
            for form, share in dict(regular_forms(word, part)).items():
                is_replaced = part == "verb" and word in irregular and form.endswith("ed")
                if len(word) > 2 or counts[word, part] > 0:
                    weights[form][word] += 0.01 if is_replaced else weight * share
                # It lists common comparatives as adjectives too.
                if part == "adj" and form in words and counts[word, part] > 10:
                    weights[form][word] += counts[form, "adj"] + counts[form, "adv"] + 1
        for form, word in exceptions:
            if word in words:
                share = {"noun": 0.25, "verb": 0.15 if form.endswith("ing") else 0.25}.get(
                    part, 0.04
                )
                weights[form][word] += (counts[word, part] + 0.3) * share

    lemmas = {
        form: max(sorted(options), key=options.__getitem__) for form, options in weights.items()
    }
    lemmas |= {word: word for word in CLOSED.split()}
    lemmas |= dict(pair.split(":") for pair in GIVEN.split())
    return {form: lemma for form, lemma in lemmas.items() if form != lemma}


def main() -> None:
    changes = defaultdict(list)
    for form, lemma in sorted(table(Path(sys.argv[1])).items()):
        kept = len(os.path.commonprefix([form, lemma]))
        if len(lemma) - kept < 10:
            changes[lemma].append(f"{len(lemma) - kept}{form[kept:]}")
    for lemma in sorted(changes):
        print(lemma, *changes[lemma])


if __name__ == "__main__":
    main()
