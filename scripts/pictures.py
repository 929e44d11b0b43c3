"""Retake the tutorial's pictures: `.venv/bin/python scripts/pictures.py`, with chromium on PATH."""

import io
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright
from sklearn.datasets import load_breast_cancer

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.machine import free_port  # noqa: E402
from support.server import serving  # noqa: E402


def take(page: Page, name: str, text: str) -> None:
    """Save the window, once it shows the text and has come to rest."""
    expect(page.get_by_text(text).first).to_be_visible()
    page.mouse.move(0, 0)
    page.wait_for_timeout(5000)  # Plotly draws after the text arrives
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    small = picture.quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    small.save(ROOT / "docs" / "tutorial" / f"{name}.png", optimize=True)


def follow_the_tutorial(page: Page, url: str) -> None:
    page.goto(url)
    take(page, "spectrum", "90% of samples")
    page.goto(f"{url}/?deep=true&rounding=true&band=false")
    take(page, "rounding", "stays below")
    page.goto(f"{url}/residuals?all_curves=true")
    take(page, "residuals", "Held-out residual")
    page.goto(f"{url}/?density=digits&kernel=laplacian&m=100&typical=true&band=false")
    take(page, "digits", "the cause is spreading")

    page.goto(f"{url}/your-data")
    expect(page.locator(".st-key-verdict")).to_be_visible()
    table = load_breast_cancer(as_frame=True).frame.to_csv(index=False).encode()
    file = {"name": "tumours.csv", "mimeType": "text/csv", "buffer": table}
    page.locator(".st-key-upload input[type=file]").set_input_files(file)
    page.get_by_role("button", name="The file is merely sorted").click()
    expect(page.get_by_role("button", name="The file is merely sorted")).to_be_hidden()
    page.get_by_role("button", name="Confirm").click()
    page.get_by_role("button", name="Certify").click()
    take(page, "verdict", "To certify 90% with")
    page.get_by_role("tab", name="More rows").click()
    take(page, "forecast", "This forecast is our own")


def main() -> None:
    port = free_port()
    server = serving([sys.executable, "-m", "kpca_lab", "--port", str(port)], port, cwd=ROOT)
    with server, sync_playwright() as playwright:
        expect.set_options(timeout=90_000)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        follow_the_tutorial(page, f"http://127.0.0.1:{port}")


if __name__ == "__main__":
    main()
