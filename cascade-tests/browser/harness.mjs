// Writes the inspector's pages, and opens them in headless Chromium.
// CHROMIUM names the browser if `chromium` is not on the PATH. SCREENSHOTS names a folder for pictures.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

export const MARKUP = "</script><!--<script>\"'&amp; <img src=x onerror=window.ran=1> {run} \u2028🐉";
const folder = mkdtempSync(join(tmpdir(), "cascade-inspector-"));
let browser;

before(async () => {
  const cargo = (...rest) =>
    execFileSync("cargo", ["run", "--quiet", ...rest], { stdio: ["ignore", "ignore", "inherit"] });
  cargo("-p", "cascade-tests", "--features", "browser", "--bin", "pages", "--", folder);
  cargo("-p", "examples", "--bin", "dungeon", "--", "--inspect", join(folder, "dungeon.html"));
  const onPath = process.env.PATH.split(delimiter).map((place) => join(place, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert.ok(executablePath, "install Chromium, or set CHROMIUM to its path");
  browser = await chromium.launch({ executablePath });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** A test on one page, which also fails if the page throws or asks for anything but itself. */
export function onPage(file, name, body, options = {}) {
  test(name, async () => {
    const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, offline: true, ...options });
    const [url, problems] = [pathToFileURL(join(folder, `${file}.html`)).href, []];
    page.on("pageerror", (error) => problems.push(error.stack));
    page.on("console", (message) => problems.push(message.text()));
    page.on("request", (request) => request.url().split("#")[0] === url || problems.push(request.url()));
    page.setDefaultTimeout(20_000);
    await page.goto(url);
    await body({
      page,
      text: (selector) => page.textContent(selector),
      texts: (selector) => page.locator(selector).allTextContents(),
      /** Goes to an address of the page, as a link to it would. */
      visit: async (fragment) => {
        await page.goto("about:blank");
        await page.goto(url + fragment);
      },
      /** The browser learns of a new address a moment after the page, and `page.reload` could get there first. */
      reload: () =>
        Promise.all([page.waitForEvent("load"), page.evaluate(() => void setTimeout(() => location.reload()))]),
      results: async (query) => {
        await page.fill("#search", query);
        return page.locator("#results .row").allTextContents();
      },
      ask: async (label) => {
        await page.selectOption("#asked", { label });
        return page.locator("#why-not :is(.verdict, .note, li)").allTextContents();
      },
      /** Whether the first such element is all within the window, and within each panel that clips it. */
      isInSight: (selector) => page.locator(selector).first().evaluate((element) => new Promise((resolve) =>
        new IntersectionObserver(([entry]) => resolve(entry.intersectionRatio > 0.98)).observe(element))),
      find: async (query) => {
        await page.keyboard.press("/");
        await page.keyboard.type(query);
        await page.keyboard.press("Enter");
      },
      shoot: (name) =>
        process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) }),
    });
    assert.deepEqual(problems, []);
    await page.close();
  });
}
