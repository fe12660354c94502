"""The HTML report in headless Chromium."""

import json
import re

import pytest
from conftest import ADD, WRONG_ADD
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select

LABEL = "</script><img src=x onerror=\"document.title='taken'\">"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.add_argument("--headless=new")
    options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(options, webdriver.ChromeService("/usr/bin/chromedriver"))
    yield driver
    driver.quit()


@pytest.fixture
def show(tlbench, browser):
    tlbench.need("opencl")
    tlbench.write("s.yaml", "cases: [{op: add, params: {n: [300, 30000]}}]")
    flags = ("k.cl", "--suite", "s.yaml", "--backend", "cpu,opencl", "--label", LABEL)
    for source, code in [(ADD, 0), (WRONG_ADD, 1)]:
        tlbench.write("k.cl", source)
        tlbench("run", *flags, code=code)

    def open_page(*command, width=1200):
        tlbench(*command, "--format", "html", "--output", "page.html")
        metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        browser.get((tlbench.folder / "page.html").as_uri())

    yield open_page
    assert browser.get_log("browser") == []


def find(browser, selector):
    return browser.find_elements(By.CSS_SELECTOR, selector)


def test_a_run_with_a_failure(browser, show):
    show("report")
    sections = [part.get_attribute("id") for part in find(browser, "section")]
    assert sections == ["failures", "grid", "sizes", "cases", "rooflines", "history", "notes"]
    failures = find(browser, "#failures")[0]
    assert "tlbench check k.cl" in failures.text and find(
        browser, "#failures canvas, #failures svg"
    )
    assert LABEL in browser.title and not find(browser, "img")
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0

    Select(find(browser, "select[aria-label=statuses]")[0]).select_by_value("failing")
    assert find(browser, "#tally")[0].text == "2 of 8 results"
    find(browser, "input[type=search]")[0].send_keys("n=30000")
    assert find(browser, "#tally")[0].text == "1 of 8 results"

    background = "return getComputedStyle(document.body).backgroundColor"
    light = browser.execute_script(background)
    find(browser, "#theme")[0].click()
    assert browser.execute_script(background) != light

    for command in [("report",), ("compare", "1", "2")]:
        show(*command, width=360)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
        assert "k.cl" in find(browser, "#failures")[0].text


def test_the_first_screen_says_what_is_fastest(browser, show):
    show("report", "1")
    sentence, headline = (line.text for line in find(browser, ".answer"))
    assert sentence.startswith("k.cl is right on these 2 cases") and "fastest for add" in headline
    (leader,) = find(browser, "#grid .good")
    (other,) = find(browser, "#grid .plain")
    assert "fastest" in leader.text and re.search(r"\d× slower|as fast", other.text)
    assert other.rect["y"] + other.rect["height"] < 800
    assert [label.text for label in find(browser, "#sizes text")][-3:] == ["300", "30000", "n"]
    assert "k.cl" in [name.text for name in find(browser, "#rooflines text.name")]
    own = find(browser, ".yours summary")
    assert len(own) == 2 and re.search(r"(?s)opencl:\d\*.*k\.cl.*\de-\d.*×", own[0].text)

    other.click()
    assert re.fullmatch(r"[26] of 8 results", find(browser, "#tally")[0].text)


def test_20000_results_draw_only_a_few(tlbench, browser, show):
    document = tlbench("report", "1", "--format", "json").json
    rows = document["results"]
    document["results"] = [
        rows[i % 4] | {"shape": f"n={i // 4 + 1}", "bytes": 12 * (i // 4 + 1), "position": i}
        for i in range(20000)
    ]
    show("report", tlbench.write("large.json", json.dumps(document)))
    assert find(browser, "#tally")[0].text == "20,000 results"
    assert browser.execute_script("return document.querySelectorAll('*').length") < 20000
    find(browser, "input[type=search]")[0].send_keys("n=4999")
    assert find(browser, "#tally")[0].text == "4 of 20,000 results"


def test_totals(tlbench, browser):
    tlbench.write("s.yaml", "cases: [{op: add, params: {n: 300}, counts: {layer: 2}}]")
    flags = ("--backend", "cpu", "--format", "html", "--output", "page.html")
    tlbench("run", "--suite", "s.yaml", *flags, code=0)
    browser.get((tlbench.folder / "page.html").as_uri())
    (card,) = find(browser, "#sums .card")
    assert "layer, f32" in card.text and "add 100%" in card.text
