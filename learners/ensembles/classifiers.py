"""The ensembles and single models as river classifiers. `docs/ensembles.md` has their keys."""

from rhosweep.learners.named_features import NoFeatures
from rhosweep.learners.river_style import RiverStyle


class DAE(RiverStyle):
    """The drift-detection based adaptive ensemble of Kumar et al. (2021).

    >>> model = DAE(seed=1, base="naive-bayes", detector={"kind": "lfr", "drift_level": 1e-4})
    >>> for step in range(1000):
    ...     model.learn_one({"hour": step % 24}, (step % 24 < 12) == (step < 500))
    >>> model.predict_one({"hour": 20})
    True
    """

    kind = "dae"


class AEE(RiverStyle):
    """The additive experts of Kolter and Maloof (2005)."""

    kind = "aee"


class AWE(RiverStyle):
    """The accuracy-weighted ensemble of Wang et al. (2003)."""

    kind = "awe"


class OzaBagADWIN(RiverStyle):
    """Online bagging that resets its worst member when an error rises. Bifet et al. (2009)."""

    kind = "oza-adwin"


class BlockEnsemble(RiverStyle):
    """The online and block ensemble of Deshpande and Rao (2018)."""

    kind = "block-ensemble"


class HoeffdingTree(RiverStyle):
    """One Hoeffding tree (Domingos and Hulten 2000), on the forest's kernels."""

    kind = "hoeffding-tree"


class NaiveBayes(RiverStyle):
    """Gaussian on numbers and Laplace's rule on levels, or multinomial with `word_columns`."""

    kind = "naive-bayes"


class KNN(RiverStyle):
    """Exact nearest neighbours among the latest instances."""

    kind = "knn"


class Majority(RiverStyle):
    """The label seen most often so far."""

    kind = "majority"
    _reader = NoFeatures


class NoChange(RiverStyle):
    """The label of the instance before."""

    kind = "no-change"
    _reader = NoFeatures
