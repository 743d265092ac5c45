"""The one rule for what a command writes: it replaces or deletes only what it wrote itself.

Each write leaves a receipt in ``.mvbench/`` beside the files, with their names and hashes. Receipts
are named by their content, so they survive a move, a clone and a merge of folders, and need no
lock.
"""

import glob
import hashlib
import io
import json
import os
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Self, TypeAlias

from mvbench.errors import InputError
from mvbench.store.files import move_into_place, write_atomically, writing

RECEIPTS = ".mvbench"

#: A path is a finished draft, which is moved into place.
Content: TypeAlias = str | bytes | Path


@dataclass(frozen=True)
class Output:
    """The files that one command keeps in a folder. Their names are paths from that folder."""

    folder: Path
    #: What another owner wrote is as foreign as the user's own files.
    owner: str
    force: bool = False
    #: Never replaced, even by force.
    inputs: Collection[Path] = ()
    remedy: str = "Give another name, or replace it with --force."
    #: Where there is no receipt: from the names to be written, those that are known by their look.
    inherited: Callable[[Collection[str]], Iterable[str]] = lambda _: ()

    def check(self, *names: str) -> None:
        """Refuse what is in the way of these files or of the earlier ones. Call it before work."""
        with writing(self.folder):
            listed = self._listed(names)
            self._check_folders([*names, f"{RECEIPTS}/"])
            for name in sorted({*names, *listed}):
                try:
                    self._check(name, listed)
                except InputError:
                    # Another command may have written it, and a new receipt, meanwhile.
                    self._check(name, listed := self._listed(names))

    def write(self, files: Mapping[str, Content], *, clear: bool = True, note: str = "") -> None:
        """Write all or none. With ``clear``, delete the earlier files that are not among them."""
        with writing(self.folder):
            receipts, listed = list(self._receipts()), self._listed(files)
            found = {name: _hash_at(self.folder / name) for name in {*listed, *files}}
            ours = {name: found[name] for name in listed if found[name] in listed[name]}
            hashes = {name: _hash(content) for name, content in files.items()}
            receipt = self._receipt(hashes if clear else ours | hashes, note)
            # Receipts come first, so that a kill leaves no file without one.
            changes = self._receipt(ours, "") if ours and not receipts else {}
            receipts += [self.folder / name for name in changes]
            changes |= receipt | {x: files[x] for x in files if found[x] != hashes[x]}
            self._check_folders(changes)
            for name, content in changes.items():
                self._check(name, listed if name in files else {name: {_hash(content)}})
            for name, content in changes.items():
                _put(self.folder / name, content)
            for name in ours.keys() - files if clear else ():
                (self.folder / name).unlink(missing_ok=True)
            for file in set(receipts) - {self.folder / name for name in receipt}:
                file.unlink(missing_ok=True)

    def is_known(self) -> bool:
        return any(self._receipts())

    def _receipts(self) -> Iterator[Path]:
        for file in (self.folder / RECEIPTS).glob(f"{self.owner}-*.json"):
            if file.stem == f"{self.owner}-{_hash_at(file)}":
                yield file

    def _receipt(self, hashes: Mapping[str, str], note: str) -> dict[str, Content]:
        text = json.dumps({"files": hashes, "note": note}, indent=0, sort_keys=True) + "\n"
        return {f"{RECEIPTS}/{self.owner}-{_hash(text)}.json": text}

    def _listed(self, names: Collection[str]) -> dict[str, set[str]]:
        """The hashes that each earlier file may have."""
        if not (receipts := list(self._receipts())):
            return {name: {_hash(self.folder / name)} for name in self.inherited(names)}
        listed: dict[str, set[str]] = {}
        for file in receipts:
            # Another command may have just replaced it.
            with suppress(FileNotFoundError, ValueError, RecursionError):
                for name, known in json.loads(file.read_bytes())["files"].items():
                    if not Path(name).anchor and ".." not in Path(name).parts:
                        listed.setdefault(name, set()).add(known)
        return listed

    def _check_folders(self, names: Iterable[str]) -> None:
        for folder in {self.folder / name.rpartition("/")[0] for name in names}:
            nearest = next(x for x in (folder, *folder.absolute().parents) if os.path.lexists(x))
            if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
                raise InputError(f"Nothing was written, since {nearest} is no folder to write in.")

    def _check(self, name: str, listed: Mapping[str, Collection[str]]) -> None:
        path = self.folder / name
        if path.exists() and any(x.exists() and path.samefile(x) for x in self.inputs):
            raise InputError(f"{path} is one of the inputs. Write to another file.")
        if path.exists() and not (path.is_file() or path.is_symlink()):
            kind = "a folder" if path.is_dir() else "no ordinary file"
            raise InputError(f"{path} is {kind}, and a file is to be written there.")
        # An empty file, as mktemp makes one, holds nothing to lose.
        harmless = {_hash(""), *listed.get(name, ())}
        if os.path.lexists(path) and not self.force and _hash_at(path) not in harmless:
            why = "has changed since mvbench wrote it" if name in listed else "is not mvbench's"
            raise InputError(f"{path} {why}, and would be replaced. {self.remedy}")


