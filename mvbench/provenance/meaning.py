"""What a Python file does, apart from its comments, docstrings, annotations and layout.

``ast.dump`` and ``ast.unparse`` change between versions of Python, so the tree is written out here.
"""

import ast
import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

_IGNORED_FIELDS = {"annotation", "returns", "type_params", "type_comment", "ctx"}
#: In classes with such a base, as in decorated ones, an annotation declares a field.
_RECORD_BASES = {"NamedTuple", "BaseModel", "TypedDict", "Struct"}
_FIELD_MARKERS = {"ClassVar", "InitVar", "KW_ONLY"}
#: From this size on, as with weights, a file is not hashed again for each run that read it.
_LARGE_BYTES = 10**7
_IMPORTERS = {"import_module", "__import__"}
_REFERRING = {ast.Name, ast.Attribute, ast.Call, ast.Import, ast.ImportFrom}


@dataclass(frozen=True)
class Import:
    #: The number of leading dots.
    level: int
    name: str


@dataclass(frozen=True)
class Statement:
    """One statement at the top of a file."""

    #: A hash of what it does; empty if it only serves annotations.
    meaning: str
    #: The name of the class that it defines, if any.
    defines: str
    is_hook: bool
    #: Every name and attribute that it uses.
    names: frozenset[str]
    #: Every module that it may import, and some more.
    imports: frozenset[Import]

    @property
    def imports_by_name(self) -> bool:
        """Whether it may import a module whose name is only known when it runs."""
        return not self.names.isdisjoint(_IMPORTERS)


def statements(file: Path) -> tuple[Statement, ...]:
    return _statements(file.read_bytes())


def file_meaning(file: Path) -> str:
    """A hash of a Python file's meaning, or of any other file's bytes."""
    if file.suffix == ".py":
        return _hash([statement.meaning for statement in statements(file) if statement.meaning])
    if (status := file.stat()).st_size < _LARGE_BYTES:
        return _bytes_hash(file)
    return _large_hash(file.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=256)
def _large_hash(file: Path, *state: int) -> str:
    return _bytes_hash(file)


def _bytes_hash(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]


@lru_cache(maxsize=1024)
def _statements(source: bytes) -> tuple[Statement, ...]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # Whoever imports the file reports that.
        return (Statement(_hash(source.hex()), "", False, frozenset(), frozenset()),)
    stripper = _Stripper(reads_space=b"self.search_space" in source)
    body = stripper.visit(tree).body
    parts = [(node, [x for x in ast.walk(node) if type(x) in _REFERRING]) for node in body]
    used = {x.id for _, inner in parts for x in inner if isinstance(x, ast.Name)}
    idle = stripper.annotating - used
    return tuple(
        Statement(
            meaning="" if _is_idle(node, idle) else _hash(_form(node, idle)),
            defines=node.name if isinstance(node, ast.ClassDef) else "",
            is_hook=_is_hook(node) and node.name not in used,
            names=frozenset(filter(None, map(_name, inner))),
            imports=frozenset(found for x in inner for found in _imports(x)),
        )
        for node, inner in parts
    )


