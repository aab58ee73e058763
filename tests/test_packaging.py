"""An editable install finds every file, so no other test notices one that a wheel would lack."""

import configparser
import os
from pathlib import Path

import rhosweep

ROOT = Path(__file__).parents[1]


def test_every_file_of_the_package_is_a_module_or_package_data():
    config = configparser.ConfigParser()
    config.read(ROOT / "setup.cfg")
    patterns = config["options.package_data"]
    present, shipped = set(), set()
    for name, folders, files in os.walk(ROOT / "rhosweep", followlinks=True):
        folder = Path(name)
        folders[:] = [one for one in folders if not one.startswith((".", "__pycache__"))]
        present |= {folder / file for file in files if not file.startswith(".")}
        if "__init__.py" in files:
            own = patterns.get(".".join(folder.relative_to(ROOT).parts), "*.py")
            for pattern in f"*.py, {patterns['*']}, {own}".split(","):
                shipped.update(folder.glob(pattern.strip()))
    assert ROOT / "rhosweep/sweep/paper.toml" in present
    assert present - shipped == set()


def test_every_public_name_can_be_imported():
    assert {"run", "InputError", "AdaptiveRandomForest"} <= set(dir(rhosweep))
    for name in rhosweep.__all__:
        assert getattr(rhosweep, name).__name__ == name
