"""How long the dashboard takes: a cold Home page in Chromium, and each page's time on the server.

python -m benchmarks.pages
"""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright
from streamlit.testing.v1 import AppTest

from engine import paths
from engine.figures.palette import ERROR_CLASSES
from engine.paper.walkthrough import STEPS
from tests.browser.looking import leaflets, wait_until_drawn
from tests.support import wait_for

VISITS: list[tuple[str, dict[str, str]]] = [
    ("coordinates", {}),
    ("coordinates", {"view": "heatmap"}),
    ("nearfar", {}),
    ("locate", {}),
    *(("paper", {"figure": step.link}) for step in STEPS),
]


def cold_home() -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"http://127.0.0.1:{port}/"
    command = [str(Path(sys.executable).with_name("mentalmap")), "--port", str(port)]
    server = subprocess.Popen(
        command, env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}, stdout=subprocess.DEVNULL
    )
    try:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.route(lambda url: not url.startswith(address), lambda route: route.abort())
            wait_for(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)
            started = time.perf_counter()
            page.goto(address)
            wait_until_drawn(leaflets(page).first, ERROR_CLASSES["up to 25 km"])
            drawn = time.perf_counter() - started
        has_torch = any("libtorch" in mapped.path for mapped in psutil.Process(server.pid).memory_maps())
        print(f"cold Home: land and cities in a screenshot in {drawn:.1f} s, torch {has_torch}")
    finally:
        server.kill()


def server_times() -> None:
    print(f"{'seconds on the server':40} first  again")
    for page, parameters in VISITS:
        app = AppTest.from_file(paths.ROOT / "pages" / f"{page}.py", default_timeout=300)
        app.query_params.update(parameters)
        seconds = []
        for _ in range(2):
            started = time.perf_counter()
            app.run()
            seconds.append(time.perf_counter() - started)
        print(f"{' '.join([page, *parameters.values()]):40} {seconds[0]:5.2f}  {seconds[1]:5.2f}")


if __name__ == "__main__":
    cold_home()
    server_times()
