"""Fills the manual's listings from the installed package, and reads tables as GitHub does."""

import inspect
import re
from collections.abc import Iterator

from typer.main import get_command

from mvbench.cli import app
from mvbench.selection.registry import Registry


def on_page_markdown(markdown: str, **_: object) -> str:
    listings = {"commands": commands, "datasets": datasets}
    markdown = re.sub(
        r"<!-- listing: (\w+) -->", lambda found: "\n".join(listings[found[1]]()), markdown
    )
    # In a table's code GitHub needs a bar escaped, where Python-Markdown would show the backslash.
    return re.sub(r"(?m)^\|.*", lambda row: row[0].replace(r"\|", "|"), markdown)


def commands() -> Iterator[str]:
    for name, command in get_command(app).commands.items():
        context = command.context_class(command, info_name=f"mvbench {name}")
        usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
        yield f"## {name}\n\n```text\n{usage}\n```\n\n{command.help}\n"
        yield "| option | meaning |\n|---|---|"
        for parameter in command.params:
            option, meaning = parameter.get_help_record(context)
            yield f"| `{option}` | {meaning.replace('<', '&lt;')} |"
        yield ""


def datasets() -> Iterator[str]:
    for name, entry in Registry().entries("dataset").items():
        if entry.distribution != "mvbench":
            continue
        dataset = entry.offered
        yield f"## {name}\n\n{inspect.getdoc(entry.owner)}\n"
        yield f"- **Credit:** {dataset.credit}\n- **Terms:** {dataset.terms}"
        for file in dataset.files:
            yield f"- **File:** `{file.path}`, from <{file.urls[0]}>"
        yield ""
