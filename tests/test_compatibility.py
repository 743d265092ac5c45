"""A program that was written against a release still finds all that it calls."""

from pathlib import Path

from tests.support.public_surface import surface


def test_every_released_name_argument_and_flag_is_still_there():
    present, lost = surface(), []
    for line in Path(__file__).with_name("released.txt").read_text().splitlines():
        name, _, arguments = line.partition(":")
        by_position, by_name = (part.split() for part in arguments.split("*"))
        now = present.get(name)
        if now is None or now[: len(by_position)] != by_position or not set(by_name) <= set(now):
            lost.append(line)
    assert lost == []
