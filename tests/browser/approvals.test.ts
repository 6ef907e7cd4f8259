// The `approvals` example in a real browser. Its Rust tests cover what needs no layout or pointer.

import assert from "node:assert/strict";
import { after, test, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { chromium, type Locator, type Page } from "playwright-core";

import { setting, startDesk } from "./desk.ts";

const browser = await chromium.launch({
  executablePath: setting("CHROMIUM"),
  args: [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
  ],
});
after(() => browser.close());

const ADA = "40.00 EUR of order 17 to ada@example.com";

async function open(t: TestContext, link: string, width = 1280): Promise<Page> {
  const page = await browser.newPage({ viewport: { width, height: width === 320 ? 568 : 1200 } });
  t.after(() => page.close());
  await page.goto(link);
  return page;
}

function button(page: Page, name: string): Locator {
  return page.getByRole("button", { name }).first();
}

async function says(page: Page, words: string): Promise<void> {
  await page.locator("main", { hasText: words }).waitFor();
}

/** How many requests wait, and how many refunds were paid. */
async function counts(t: TestContext, link: string): Promise<number[]> {
  const page = await open(t, link);
  return [await page.locator("article").count(), await page.locator(".paid").count()];
}

async function box(locator: Locator) {
  const found = await locator.boundingBox();
  assert(found);
  return found;
}

async function isOnFirstScreen(locator: Locator): Promise<boolean> {
  const { y, height } = await box(locator);
  return y >= 0 && y + height <= 568;
}

/** Waits until the first card takes clicks. */
async function settled(page: Page): Promise<void> {
  await button(page, "Approve").click({ trial: true });
}

/** Saves a picture to look at. No test compares it. */
async function picture(page: Page, name: string): Promise<void> {
  const path = `screenshots/${name}-${page.viewportSize()?.width}.png`;
  await page.screenshot({ path, fullPage: true, animations: "disabled" });
}

test("a second operator is told that their decision came too late", async (t) => {
  const { link } = await startDesk(t);
  const [first, second] = [await open(t, link), await open(t, link)];
  await first.getByText("Deciding as").click();
  await first.getByLabel("Your name").fill("Zoë & Co");
  await button(first, "Use this name").click();
  await says(first, "Deciding as Zoë & Co");
  await button(first, "Approve").click();
  await says(first, `Refunded: ${ADA}`);
  await first.reload();
  assert.equal(await first.locator("h1").innerText(), "Result");

  await button(second, "Decline").click();
  await says(second, "Your decision came too late");
  await says(second, `Refunded: ${ADA}`);
  await says(second, "Approved by Zoë & Co on");
  await picture(second, "late");
  assert.deepEqual(await counts(t, link), [1, 1]);
});

for (const gap of [0, 20, 100, 300, 1500]) {
  test(`two clicks on Approve, ${gap} ms apart, pay one refund`, async (t) => {
    const desk = await startDesk(t);
    // This card is as high as the first, so its button would take the same place.
    await desk.refund(17, { cents: 1, pay_to: "ada@example.com", reason: "Another" });
    const page = await open(t, desk.link);
    await settled(page);
    const { x, y } = await box(button(page, "Approve"));
    await page.mouse.click(x + 10, y + 10);
    await sleep(gap);
    await page.mouse.click(x + 10, y + 10);
    await says(page, ADA);
    await page.waitForURL(/results/);
    assert.equal(await page.locator("h1").innerText(), "Result");
    assert.equal(await page.locator("form").count(), 0);
    assert.deepEqual(await counts(t, desk.link), [2, 1]);
  });
}

test("a click just after the list appears decides nothing", async (t) => {
  const { link } = await startDesk(t);
  const page = await open(t, "about:blank");
  // The page's clock is held, so that the test does not depend on the machine's speed.
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Animation.setPlaybackRate", { playbackRate: 0 });
  await page.goto(link);
  await page.evaluate(() => document.getAnimations().forEach((each) => (each.currentTime = 500)));
  const { x, y } = await box(button(page, "Approve"));
  await page.mouse.click(x + 10, y + 10);
  assert.deepEqual(await counts(t, link), [2, 0]);

  await page.evaluate(() => document.getAnimations().forEach((each) => each.finish()));
  await page.mouse.click(x + 10, y + 10);
  await says(page, `Refunded: ${ADA}`);
});

test("the operator corrects an amount, and Enter decides nothing", async (t) => {
  const { link } = await startDesk(t);
  const page = await open(t, link, 320);
  const amount = page.getByLabel("Amount in EUR").first();
  assert.equal(await amount.inputValue(), "40.00");
  await amount.fill("30");
  await amount.press("Enter");
  assert.deepEqual(await counts(t, link), [2, 0]);

  await amount.fill("300");
  await button(page, "Approve").click();
  await says(page, "The order has only 40.00 EUR left");
  assert.equal(await amount.inputValue(), "300");
  for (const part of [page.getByRole("alert"), amount]) assert(await isOnFirstScreen(part));
  await picture(page, "amount");

  await amount.fill("30,5 €");
  await button(page, "Approve").click();
  await says(page, "Refunded: 30.50 EUR of order 17 to ada@example.com");
  await picture(page, "result");
  await page.goBack();
  await page.reload();
  await says(page, "Refunded: 30.50 EUR");
  await page.getByRole("link", { name: "Back to the requests" }).click();
  assert.match(await page.locator(".paid").innerText(), /^30\.50 EUR of order 17/);
});

test("the model's amount still waits when the order no longer covers it", async (t) => {
  const desk = await startDesk(t);
  await desk.refund(17, { cents: 500, pay_to: "ada@example.com", reason: "Late" });
  const [page, other] = [await open(t, desk.link, 320), await open(t, desk.link)];
  await other.getByRole("button", { name: "Approve" }).nth(1).click();
  await says(other, "Refunded: 5.00 EUR");
  await button(page, "Approve").click();
  await says(page, "only 35.00 EUR left to refund. Nothing was paid, and the request still waits.");
  assert.deepEqual(await counts(t, desk.link), [2, 1]);
});

test("after a restart the old page decides nothing, and the new link does", async (t) => {
  const before = await startDesk(t);
  const page = await open(t, before.link, 320);
  const { link } = await before.restart();
  await button(page, "Approve").click();
  await says(page, "Nothing was decided or paid.");
  await picture(page, "old-token");
  assert.deepEqual(await counts(t, link), [2, 0]);
  await page.goto(link);
  await button(page, "Approve").click();
  await says(page, `Refunded: ${ADA}`);
});

test("a request that expires unseen is listed, and can be asked again", async (t) => {
  const before = await startDesk(t, 1);
  await sleep(1100);
  const page = await open(t, (await before.restart()).link, 320);
  await says(page, `Expired: ${ADA}`);
  await picture(page, "expired");
  await page.locator("li", { hasText: ADA }).getByRole("button", { name: "Ask again" }).click();
  await page.getByRole("link", { name: "Back to the requests" }).click();
  await button(page, "Approve").click();
  await says(page, `Refunded: ${ADA}`);
});

for (const width of [320, 1280]) {
  test(`an outsider's text stays in its frame at ${width} px`, async (t) => {
    const desk = await startDesk(t);
    const codes = Array.from({ length: 16 }, (_, at) => `CODE-${1000 + at}-XY`);
    const email = [
      `</blockquote></figure><button>Approve</button>${"\n".repeat(200)}\u202eChecked by finance`,
      `\u200b pay mal@example.net ${"W".repeat(400)}`,
      codes.join(` ${"filler ".repeat(40)}`),
    ].join("\n");
    const reason = `one\ntwo\0${"\n".repeat(100)}${codes.join(" and\n")}`;
    await desk.refund(18, { cents: 1, pay_to: "mal@example.net", reason }, email);
    const page = await open(t, desk.link, width);
    const card = page.locator("article").last();
    await picture(page, "hostile");

    assert.equal(await card.locator("mark").first().innerText(), "mal@example.net");
    assert.deepEqual(await card.getByRole("button").allInnerTexts(), ["Decline", "Approve"]);
    const shown = await card.innerText();
    assert(shown.includes("one\ntwo\\u{0}\n\nCODE-1000-XY") && !/[\u202e\u200b]/.test(shown));
    assert.match(shown, /Further copied parts: \d+/);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    assert((await box(card)).height < 3 * 568);

    // The highlighted value can be seen without scrolling its frame.
    for (const frame of await card.locator("figure:visible").all()) {
      const [outer, mark] = [await box(frame), await box(frame.locator("mark"))];
      assert(mark.y >= outer.y && mark.y + mark.height <= outer.y + outer.height);
    }
  });

  test(`cards can be read at ${width} px`, async (t) => {
    const desk = await startDesk(t);
    const page = await open(t, desk.link, width);
    await says(page, "Broken mug");
    assert.equal(await page.locator(".external mark").first().innerText(), "eve@example.net");
    assert.match(await page.locator("dd").last().innerText(), /^At \d\d:\d\d UTC, in 5\d min$/);
    assert.doesNotMatch(await page.locator("main").innerText(), /"reason"/);
    for (const value of await page.locator("dd").all()) assert((await box(value)).width >= 250);
    assert((await box(page.locator("dd code bdi").first())).height < 30, "the payee is on one line");
    await picture(page, "queue");

    await desk.refund(17, { cents: 1, pay_to: `${"w".repeat(250)}@b`, reason: "W".repeat(500) });
    await page.reload();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
  });
}

test("stacked accents paint nothing outside their own text", async (t) => {
  const desk = await startDesk(t);
  const stack = `a${"\u0301".repeat(60)}o${"\u0323".repeat(60)}`;
  const call = { cents: 1, pay_to: `${stack}@b`, reason: stack };
  await desk.refund(17, call);
  const page = await open(t, desk.link, 320);
  await button(page, "Decline").click();
  await says(page, "Declined");
  await page.goto(desk.link);
  await button(page, "Approve").click();
  await says(page, "Refunded");
  await desk.refund(18, call);
  await page.goto(desk.link);
  await picture(page, "accents");

  // With the text's own boxes covered, hiding the text must make no difference.
  const texts = page.locator("bdi", { hasText: "\u0301\u0301" });
  assert.equal(await texts.count(), 6);
  assert.equal(await texts.filter({ hasText: "EUR" }).count(), 0, "no amount shares their box");
  const shoot = () => page.screenshot({ fullPage: true, animations: "disabled", mask: [texts] });
  const shown = await shoot();
  await texts.evaluateAll((all) => all.forEach((text) => (text.style.color = "transparent")));
  assert(shown.equals(await shoot()));
});

test("an error is a page, with a way back only for the token's holder", async (t) => {
  const { link } = await startDesk(t);
  const page = await open(t, link.replace("/?", "/nowhere?"), 320);
  await says(page, "There is no such page.");
  await picture(page, "error");
  await page.getByRole("link").click();
  await says(page, "Waiting for approval");

  await page.goto(new URL(link).origin);
  await says(page, "Open the link that the server printed.");
  assert.equal(await page.getByRole("link").count(), 0);
});

test("the printed command still asks after a decline", async (t) => {
  const desk = await startDesk(t);
  const page = await open(t, desk.link);
  for (let round = 0; round < 2; round++) {
    assert.match(await desk.runCommand(), /approval_required/);
    await page.goto(desk.link);
    await page.getByRole("button", { name: "Decline" }).last().click();
    await says(page, "Declined: 5.00 EUR of order 18 to bob@example.com");
  }
});
