"""Reviews whose topic and opinion words are known."""

import csv
import itertools

import numpy as np

SYLLABLES = [consonant + vowel for consonant in "bdfgkmpvz" for vowel in "aou"]
# The stemmer leaves these as they are.
WORDS = ["".join(parts) + "k" for parts in itertools.product(SYLLABLES, repeat=2)]


def reviews(count, foreign=0.0, seed=0, domain=1):
    """Domain 0, and a share of another, whose opinion words are half its own."""
    random = np.random.default_rng([seed, domain])
    texts, labels = [], []
    for _ in range(count):
        start = 100 * domain * (random.random() < foreign)
        label = random.integers(2)
        topic = start + random.choice(20, 4, p=np.arange(30, 10, -1) / 410)
        own = start if random.random() < 0.6 else 0
        opinion = own + 40 + 10 * (label ^ (random.random() < 0.05)) + random.integers(10, size=2)
        texts.append(" and the ".join(WORDS[word] for word in [*topic, *opinion]))
        labels.append(["bad", "good"][label])
    return texts, labels


def write(path, **columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path
