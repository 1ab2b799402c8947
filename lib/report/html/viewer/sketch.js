import { linearAxis } from "./axes.js";

const FRAME = { left: 60, top: 34, width: 520, height: 270 };

/**
 * The address of a picture for a candidate that the report has not drawn. It holds only numbers and our own words.
 * @type {(row: import("../rows.ts").ViewerRow) => string}
 */
export const sketch = ({ curve, dm, sigma }) => {
  const points = curve ?? [[dm, sigma]];
  const { left, top, width, height } = FRAME;
  const across = linearAxis([0, Math.max(10, 1.3 * dm, ...points.map(([x]) => x))]);
  const up = linearAxis([0, 1.1 * Math.max(1, ...points.map(([, y]) => y))]);
  const x = (share) => left + width * share;
  const y = (share) => top + height * (1 - share);
  const places = points.map((point) => [x(across.share(point[0])), y(up.share(point[1]))]);
  const text = (atX, atY, words, more = "") =>
    `<text x="${atX}" y="${atY}" ${more}>${words}</text>`;
  const parts = [
    `<rect width="600" height="350" fill="#fff"/>`,
    `<rect x="${left}" y="${top}" width="${width}" height="${height}" fill="none" stroke="#596271"/>`,
    `<path d="M${x(across.share(dm))},${top}v${height}" stroke="#596271" stroke-dasharray="4"/>`,
    `<polyline points="${places.join(" ")}" fill="none" stroke="#0b5cad"/>`,
    ...places.map(([cx, cy]) => `<circle cx="${cx}" cy="${cy}" r="3" fill="#0b5cad"/>`),
    ...across.ticks.map(([share, words]) => text(x(share), y(0) + 16, words)),
    ...up.ticks.map(([share, words]) => text(left - 6, y(share) + 4, words, 'text-anchor="end"')),
    text(x(0.5), 22, "Only its strength in the search is shown, not its data"),
    text(x(0.5), y(0) + 36, "DM (pc/cm³)"),
    text(-y(0.5), 20, "Significance (σ)", 'transform="rotate(-90)"'),
  ];
  return `data:image/svg+xml,${
    encodeURIComponent(
      '<svg xmlns="http://www.w3.org/2000/svg" width="600" height="350" viewBox="0 0 600 350" ' +
        `font-family="sans-serif" font-size="13" text-anchor="middle">${parts.join("")}</svg>`,
    )
  }`;
};
