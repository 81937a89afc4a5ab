import contextlib
import csv
import io
import re
import shutil

import PIL.Image
import pytest
from playwright.async_api import async_playwright, expect

from bots.playground.adapter import open_playground
from bots.playground.company import write_company
from bots.playground.roster import PEOPLE
from bots.playground.site import STARTERS
from bots.server import open_sayso
from bots.serving import playing
from core.delivery.place import Place
from core.delivery.platform import Envelope
from core.rendering.reply import Button, Fact, File, Image, Menu, Preview, Reply
from core.settings import Settings
from core.workspace.file import WorkspaceFile
from tests.company import NOW
from tests.world import AT_ONCE, NO_PROGRESS

CHROMIUM = shutil.which("chromium")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-pings"]
MARKUP = "<img src=x onerror=alert(1)><b>bold</b> &amp;"

pytestmark = [pytest.mark.services, pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
async def browser():
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture(scope="module")
async def demo_home(tmp_path_factory, shared_workers):
    folder = tmp_path_factory.mktemp("demo")
    with open_sayso(Settings(sayso_home=folder / "home"), shared_workers, lambda: NOW) as sayso:
        await sayso.applier.apply(WorkspaceFile.read(write_company(folder, NOW.date())).document, folder, "operator")
    return folder / "home"


@pytest.fixture
async def tab(browser):
    """A test fails if its page logs an error, as it does for whatever the content policy blocks."""
    async with await browser.new_context() as context:
        tab, errors = await context.new_page(), []
        tab.on("pageerror", lambda error: errors.append(error.message))
        tab.on("console", lambda line: line.type == "error" and errors.append(line.text))
        yield tab
    assert not errors


@pytest.fixture
def demo(tab, demo_home, tmp_path, shared_workers):
    @contextlib.asynccontextmanager
    async def opened(pace=NO_PROGRESS, **environment):
        home = shutil.copytree(demo_home, tmp_path / "home")
        settings = Settings.read(environment | {"SAYSO_HOME": str(home), "SAYSO_PORT": "0"})
        with open_sayso(settings, shared_workers, lambda: NOW) as sayso:
            async with playing(sayso, pace) as address:
                await tab.goto(address)
                yield tab
                await tab.close()

    return opened


def answers(page):
    return page.locator(".from-sayso:not(.attachment)")


def button(scope, label):
    return scope.get_by_role("button", name=label, exact=True)


async def ask(page, text, box="Ask Sayso"):
    await page.get_by_role("textbox", name=box, exact=True).fill(text)
    await page.keyboard.press("Enter")


async def become(page, name):
    await page.locator("#people").get_by_text(name).click()
    await expect(page.get_by_text("Sayso answers with the access of")).to_contain_text(name.split()[-1].lower())


async def download(page):
    async with page.expect_download() as started:
        await page.get_by_role("link", name="Download").click()
    file = await started.value
    return file.suggested_filename, (await file.path()).read_bytes()


async def test_each_offered_question_gives_a_chart_with_no_model_and_survives_a_reload(demo):
    async with demo() as page:
        await expect(page.get_by_text("No model is set")).to_be_visible()
        await expect(page.locator(".starters button")).to_have_text(list(STARTERS))
        await button(page, STARTERS[0]).click()
        await expect(answers(page)).to_have_count(1)
        *plain, review = STARTERS
        for question in plain[1:]:
            await ask(page, question)
        await expect(answers(page).filter(has_text="Verified metric")).to_have_count(len(plain))
        await page.get_by_role("textbox").fill(review)
        await page.keyboard.press("Enter")
        await expect(page.locator(".chart")).to_have_count(len(plain) + 4)
        await page.reload()

        await expect(page.locator(".post:not(.from-sayso) .text")).to_have_text(list(STARTERS))
        await expect(page.locator(".chart")).to_have_count(len(plain) + 4)
        await expect(page.locator(".post").last.locator(".parts > *").last).to_be_in_viewport(ratio=1)
        chart = page.get_by_role("img", name="Revenue by month")
        assert await chart.evaluate("async image => (await image.decode(), image.naturalWidth)") > 0
        await page.get_by_role("region", name="Messages").hover()
        await page.mouse.wheel(0, -10_000)
        await expect(page.locator(".post").first).to_be_in_viewport()


async def test_buttons_menus_and_suggestions_work(demo):
    async with demo() as page:
        await ask(page, "revenue by region")
        first = answers(page).first
        await button(first, "Show SQL").click()
        await expect(page.locator("pre")).to_contain_text("GROUP BY")

        await button(first, "Change chart").press("Enter")
        await expect(first.locator(".options button").first).to_be_focused()
        await button(first, "Pie chart").press("Enter")
        await expect(page.get_by_role("img", name="pie chart")).to_be_visible()

        await button(first, "By country").click()
        await expect(page.locator(".question").last).to_have_text("By country")
        await expect(page.get_by_role("img", name="by country")).to_be_visible()


async def test_the_regional_manager_sees_and_downloads_only_emea(demo):
    async def regions():
        await ask(page, "revenue by region")
        await button(page, "CSV").click()
        name, content = await download(page)
        assert name == "revenue-by-region.csv"
        return {row["region"] for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")))}

    async with demo() as page:
        assert await regions() == {"AMER", "APAC", "EMEA"}
        await become(page, "Regional manager")

        assert await regions() == {"EMEA"}
        await expect(answers(page).first).to_contain_text("Limited to your access")
        await expect(page.get_by_role("main")).not_to_contain_text(re.compile("AMER|APAC"))


async def test_a_channel_question_starts_a_thread_and_a_private_answer_goes_directly(demo):
    async with demo() as page:
        await page.get_by_role("link", name="general").click()
        await ask(page, "revenue by region", box="Ask Sayso in #general")
        thread = page.get_by_role("group", name="Thread: revenue by region")
        await expect(answers(thread)).to_contain_text(["I sent this to you directly."])
        await thread.get_by_role("textbox", name="Reply in thread").press_sequentially("by category\n")
        await expect(answers(thread)).to_have_count(2)
        await expect(page.locator(".chart")).to_have_count(0)

        await page.get_by_role("link", name=re.compile("direct message.*2 unread")).click()
        await expect(page.get_by_role("img", name="Revenue by category")).to_be_visible()
        await expect(page.get_by_role("link", name="unread")).to_have_count(0)

        await become(page, "Viewer")
        await expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(
            [re.compile("Sayso"), re.compile("general")]
        )
        await page.get_by_role("link", name="general").click()
        await expect(answers(thread)).to_have_count(2)


async def test_markup_that_a_person_types_stays_text(demo):
    async with demo() as page:
        await ask(page, f"sql SELECT '{MARKUP}' AS note")

        await expect(page.locator(".post .text").first).to_have_text(f"sql SELECT '{MARKUP}' AS note")
        await expect(answers(page)).to_contain_text("<img src=x")
        await expect(page.locator(".parts img, .parts b")).to_have_count(0)


async def test_progress_is_replaced_in_place_when_stop_is_pressed(demo):
    async with demo(AT_ONCE) as page:
        await ask(page, "sql SELECT max(a.gross * b.gross - c.gross * a.refund) FROM orders a, orders b, orders c")
        await expect(answers(page).locator(".text")).to_have_text("Querying…")
        await button(page, "Stop").click()

        await expect(answers(page).locator(".parts")).to_have_text(["Stopped."])


async def test_every_part_of_a_reply_is_shown_as_text_within_a_phone_s_width(tab, sayso):
    def part(name):
        return f"{name} {MARKUP}"

    PIL.Image.new("RGB", (1200, 675)).save(png := io.BytesIO(), "PNG")
    reply = Reply(
        text=f"{part('text')}\n{'unbroken' * 30}",
        code=part("code"),
        image=Image(name="chart.png", png=png.getvalue(), alt=part("alt")),
        table=Preview(columns=(part("column"),), numeric=(False,), rows=((part("cell"),),), caption=part("caption")),
        findings=(part("finding"),),
        facts=(Fact(label=part("label"), value=part("value")),),
        footer=(part("footer"),),
        buttons=(Button(label=part("button"), primary=True),),
        menus=(Menu(label=part("menu"), options=(Button(label=part("option")),)),),
        suggestions=(Button(label=part("suggestion")),),
    )
    file = File(name="Übersicht; 1.csv", content=b"a,b\r\n", media_type="text/csv")
    place = Place.direct(PEOPLE["admin"].identity)
    await tab.set_viewport_size({"width": 340, "height": 700})

    async with open_playground(sayso.db, sayso.inbox, sayso.clock, 0, "some/model") as (platform, address):
        await tab.goto(address)
        await expect(tab.get_by_text("The model some/model is set")).to_be_visible()
        await platform.send(Envelope(place, "reply"), reply)
        await platform.send_file(Envelope(place, "file"), file)
        await button(tab, part("menu")).click()

        shown = await answers(tab).inner_text()
        names = "text code column cell caption finding label value footer button menu option suggestion"
        assert re.findall(rf"(\w+) {re.escape(MARKUP)}", shown) == names.split()
        assert reply.text in shown
        await expect(tab.locator(".parts img")).to_have_attribute("alt", part("alt"))
        await expect(tab.locator(".parts .primary")).to_have_text(part("button"))
        assert await download(tab) == (file.name, file.content)
        for frame in ("html", "#scroller"):
            assert await tab.locator(frame).evaluate("frame => frame.scrollWidth") == 340
        await tab.close()


async def test_a_file_by_the_paperclip_and_another_by_dropping(demo):
    async with demo() as page:
        async with page.expect_file_chooser() as choosing:
            await button(page, "Attach a file").click()
        await (await choosing.value).set_files({"name": "plan.csv", "mimeType": "text/csv", "buffer": b"a,b\nx,2\n"})
        await button(page, "Send").click()
        await expect(answers(page)).to_contain_text("Read plan.csv as my.plan: 1 row.")

        dropped = await page.evaluate_handle(
            "() => { const d = new DataTransfer(); d.items.add(new File(['n\\n41\\n1'], 'more.csv')); return d; }"
        )
        await page.dispatch_event("#scroller", "drop", {"dataTransfer": dropped})
        await expect(button(page, "Remove more.csv")).to_be_visible()
        await ask(page, "sql SELECT sum(n) AS total FROM my.more")
        await expect(answers(page).last).to_contain_text("42")
