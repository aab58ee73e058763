"""Seeds that are unrelated however close the numbers they come from."""

import hashlib


def part_seed(seed: int, part: int | str) -> int:
    """The seed of one part of a stream whose seed is `seed`."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{part}".encode()).digest()[:8]) >> 1


def java_seed(seed: int) -> int:
    """What MOA must be given to make the instances of `seed`.

    Java's generator starts almost alike from small seeds, so all but MOA's default are hashed.
    """
    return 1 if seed == 1 else part_seed(seed, "java") % 2**31
