"""Time from releasing a slider to painted charts, against a bare Streamlit app.

The bare app has one native slider, and draws the same figures from constants, with the same layout and
server settings. Chromium drags m in each app by turns. The dashboard has computed the study during the
drag, so its release only rebuilds the page. The spectrum's band comes later, and is not timed: each move
waits for the last one's. The published file draws both pages' plots, and is timed from the move itself.
Needs `chromium` on PATH:

    python benchmarks/paint.py [--rounds 4]
"""

import argparse
import os
import pickle
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
TARGET = 1.5
MOVES = (600, 400, 800, 300, 1000, 250)  # Values of m round the paper's 500.

BARE_APP = """
import pickle
from pathlib import Path
import streamlit as st

@st.cache_resource
def constants():
    return pickle.loads(Path(__file__).with_name("figures.pickle").read_bytes())

st.set_page_config(layout="wide")
figures = constants()[st.query_params["page"]]
m = st.sidebar.select_slider("m", list(figures), 500, key="m")
for place, figure in zip([*st.columns([3, 2]), st], figures[m]):
    place.plotly_chart(figure)
"""

# Resolves to the milliseconds from the next release to the frame after every chart has new data drawn.
WATCH = """() => {
  const charts = () => [...document.querySelectorAll(".js-plotly-plot")];
  const curves = (chart) => JSON.stringify(chart.data?.filter((trace) => trace.meta !== "band"));
  const before = charts().map(curves);
  const isLive = (chart) => chart.querySelector(".live-frame");
  const wasLive = charts().map(isLive);
  const redrawn = (chart, i) =>
    chart.querySelector(".trace") && !isLive(chart) && (wasLive[i] || curves(chart) !== before[i]);
  const painted = new Promise((resolve) => addEventListener("pointerup", ({ timeStamp }) => {
    const poll = () => charts().length === before.length && charts().every(redrawn)
      ? setTimeout(() => resolve(performance.now() - timeStamp))
      : requestAnimationFrame(poll);
    requestAnimationFrame(poll);
  }, { once: true, capture: true }));
  window.painted = Promise.race([painted, new Promise((_, fail) => setTimeout(fail, 20000, "no redraw"))]);
}"""
# Likewise, from the next move of the published file's slider.
WATCH_FILE = """() => {
  const curves = () => [...document.querySelectorAll(".js-plotly-plot")].map((chart) =>
  JSON.stringify(chart.data));
  const before = curves();
  window.painted = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
    const poll = () => curves().every((now, i) => now !== before[i])
      ? setTimeout(() => resolve(performance.now() - timeStamp))
      : requestAnimationFrame(poll);
    requestAnimationFrame(poll);
  }, { once: true, capture: true }));
}"""
HAS_BAND = "document.querySelector('.js-plotly-plot').data?.some((trace) => trace.meta === 'band')"


def write_bare_app(folder: Path) -> tuple[float, ...]:
    """Write the bare app and its figures, and return the stops of m."""
    sys.path.insert(0, str(ROOT))
    from kpca_lab.figures import sample
    from kpca_lab.simulation.controls import M
    from kpca_lab.simulation.experiment import Simulation
    from kpca_lab.topics import residuals, spectrum

    figures: dict[str, dict[float, list[object]]] = {"spectrum": {}, "residuals": {}}
    for m in M.stops:
        if m not in (*MOVES, M.default):
            figures["spectrum"][m] = figures["residuals"][m] = []
            continue
        settings = Simulation.from_values({"m": m})
        study = settings.run()
        table = study.table
        k = spectrum.first_view(table)
        figures["spectrum"][m] = [
            spectrum.spectrum_figure(table, k),
            spectrum.ratio_figure(table, k),
            sample.sample_figure(study.sample, settings.kernel, settings.density),
        ]
        k = residuals.first_view(table)
        figures["residuals"][m] = [
            residuals.residuals_figure(table, k, guarantees=study.guarantees()),
            residuals.terms_figure(study.theorem6_terms(), k, study.radius_squared),
        ]
    (folder / "figures.pickle").write_bytes(pickle.dumps(figures))
    (folder / "app.py").write_text(BARE_APP)
    shutil.copytree(ROOT / ".streamlit", folder / ".streamlit")
    return M.stops


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = ["--server.address=127.0.0.1", f"--server.port={port}", "--server.headless=true"]
    command = [sys.executable, "-m", "streamlit", "run", "app.py", *flags]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as server:
        try:
            url = f"http://127.0.0.1:{port}"
            for _ in range(300):
                with suppress(OSError), urllib.request.urlopen(f"{url}/_stcore/health", timeout=1):
                    break
                time.sleep(0.1)
            yield url
        finally:
            server.terminate()


