"""The ensembles as defined, an instance at a time. Each returns predictions and events."""

from dataclasses import dataclass

import numpy as np

from rhosweep.data_gen.seeds import part_seed
from rhosweep.learners.nested import build_member
from tests.learners.twin import Adwin


@dataclass
class Expert:
    model: object
    weight: float

    def shares(self, x):
        return self.model.predict_proba(x[None])[0]

    def learn(self, x, y, weight=1):
        self.model.learn(x[None], np.array([y], np.int32), np.array([weight], float))


def new(settings, schema, weight=1):
    return Expert(build_member(settings.base, schema, 1), weight)


def vote(experts, x, classes):
    votes = [0] * classes
    for expert in experts:
        votes[expert.shares(x).argmax()] += expert.weight
    return int(np.argmax(votes))


def prune_and_normalise(experts, settings):
    if len(experts) > settings.max_experts:
        weakest = np.argmin([expert.weight for expert in experts[:-1]])
        del experts[weakest if settings.pruning == "weakest" else 0]
    total = sum(expert.weight for expert in experts)
    for expert in experts:
        expert.weight /= total


def dae(settings, schema, seed, features, labels):
    random = np.random.default_rng(part_seed(seed, "weights"))
    experts = [new(settings, schema) for _ in range(settings.experts)]
    detector, predictions, alarms = settings.detector.build(schema, 1), [], []
    for t, (x, y) in enumerate(zip(features, labels, strict=True)):
        predictions.append(vote(experts, x, len(schema.classes)))
        if t < settings.warm_up:
            for expert in experts:
                expert.learn(x, y, random.poisson(1))
            continue
        for expert in experts if settings.training == "continuous" else ():
            expert.learn(x, y)
        if alarm := detector.watch(x[None], labels[t : t + 1], np.array(predictions[-1:])):
            alarms.append(t)
            total = sum(expert.weight for expert in experts)
            for expert in experts:
                expert.weight *= settings.beta
            experts.append(new(settings, schema, settings.gamma * total))
            prune_and_normalise(experts, settings)
            count = min(max(alarm.recent, settings.min_replay), settings.max_replay)
            for expert in experts if settings.training == "at-drift" else experts[-1:]:
                for past in range(max(0, t + 1 - count), t + 1):
                    expert.learn(features[past], labels[past])
    return predictions, alarms


def aee(settings, schema, seed, features, labels):
    experts, predictions = [new(settings, schema)], []
    for x, y in zip(features, labels, strict=True):
        predictions.append(vote(experts, x, len(schema.classes)))
        total = sum(expert.weight for expert in experts)
        for expert in experts:
            expert.weight *= 1 if expert.shares(x).argmax() == y else settings.beta
        if predictions[-1] != y:
            experts.append(new(settings, schema, settings.gamma * total))
        prune_and_normalise(experts, settings)
        for expert in experts:
            expert.learn(x, y)
    return predictions, []


def awe(settings, schema, seed, features, labels):
    def fitted(rows):
        expert = new(settings, schema)
        for row in rows:
            expert.learn(features[row], labels[row])
        return expert

    def error(expert, row):
        return (1 - expert.shares(features[row])[labels[row]]) ** 2

    experts, predictions = [], []
    for t, x in enumerate(features):
        voters = experts[: settings.voters]
        weights = [max(expert.weight, 0) for expert in voters]
        weights = weights if any(weights) else [1] * len(voters)
        shares = sum(w * expert.shares(x) for w, expert in zip(weights, voters, strict=True))
        predictions.append(int(np.argmax(shares)))
        if (t + 1) % settings.block:
            continue
        block = range(t + 1 - settings.block, t + 1)
        priors = [np.mean(labels[block] == label) for label in range(len(schema.classes))]
        chance, errors = sum(p * (1 - p) ** 2 for p in priors), []
        for expert in experts:
            expert.weight = chance - np.mean([error(expert, row) for row in block])
        for fold in range(settings.folds):
            held = block[fold :: settings.folds]
            rest = fitted(row for row in block if row not in held)
            errors += [error(rest, row) for row in held]
        experts.insert(0, fitted(block))
        experts[0].weight = chance - np.mean(errors)
        experts = sorted(experts, key=lambda expert: -expert.weight)[: settings.kept]
    return predictions, []


def oza_adwin(settings, schema, seed, features, labels):
    random = np.random.default_rng(part_seed(seed, "weights"))
    models = [new(settings, schema) for _ in range(settings.models)]
    detectors, predictions, resets = [Adwin(settings.drift_delta) for _ in models], [], []
    for t, (x, y) in enumerate(zip(features, labels, strict=True)):
        predictions.append(int(sum(model.shares(x) for model in models).argmax()))
        rose = False
        for model, detector in zip(models, detectors, strict=True):
            model.learn(x, y, random.poisson(settings.lambda_value))
            rose |= detector.error_rose(int(model.shares(x).argmax() != y))
        if rose:
            worst = np.argmax([detector.mean() for detector in detectors])
            models[worst], detectors[worst] = new(settings, schema), Adwin(settings.drift_delta)
            resets.append(t)
    return predictions, resets
