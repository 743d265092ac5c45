"""What the options say about roles. Nothing that they settle is guessed."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

import numpy as np
from scipy import sparse

from mvbench.errors import InputError, unknown_name
from mvbench.readers.formats.contents import Contents
from mvbench.readers.formats.variables import Column, Table, Variable
from mvbench.readers.names import listing, suggests_ids
from mvbench.readers.options import NONE, TABLES_ONLY


def select(
    name: str, variables: Sequence[Variable], tables: Sequence[Table] = ()
) -> list[Variable]:
    """What an option names: a variable or column, all that one holds, a number or a pattern."""
    columns = {column: table for table in tables for column in table.columns}
    wanted = name.lower()

    def called(variable: Variable, fold: Callable[[str], str]) -> bool:
        holder = columns[variable].stem if isinstance(variable, Column) else ""
        known = variable.name, variable.own_name, f"{holder}:{variable.own_name}"
        inside = not holder and fold(variable.name).startswith((fold(name) + "{", fold(name) + "."))
        return inside or fold(name) in map(fold, known)

    found = (
        [v for v in [*variables, *columns] if called(v, str)]
        or [v for v in [*variables, *columns] if called(v, str.lower)]
        or [column for column, table in columns.items() if table.is_called(name)]
        or [v for v in variables if v.alone and v.name.lower() == wanted.rpartition(".")[0]]
        or [column for column in columns if name == str(column.number)]
        or [column for column in columns if fnmatchcase(column.own_name.lower(), wanted)]
    )
    if found:
        return found
    known = [v.name for v in variables] + [t.name for t in tables] + [c.own_name for c in columns]
    if len(str(error := unknown_name("variable or column", name, known))) < 300:
        raise error
    raise InputError(f"Unknown variable or column {name!r}. Choose from: {listing(known)}.")


def drop_ignored(contents: Contents) -> None:
    unread = {name.lower() for name in contents.left_out}
    for name in (name for name in contents.options.ignore if name.lower() not in unread):
        several = contents.tables[1:] or contents.variables
        tables = [table for table in contents.tables if several and table.is_called(name)]
        for item in tables or select(name, contents.variables, contents.tables):
            item.role = "ignore"
            contents.left_out[item.name] = "as asked"
    contents.tables = [table for table in contents.tables if table.role != "ignore"]
    contents.variables = [variable for variable in contents.variables if not variable.role]
    if pickled := next((v.name for v in contents.variables if v.value.dtype.hasobject), None):
        raise InputError(
            f"{pickled} is an object array, and unpickling it could run any code. Save each view "
            f"as a numeric array of its own and text with .astype(str), or give ignore={pickled}."
        )


def mark_asked(contents: Contents) -> None:
    """Give their roles to the variables and columns that the options name."""
    options = contents.options
    for name in (name for name in TABLES_ONLY if getattr(options, name) and not contents.tables):
        raise InputError(f"The option {name}= is for tables only. Leave it out.")
    _detach_columns(contents)
    asked = {"features": options.features, "mask": options.mask.removeprefix("~").split("+")}
    for role, names in (asked | {"id": options.id.split("+"), "labels": [options.labels]}).items():
        for name in (name for name in names if name not in ("", NONE)):
            if role == "features" and _is_part_of_array(name, contents):
                continue
            found = select(name, contents.variables, contents.tables)
            if role in ("labels", "mask"):
                found = [variable for variable in found if not _identifies(variable)] or found
            for variable in found:
                variable.role = role


def arrays_named(wanted: Sequence[str], contents: Contents) -> list[Variable]:
    """The bare arrays that ``views=`` names."""
    chosen = []
    for name in wanted:
        if not (found := [v for v in select(name, contents.variables) if v.is_numeric and v.shape]):
            raise InputError(f"{name} is not an array of numbers, so it cannot be a view.")
        if name == contents.options.labels == found[0].name:
            raise InputError(f"{name} cannot be both a view and the labels.")
        chosen += found
    return chosen


def _identifies(variable: Variable) -> bool:
    return isinstance(variable, Column) and (variable.is_unique or suggests_ids(variable.own_name))


def _is_part_of_array(text: str, contents: Contents) -> bool:
    name, _, number = text.rpartition(":")
    known = (x.lower() for v in contents.variables for x in (v.name, v.own_name))
    return number.isdecimal() and name.lower() in known


def _detach_columns(contents: Contents) -> None:
    """Make the column that ``labels=X:5`` or ``id=X:1`` names a variable of that name."""
    options, taken = contents.options, dict[Variable, list[int]]()
    axis = 0 if options.samples == "columns" else 1

    def part(matrix: Variable, kept: list[int]) -> np.ndarray:
        values = matrix.value if sparse.issparse(matrix.value) else matrix.dense()
        return values[:, kept] if axis else values[kept]

    for option, text in (("labels", options.labels), ("id", options.id)):
        name, _, number = text.rpartition(":")
        if _is_part_of_array(text, contents):
            matrix = select(name, contents.variables)[0]
            if len(matrix.shape) != 2 or not 1 <= int(number) <= matrix.shape[axis]:
                raise InputError(f"{option}={text} names no column of {matrix}.")
            taken.setdefault(matrix, []).append(int(number) - 1)
            contents.variables.append(Variable(text, part(matrix, [int(number) - 1])))
    for matrix, gone in taken.items():
        matrix.value = part(matrix, [i for i in range(matrix.shape[axis]) if i not in gone])
