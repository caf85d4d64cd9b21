// Builds the DOM. Strings only ever become text nodes or attribute values, never markup.
"use strict";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(3)) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const percent = (share) => (share === null ? "" : `${Math.round(100 * share)}% sure`);

const cropAddress = (page, number) => `pages/${page.key}-${number}.jpg`;

function withDoubts(line) {
  return [...line.text].map((character, place) =>
    line.doubtful.includes(place) ? html("span", { class: "doubtful" }, character) : character);
}

// Left, top, width and height around the points of an outline, after a transformation.
function boxOf(outline, matrix = new DOMMatrix()) {
  const points = outline.split(" ").map((pair) => new DOMPoint(...pair.split(",").map(Number)).matrixTransform(matrix));
  const [xs, ys] = [points.map((point) => point.x), points.map((point) => point.y)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return [left, top, Math.max(...xs) - left, Math.max(...ys) - top];
}

const widened = ([left, top, width, height], by) => [left - by, top - by, width + 2 * by, height + 2 * by];