@dataclass(frozen=True)
class OutputFile:
    """One file that the user named, as with ``-o``."""

    output: Output
    name: str

    @classmethod
    def at(
        cls,
        path: str | Path,
        command: str,
        force: bool = False,
        inputs: Collection[Path] = (),
        remedy: str = Output.remedy,
    ) -> Self:
        """A link stays, and stands for the file that it leads to."""
        path = Path(path).expanduser()
        path = Path(os.path.realpath(path)) if os.path.islink(path) else path  # noqa: PTH114
        owner = f"{command}-{_hash(os.fsencode(path.name))[:12]}"
        return cls(Output(path.parent, owner, force, inputs, remedy), path.name)

    def check(self) -> None:
        self.output.check(self.name)

    def write(self, content: str | bytes | Callable[[Path], object], note: str = "") -> None:
        """A function writes a file, or a folder of files, at the path that it is given."""
        if not callable(content):
            return self.output.write({self.name: content}, note=note)
        with writing(self.output.folder / self.name):
            self.output.folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".", dir=self.output.folder) as scratch:
                content(draft := Path(scratch, self.name))
                drafts = sorted(draft.iterdir()) if draft.is_dir() else [draft]
                files = {x.relative_to(scratch).as_posix(): x for x in drafts}
                return self.output.write(files, note=note)


def is_noted(folders: Iterable[Path], command: str, note: str) -> bool:
    """Whether the command left this note in one of the folders, or one level below."""
    patterns = [f"{below}{RECEIPTS}/{command}-*.json" for below in ("", "*/")]
    for folder, pattern in product(folders, patterns):
        for file in glob.iglob(pattern, root_dir=folder):  # noqa: PTH207 (Path.glob can raise)
            with suppress(OSError):
                if json.dumps(note).encode() in (folder / file).read_bytes():
                    return True
    return False


def _put(path: Path, content: Content) -> None:
    if isinstance(content, Path):
        path.parent.mkdir(exist_ok=True)
        move_into_place(content, path)
    else:
        write_atomically(path, content)


def _hash_at(path: Path) -> str:
    """Empty where there is no ordinary file: mvbench writes no links."""
    with suppress(FileNotFoundError):
        if path.is_file() and not path.is_symlink():
            return _hash(path)
    return ""


def _hash(content: Content) -> str:
    """The ends of lines do not count, since git may change them."""
    content, found = content.encode() if isinstance(content, str) else content, hashlib.sha256()
    with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as stream:
        while block := stream.read(2**20):
            found.update((block + stream.read(block.endswith(b"\r"))).replace(b"\r\n", b"\n"))
    return found.hexdigest()[:32]
