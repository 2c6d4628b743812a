"""The HTML reports, driven in headless Chromium."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

# How many colours a canvas holds, each channel taken to four bits.
COLOURS = """canvas => {
    const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    pen.drawImage(canvas, 0, 0);
    const pixels = new Uint32Array(pen.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
    return new Set(pixels.map((pixel) => pixel & 0xf0f0f0f0)).size;
}"""


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--enable-unsafe-swiftshader"])


@pytest.fixture
def show(browser):
    """Opens a report. It must log no error, and ask for nothing but itself."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    faults = []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_page(path):
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert not faults


@pytest.fixture(scope="module")
def demo(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    command("generate", "demo", *(f"--output={folder}/demo.{suffix}" for suffix in ("html", "json", "ply")))
    return folder


def picture(page):
    expect(page.locator("#view")).to_have_attribute("aria-busy", "false", timeout=30_000)
    return page.locator("#view").evaluate("canvas => canvas.toDataURL()")


def column(page, index):
    return page.locator(f"#table tbody td:nth-child({index})").all_inner_texts()


def test_the_view_and_the_sphere_are_drawn_and_follow_the_controls(show, demo):
    page = show(demo / "demo.html")
    pictures = {picture(page)}
    assert page.locator("#view").evaluate(COLOURS) > 50
    assert page.locator("#sphere").evaluate(COLOURS) > 50
    controls = ["text='Deviation'", "#colouring >> text='Kind'", "#show-points", "#plan"]
    for control in controls:
        page.click(control)
        pictures.add(picture(page))
    page.drag_and_drop("#view", "#view", source_position={"x": 50, "y": 99}, target_position={"x": 150, "y": 50})
    assert len(pictures | {picture(page)}) == len(controls) + 2


def test_the_table_and_the_view_share_one_selection(show, demo):
    page = show(demo / "demo.html")
    before = picture(page)
    page.click("#table td:text-is('Sphere')")
    expect(page.locator("#panel")).to_contain_text("0.500")
    assert picture(page) != before
    page.click("#fit")
    page.keyboard.press("Escape")
    expect(page.locator("tr.selected")).to_have_count(0)
    page.click("#view")
    expect(page.locator("tr.selected")).to_contain_text("Sphere")


def test_the_table_sorts_both_ways(show, demo):
    page = show(demo / "demo.html")
    shapes = json.loads((demo / "demo.json").read_text())["shapes"]
    assert column(page, 2) == [shape["kind"].capitalize() for shape in shapes]
    by_area = [str(shape["id"]) for shape in sorted(shapes, key=lambda shape: shape["area"])]
    page.click("#table button:has-text('Area')")
    assert (column(page, 1)[0], column(page, 1)[-1]) == (by_area[0], by_area[-1])
    page.click("#table button:has-text('Area')")
    assert column(page, 1)[0] == by_area[-1]


def test_a_saved_model_shows_its_surfaces_and_its_text_stays_text(show, command, demo, tmp_path):
    markup = "<!--<script></script><img src=x>&amp;"
    model = tmp_path / "<b>hall & 'yard'.json"
    model.write_text(json.dumps({**json.loads((demo / "demo.json").read_text()), "crs": markup}))
    command("export", model, "-o", tmp_path / "report.html")
    page = show(tmp_path / "report.html")
    picture(page)
    assert page.locator("#view").evaluate(COLOURS) > 50
    expect(page.locator("h1")).to_have_text(model.name)
    expect(page.locator("footer")).to_contain_text(markup)
    assert str(tmp_path) not in page.content()


def test_a_cloud_without_shapes_has_reports_too(show, command, tmp_path):
    (tmp_path / "two.xyz").write_text("0 0 0\n1 1 1\n")
    command("detect", tmp_path / "two.xyz", "-o", tmp_path / "shapes.html")
    command("cluster", tmp_path / "two.xyz", "-o", tmp_path / "clusters.html")
    page = show(tmp_path / "shapes.html")
    picture(page)
    expect(page.locator("#panel")).to_contain_text("No shapes")
    expect(show(tmp_path / "clusters.html").locator("#figures")).to_contain_text("0clusters")


def test_a_report_stays_small_for_a_large_scan(command, tmp_path):
    command("generate", "house", "--points", 3_000_000, "-o", tmp_path / "large.html")
    assert (tmp_path / "large.html").stat().st_size < 5e6


@pytest.mark.parametrize(("method", "charts"), [("gmm", 1), ("em", 1), ("mcmc", 4)])
def test_a_report_of_clusters_shows_how_they_were_chosen(show, command, demo, tmp_path, method, charts):
    command("cluster", demo / "demo.ply", "--method", method, "-o", tmp_path / "c.html", "-o", tmp_path / "c.json")
    page = show(tmp_path / "c.html")
    clusters = json.loads((tmp_path / "c.json").read_text())["clusters"]
    assert column(page, 2) == [cluster["kind"].capitalize() for cluster in clusters]
    expect(page.locator("svg.chart")).to_have_count(charts)
    page.click("#table tbody tr")
    expect(page.locator("tr.selected")).to_have_count(1)
    assert page.locator("#sphere").evaluate(COLOURS) > 20
