"""Numbers, lists and scopes as they are printed."""

import math
from collections.abc import Collection

from mvbench.settings import COMPLETE, PROFILES, TRACKS


def percent(fraction: float) -> str:
    return "–" if math.isnan(fraction) else f"{100 * fraction:z.1f}"


def span(least: int, most: int) -> str:
    return str(least) if least == most else f"{least}–{most}"


def duration(seconds: float) -> str:
    if math.isnan(seconds):
        return "–"
    if seconds >= 120:
        return f"{seconds / 60:.1f} min"
    return f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.0f} s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def seed_span(counts: Collection[int]) -> str:
    """As in "3–5 seeds"."""
    return f"{span(min(counts), max(counts))} seed{'s' * (max(counts) > 1)}"


def scope_of(profile: str, track: str) -> str:
    return f"{profile} profile" + f", {track} track" * (track != COMPLETE.track)


def caption_of(profile: str, track: str = COMPLETE.track) -> str:
    own = PROFILES[profile].caption if profile in PROFILES else ""
    return f"{own} {TRACKS.get(track, '')}".strip()
