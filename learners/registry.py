"""The kinds of learner that a sweep file can name."""

from collections.abc import Mapping
from typing import Any

from rhosweep.data_gen.named_classes import settings_of
from rhosweep.learners.detectors.registry import KINDS as DETECTORS
from rhosweep.learners.learner import LearnerSettings
from rhosweep.learners.peers.named_model import NamedModelSettings

KINDS = {
    "arf": "rhosweep.learners.forest.settings:ForestSettings",
    "aee": "rhosweep.learners.ensembles.settings:AeeSettings",
    "awe": "rhosweep.learners.ensembles.settings:AweSettings",
    "block-ensemble": "rhosweep.learners.ensembles.settings:BlockEnsembleSettings",
    "dae": "rhosweep.learners.ensembles.settings:DaeSettings",
    "oza-adwin": "rhosweep.learners.ensembles.settings:OzaAdwinSettings",
    "hoeffding-tree": "rhosweep.learners.members.settings:HoeffdingTreeSettings",
    "knn": "rhosweep.learners.members.settings:NeighboursSettings",
    "naive-bayes": "rhosweep.learners.members.settings:NaiveBayesSettings",
    "majority": "rhosweep.learners.baselines:MajoritySettings",
    "no-change": "rhosweep.learners.baselines:NoChangeSettings",
    "moa-arf": "rhosweep.learners.peers.forest_settings:MoaForestSettings",
    "river-arf": "rhosweep.learners.peers.forest_settings:RiverForestSettings",
    **dict.fromkeys(
        ["with-detector", *DETECTORS],
        "rhosweep.learners.detectors.wrapper_settings:WithDetectorSettings",
    ),
}


def settings_class(kind: str) -> type[LearnerSettings]:
    """The class that holds the parameters of `kind`.

    Besides `KINDS`, that may be `river:tree.HoeffdingTreeClassifier`, or `my.module:Name` for a
    subclass of `LearnerSettings` or a model with river's interface.
    """
    return settings_of("learner", kind, KINDS, LearnerSettings, NamedModelSettings)


def parse_learner(table: Mapping[str, Any]) -> LearnerSettings:
    """Validate one setting of a learner: a table with `kind` and no axes left."""
    return settings_class(str(table.get("kind", "arf"))).parse(table)
