"""A slow, obvious Adaptive Random Forest in float64, to hold the kernels against.

It shares nothing with them but the seeds and the order in which random numbers are drawn.
"""

import math
from collections import Counter
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np
from scipy.stats import poisson

STEP = 0x9E3779B97F4A7C15


def uniform(state):
    """SplitMix64's output for `state`, in [0, 1)."""
    state %= 2**64
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    state = (state ^ state >> 27) * 0x94D049BB133111EB % 2**64
    return ((state ^ state >> 31) >> 11) / 2**53


def log(number):
    return math.log(number) if number else -math.inf


class Adwin:
    """Buckets are [size, errors], oldest first."""

    def __init__(self, delta):
        self.delta, self.buckets, self.inputs = delta, [], 0

    def mean(self):
        width = sum(size for size, _ in self.buckets)
        return sum(errors for _, errors in self.buckets) / width if width else 0

    def error_rose(self, error):
        before = self.mean()
        self.buckets.append([1, error])
        size = 1
        while len(row := [i for i, bucket in enumerate(self.buckets) if bucket[0] == size]) > 5:
            size *= 2
            self.buckets[row[0]] = [size, self.buckets[row[0]][1] + self.buckets.pop(row[1])[1]]
        self.inputs += 1
        shrank = False
        while self.inputs % 32 == 0 and self.has_cut():
            del self.buckets[0]
            shrank = True
        return shrank and self.mean() > before

    def has_cut(self):
        width, errors = map(sum, zip(*self.buckets, strict=True))
        variance = errors / width * (1 - errors / width)
        older = older_errors = 0
        for size, bucket_errors in self.buckets:
            older, older_errors = older + size, older_errors + bucket_errors
            newer = width - older
            if min(older, newer) >= 7:
                d = math.log(2 * math.log(width) / self.delta)
                h = 1 / (older - 4) + 1 / (newer - 4)
                gap = abs(older_errors / older - (errors - older_errors) / newer)
                if gap > math.sqrt(2 * h * variance * d) + 2 / 3 * h * d:
                    return True
        return False


class Gaussians:
    """Keeps every value and weight of each class."""

    def __init__(self, classes):
        self.seen = [[] for _ in range(classes)]
        self.fitted = [None] * classes

    def observe(self, value, label, weight):
        self.seen[label].append((value, weight))
        values, weights = np.array(self.seen[label]).T
        total, low, high = weights.sum(), values.min(), values.max()
        mean = low if low == high else values @ weights / total
        sigma = math.sqrt((values - mean) ** 2 @ weights / (total - 1)) if total > 1 else 0
        self.fitted[label] = (total, mean, sigma, low, high)

    def log_likelihood(self, value, label):
        if not self.fitted[label]:
            return -math.inf if any(self.fitted) else 0
        _, mean, sigma, _, _ = self.fitted[label]
        if sigma == 0:
            return log(value == mean)
        return -(((value - mean) / sigma) ** 2) / 2 - log(sigma * math.sqrt(math.tau))

    def offers(self, settings):
        fitted = [fit for fit in self.fitted if fit]
        low, high = min((f[3] for f in fitted), default=0), max((f[4] for f in fitted), default=0)
        totals = np.array([fit[0] if fit else 0 for fit in self.fitted])
        for step in range(1, settings.thresholds + 1) if low < high else ():
            threshold = low + step * (high - low) / (settings.thresholds + 1)
            left = np.array([self.below(fit, threshold) if fit else 0 for fit in self.fitted])
            yield ("threshold", threshold), [left, totals - left]

    @staticmethod
    def below(fit, threshold):
        total, mean, sigma, low, high = fit
        if threshold < low or threshold >= high:
            return total * (threshold >= high)
        return total * NormalDist(mean, sigma).cdf(threshold)


class Counts:
    def __init__(self, classes):
        self.seen = [Counter() for _ in range(classes)]

    def observe(self, value, label, weight):
        self.seen[label][int(value)] += weight

    def log_likelihood(self, value, label):
        counts = self.seen[label]
        return log((counts[value] + 1) / (counts.total() + max(counts) + 1) if counts else 0)

    def offers(self, settings):
        levels = sorted(set().union(*self.seen))
        if not levels:
            return
        rows = [np.array([c[level] for c in self.seen], float) for level in range(levels[-1] + 1)]
        if settings.nominal_splits == "multiway":
            yield ("multiway", None), rows
        for level in levels:
            yield ("level", level), [rows[level], sum(rows) - rows[level]]


def entropy(counts):
    shares = counts[counts > 0] / counts.sum()
    return -(shares * np.log2(shares)).sum()


def merit(counts, branches, settings):
    weights = np.array([branch.sum() for branch in branches])
    if (weights > settings.min_branch_share * weights.sum()).sum() < 2:
        return -math.inf
    after = sum(b.sum() * entropy(b) for b in branches if b.sum()) / weights.sum()
    # Rounded, so that merits that are equal on paper tie.
    return entropy(counts) - round(after, 9)


@dataclass
class Node:
    counts: np.ndarray
    depth: int = 0
    observers: dict | None = None
    majority_right: float = 0
    bayes_right: float = 0
    gained: float = 0
    test: tuple | None = None
    children: dict = field(default_factory=dict)
    if_missing: int | None = None

    def branch(self, x):
        feature, kind, value = self.test
        if math.isnan(x[feature]):
            return self.if_missing
        if kind == "multiway":
            return int(x[feature])
        return int(x[feature] > value if kind == "threshold" else x[feature] != value)

    def bayes(self, x):
        logs = np.array([log(count) for count in self.counts])
        for feature, observer in (self.observers or {}).items():
            if not math.isnan(x[feature]):
                logs += [observer.log_likelihood(x[feature], c) for c in range(len(logs))]
        return np.exp(logs - logs.max() if logs.max() > -math.inf else logs)