class _Stripper(ast.NodeTransformer):
    """Takes out what does nothing, and gives imports one form and order."""

    def __init__(self, reads_space: bool) -> None:
        self._reads_space = reads_space
        #: The names that were used in what was taken out.
        self.annotating: set[str] = set()
        self._declares_fields = False

    def generic_visit(self, node: ast.AST) -> ast.AST:
        for field in ("annotation", "returns"):
            if (annotation := getattr(node, field, None)) is not None:
                self.annotating |= _names_in(annotation)
                setattr(node, field, None)
        outer = self._declares_fields
        if isinstance(node, ast.ClassDef):
            self._drop_search_space(node)
            bases = {_name(base) for base in node.bases}
            self._declares_fields = bool(node.decorator_list or bases & _RECORD_BASES)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            self._declares_fields = False
        super().generic_visit(node)
        self._declares_fields = outer
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [
                x for is_import, run in groupby(body, _is_import) for x in _tidy(run, is_import)
            ]
        return node

    def _drop_search_space(self, owner: ast.ClassDef) -> None:
        """It only says which runs are wanted, so a wider space must not cost the earlier trials."""
        for node in list(owner.body):
            targets = getattr(node, "targets", None) or [getattr(node, "target", node)]
            if not self._reads_space and list(map(_name, targets)) == ["search_space"]:
                self.annotating |= _names_in(node)
                owner.body.remove(node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Name(self, node: ast.AST) -> ast.AST:
        """Half of all nodes are such leaves, in which nothing is to be taken out."""
        return node

    visit_Constant = visit_Name

    def visit_Pass(self, node: ast.Pass) -> None:
        return None

    def visit_If(self, node: ast.If) -> Any:
        self.generic_visit(node)
        if _drives_script(node):
            return node.orelse
        if _name(node.test) != "TYPE_CHECKING":
            return node
        self.annotating |= _names_in(node.test)
        return node.orelse

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | None:
        return None if node.module == "__future__" else node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        head = (
            node.annotation.value if isinstance(node.annotation, ast.Subscript) else node.annotation
        )
        self.generic_visit(node)
        if self._declares_fields and (marker := _name(head)) != "ClassVar":
            kind = ast.Constant(marker if marker in _FIELD_MARKERS else "field")
            return ast.Assign([node.target, kind], node.value or ast.Constant(...))
        return node.value and ast.Assign([node.target], node.value)


def _tidy(run: Iterator[ast.stmt], are_imports: bool) -> list[ast.stmt]:
    if not are_imports:
        return list(run)
    single: list[ast.stmt] = []
    for node in run:
        if isinstance(node, ast.Import):
            single += [ast.Import([alias]) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            single += [ast.ImportFrom(node.module, [alias], node.level) for alias in node.names]
    bound = [_bound_name(node) for node in single]
    # Where one import may replace the name of another, their order is part of the meaning.
    renaming = [x for x, node in zip(bound, single, strict=True) if not _is_plain_import(node)]
    if "*" in bound or any(bound.count(name) > 1 for name in renaming):
        return single
    return sorted(single, key=lambda node: json.dumps(_form(node, set())))


def _is_hook(node: ast.stmt) -> bool:
    marks = (_name(getattr(x, "func", x)) for x in getattr(node, "decorator_list", ()))
    return isinstance(node, ast.FunctionDef) and "hookimpl" in marks


def _drives_script(node: ast.If) -> bool:
    """Such a block never runs in a worker, unless a method or its helper is defined in it."""
    definitions = ast.FunctionDef | ast.ClassDef | ast.Lambda
    guarded = ast.unparse(node.test) == "__name__ == '__main__'"
    return guarded and not any(isinstance(inner, definitions) for inner in ast.walk(node))


def _is_import(node: object) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def _is_plain_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import) and not node.names[0].asname


def _bound_name(node: Any) -> str:
    return str(node.names[0].asname or node.names[0].name.partition(".")[0])


def _is_idle(node: object, idle: set[str]) -> bool:
    return _is_import(node) and _bound_name(node) in idle


def _form(node: Any, idle: set[str]) -> Any:
    """The tree as lists, without the fields that only some versions of Python have."""
    if isinstance(node, list):
        return [_form(item, idle) for item in node if not _is_idle(item, idle)]
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.JoinedStr):
        # Versions of Python cut the fixed text of an f-string into different pieces.
        pieces: list[Any] = ["JoinedStr"]
        for part in node.values:
            pieces += str(part.value) if isinstance(part, ast.Constant) else [_form(part, idle)]
        return pieces
    if not isinstance(node, ast.AST):
        return node
    fields = {
        name: _form(value, idle)
        for name, value in ast.iter_fields(node)
        if name not in _IGNORED_FIELDS and value is not None and value != []
    }
    return [type(node).__name__, fields]


def _hash(form: Any) -> str:
    return hashlib.sha256(json.dumps(form, sort_keys=True).encode()).hexdigest()[:16]


def _name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")


def _names_in(annotation: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(annotation):
        if isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            names.update(re.findall(r"\w+", node.value))
    return names


def _imports(node: ast.AST) -> Iterator[Import]:
    match node:
        case ast.Import(names):
            yield from (Import(0, alias.name) for alias in names)
        case ast.ImportFrom(module, names, level):
            yield from (Import(level, f"{module or ''}.{x.name}".lstrip(".")) for x in names)
        case ast.Call(function, [ast.Constant(str(name)), *_]) if _name(function) in _IMPORTERS:
            yield Import(len(name) - len(name.lstrip(".")), name.lstrip("."))
