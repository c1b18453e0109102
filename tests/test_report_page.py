"""The report's page, in headless Chromium."""

import shutil
from collections import Counter

import numpy as np
import pytest
import textmill as tm
from playwright.sync_api import expect, sync_playwright
from sklearn.metrics import confusion_matrix

MARKUP = [
    "</script><script>window.ran=1</script>",
    "</SCRIPT\t><img/src=x.png/onerror=window.ran=1>",
    "<!--<script>",
    '"></iframe><b>&amp;`${x}`\\u003c',
    "</title><link/rel=stylesheet/href=x.css>",
]
pytestmark = pytest.mark.filterwarnings("ignore:many documents hold HTML")


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("there is no chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page. Afterwards it must have raised no error and asked for nothing but itself."""
    context = browser.new_context(offline=True, viewport={"width": 1200, "height": 900})
    path, requests, errors = tmp_path / "r.html", [], []
    page = context.new_page()
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    # A request that the page's own policy blocks is told here.
    page.on("console", lambda message: errors.append(message.text))

    def open_page(html):
        path.write_bytes(html.encode())
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert (set(requests), errors) == ({path.as_uri()}, [])


def headline(page):
    return dict(zip(*(page.locator(tag).all_text_contents() for tag in ("dt", "dd")), strict=True))


def cells(page, name):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return page.locator(f"#{name} .scroll tbody tr").evaluate_all(script)


def wait_for_ink(page, name, least=20):
    """The series is the only thing in blue."""
    page.wait_for_selector(f"#{name} canvas")
    script = """async canvas => {
        await new Promise(requestAnimationFrame);
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return data.filter((blue, at) => at % 4 == 2 && blue > data[at - 2] + 100).length;
    }"""
    assert page.locator(f"#{name} canvas").evaluate(script) > least


def test_a_corpus_page_shows_its_numbers(show):
    random = np.random.default_rng(1)
    rows = [[f"w{it}" for it in random.zipf(1.5, n)] for n in random.geometric(0.05, 2000) - 1]
    docs, counts = [" ".join(row) for row in rows], Counter(word for row in rows for word in row)
    model = tm.Encoder(vocabulary=["w1", "w2"]).fit(docs)
    page = show(tm.report(docs, model=model).html)
    lengths, total = sorted(map(len, rows)), counts.total()
    assert headline(page) == {
        "Documents": "2,000",
        "Tokens": f"{total:,}",
        "Distinct tokens": f"{len(counts):,}",
        "length for 95%": str(lengths[1899]),
        "length for 99%": str(lengths[1979]),
        "Empty": str(docs.count("")),
        "Duplicates": str(len(docs) - docs.count("") - len(set(docs) - {""})),
        "Unknown tokens": f"{1 - (counts['w1'] + counts['w2']) / total:.1%}",
    }
    expected = [[word, f"{n:,}", f"{n / total:.1%}"] for word, n in counts.most_common(5)]
    assert cells(page, "tokens")[:5] == expected
    assert cells(page, "unknown")[:3] == expected[2:]
    twice = [n for n in counts.values() if n >= 2]
    assert cells(page, "ranks")[0] == ["2", f"{len(twice):,}", f"{sum(twice) / total:.1%}"]
    for name in ("lengths", "ranks", "coverage"):
        wait_for_ink(page, name)


def test_a_classifier_page_shows_its_confusion(show):
    model = tm.Classifier().fit(["red", "green", "blue"] * 2, ["r", "g", "b"] * 2)
    docs, labels = ["red", "red", "green", "blue", "green"], ["r", "g", "g", "b", "g"]
    page = show(tm.report(docs, labels, model=model).html)
    matrix = confusion_matrix(labels, model.predict(docs))
    assert [[int(it or 0) for it in row[1:]] for row in cells(page, "confusion")] == matrix.tolist()
    assert headline(page)["Accuracy"] == "80.0%"
    assert cells(page, "terms")[0] == ["blue", f"{model.top_terms('b')[0][1]:.3f}"]
    expect(show(tm.report(model).html).locator("#confusion")).to_contain_text("needs labelled")


def test_the_search_box_finds_neighbours(show):
    docs = ["猫 が 魚 を 食べ た", "犬 が 肉 を 食べ た", "the cat ate the fish"] * 50
    model = tm.Word2Vec(tokenizer=tm.Tokenizer(unit="whitespace"), min_count=1).fit(docs)
    page = show(tm.report(model).html)
    wait_for_ink(page, "map")
    wait_for_ink(page, "loss")
    assert headline(page)["Last loss"] == f"{model.losses_[-1]:.4f}"

    def shows(word):
        hits = model.vectors_.most_similar(word)
        return cells(page, "neighbours") == [[it, f"{cosine:.3f}"] for it, cosine in hits]

    box = page.get_by_role("searchbox")
    for typed, word in [("猫", "猫"), (" CAT", "cat")]:
        box.fill(typed)
        assert shows(word)
    page.locator("#neighbours button").first.click()
    assert shows(model.vectors_.most_similar("cat")[0][0])
    box.fill("fis")
    expect(page.locator("#neighbours")).to_have_text("This word is not on the map.fish")


def test_the_map_can_be_zoomed_and_clicked(show):
    report = tm.report(tm.Vectors(["left", "right", "up", "down"], np.eye(4)))
    page = show(report.html)
    wait_for_ink(page, "map", least=2)
    area, canvas = page.locator(".u-over").bounding_box(), page.locator("canvas")

    def spot(x, y):
        left, top = (x + 0.04) / 1.08, (1.04 - y) / 1.08
        return area["x"] + left * area["width"], area["y"] + top * area["height"]

    def picture():
        return canvas.evaluate("canvas => canvas.toDataURL()")

    whole = picture()
    page.mouse.move(*spot(0.2, 0.2))
    page.mouse.down()
    page.mouse.move(*spot(0.6, 0.6), steps=3)
    page.mouse.up()
    assert picture() != whole
    page.mouse.dblclick(*spot(-0.03, -0.03))
    assert picture() == whole

    found = report.figures["vectors"]
    place, word = min(zip(found["places"], found["words"], strict=True))
    x, y = spot(*place)
    page.mouse.click(x + 10, y)
    expect(page.get_by_role("searchbox")).to_have_value(word)


@pytest.mark.parametrize("in_notebook", [False, True])
def test_markup_stays_text(show, in_notebook):
    def shown(report):
        page = show(report._repr_html_() if in_notebook else report.html)
        frame = page.frames[-1]
        frame.wait_for_selector("canvas", state="attached")
        assert frame.evaluate("window.ran") is page.evaluate("window.ran") is None
        assert frame.locator("img, b, iframe, link[rel=stylesheet]").count() == 0
        assert frame.locator("script").count() == 3
        return frame

    tokenizer = tm.Tokenizer(pattern=".+", lowercase=False)
    model = tm.Classifier(tokenizer=tokenizer).fit(MARKUP * 2, MARKUP * 2)
    page = shown(tm.report(MARKUP * 2, MARKUP * 2, model=model, title=MARKUP[4]))
    assert page.title() == page.text_content("h1") == MARKUP[4]
    assert [row[2] for row in cells(page, "duplicates")] == MARKUP
    assert [row[0] for row in cells(page, "confusion")] == sorted(MARKUP)
    assert [row[0].replace("⇥", "\t") for row in cells(page, "tokens")] == sorted(MARKUP)

    page = shown(tm.report(tm.Vectors(MARKUP, np.eye(5))))
    page.get_by_role("searchbox").fill(MARKUP[0])
    assert [row[0] for row in cells(page, "neighbours")] == MARKUP[1:]


@pytest.mark.parametrize("docs", [[""], ["?"], ["a"]])
def test_the_least_corpus_has_a_page(show, docs):
    page = show(tm.report(docs).html)
    assert headline(page)["Tokens"] == str(docs.count("a"))
    expect(page.locator("canvas")).to_have_count(3 * docs.count("a"))
