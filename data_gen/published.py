"""The ten streams of Gomes et al. (2017), as the tables that a sweep file would give."""

from typing import Any

Table = dict[str, Any]

_ABRUPT = 50
_GRADUAL = 0.05


def _three_drifts(kind: str, parameter: str, values: list[int], width: float) -> Table:
    concepts = [{"kind": kind, parameter: value} for value in values]
    return {"kind": "drift", "concepts": concepts, "width": width, "like_moa": True}


_GOMES: dict[str, Table] = {
    "LED_a": _three_drifts("led", "swapped_features", [1, 3, 5, 7], _ABRUPT),
    "LED_g": _three_drifts("led", "swapped_features", [1, 3, 5, 7], _GRADUAL),
    "SEA_a": _three_drifts("sea", "function", [1, 2, 1, 4], _ABRUPT),
    "SEA_g": _three_drifts("sea", "function", [1, 2, 1, 4], _GRADUAL),
    "AGR_a": _three_drifts("agrawal", "function", [1, 2, 1, 4], _ABRUPT),
    "AGR_g": _three_drifts("agrawal", "function", [1, 2, 1, 4], _GRADUAL),
    "RTG": {"kind": "random-tree"},
    "RBF_m": {"kind": "rbf", "classes": 5, "speed": 0.0001},
    "RBF_f": {"kind": "rbf", "classes": 5, "speed": 0.001},
    "HYPER": {"kind": "hyperplane", "drifting_features": 10, "speed": 0.001},
}

# The short names are those of AlQabbany and Azmi (2021).
PUBLISHED: dict[str, Table] = {
    "LED": _GOMES["LED_g"],
    "SEA": _GOMES["SEA_g"],
    "AGR": _GOMES["AGR_a"],
    "RBF": _GOMES["RBF_m"],
    **_GOMES,
}
