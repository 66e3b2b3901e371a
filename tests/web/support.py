"""The served page, and a real browser to use it with."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
from urllib.parse import urlsplit

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from harness.web import app
from tests.support import need

_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
)
_PATIENCE = 60


def signed_in(project):
    """Return a client in this process that has opened the address with the token."""
    application = app.create(project)
    client = application.test_client()
    client.get(f"/static/style.css?token={application.config['TOKEN']}").close()
    return client


@contextlib.contextmanager
def serving(place):
    """Yield the address that the command prints."""
    command = [place.launchers / "harness", "serve", "--port", "0"]
    with subprocess.Popen(
        command,
        cwd=place.project,
        env=place.variables,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job would ignore it
    ) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline())[0]
        finally:
            server.send_signal(signal.SIGINT)  # as Ctrl-C does, which lets coverage save what it measured
            try:
                server.wait(_PATIENCE)
            finally:
                server.kill()


@contextlib.contextmanager
def chromium():
    need("chromium", "chromedriver")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in (*_FLAGS, f"--user-data-dir={home}/profile"):
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        service = Service(shutil.which("chromedriver"), env={"HOME": home, "PATH": os.environ["PATH"]})
        with webdriver.Chrome(options, service) as driver:
            yield driver


class Visitor:
    """Does what a person does with the page. The window is as wide as a phone."""

    def __init__(self, driver, address):
        self.driver = driver
        self.address = urlsplit(address).netloc
        driver.get(address)
        self.resize(390, 1000)

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def open(self, path):
        self.driver.get(f"http://{self.address}{path}")
        return self

    def follow(self, words):
        with self._next_page():
            self.driver.find_element(By.PARTIAL_LINK_TEXT, words).click()
        return self

    def search(self, words):
        with self._next_page():
            self.driver.find_element(By.CSS_SELECTOR, "[type=search]").send_keys(words, "\n")
        return self

    def submit(self, **fields):
        """Fill in the page's own form, and press its button."""
        for name, value in fields.items():
            field = self._field(name)
            if field.tag_name == "select":
                Select(field).select_by_value(value)
            else:
                field.clear()
                field.send_keys(value)
        with self._next_page():
            self.driver.find_element(By.CSS_SELECTOR, "main button").click()
        return self

    def value(self, name):
        return self._field(name).get_property("value")

    def texts(self, selector):
        """Return what can be seen of each such element, with its white space made single spaces."""
        script = "return [...document.querySelectorAll(arguments[0])].map(each => each.innerText)"
        return [" ".join(text.split()) for text in self.driver.execute_script(script, selector)]

    def text(self, selector="main"):
        return self.texts(selector)[0]

    def attributes(self, selector, name):
        script = "return [...document.querySelectorAll(arguments[0])].map(each => each.getAttribute(arguments[1]))"
        return self.driver.execute_script(script, selector, name)

    def overflow(self):
        """Return by how many pixels the page is wider than the window."""
        return self.driver.execute_script(
            "const page = document.documentElement; return page.scrollWidth - page.clientWidth"
        )

    def reload_until(self, words):
        """A host writes its transcript a moment after the event."""

        def shows_them(_):
            self.driver.refresh()
            return words in self.text()

        WebDriverWait(self.driver, _PATIENCE, 0.1).until(shows_them)
        return self

    def _field(self, name):
        return self.driver.find_element(By.CSS_SELECTOR, f"main [name={name}]")

    @contextlib.contextmanager
    def _next_page(self):
        self.driver.execute_script("window.isOld = true")
        yield
        has_come = "return !window.isOld && document.readyState == 'complete'"
        WebDriverWait(self.driver, _PATIENCE, 0.02).until(lambda driver: driver.execute_script(has_come))
