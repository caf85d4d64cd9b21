// The text of a page in reading order, and its pen marks after it.
"use strict";

const KIND_NAMES = {
  handwritten: "Handwritten note",
  printed: "Printed note",
  note: "Note",
  paragraph: "Main text",
  heading: "Heading",
  header: "Running title",
  "page-number": "Page number",
  "catch-word": "Catchword",
  mark: "Pen mark",
};

const kindName = (kind) => (Object.hasOwn(KIND_NAMES, kind) ? KIND_NAMES[kind] : kind);

const lineCrop = (page, line) => cropOf(page, line.outline, line.angle, 54, "The line on the scan");

const lineText = (line) => html("div", { class: "reading", dir: "auto" }, withDoubts(line.text, line.doubtful));

// An item is what can be selected: a region, one of its lines or a mark. `parts` name it in an address.
function itemsOf(page) {
  const regions = page.regions.flatMap((region) => [
    { region, kind: region.kind, own: region, parts: [region.id] },
    ...region.lines.map((line, row) => ({ region, line, row, own: line, parts: [region.id, String(row)] })),
  ]);
  return [...regions, ...page.marks.map((mark) => ({ mark, kind: "mark", own: mark, parts: [mark.id] }))];
}

// Gives each item its `node`, and returns the cards.
function transcriptOf(page, items, select) {
  // Whoever is marking text to copy it does not want the scan to jump.
  const choose = (item) => () => {
    if (getSelection().isCollapsed) select(item);
  };
  const heading = (item, detail) =>
    html(
      "h2",
      {},
      html("button", { type: "button", onclick: () => select(item) }, kindName(item.kind)),
      detail ? html("span", { class: "quiet" }, detail) : [],
    );
  const passage = (text) => (text ? html("blockquote", { dir: "auto", tabindex: 0 }, text) : []);

  function lineRow(item) {
    item.node = html(
      "div",
      { class: item.line.isChecked ? "line checked" : "line", onclick: choose(item) },
      lineCrop(page, item.line),
    );
    item.node.append(hooks.lineText(page, item));
    return item.node;
  }

  function regionCard(item) {
    const { region } = item,
      lines = items.filter((own) => own.line && own.region === region);
    const crop = region.isNote ? cropOf(page, region.outline, region.angle, 180, "The note on the scan") : null;
    return html(
      "article",
      { class: region.isNote ? "note" : "text" },
      heading(item, region.confidence === null ? "" : `${Math.round(100 * region.confidence)}% sure`),
      crop ? html("div", { class: "whole", onclick: choose(item) }, crop) : [],
      html("div", { class: "lines" }, lines.map(lineRow)),
      region.wholeText ? html("div", { class: "reading", dir: "auto" }, region.wholeText) : [],
      passage(region.passage),
    );
  }

  function markCard(item) {
    const { mark } = item,
      [left, top, width, height] = boxOf([mark.outline, ...mark.words].join(" "), turnBy(0));
    const around = `${left},${top} ${left + width},${top} ${left + width},${top + height} ${left},${top + height}`;
    return html(
      "article",
      { class: "mark" },
      heading(item),
      html("div", { onclick: choose(item) }, cropOf(page, around, page.angle, 90, "The mark on the scan")),
      passage(mark.passage),
    );
  }

  const cards = items
    .filter((item) => !item.line)
    .map((item) => (item.node = (item.mark ? markCard : regionCard)(item)));
  return cards.length ? cards : [html("p", { class: "summary" }, "Nothing was found on this page.")];
}
