// Drives the pages that tests/product/test_html.py exported into the folder $PAGES.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const folder = process.env.PAGES;
/** Figures as text, from the JSON export. @type {Record<string, string>} */
const expected = JSON.parse(readFileSync(`${folder}/expected.json`, "utf8"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
});
// One tab serves all the tests, as a new one costs more than most of them do.
const tab = await browser.newPage({ viewport: { width: 1400, height: 900 } });
/** @type {string[]} */
const trouble = [];
tab.on("pageerror", (error) => trouble.push(error.message));
tab.on("console", (message) => trouble.push(message.text()));
tab.on("request", (request) => {
  if (!request.isNavigationRequest() && !request.url().startsWith("data:")) {
    trouble.push(request.url());
  }
});
after(() => browser.close());

/**
 * A test of one page, which must also raise no error and load nothing.
 * @param {string} title @param {string} file @param {(page: Page) => Promise<void>} body
 */
function pageTest(title, file, body) {
  test(title, async () => {
    await tab.goto(`${pathToFileURL(`${folder}/${file}`)}?${encodeURIComponent(title)}`);
    await body(tab);
    assert.deepEqual(trouble.splice(0), []);
  });
}

/** @param {Page} page @param {string} name */
const frame = (page, name) => page.locator("#flame").getByTitle(name, { exact: true });
/** @param {import("playwright-core").Locator} locator */
const widthOf = async (locator) => (await locator.boundingBox())?.width ?? 0;
/** @param {Page} page */
const names = (page) => page.locator("#functions td.name").allTextContents();
/** @param {Page} page @param {string} name */
const region = (page, name) => page.getByRole("region", { name, exact: true });
/** @param {string} figure */
const valueOf = (figure) => Number(figure.replaceAll(",", ""));

pageTest("a frame is as wide as its cost, and a click zooms to it", "page.html", async (page) => {
  const full = await widthOf(page.locator("#flame"));
  const share = valueOf(expected.heavy) / valueOf(expected.total);
  assert.ok(Math.abs((await widthOf(frame(page, "heavy"))) - share * full) < 1);
  await frame(page, "light").click();
  assert.equal(await widthOf(frame(page, "light")), full);
  assert.equal(await frame(page, "heavy").count(), 0);
  await page.getByRole("button", { name: "Reset zoom" }).click();
  await frame(page, "heavy").dblclick();
  await page.getByRole("heading", { name: "heavy" }).waitFor();
});

pageTest("a search marks frames and filters the table", "page.html", async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("HOT");
  assert.deepEqual(await names(page), ["hot"]);
  assert.equal(await page.locator(".frame.match").count(), 3);
  assert.ok((await page.locator("#flame-matches").innerText()).startsWith(`${expected.hot} instr`));
});

pageTest("the table sorts by any column, either way", "page.html", async (page) => {
  assert.equal((await names(page))[0], "hot");
  await page.locator("#functions").getByRole("button", { name: "Calls" }).click();
  assert.deepEqual((await names(page)).slice(0, 2), ["hot", "light"]);
  const byName = page.locator("#functions").getByRole("button", { name: "Function" });
  await byName.click();
  const ascending = (await names(page)).map((name) => name.toLowerCase());
  assert.deepEqual(ascending, [...ascending].sort());
  await byName.click();
  assert.ok((await names(page))[0].toLowerCase() > ascending[ascending.length - 1]);
});

pageTest("a function shows its callers, source and code", "page.html", async (page) => {
  await page.locator("#functions").getByRole("link", { name: "hot", exact: true }).click();
  await region(page, "Callers").waitFor();
  const callers = region(page, "Callers").locator("tbody tr");
  assert.deepEqual(await callers.locator("td:nth-child(3)").allTextContents(), ["7", "1", "300"]);
  for (const pane of ["Source", "Disassembly"]) {
    const costs = await region(page, pane).locator("td:first-child").allTextContents();
    assert.equal(costs.reduce((sum, cost) => sum + valueOf(cost), 0), valueOf(expected.hot));
  }
  await region(page, "Source").getByText("sink += i").click();
  const counts = region(page, "Disassembly").locator(".chosen td:first-child");
  assert.deepEqual(new Set(await counts.allTextContents()), new Set([expected.rounds]));
  await callers.getByRole("link", { name: "light" }).click();
  await region(page, "Disassembly").getByRole("link", { name: "hot" }).waitFor();
  await page.goBack();
  await page.getByRole("heading", { name: "hot" }).waitFor();
});

pageTest("the keyboard reaches a function and comes back", "page.html", async (page) => {
  await page.locator("#flame").focus();
  const status = page.locator("#flame-status");
  for (let i = 0; i < 20 && !(await status.innerText()).includes("heavy"); i++) {
    await page.keyboard.press("ArrowDown");
  }
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  assert.equal(await widthOf(frame(page, "light")), await widthOf(page.locator("#flame")));
  await page.keyboard.press("o");
  await page.getByRole("heading", { name: "light" }).waitFor();
  await page.keyboard.press("Escape");
  await page.locator("#flame:focus").waitFor();
  await page.keyboard.press("Escape");
  assert.equal(await frame(page, "heavy").count(), 1);
});

pageTest("the theme follows the system, and the button", "page.html", async (page) => {
  const colour = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await colour();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await colour(), light);
  await page.locator("#theme").click();
  assert.equal(await colour(), light);
});

pageTest("markup in names, arguments and source stays text", "page.html", async (page) => {
  assert.ok((await page.locator("h1").innerText()).includes(expected.markup));
  await frame(page, expected.markup).dblclick();
  await page.getByRole("heading", { name: expected.markup, level: 2 }).waitFor();
  await region(page, "Callees").getByRole("link", { name: "hot" }).click();
  const line = await region(page, "Source").getByText("sink += i").innerText();
  assert.ok(line.endsWith('"injected"</script> <!-- &amp; {{listings}}'));
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.title(), "hot · peprof");
});

pageTest("counts beyond 2^53 are exact", "huge.html", async (page) => {
  assert.equal(await page.locator("#figures dd").first().innerText(), expected.huge);
});

pageTest("a baseline colours what changed", "change.html", async (page) => {
  assert.match(await frame(page, "heavy").getAttribute("class") ?? "", /grew/);
  assert.match(await frame(page, "light").getAttribute("class") ?? "", /plain/);
  const first = await page.locator("#functions tbody tr").first().locator("td").allTextContents();
  assert.equal(first[0], `+${expected.growth}`);
  assert.ok(first.includes("hot"));
});
