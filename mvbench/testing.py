"""The plugin contract, as a helper for a plugin's own tests."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mvbench.selection.chooser import choose_method
from mvbench.selection.registry import Registry
from mvbench.workflows.check import Examination


def check_method(method: Any, *, plugins: Sequence[str | Path] = ()) -> None:
    """Raise ``AssertionError``, explaining each failure, if a method breaks the contract.

    ``method`` is a name, a class or an estimator.
    """
    __tracebackhide__ = True
    choice = choose_method(method, Registry(plugins))
    findings = Examination(choice).findings()
    if failed := [f"{f.check}: {f.explanation}" for f in findings if f.verdict == "failed"]:
        raise AssertionError("\n".join([f"{choice.label} breaks the plugin contract:", *failed]))
