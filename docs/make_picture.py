"""Writes docs/report.png from a page of `view`: python docs/make_picture.py report.html [0/ID]

The second argument is the end of the page's address, which names a dataset and its open row.
"""

import io
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

page_file, *row = sys.argv[1:]
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 760}, device_scale_factor=1.25)
    page.goto("#".join([Path(page_file).resolve().as_uri(), *row]))
    page.wait_for_selector("#loading", state="detached")
    box = page.locator("#row").bounding_box()
    height = min(1050, box["y"] + box["height"] + 12)
    shot = page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": 1280, "height": height})
# With a palette, the file is a third of the size.
picture = (
    Image.open(io.BytesIO(shot)).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
)
picture.save(Path(__file__).with_name("report.png"), optimize=True)
