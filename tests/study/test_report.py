"""The report in a real browser."""

import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"


@pytest.fixture(scope="module")
def chrome():
    program, driver = shutil.which("chromium") or shutil.which("chromium-browser"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in [*FLAGS.split(), "disable-sync", "disable-dev-shm-usage", *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture
def browser(chrome, finished, tmp_path):
    """It shows a copy of the report, with no other file beside it, and has logged nothing before."""
    for log in ("browser", "performance"):
        chrome.get_log(log)
    chrome.get(shutil.copyfile(finished.results / "report.html", tmp_path / "report.html").as_uri())
    return chrome


def resize(browser, width):
    screen = {"width": width, "height": 740, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)


def test_the_report_requests_no_other_file(browser):
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
    urls = [request["request"]["url"] for request in requests if request["documentURL"] == browser.current_url]
    assert [url for url in urls if not url.startswith("data:")] == [browser.current_url]


def test_the_report_logs_no_error(browser):
    assert browser.get_log("browser") == []


def test_every_image_of_the_report_loads(browser):
    assert {image.get_property("naturalWidth") > 0 for image in browser.find_elements(By.TAG_NAME, "img")} == {True}


def test_the_report_has_the_headline_that_the_run_printed(browser, finished):
    assert browser.find_element(By.TAG_NAME, "h1").text in finished.output


def test_a_users_word_stays_text_in_the_report(browser):
    assert "a_b 50%|<b>" in browser.find_element(By.TAG_NAME, "main").text


@pytest.mark.parametrize("width", [360, 1100])
def test_the_report_does_not_scroll_sideways(browser, width):
    resize(browser, width)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
