import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

export const PATIENCE_MS = 120_000;

/** Reads until the answer is the wanted one: the viewer answers a key a moment later. */
export async function becomes(read, wanted) {
  const check = wanted instanceof RegExp ? assert.match : assert.deepEqual;
  for (const endMs = Date.now() + PATIENCE_MS / 4;; await sleep(30)) {
    try {
      return check(await read(), wanted);
    } catch (error) {
      if (Date.now() > endMs) throw error;
    }
  }
}

/** What a reader does and sees, in a page or in one of its frames. */
export function controlsOf(page, frame = page) {
  const ids = () =>
    frame.$$eval("#candidates tbody tr", (rows) => rows.map((row) => row.dataset.id));
  const text = (selector) => frame.textContent(selector);
  return {
    text,
    shows: (selector, wanted) => becomes(() => text(selector), wanted),
    lists: (...wanted) => becomes(ids, wanted),
    selects: (id) => becomes(async () => (await text("#detail-title")).split(" ")[0], id),
    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
    pictureWidth: () =>
      frame.$eval(
        "#detail-picture",
        (image) =>
          image.hidden ? 0 : image.decode?.().then(() => image.naturalWidth) ?? image.width,
      ),
    /** Whether all of it is on the screen, with nothing over its corners and nothing clipping them. */
    isInSight: (selector) =>
      frame.$$eval(selector, (all) =>
        all.length > 0 && all.every((one) => {
          const { left, right, top, bottom } = one.getBoundingClientRect();
          return [[left + 3, top + 3], [right - 3, bottom - 3]]
            .every(([x, y]) => one.contains(one.ownerDocument.elementFromPoint(x, y)));
        })),
  };
}

/** Whatever a page complains of, and whatever it asks the network for. */
export function watchFaults(page) {
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("requestfailed", (request) => faults.push(`failed: ${request.url()}`));
  page.on(
    "request",
    (request) => /^(file|data|blob):/.test(request.url()) || faults.push(request.url()),
  );
  return faults;
}
