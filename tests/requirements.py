import os

import pytest


def require(found, reason):
    """Skip for want of a program, but fail in CI, which installs them all."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
