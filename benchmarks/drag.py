"""Redraws a second while a slider is dragged, in Chromium, round the paper's example.

The thumb goes to and fro over eight stops on each side of the default, at 30 stops a second. A redraw is a
painted frame in which the first chart has new curves. Each drag has a new seed, and the cache can answer
only when a drag comes back to a stop: "at new stops" leaves those redraws out. Needs `chromium` on PATH:

    python benchmarks/drag.py [--seconds 3] [--sliders b variance m delta]
"""

import argparse
import os
import shutil
import sys
from itertools import pairwise

from paint import ROOT, serve
from playwright.sync_api import sync_playwright

TARGET = 8
SLIDERS = ("b", "variance", "m", "delta")

# Resolves to the time and the curves of each redraw. The page itself moves the thumb: a driver's mouse waits
# for each move to be handled, and so would slow down with the page.
DRAG = """async (input, seconds) => {
  const chart = () => document.querySelector(".js-plotly-plot");
  const curves = () => JSON.stringify(chart().data.filter((t) => t.meta !== "band").map((t) => t.y));
  const middle = input.valueAsNumber, start = performance.now(), redraws = [];
  let last = curves();
  while (performance.now() - start < 1000 * seconds) {
    await new Promise(requestAnimationFrame);
    const time = (performance.now() - start) / 1000;
    const stop = middle + Math.round(Math.abs(((30 * time + 24) % 32) - 16) - 8);
    if (stop !== input.valueAsNumber) {
      input.value = stop;
      input.dispatchEvent(new Event("input"));
    }
    if (curves() !== last) redraws.push([time, (last = curves())]);
  }
  input.dispatchEvent(new Event("change"));
  return redraws;
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=3, help="the length of each drag")
    parser.add_argument("--sliders", nargs="+", choices=SLIDERS, default=SLIDERS)
    options = parser.parse_args()
    chromium = shutil.which("chromium") or sys.exit("This benchmark needs chromium on PATH.")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    # δ moves nothing on the spectrum page but the intervals.
    drags = [
        (path, name) for path in ("", "residuals") for name in options.sliders if path or name != "delta"
    ]
    missed = False
    with serve(ROOT) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        print(f"Redraws a second (target: at least {TARGET})")
        for seed, (path, name) in enumerate(drags):
            page.goto(f"{url}/{path}?seed={seed}&band=false")
            page.locator(".js-plotly-plot .trace").first.wait_for(state="attached")
            page.wait_for_timeout(1500)
            redraws = page.locator(f".st-key-{name} input").evaluate(DRAG, options.seconds)
            seen = [curves for _, curves in redraws]
            gaps = [(now[0] - before[0], now[1]) for before, now in pairwise(redraws)]
            fresh = [gap for i, (gap, curves) in enumerate(gaps) if curves not in seen[: i + 1]]
            rate, uncached = len(redraws) / options.seconds, len(fresh) / (sum(fresh) or 1)
            print(f"/{path:10} {name:9} {rate:5.1f}   at new stops {uncached:5.1f}")
            missed |= min(rate, uncached) < TARGET
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
