import importlib.util
import os

import pytest

from tests.files.conftest import save  # noqa: F401


@pytest.fixture(scope="session")
def parser():
    """CI must run the real parser, so there its absence is a failure."""
    for name in ("spacy", "textblob", "en_core_web_sm"):
        if importlib.util.find_spec(name) is None:
            reason = f"{name} is not installed: see docs/case-studies.md"
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
