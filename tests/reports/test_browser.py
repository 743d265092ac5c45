"""The pages in headless Chromium, opened from disk."""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest
from playwright.sync_api import sync_playwright

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("google-chrome", "chromium"))), None)
    if program is None and not os.environ.get("MVBENCH_REQUIRE_BROWSER"):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    with browser.new_context(offline=True) as context:
        yield context.new_page()


SCREENS = {"desktop": (1280, 800), "phone": (375, 812), "sideways": (812, 375)}
on_every_screen = pytest.mark.parametrize("width", SCREENS, indirect=True)


@pytest.fixture(params=["desktop", "phone"])
def width(request, page):
    width, height = SCREENS[request.param]
    page.set_viewport_size({"width": width, "height": height})
    return width


def opened(page, site, pattern):
    page.goto(min(site.glob(pattern)).as_uri())
    return page.locator("main")


@on_every_screen
def test_every_page_is_whole_fits_the_screen_and_loads_nothing_from_elsewhere(site, page, width):
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    files = sorted(site.rglob("*.html"))
    # The front page and three more metrics, blocks, picking, kinds, 7 datasets and 5 methods.
    assert len(files) == 4 + 3 + 7 + 5
    for file in files:
        page.goto(file.as_uri())
        assert page.title().endswith("· mvbench")
        assert page.evaluate("document.scripts.length") == 1
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        for natural, shown in page.evaluate(
            "[...document.images].map(x => [x.naturalWidth, x.width])"
        ):
            assert shown >= 0.9 * natural > 0
        assert page.get_by_role("link", name="Cite", exact=True).is_visible()
        for link in page.evaluate("[...document.links].map(link => link.href)"):
            target = Path(url2pathname(urlparse(link).path))
            assert (target.is_file(), target.suffix != ".md") == (True, True), link
            if anchor := urlparse(link).fragment:
                assert f'id="{anchor}"' in target.read_text(encoding="utf-8"), link
    assert all(url.startswith(site.as_uri()) for url in requests)
    assert not errors


def test_a_click_sorts_a_table(site, page, odd_name, width):
    page.goto((site / "index.html").as_uri())
    page.get_by_role("link", name="d0", exact=True).first.click()
    table = page.locator("table").first

    def sorted_by(column):
        table.get_by_role("button", name=column).first.click()
        return table.locator("td.name").all_inner_texts()

    ranking = ["best ‡", "close", odd_name, "worst"]
    assert sorted_by("accuracy") == ranking
    assert sorted_by("accuracy") == ranking[::-1]
    # 5 min, 20 s and 1 s; the time from other hardware stays apart in either direction.
    assert sorted_by("fit time") == ["close", odd_name, "best ‡", "worst"]
    assert sorted_by("fit time") == ["best ‡", odd_name, "close", "worst"]
    assert "sort apart" in page.locator(".key").first.inner_text()


@on_every_screen
def test_the_first_screen_says_who_leads_and_the_switches_lead_to_the_others(citable, page, width):
    page.goto((citable / "index.html").as_uri())
    verdict = page.locator("#verdict")
    assert verdict.inner_text().startswith("Of 4 methods, ours@tuned leads on 8 datasets that no")
    box = verdict.bounding_box()
    assert box["y"] + box["height"] < page.viewport_size["height"]

    def switch(name, option):
        page.get_by_role("navigation", name=name).get_by_role("link", name=option).click()
        chosen = page.locator(".switches [aria-current]").all_inner_texts()
        return chosen, verdict.inner_text().split()[3]

    assert switch("metric", "accuracy") == (["complete", "test", "tuned", "accuracy"], "slow@tuned")
    assert switch("setting", "default") == (["complete", "test", "default", "accuracy"], "ours")
    assert switch("metric", "nmi") == (["complete", "test", "default", "nmi"], "slow")
    assert switch("collection", "development") == (["complete", "development", "nmi"], "ours")
    assert "developed or tuned on 2 of the datasets, which favours it" in verdict.inner_text()
    assert switch("track", "missing") == (["missing", "test", "nmi"], "slow@tuned")
    switch("track", "complete")
    assert page.url == (citable / "index.html").as_uri()


def test_an_imputed_score_is_marked_in_its_cell_and_gives_its_cause_on_a_tap(citable, page, width):
    cells = opened(page, citable, "index.html").locator("td", has_text="imputed")
    assert cells.all_inner_texts() == ["40.0 (imputed)", "0.0 (imputed)"]
    cells.last.locator("summary").click()
    assert "timeout: took over 600 s" in cells.last.inner_text()


def test_a_ranking_names_the_datasets_and_methods_that_it_leaves_out(citable, page, width):
    assert not opened(page, citable, "index.html").locator("#omitted").count()
    omitted = opened(page, citable, "report/full-missing-ranking*nmi*").locator("#omitted")
    datasets, *methods = omitted.locator("li").all_inner_texts()
    assert re.search(r"6 of 8 datasets, since .*run.*: t2, t3, t4, t5, t6, t7", datasets)
    assert re.search(r"no row .*: floor.*takes no mask.*: plain", " ".join(methods))
    assert omitted.bounding_box()["y"] < page.locator("table").first.bounding_box()["y"]


