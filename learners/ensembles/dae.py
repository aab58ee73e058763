"""The drift-detection based adaptive ensemble. Kumar et al., PeerJ Computer Science 7, 2021."""

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.seeds import part_seed
from rhosweep.learners.detectors.detector import Alarm
from rhosweep.learners.detectors.newest import Newest
from rhosweep.learners.ensembles.ensemble import (
    Ensemble,
    choices_of,
    expert_to_prune,
    label_votes,
    normalised,
)
from rhosweep.learners.ensembles.settings import DaeSettings
from rhosweep.learners.learner import EventKind, Features, Labels, Member

_FEWEST_ROWS_AHEAD = 256


class Dae(Ensemble):
    def __init__(self, settings: DaeSettings, schema: Schema, seed: int) -> None:
        super().__init__(settings, schema, seed)
        self._settings = settings
        self.members = [self.new_member() for _ in range(settings.experts)]
        self.weights = normalised([1.0] * settings.experts)
        self._detector = settings.detector.build(schema, part_seed(seed, "detector"))
        self._newest = Newest(settings.max_replay)
        self._last_drift = 0

    def votes(self, features: Features) -> NDArray[np.float64]:
        return label_votes(choices_of(self.members, features), self.weights, self.classes)

    def widen(self, schema: Schema) -> None:
        super().widen(schema)
        self._detector.widen(schema)

    def advance(self, features: Features, labels: Labels) -> Labels:
        if (left := self._settings.warm_up - self.seen) > 0:
            return self._warm_up(features[:left], labels[:left])
        # Each drift means voting again on the rest, so look no further ahead than they are apart.
        ahead = max(_FEWEST_ROWS_AHEAD, self.seen - self._last_drift)
        features, labels = features[:ahead], labels[:ahead]
        predictions = np.empty(len(labels), np.int32)
        choices, start = self._choices(self.members, features, labels), 0
        while True:
            predictions[start:] = vote = self._vote(choices)
            alarm = self._detector.watch(features, labels, vote)
            if alarm is None:
                self._newest.extend(features, labels)
                return predictions
            read = alarm.row + 1
            self._newest.extend(features[:read], labels[:read])
            features, labels, start = features[read:], labels[read:], start + read
            pruned = self._adapt(alarm, start - 1)
            if not len(labels) or self._settings.training == "at-drift":
                return predictions[:start]
            kept = [at for at in range(len(choices)) if at != pruned]
            newcomers = self._choices(self.members[-1:], features, labels)
            choices = np.concatenate([choices[kept, read:], newcomers])

    def _warm_up(self, features: Features, labels: Labels) -> Labels:
        """Experts that learnt the same would be the same, so each has its own weights."""
        draws = self.random.poisson(1, (len(labels), len(self.members))).astype(np.float64)
        choices = [
            expert.vote_then_learn(features, labels, weights).argmax(axis=1)
            for expert, weights in zip(self.members, draws.T, strict=True)
        ]
        self._newest.extend(features, labels)
        return self._vote(np.array(choices))

    def _choices(self, experts: list[Member], features: Features, labels: Labels) -> Labels:
        learning = self._settings.training == "continuous"
        return choices_of(experts, features, labels if learning else None)

    def _vote(self, choices: Labels) -> Labels:
        return label_votes(choices, self.weights, self.classes).argmax(axis=1).astype(np.int32)

    def _adapt(self, alarm: Alarm, row: int) -> int | None:
        """Add an expert. Return the place of the one that was pruned for it, if any."""
        settings, pruned, retired = self._settings, None, None
        self.record(row, EventKind.ALARM)
        self._last_drift = self.seen + row
        if len(self.members) == settings.max_experts:
            pruned = expert_to_prune(self.weights, settings.pruning)
            retired = self.members.pop(pruned)
            del self.weights[pruned]
        self.members.append(self.new_member(retired))
        # The weights had a sum of 1.
        self.weights = normalised([*(w * settings.beta for w in self.weights), settings.gamma])
        recent = slice(-max(alarm.recent, settings.min_replay), None)
        for expert in self.members if settings.training == "at-drift" else self.members[-1:]:
            expert.learn(self._newest.features[recent], self._newest.labels[recent])
        return pruned

    def counters(self) -> dict[str, int]:
        counters = super().counters() | {"alarms": self._detector.counters()["alarms"]}
        counters["model_bytes"] += self._newest.features.nbytes
        return counters
