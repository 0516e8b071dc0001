// Usage: node screenshot.js REPLAY.html TIME OUT.png
// Takes the picture of the page for the docs: at the first impact after TIME, with normals and trails on.

import { drawn, launch, open } from "./test/browser.js";

const [file, time, path] = process.argv.slice(2);
const browser = await launch();
const { page, problems } = await open(browser, file, { hash: `#t=${time}`, width: 1280, height: 760 });
for (const key of ["n", "t", "ArrowRight"]) await page.keyboard.press(key);
await drawn(page);
await page.screenshot({ path });
await browser.close();
if (problems.length > 0) throw new Error(problems.join("\n"));
