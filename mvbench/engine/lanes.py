"""What keeps fits apart while they take turns in one process."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch


class Lane:
    """A fit's own random numbers and, on a card, its own stream."""

    def __init__(self, device: torch.device, seed: int) -> None:
        self._host = torch.Generator().manual_seed(seed)
        self._stream = torch.cuda.Stream(device) if device.type == "cuda" else None
        if self._stream:
            self._stream.wait_stream(torch.cuda.current_stream(device))
            self._card = torch.Generator(device).manual_seed(seed)

    @contextmanager
    def entered(self) -> Iterator[None]:
        """The caller's generators and stream come back after the block."""
        host = torch.default_generator
        with ExitStack() as undo:
            undo.callback(host.set_state, host.get_state())
            host.set_state(self._host.get_state())
            if self._stream:
                undo.enter_context(torch.cuda.stream(self._stream))
                # A graph keeps reading the generator's state that it was captured with. Copying
                # values into one shared state would let the fits' replays race for it.
                card = default_generator(self._stream.device)
                undo.callback(card.graphsafe_set_state, card.graphsafe_get_state())
                card.graphsafe_set_state(self._card)
            yield
            self._host.set_state(host.get_state())


def default_generator(device: torch.device) -> torch.Generator:
    """The one that dropout draws from."""
    on_card = device.type == "cuda"
    return torch.cuda.default_generators[device.index] if on_card else torch.default_generator
