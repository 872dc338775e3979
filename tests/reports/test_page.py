"""The HTML page in a real browser, at the width of a desktop and of a phone."""

import shutil

import pytest

import lsopt
from made_up import NAMES, TABU, made

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
LONG = "tabu+lookahead deepsets:hidden=20x10,activation=tanh softmax ppo-kl"


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """Opens one page at a width. The means are 100, 20, 9, 3 and -5, and the reference has 9."""
    api = pytest.importorskip("playwright.sync_api")
    levels = {LONG: 100, NAMES[0]: 20, NAMES[1]: 3, NAMES[3]: -5}
    results = [made(name, level, seed) for name, level in levels.items() for seed in range(2)]
    file = tmp_path_factory.mktemp("page") / "board.html"
    lsopt.leaderboard([*results, made("tabu", 9, optimizer=TABU)], out=file)
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def at(width):
            page, events = browser.new_page(viewport={"width": width, "height": 740}), []
            page.on("request", lambda request: events.append(request.url))
            page.on("console", lambda message: events.append(message.text))
            page.on("dialog", lambda dialog: (events.append("dialog"), dialog.dismiss()))
            page.goto(file.as_uri())
            return page, events

        yield at
        browser.close()


def headings_in_view(page, width):
    boxes = ((cell.inner_text(), cell.bounding_box()) for cell in page.locator("th:visible").all())
    return [text for text, box in boxes if box["x"] >= 0 and box["x"] + box["width"] <= width]


def test_a_desktop_shows_the_winner_and_every_column_sorts_and_loads_nothing_else(opened):
    page, events = opened(1280)
    assert page.locator(".verdict").inner_text().startswith(f"{LONG} wins by ")
    bold = "cells => cells.filter(cell => getComputedStyle(cell).fontWeight > 400).map(c => c.textContent)"
    assert page.locator("td.text").evaluate_all(bold) == [LONG]
    assert page.locator(".reference .text").inner_text() == "tabu (reference)"
    assert len(headings_in_view(page, 1280)) == page.locator("th").count()
    for expected in ([-5, 3, 9, 20, 100], [100, 20, 9, 3, -5]):
        page.get_by_role("button", name="Mean").click()
        assert [round(float(text)) for text in page.locator("td:nth-child(3)").all_inner_texts()] == expected
    assert page.evaluate("document.images[0].naturalWidth") > 0
    assert events == [page.url]


def test_a_phone_shows_each_name_with_its_mean_lead_and_p(opened):
    page, _ = opened(360)
    assert headings_in_view(page, 360) == ["Method", "Mean", "Lead", "p"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("td.text").first.bounding_box()["width"] > 120
    page.get_by_label("All columns").check()
    page.get_by_role("button", name="Train time").scroll_into_view_if_needed()
    assert {"Method", "Train time"} <= set(headings_in_view(page, 360))
