// Search over the main text, the notes and the page names.
"use strict";

const HITS_AT_ONCE = 50;
const indexes = new Map(); // by the key of a page
let texts = null,
  awaitedTexts = null;

function loadTexts() {
  awaitedTexts ??= load("texts.js").then(
    (data) => {
      texts = data;
    },
    (error) => {
      awaitedTexts = null;
      throw error;
    },
  );
  return awaitedTexts;
}

function indexFor(key) {
  if (!indexes.has(key)) indexes.set(key, indexOf(texts[key] ?? []));
  return indexes.get(key);
}

// In short spells, so that the first search need not wait and nothing else has to.
async function prepareSearch() {
  await loadTexts();
  let since = performance.now();
  for (const page of book.pages) {
    indexFor(page.key);
    if (performance.now() - since < 12) continue;
    await new Promise((resolve) => {
      setTimeout(resolve);
    });
    since = performance.now();
  }
  performance.mark("search prepared");
}

function search(query) {
  const terms = termsOf(query),
    wanted = filter(),
    hits = [];
  for (const page of terms.length ? book.pages.filter(wanted.page) : []) {
    for (const hit of hitsIn(indexFor(page.key), terms, wanted.line)) hits.push(Object.assign(hit, { page }));
  }
  return hits.sort((one, other) => one.cost - other.cost);
}

// A hit gets its picture when it comes into view.
const awaitedCrops = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    awaitedCrops.unobserve(target);
    const { page, text, row } = target.hit;
    book.page(page.key).then(
      (data) => {
        const region = data.regions.find((own) => own.id === text.id),
          line = region?.lines[row];
        if (line) target.append(lineCrop(data, line));
      },
      () => {
        /* the hit is of use without it, and its page will say what is wrong */
      },
    );
  }
});

function hitRow(hit) {
  const lines = markedLines(hit),
    errors = hit.matches.reduce((sum, match) => sum + match.errors, 0);
  const found = lines.flatMap(({ row, words }) =>
    words.flatMap((word, column) => (word.isHit ? `${row}.${column}` : [])),
  );
  const frame = Object.assign(html("div", { class: "hit-crop" }), { hit });
  awaitedCrops.observe(frame);
  return html(
    "a",
    { class: "hit", href: addressOf(["page", hit.page.key, hit.text.id, hit.row, found.join(",")]) },
    html(
      "p",
      { class: "quiet" },
      hit.page.label,
      " · ",
      kindName(hit.text.kind || "paragraph"),
      errors ? ` · differs by ${counted(errors, "letter")}` : "",
    ),
    frame,
    html(
      "p",
      { class: "reading", dir: "auto" },
      lines.flatMap((line) => line.words).map((word) => [word.isHit ? html("mark", {}, word.text) : word.text, " "]),
    ),
  );
}

function pagesNamed(query) {
  const parts = wordsOf(query.toLowerCase());
  return book.pages
    .filter(filter().page)
    .filter((page) => parts.every((part) => page.label.toLowerCase().includes(part)));
}

function resultsOf(query) {
  const hits = search(query),
    named = pagesNamed(query),
    list = html("div"),
    name = `hits ${location.hash}`;
  const more = button("Show more", () => {
    const first = list.children.length;
    showUpTo(first + HITS_AT_ONCE);
    remember(name, list.children.length);
    list.children[first].focus();
  });
  function showUpTo(count) {
    list.append(...hits.slice(list.children.length, count).map(hitRow));
    more.hidden = count >= hits.length;
  }
  awaitedCrops.disconnect();
  showUpTo(recall(name, HITS_AT_ONCE));
  // Pages with the name must not push the passages out of sight.
  const pages = html(
    "details",
    { class: "named", open: named.length <= 12 || !hits.length },
    html("summary", { class: "summary" }, `${counted(named.length, "page")} of that name`),
    pageCards(named),
  );
  return html(
    "section",
    { class: "hits" },
    named.length ? pages : [],
    html("h1", { class: "summary totals", role: "status" }, `${counted(hits.length, "passage")} found`),
    list,
    html("p", { class: "summary" }, more),
  );
}

async function openSearch(place, query = "") {
  if (document.activeElement !== byId("query")) byId("query").value = query;
  if (!texts) place(html("p", { class: "summary waiting", role: "status" }, "Loading the text…"));
  try {
    await loadTexts();
    if (address().parts[0] === query) place(resultsOf(query), query);
  } catch (error) {
    place(failure(error, route));
  }
}
