"""The errors that reach a user as a line or two, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class MvbenchError(Exception):
    """An error whose message names the cause and the remedy."""

    exit_status = 1


class InputError(MvbenchError, ValueError):
    """Bad usage or bad input."""

    exit_status = 2


class UnavailableError(MvbenchError):
    """A dataset's raw files cannot be had."""


class MissingExtraError(UnavailableError):
    """A dataset's files need a package that is not installed, so fetching them would not help."""


class UnsupportedError(MvbenchError, ValueError):
    """Raised in ``fit`` when a method cannot take the data; the run is recorded as skipped."""


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    by_lower = {choice.lower(): choice for choice in known}
    nearest = get_close_matches(str(name).lower(), by_lower, n=1, cutoff=0.5)
    if nearest:
        return InputError(f"Unknown {kind} {name!r}. Did you mean {by_lower[nearest[0]]!r}?")
    choices = ", ".join(sorted(by_lower.values()))
    hint = f"Choose from: {choices}." if choices else "There are none."
    return InputError(f"Unknown {kind} {name!r}. {hint}")


def one_line(error: BaseException) -> str:
    """The cause of an error, short enough for a table."""
    text = " ".join(str(error).split())
    if not isinstance(error, MvbenchError):
        text = f"{type(error).__name__}: {text}".removesuffix(": ")
    return text if len(text) <= 600 else text[:599] + "…"


class CaptureError(MvbenchError):
    """A CUDA graph could not be captured, and the process can no longer use its GPU."""
