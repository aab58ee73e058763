import pytest


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    """Write text or bytes to a new file, and return its path."""

    def write(content, name="data.arff"):
        path = tmp_path_factory.mktemp("file") / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
