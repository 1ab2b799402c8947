import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { decode } from "fast-png";

/** Gives the decoded image, if it is a whole PNG under 1 MB that is not blank. */
export function assertPng(png) {
  assert.ok(png.length * 4 / 3 < 1e6, `the image has ${png.length} bytes`);
  const image = decode(png, { checkCrc: true });
  const inked = image.data.reduce((count, value) => count + (value < 128 ? 1 : 0), 0);
  assert.ok(inked > image.data.length / 1000, "the image is blank");
  return image;
}

/** The checked image and the text of a call of view. */
export async function viewOf(server, args) {
  const { content, isError } = await server.connection.callRaw("presto_view", args);
  assert.ok(!isError, content[0].text);
  assert.deepEqual(content.map(({ type }) => type), ["image", "text"]);
  assert.equal(content[0].mimeType, "image/png");
  const png = Buffer.from(content[0].data, "base64");
  return { png, image: assertPng(png), text: content[1].text };
}
