// One page: the scan with zoom and overlays, and its notes and pen marks beside it.
"use strict";

const layers = { note: true, mark: true, line: false, word: false };

const awaitedPages = new Map();

// A page from disk cannot be fetched, but it can run as a script that calls this.
function receivePage(page) {
  awaitedPages.get(page.key)?.(page);
  awaitedPages.delete(page.key);
}

function loadPage(key) {
  return new Promise((resolve, reject) => {
    awaitedPages.set(key, resolve);
    const script = html("script", { src: `pages/${key}.js`, onload: () => script.remove(), onerror: reject });
    document.head.append(script);
  });
}

function zoomable(picture, whole) {
  let box;
  const show = (next) => picture.setAttribute("viewBox", (box = next).join(" "));
  const pointAt = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());
  function zoom(factor, { x, y } = { x: box[0] + box[2] / 2, y: box[1] + box[3] / 2 }) {
    const scale = Math.min(Math.max(1 / factor, whole[2] / 50 / box[2]), 2 * whole[2] / box[2]);
    show([x + (box[0] - x) * scale, y + (box[1] - y) * scale, box[2] * scale, box[3] * scale]);
  }
  let grabbed;
  picture.onwheel = (event) => { event.preventDefault(); zoom(event.deltaY < 0 ? 1.25 : 0.8, pointAt(event)); };
  picture.onpointerdown = (event) => { grabbed = pointAt(event); };
  picture.onpointermove = (event) => {
    if (!event.buttons || !grabbed) return;
    const now = pointAt(event);
    show([box[0] + grabbed.x - now.x, box[1] + grabbed.y - now.y, box[2], box[3]]);
  };
  show(whole);
  return { show, zoom };
}

// The outlines of the words at `places`; or of their lines, where a correction has changed the number of words.
function hitOutlines(page, note, places) {
  return places.split(",").filter(Boolean).map((place) => {
    const [row, column] = place.split("."), line = note.lines[row];
    if (!line) return note.outline;
    return line.words.length === wordsOf(textOf(page, line)).length ? line.words[column] : line.outline;
  });
}

function noteCard(page, note, number, select) {
  const readings = note.lines.map((line) => {
    const corrected = correctionOf(page, line);
    const address = `#correct/${page.key}/${encodeURIComponent(line.id)}`;
    return html("a", { href: address, title: "Correct this line", class: corrected === null ? "" : "checked" },
      (corrected ?? line.text) ? corrected ?? withDoubts(line) : "…");
  });
  return html("article", {},
    html("p", { class: "quiet" }, [note.kind, percent(note.confidence)].filter(Boolean).join(" · ")),
    html("img", { src: cropAddress(page, number), alt: "The note on the scan", onclick: () => select(number) }),
    html("div", { class: "reading" }, readings.length ? readings : note.text),
    note.passage ? html("blockquote", {}, note.passage) : []);
}

// The crop is a view of the page's own picture, wide enough for the words that are marked.
function markCard(page, mark, turn, onclick) {
  const [width, height] = page.size, box = widened(boxOf([mark.outline, ...mark.words].join(" "), turn), 0.01 * height);
  return html("article", {},
    html("p", { class: "quiet" }, "pen mark"),
    svg("svg", { class: "mark-crop", viewBox: box.join(" "), role: "img", "aria-label": "The mark on the scan", onclick },
      svg("image", { href: `pages/${page.key}.jpg`, width, height, preserveAspectRatio: "none", transform: turn })),
    mark.passage ? html("blockquote", {}, mark.passage) : []);
}

async function pageView(key, selected, places = "") {
  const index = collection.pages.findIndex((page) => page.key === key);
  if (index < 0) return html("p", { class: "summary" }, "There is no such page.");
  const page = await loadPage(key), [width, height] = page.size, turn = new DOMMatrix().rotate(page.angle);
  const lines = [...page.notes, ...page.body].flatMap((region) => region.lines);
  const shapes = (kind, outlines) => outlines.map((points) => svg("polygon", { class: kind, points }));
  const marks = page.marks ?? [], traces = [...page.notes, ...marks];
  const traceShapes = [
    ...shapes("note", page.notes.map((note) => note.outline)), ...shapes("mark", marks.map((mark) => mark.outline))];
  const picture = svg("svg", { class: "scan" }, svg("g", { transform: turn },
    svg("image", { href: `pages/${key}.jpg`, width, height, preserveAspectRatio: "none" }),
    shapes("word", lines.flatMap((line) => line.words)), shapes("line", lines.map((line) => line.outline)), traceShapes,
    shapes("found", page.notes[selected] ? hitOutlines(page, page.notes[selected], places) : [])));
  const whole = boxOf(`0,0 ${width},0 ${width},${height} 0,${height}`, turn), view = zoomable(picture, whole);

  function select(number, zooms = true) {
    cards.forEach((card, k) => card.classList.toggle("selected", k === number));
    cards[number].scrollIntoView({ block: "nearest" });
    if (zooms) view.show(widened(boxOf(traces[number].outline, turn), 0.12 * height));
  }
  const cards = [
    ...page.notes.map((note, number) => noteCard(page, note, number, select)),
    ...marks.map((mark, number) => markCard(page, mark, turn, () => select(page.notes.length + number)))];
  traceShapes.forEach((shape, number) => { shape.onclick = () => select(number, false); });
  if (cards[selected]) requestAnimationFrame(() => select(Number(selected)));

  const switches = Object.keys(layers).map((layer) => {
    const apply = () => picture.classList.toggle(`with-${layer}s`, layers[layer]);
    const box = html("input", { type: "checkbox", onchange: () => { layers[layer] = box.checked; apply(); } });
    box.checked = apply();
    return html("label", {}, box, `${layer}s`);
  });
  const button = (text, shortcut, onclick) => html("button", { "data-key": shortcut, title: shortcut, onclick }, text);
  const turnTo = (step) => () => {
    let next = index + step;
    while (collection.pages[next] && !isListed(collection.pages[next])) next += step;
    if (collection.pages[next]) location.hash = `page/${collection.pages[next].key}`;
  };
  const tools = html("nav", {},
    button("‹", "ArrowLeft", turnTo(-1)), html("strong", {}, collection.pages[index].label), button("›", "ArrowRight", turnTo(1)),
    button("−", "-", () => view.zoom(1 / 1.5)), button("+", "+", () => view.zoom(1.5)), button("Fit", "0", () => view.show(whole)),
    switches);
  return html("section", { class: "page" }, tools, picture,
    html("aside", {}, cards.length ? cards : html("p", { class: "summary" }, "No note was found on this page.")));
}
