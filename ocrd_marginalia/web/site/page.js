// One page: the scan with its outlines, and the text beside it.
"use strict";

// Where the editor steps in.
const hooks = {
  lineText: (page, item) => lineText(item.line),
  opened() {},
  selected() {},
};

const layers = { notes: true, marks: true, lines: false, words: false, "line images": false };

let pageView = null; // the one that is shown

// It goes by the address, so it also works while a page loads, or if it has failed to.
function turnPage(step) {
  const { pages } = book,
    isListed = filter().page;
  let next = pages.findIndex((page) => page.key === address().parts[0]) + step;
  while (pages[next] && !isListed(pages[next])) next += step;
  if (pages[next]) location.hash = addressOf(["page", pages[next].key]);
}

const pageTurner = (entry) =>
  html(
    "div",
    { class: "turner" },
    button("‹", () => turnPage(-1), "ArrowLeft", "Previous page"),
    html("h1", {}, pageName(entry.label)),
    button("›", () => turnPage(1), "ArrowRight", "Next page"),
  );

class PageView {
  constructor(entry, page) {
    this.scan = new ScanView(page, (shape) => this.tapped(shape));
    this.scan.picture.addEventListener("error", () => tell(`The picture of ${entry.label} could not be loaded.`));
    this.text = html("div", { class: "transcript", role: "region", "aria-label": "The text" });
    this.node = html("section", { class: "page" });
    this.tools = html(
      "nav",
      { "aria-label": "Page" },
      pageTurner(entry),
      button("−", () => this.scan.zoom(1 / 1.5), "-", "Zoom out"),
      button("+", () => this.scan.zoom(1.5), "+", "Zoom in"),
      button("Fit", () => this.scan.show(this.scan.whole), "0"),
      html(
        "details",
        { class: "menu" },
        html("summary", {}, "Show"),
        html(
          "div",
          {},
          Object.keys(layers).map((layer) => this.layerSwitch(layer)),
        ),
      ),
    );
    this.node.append(this.tools, this.scan.node, this.text);
    this.show(page);
  }

  layerSwitch(layer) {
    const apply = () => this.node.classList.toggle(`with-${layer.replace(" ", "-")}`, layers[layer]);
    const box = html("input", { type: "checkbox", checked: apply() });
    box.addEventListener("change", () => {
      layers[layer] = box.checked;
      remember("layers", layers);
      apply();
    });
    return html("label", {}, box, layer);
  }

  show(page) {
    const { scrollTop } = this.text,
      shape = (kind, points) => svg("polygon", { class: kind, points });
    this.page = page;
    this.items = itemsOf(page);
    this.selected = null;
    for (const item of this.items) {
      item.shape = shape(
        item.line ? "line" : item.mark ? "mark" : item.region.isNote ? "note" : "block",
        item.own.outline,
      );
    }
    // What is drawn later can be tapped first.
    const height = (item) => (item.mark ? 4 : 2 * item.region.isNote + Boolean(item.line));
    this.scan.shapes.replaceChildren(
      svg(
        "g",
        {},
        this.items.flatMap((item) => item.line?.words ?? []).map((word) => shape("word", word)),
      ),
      svg(
        "g",
        {},
        [...this.items].sort((one, other) => height(one) - height(other)).map((item) => item.shape),
      ),
    );
    this.text.replaceChildren(...transcriptOf(page, this.items, (item) => this.select(item, { zooms: !item.line })));
    this.text.scrollTop = scrollTop;
  }

  tapped(shape) {
    const item = this.items.find((own) => own.shape === shape);
    if (item) this.select(item);
  }

  select(item, { zooms = false, block = "nearest", keepsAddress = false } = {}) {
    for (const [own, isOn] of [
      [this.selected, false],
      [item, true],
    ]) {
      const home = own?.line && own.region.isNote && this.items.find((other) => other.own === own.region);
      for (const part of [own, home].filter(Boolean)) {
        part.node.classList.toggle("selected", isOn);
        part.shape.classList.toggle("selected", isOn);
      }
    }
    this.selected = item;
    if (!keepsAddress) history.replaceState(null, "", addressOf(["page", this.page.key, ...(item?.parts ?? [])]));
    if (item) {
      // Of a card that is higher than the window, the start matters.
      const isHigh = item.node.offsetHeight > this.text.clientHeight;
      (isHigh ? item.node.firstChild : item.node).scrollIntoView({ block: isHigh ? "start" : block });
      this.scan[zooms ? "zoomTo" : "reveal"](zooms && item.region?.isNote ? item.region.outline : item.own.outline);
    }
    hooks.selected(this);
  }

  step(by) {
    const item = this.items[this.items.indexOf(this.selected) + by];
    if (!item) return;
    this.select(item);
    (item.line ? Object.assign(item.node, { tabIndex: -1 }) : item.node.querySelector("button")).focus({
      preventScroll: true,
    });
  }

  // `found` are words as "row.column". A line whose words have no outlines of their own is marked as a whole.
  open(region, row, found = "") {
    const named = (parts) => this.items.find((own) => own.parts.join("/") === parts.join("/"));
    const item = named([region, row]) ?? named([region]);
    if (item) this.select(item, { zooms: true, block: "center", keepsAddress: true });
    else if (region) tell("What this link points at is no longer on the page.");
    for (const [place, column] of found.split(",").map((pair) => pair.split("."))) {
      const line = item?.region?.lines[Number.parseInt(place)];
      const points = line && (line.words.length === wordsOf(line.text).length ? line.words[column] : line.outline);
      if (points) this.scan.shapes.append(svg("polygon", { class: "found", points }));
    }
  }
}

async function openPage(place, key, ...selection) {
  const entry = book.entry(key);
  if (!entry) return place(html("p", { class: "summary" }, "There is no such page."));
  const bare = (content) =>
    html("section", { class: "page" }, html("nav", { "aria-label": "Page" }, pageTurner(entry)), content);
  place(bare(html("p", { class: "summary waiting", role: "status" }, "Loading…")), entry.label);
  try {
    const view = new PageView(entry, await book.page(key));
    if (!place(view.node, entry.label)) return;
    pageView = view;
    hooks.opened(view);
    view.open(...selection);
  } catch (error) {
    place(bare(failure(error, route)), entry.label);
  }
}
