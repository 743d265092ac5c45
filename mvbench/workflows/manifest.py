"""Saving how a user's files were read."""

from dataclasses import replace
from pathlib import Path

from mvbench.errors import InputError
from mvbench.planning.loading import content_hash
from mvbench.selection.alterations import Alterations
from mvbench.selection.datasets import DatasetChoice, UserFiles
from mvbench.selection.manifests import SUFFIX, manifest_text
from mvbench.store.outputs import OutputFile


def save_manifest(choice: DatasetChoice, path: Path, force: bool) -> None:
    source = choice.source
    if not isinstance(source, UserFiles) or choice.alterations != Alterations():
        raise InputError("--save takes your own files, with no options but those of reading.")
    if path.suffix.lower() != SUFFIX:
        raise InputError(f"--save takes a name that ends in {SUFFIX}, not {path.name}.")
    (file := OutputFile.at(path, "describe", force, choice.input_files)).check()
    reading = source.read()
    options = {**source.options, **reading.options}
    if content_hash(replace(source, options=options).load()) != content_hash(reading.data):
        raise InputError("The names in these files are too alike to be written as options.")
    file.write(manifest_text(path, source.paths, options, reading.data.notes))
