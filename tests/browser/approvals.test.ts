// The `approvals` example in a real browser. Its Rust tests cover what needs no layout or pointer.

import assert from "node:assert/strict";
import { after, test, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { chromium, type Locator, type Page } from "playwright-core";

import { setting, startDesk } from "./desk.ts";

const browser = await chromium.launch({ executablePath: setting("CHROMIUM") });
after(() => browser.close());

const ADA = "40.00 EUR of order 17 to ada@example.com";

async function open(t: TestContext, link: string, width = 1280): Promise<Page> {
  const page = await browser.newPage({ viewport: { width, height: 900 } });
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

/** Waits until the page takes clicks. */
async function settled(page: Page): Promise<void> {
  await page.evaluate(() => Promise.all(document.getAnimations().map((each) => each.finished)));
}

/** Saves a picture to look at. No test compares it. */
async function picture(page: Page, name: string): Promise<void> {
  const path = `screenshots/${name}-${page.viewportSize()?.width}.png`;
  await page.screenshot({ path, fullPage: true, animations: "disabled" });
}

test("a decision in a second tab is told that it came too late", async (t) => {
  const { link } = await startDesk(t);
  const [first, second] = [await open(t, link), await open(t, link)];
  await button(first, "Approve").click();
  await says(first, `Refunded: ${ADA}`);
  await first.reload();
  assert.equal(await first.locator("h1").innerText(), "Result");

  await button(second, "Decline").click();
  await says(second, "Your decision came too late");
  await says(second, `Refunded: ${ADA}`);
  await picture(second, "late");
  assert.deepEqual(await counts(t, link), [1, 1]);
});

for (const gap of [0, 100, 300, 1500]) {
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
  await picture(page, "amount");

  await amount.fill("30,5 €");
  await button(page, "Approve").click();
  await says(page, "Refunded: 30.50 EUR of order 17 to ada@example.com");
  await picture(page, "result");
  await page.getByRole("link", { name: "Back to the requests" }).click();
  assert.match(await page.locator(".paid").innerText(), /^30\.50 EUR of order 17/);
});

for (const width of [320, 1280]) {
  test(`cards can be read at ${width} px`, async (t) => {
    const desk = await startDesk(t);
    const page = await open(t, desk.link, width);
    await says(page, "Broken mug");
    assert.match(await page.locator("dd").last().innerText(), /^At \d\d:\d\d UTC, in 5\d min$/);
    assert.doesNotMatch(await page.locator("main").innerText(), /"reason"/);
    for (const value of await page.locator("dd").all()) assert((await box(value)).width >= 250);
    assert((await box(page.locator("dd bdi").first())).height < 30, "the payee is on one line");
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
  assert.equal(await texts.count(), 5);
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
