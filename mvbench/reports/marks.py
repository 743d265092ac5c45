"""The signs that qualify a score. They go wherever the score goes, with their legend."""

from collections.abc import Iterable
from functools import cache

from mvbench.evaluation.marks import Mark, Marks, pool

SIGNS: dict[Mark, tuple[str, str]] = {
    "shortened": ("†", "shortened: less than the published size or schedule"),
    "developed": ("‡", "its defaults were developed on this dataset"),
    "tuned": ("§", "it has settings for this dataset"),
    "tuned here": ("#", "its setting was tuned on this dataset; for a test dataset, on any such"),
    "split": ("¶", "more clusters than classes, which flatters NMI and purity"),
    "filled": ("~", "it cannot take a mask, and got the removed views filled with their means"),
    "unweighted": (
        "?",
        "in release 0.2 that filling cost it the tf-idf of text views, so it scores too low on "
        "text: part of our own method's lead on this track is that fault",
    ),
    "few seeds": ("*", "fewer seeds than the profile calls for"),
    "published": ("°", "a published row, not run in this folder"),
    "imported": ("^", "imported: predictions made elsewhere, by rules that mvbench cannot check"),
    "outdated": ("!", "made by another version of the method's code, or another tuned setting"),
}
#: They say where a row is from, and stay with its name even where the others would be clutter.
OF_ORIGIN: Marks = frozenset(["published", "imported", "outdated"])


@cache
def signs(marks: Marks) -> str:
    return "".join(sign for mark, (sign, _) in SIGNS.items() if mark in marks)


def marked(text: str, marks: Marks) -> str:
    return f"{text} {signs(marks)}" if marks else text


def beside_seeds(marks: Marks) -> Marks:
    """The marks for a table that has the number of seeds."""
    return marks - {"few seeds"}


def legend(marks: Iterable[Marks]) -> list[str]:
    used = pool(marks)
    return [f"{sign} {meaning}" for mark, (sign, meaning) in SIGNS.items() if mark in used]


def pooled_legend(marks: Iterable[Marks]) -> list[str]:
    """For figures that are over several datasets."""
    lines = legend(marks)
    return ["A mark holds for at least one of the datasets.", *lines] if lines else []
