"""How long the page of `view` takes to write and to open, in headless Chromium.

    python benchmarks/page.py data/rules

The arguments are those of `logicgen view`. Chromium must be on the PATH.
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright
from processes import LOGICGEN, measure

# Each gives milliseconds, up to the frame that shows the result.
_DRAWN = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_WATCH = f"""window.opened = new Promise((done) => new MutationObserver(() => {{
  if (document.querySelector("#row > *")) {_DRAWN}.then(() => done(performance.now()));
}}).observe(document, {{childList: true, subtree: true}}))"""
_SEARCH = f"""async () => {{
  const [start, box] = [performance.now(), document.querySelector("#search")];
  box.value = "is not";
  box.dispatchEvent(new Event("input"));
  await {_DRAWN};
  return performance.now() - start;
}}"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        file = Path(folder, "page.html")
        cost = measure(*LOGICGEN, "view", *sys.argv[1:], "--out", file)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        opening, working, searching = [], [], []
        for _ in range(5):
            page = browser.new_page()
            page.add_init_script(_WATCH)
            meter = page.context.new_cdp_session(page)
            meter.send("Performance.enable")
            page.goto(file.as_uri())
            opening.append(page.evaluate("window.opened"))
            used = meter.send("Performance.getMetrics")["metrics"]
            working += [1000 * each["value"] for each in used if each["name"] == "ProcessTime"]
            rows = page.inner_text("#matches").split()[-2]
            searching.append(page.evaluate(_SEARCH))
            page.close()
        print(f"{rows} rows make a file of {file.stat().st_size / 1e6:.1f} MB.")
    print(f"Writing it takes {cost.cpu_seconds:.1f} s of CPU and {cost.megabytes:.0f} MB.")
    opens, works, searches = map(statistics.median, (opening, working, searching))
    print(f"It opens in {opens:.0f} ms, with {works:.0f} ms of CPU in the page's process.")
    print(f"A search takes {searches:.0f} ms.")


if __name__ == "__main__":
    main()
