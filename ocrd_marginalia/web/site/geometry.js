// Outlines are PAGE's "x,y x,y" in the pixels of the scan. A box is left, top, width and height.
"use strict";

const MOST_ENLARGED = 3;

const turnBy = (angle) => new DOMMatrix().rotate(angle);

function boxOf(outline, turn) {
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  for (const pair of outline.split(" ")) {
    const { x, y } = turn.transformPoint(new DOMPoint(...pair.split(",").map(Number)));
    box.splice(0, 4, Math.min(box[0], x), Math.min(box[1], y), Math.max(box[2], x), Math.max(box[3], y));
  }
  return [box[0], box[1], box[2] - box[0], box[3] - box[1]];
}

const widened = ([left, top, width, height], by) => [left - by, top - by, width + 2 * by, height + 2 * by];

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

const pictureOf = (page) =>
  svg("image", {
    href: `pages/${page.key}.jpg`,
    width: page.size[0],
    height: page.size[1],
    preserveAspectRatio: "none",
  });

// An upright view of a part of the page's picture, `height` px high where there is room. What lies outside is paler.
function cropOf(page, outline, angle, height, label) {
  const turn = turnBy(angle),
    inner = boxOf(outline, turn),
    box = widened(inner, 0.12 * Math.min(inner[2], inner[3]) + 1);
  const veil = svg("path", { class: "veil", d: `M0,0H${page.size[0]}V${page.size[1]}H0Z M${outline}Z` });
  const crop = svg(
    "svg",
    { class: "crop", viewBox: box.join(" "), role: "img", "aria-label": label },
    svg("g", { transform: turn }, pictureOf(page), veil),
  );
  crop.style.width = `${box[2] * Math.min(height / box[3], MOST_ENLARGED)}px`;
  return crop;
}
