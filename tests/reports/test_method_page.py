"""A method's page, and the commands on the site."""

import html
import re
import shlex

import pytest


def text_of(folder, pattern):
    [page] = (folder / "report").glob(pattern)
    return html.unescape(page.read_text(encoding="utf-8"))


def commands_in(text):
    return [shlex.split(line) for line in re.findall(r'<pre class="command">(.*?)</pre>', text)]


@pytest.mark.slow
def test_it_has_the_family_the_settings_and_the_cause_of_a_gap(citable):
    text = text_of(citable, "full-method_slow*")
    assert "Tortoises" in text
    assert re.search(r">depth</td><td[^>]*>9</td><td[^>]*>2<", text)
    assert "took over 600 s" in text
    assert "our own method" not in text
    assert "our own method" in text_of(citable, "full-method_ours*")
    assert shlex.join(commands_in(text)[-1]) == (
        "mvbench run --profile full --track missing --masks dcp --rate 0.5 -d t0 -d t1 "
        "-m slow@tuned --timeout 600 --plugin FILE"
    )


@pytest.mark.slow
def test_the_commands_on_the_pages_ask_for_the_stored_runs(bench):
    rows = ("-m", "one-cluster", "-m", "concat-kmeans[balance=false]", "--no-published")
    bench.cli(
        "run", "-d", "breast-cancer", *rows, "--track", "missing", "--rate", 0.3, "--out", "out"
    )
    for pattern, n_runs in (("quick-missing-breast*.html", 4), ("quick-method_concat*", 2)):
        [(_, *command)] = commands_in(text_of(bench.folder / "out", pattern))
        assert f"0 of {n_runs} runs would" in bench.cli(*command, "--out", "out", "--dry-run").out


@pytest.mark.slow
def test_the_method_on_the_front_page_keeps_the_contract(citable, bench):
    [source] = re.findall(r"<pre>(.*?)</pre>", (citable / "index.html").read_text(), re.DOTALL)
    (bench.folder / "mine.py").write_text(html.unescape(source))
    assert bench.cli("check", "mine", "--plugin", "mine.py").status == 0
