"""Keeping files of one name, such as two ``data.npz``, on boards of their own."""

import os
from dataclasses import replace

from mvbench.planning.loading import load_with_identity
from mvbench.provenance.fingerprint import digest
from mvbench.selection.alterations import Alterations
from mvbench.selection.datasets import DatasetChoice
from mvbench.store.folder import Store
from mvbench.store.lineage import add_owners, read_owners


class Namesakes:
    """The first file of a name keeps it, also when edited. A later one gets its folder's too."""

    def __init__(self, store: Store) -> None:
        self._out = store.folder.parent
        self._owners = read_owners(self._out)
        #: The names that this command has given out → to which files.
        self._given: dict[str, str] = {}
        #: The names that have a board → the identities of its data.
        self._boards: dict[str, set[str]] = {}
        for boards in store.lineage.values():
            for label, identities in boards.items():
                sources = (store.datasets[x].source for x in identities if x in store.datasets)
                self._boards.setdefault(label, set()).update(sources)

    def placed(self, choice: DatasetChoice) -> DatasetChoice:
        if not choice.named_after:
            return choice
        place = digest([os.path.relpath(path, self._out.resolve()) for path in choice.named_after])
        longer = f"{choice.named_after[0].parent.name}/{choice.name}"
        names = [choice.name, longer, f"{longer} ({place[:6]})"]
        owned = [name for name in names if self._owners.get(name) == place]
        name = next(
            name
            for name in owned + names
            if self._given.get(name, place) == place
            and (name in (*owned, names[-1]) or self._is_free(name, choice))
        )
        self._given[name] = place
        return replace(choice, name=name, label=name + choice.label.removeprefix(choice.name))

    def remember(self) -> None:
        # A copy of a file shares its board, but does not take it over.
        new = {n: p for n, p in self._given.items() if not (n in self._owners and self._data(n))}
        add_owners(self._out, new)

    def _is_free(self, name: str, choice: DatasetChoice) -> bool:
        """Whether the name has no board, or one on this very data."""
        if not (known := self._data(name)):
            return True
        forms = (choice, replace(choice, alterations=Alterations()))
        return any(load_with_identity(form)[1] in known for form in forms)

    def _data(self, name: str) -> set[str]:
        boards = self._boards.items()
        return {x for label, data in boards for x in data if f"{label}[".startswith(f"{name}[")}
