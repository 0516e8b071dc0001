// Usage: node screenshot.js REPLAY.html OUT.png TIME [KEY...]
// Takes a picture of the page for the docs, after opening it at a time and pressing some keys.

import { drawn, launch, open } from "./test/browser.js";

const [file, path, time, ...keys] = process.argv.slice(2);
const browser = await launch();
const { page, problems } = await open(browser, file, { hash: `#t=${time}`, width: 1120, height: 660 });
for (const key of keys) await page.keyboard.press(key);
await drawn(page);
await page.screenshot({ path });
await browser.close();
if (problems.length > 0) throw new Error(problems.join("\n"));