def time_moves(page: Page, url: str, stops: tuple[float, ...], track: str, band: bool = False) -> list[float]:
    page.goto(url)
    page.locator(".js-plotly-plot .trace").first.wait_for(state="attached")
    page.wait_for_timeout(1000)
    box = page.locator(track).bounding_box()
    assert box is not None

    def point(m: float) -> tuple[float, float]:
        along = stops.index(m) / (len(stops) - 1)
        return box["x"] + 8 + along * (box["width"] - 16), box["y"] + box["height"] / 2

    times = []
    for start, end in zip((500, *MOVES), MOVES, strict=False):
        if band:
            page.wait_for_function(HAS_BAND)
        page.wait_for_timeout(300)
        page.mouse.move(*point(start))
        page.mouse.down()
        page.mouse.move(*point(end), steps=2)
        page.wait_for_timeout(300)
        page.evaluate(WATCH)
        page.mouse.up()
        times.append(page.evaluate("window.painted"))
    return times


def time_file(page: Page, file: Path) -> list[float]:
    page.goto(file.as_uri())
    page.locator(".js-plotly-plot .trace").first.wait_for(state="attached")
    times = []
    for key in ("ArrowRight", "ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowRight", "ArrowRight"):
        page.locator("input[name=m]").focus()
        page.wait_for_timeout(600)
        page.evaluate(WATCH_FILE)
        page.keyboard.press(key)
        times.append(page.evaluate("window.painted"))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=4, help=f"rounds of {len(MOVES)} moves")
    rounds = parser.parse_args().rounds
    chromium = shutil.which("chromium") or sys.exit("This benchmark needs chromium on PATH.")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    missed = False
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        stops = write_bare_app(Path(folder))
        file = Path(folder, "lab.html")
        subprocess.run([sys.executable, "-m", "kpca_lab", "publish", "--output", file], cwd=ROOT, check=True)
        with serve(ROOT) as ours, serve(Path(folder)) as bare:
            browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            print(f"Release to paint, median of {rounds * len(MOVES)} moves (target: at most {TARGET}×)")
            for name, path in (("spectrum", ""), ("residuals", "residuals")):
                our_times, bare_times, file_times = [], [], []
                for turn in range(rounds):
                    seed = turn + rounds * bool(path)
                    url = f"{ours}/{path}?seed={seed}"
                    our_times += time_moves(page, url, stops, ".st-key-m input", band=name == "spectrum")
                    bare_times += time_moves(page, f"{bare}/?page={name}", stops, ".st-key-m [role=group]")
                    file_times += time_file(page, file)
                our_ms, bare_ms = statistics.median(our_times), statistics.median(bare_times)
                print(
                    f"{name:10} dashboard {our_ms:4.0f} ms   bare {bare_ms:4.0f} ms   {our_ms / bare_ms:.2f}×"
                )
                file_ms = statistics.median(file_times)
                print(
                    f"{'':10} the file  {file_ms:4.0f} ms   {file_ms / our_ms:.2f}× the dashboard "
                    "(target: a third)"
                )
                missed |= our_ms > TARGET * bare_ms or 3 * file_ms > our_ms
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