def test_identical_rows_are_one_row(long_site, page, width):
    for pattern in ("index.html", "report/full-a-long*", "report/*blocks*", "report/picking*"):
        names = opened(page, long_site, pattern).locator("table").first.locator("td.name")
        assert (names.count(), names.all_inner_texts().count("m0 = m0@tuned")) == (40, 1)


_SCROLL = """boxes => boxes.map(box => {
  box.scrollTo(9999, 9999);
  const [frame, header, name] = [box, box.querySelector("th"), box.querySelector("td.name")]
    .map(x => x.getBoundingClientRect());
  const seen = Math.abs(header.top - frame.top) < 1 && name.left > frame.left - 1;
  const room = header.height < frame.height / 2 + 20 && name.width < 0.6 * innerWidth;
  return [seen && room && frame.height < innerHeight, box.scrollTop, box.scrollLeft];
})"""


@on_every_screen
def test_every_table_keeps_its_headers_and_names_in_view(long_site, page, width):
    for pattern in ("index.html", "report/full-a-long*", "report/*blocks*", "report/picking*"):
        boxes = opened(page, long_site, pattern).locator(".scroll:has(table)")
        in_view, down, across = zip(*boxes.evaluate_all(_SCROLL), strict=True)
        assert all(in_view), pattern
        assert (max(down) > 0, max(across) > 0 or width > 400) == (True, True), pattern


_SORT = """tables => tables.flatMap(table => [...table.tHead.rows[0].cells].map(header => {
  const sorted = () => (header.firstChild.click(), [...table.tBodies[0].rows]
    .map(row => row.cells[header.cellIndex].innerText));
  return [header.innerText, header.classList.contains("text"), sorted(), sorted()];
}))"""


def test_every_column_of_every_table_sorts(citable, page, width):
    for pattern in ("index.html", "report/full-method_slow*", "report/*blocks*", "report/full-t1*"):
        columns = opened(page, citable, pattern).locator("table").evaluate_all(_SORT)
        for header, is_text, down, up in columns:
            numbers = [float(x[0]) for text in up if (x := re.match(r"-?[\d.]+", text))]
            assert (down[0] != up[0]) == (len(set(up)) > 1) or not is_text, header
            assert numbers == sorted(numbers) or is_text, header


def test_the_main_table_has_each_rows_time(site, page, width):
    table = opened(page, site, "index.html").locator("table").first
    place = table.locator("th").all_inner_texts().index("fit time")
    row = table.locator("tr", has_text="worst")
    assert re.fullmatch(r"1\.00 s \(H\d\)", row.locator("td").nth(place).inner_text())


def test_one_page_shows_what_picking_with_labels_adds_to_each_method(long_site, page, width):
    opened(page, long_site, "index.html")
    page.get_by_role("link", name="Picking with labels").click()
    first = page.locator("tbody tr").first.locator("td").all_inner_texts()
    assert first[:4] == ["m39", "44.0", "12.0", "56.0"]
    box = page.locator("tbody td").nth(1).bounding_box()
    assert box["x"] + box["width"] < width
    figure = page.get_by_role("link", name="PDF").get_attribute("href")
    assert (long_site / "report" / figure).read_bytes().startswith(b"%PDF")


def test_a_methods_page_begins_with_what_it_does(citable, page, width):
    lines = opened(page, citable, "report/full-method_slow*").inner_text().split("\n")
    assert [*filter(None, lines)][:3] == ["slow", "min Σ steps", "It takes its time."]


def test_each_page_explains_its_words_above_its_first_table(site, page, width):
    for pattern in ("index.html", "report/full-d0*", "report/full-method_worst*", "report/pick*"):
        main = opened(page, site, pattern)
        explained = {word.lower() for word in main.locator("dfn").all_inner_texts()}
        assert set(re.findall(r"\b(rating|ami|blind|oracle)\b", main.inner_text())) <= explained
        assert (
            main.locator(".terms").bounding_box()["y"]
            < main.locator("th").first.bounding_box()["y"]
        )


def test_a_rows_name_leads_to_its_methods_page(citable, page, width):
    page.goto((citable / "index.html").as_uri())
    page.get_by_role("link", name="slow@tuned").first.click()
    assert page.locator("h1").inner_text() == "slow"
    page.get_by_role("link", name="t3", exact=True).last.click()
    assert page.locator("h1").inner_text() == "t3"


def test_the_page_about_clusters_fits_and_recolours_its_map(cluster_page, page, odd_name, width):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(cluster_page.as_uri())

    def colours():
        return {x.get_attribute("fill") for x in page.locator("#map circle").all()}

    assert len(colours()) == 3
    page.get_by_label("Colour by").select_option(label="year")
    assert len(colours()) == 10
    assert page.locator(".legend:visible").inner_text().endswith("not known")
    page.get_by_label("Colour by").select_option(label=odd_name)
    assert page.locator(".legend:visible span").first.inner_text() == f"{odd_name}a"
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert (page.title(), requests) == ("Clusters of data · mvbench", [cluster_page.as_uri()])
