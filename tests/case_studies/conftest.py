import importlib.util

import pytest

from tests.files.conftest import save  # noqa: F401
from tests.requirements import require


@pytest.fixture(scope="session")
def parser():
    """CI must run the real parser, so there its absence is a failure."""
    for name in ("spacy", "textblob", "en_core_web_sm"):
        reason = f"{name} is not installed: see docs/case-studies.md"
        require(importlib.util.find_spec(name), reason)