class Tree:
    def __init__(self, settings, nominal, classes, random):
        self.settings, self.nominal, self.classes, self.random = settings, nominal, classes, random
        self.clear()

    def clear(self):
        self.root = Node(np.zeros(self.classes))

    def sort(self, x):
        node = self.root
        while node.test and node.branch(x) in node.children:
            node = node.children[node.branch(x)]
        return node

    def scores(self, x):
        node, rule = self.sort(x), self.settings.leaf_prediction
        outvoted = rule == "adaptive" and node.majority_right > node.bayes_right
        return node.counts if node.test or rule == "majority" or outvoted else node.bayes(x)

    def learn(self, x, label, weight):
        leaf = self.sort(x)
        if leaf.test:
            if leaf.branch(x) is None:
                return
            empty = Node(np.zeros(self.classes), leaf.depth + 1)
            leaf = leaf.children.setdefault(leaf.branch(x), empty)
        leaf.majority_right += weight * (leaf.counts.argmax() == label)
        leaf.bayes_right += weight * (leaf.bayes(x).argmax() == label)
        leaf.counts[label] += weight
        leaf.observers = leaf.observers or self.draw_observers()
        for feature, observer in leaf.observers.items():
            if not math.isnan(x[feature]):
                observer.observe(x[feature], label, weight)
        leaf.gained += weight
        if leaf.gained >= self.settings.grace_period:
            leaf.gained = 0
            if np.count_nonzero(leaf.counts) > 1 and leaf.depth != self.settings.max_depth:
                self.try_split(leaf)

    def draw_observers(self):
        features, observers = len(self.nominal), {}
        for feature, nominal in enumerate(self.nominal):
            self.random += STEP
            wanted = self.settings.subspace_size(features) - len(observers)
            if uniform(self.random) * (features - feature) < wanted:
                observers[feature] = (Counts if nominal else Gaussians)(self.classes)
        return observers

    def try_split(self, leaf):
        candidates = []
        for feature, observer in leaf.observers.items():
            offers = [
                (merit(leaf.counts, branches, self.settings), feature, test, branches)
                for test, branches in observer.offers(self.settings)
            ]
            if offers:
                candidates.append(max(offers, key=lambda offer: offer[0]))
        if not candidates:
            leaf.observers, leaf.majority_right, leaf.bayes_right = None, 0, 0
            return
        candidates.sort(key=lambda offer: offer[:2])
        best, feature, test, branches = candidates[-1]
        second = candidates[-2][0] if len(candidates) > 1 else -math.inf
        spread = math.log2(max(2, np.flatnonzero(leaf.counts)[-1] + 1))
        bound = spread * math.sqrt(-math.log(self.settings.split_delta) / (2 * leaf.counts.sum()))
        if (best > -math.inf and best - second > bound) or bound < self.settings.tie_threshold:
            leaf.test = (feature, *test)
            leaf.children = {i: Node(b * 1.0, leaf.depth + 1) for i, b in enumerate(branches)}
            if self.settings.missing_at_split == "busiest":
                leaf.if_missing = int(np.argmax([branch.sum() for branch in branches]))


class Member:
    def __init__(self, settings, nominal, classes, seeds):
        self.settings, self.seed = settings, int(seeds["seed"])
        self.tree, self.background = (
            Tree(settings, nominal, classes, int(random)) for random in seeds["trees"]["random"]
        )
        self.has_background, self.seen, self.correct = False, 0, 0
        self.warning, self.drift = Adwin(settings.warning_delta), Adwin(settings.drift_delta)

    def vote(self, x):
        scores = self.tree.scores(x)
        weighted = self.settings.weighted_vote and self.correct
        strength = 100 * self.correct / self.seen if weighted else 1
        return scores / scores.sum() * strength if scores.sum() else scores

    def learn(self, x, label, weight):
        """Yields the kinds of event: 0 for a warning, 1 for a replacement."""
        self.seen += 1
        self.correct += self.tree.scores(x).argmax() == label
        if weight == 0:
            return
        self.tree.learn(x, label, weight)
        if self.has_background:
            self.background.learn(x, label, 1)
        if not self.settings.drift_detection:
            return
        error = int(self.tree.scores(x).argmax() != label)
        if self.settings.background_trees and self.warning.error_rose(error):
            self.background.clear()
            self.has_background, self.warning = True, Adwin(self.warning.delta)
            yield 0
        if self.drift.error_rose(error):
            self.tree.clear()
            if self.has_background:
                self.tree, self.background = self.background, self.tree
                self.has_background, self.warning = False, Adwin(self.warning.delta)
            self.drift, self.seen, self.correct = Adwin(self.drift.delta), 0, 0
            yield 1


def run(settings, nominal, classes, seeds, features, labels):
    """Test then train. Returns the votes, and the events as (index, kind, member)."""
    votes, events = np.zeros((len(labels), classes)), []
    for number, member_seeds in enumerate(seeds):
        member = Member(settings, nominal, classes, member_seeds)
        draws = [uniform(member.seed + index * STEP) for index in range(len(labels))]
        weights = poisson.ppf(draws, settings.lambda_value)
        for index, (x, label) in enumerate(zip(features.tolist(), labels, strict=True)):
            votes[index] += member.vote(x)
            events += [(index, kind, number) for kind in member.learn(x, label, weights[index])]
    return votes, sorted(events)
