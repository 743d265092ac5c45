"""The versions of what decides a run's labels and is no method's code."""

#: The harness's own part in a run's labels: the shuffle, the masks that go with it, and seeding.
#: Raise it with any change to those; ``tests/provenance/test_harness_version.py`` pins them.
HARNESS_VERSION = 1
#: The same for the parameters that every dataset takes. It is part of such data's identity.
ALTERATIONS_VERSION = "874be20ad4614e81"


def release_of(version: str) -> str:
    """``0.2`` of ``0.2.1``."""
    return ".".join(version.split(".")[:2])
