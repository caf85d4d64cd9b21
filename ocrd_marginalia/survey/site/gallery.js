"use strict";
const KINDS = { handwritten: "Handwritten notes", mark: "Pen marks", recurring: "Recurring, so not counted" };
const BATCH = 240; // cards that are added at once
const STORE = "marginalia-survey:";
const byId = (id) => document.getElementById(id);
const { books, finds } = JSON.parse(byId("data").textContent);
const cards = byId("cards").children;
const filters = ["kind", "book", "verdict"].map(byId);
const verdicts = new Map();
const steps = []; // for each, the finds that it changed with their former verdicts
let shown = [];

const titleOf = (book) => book.title || book.book;
const verdictOf = (find) => verdicts.get(find.id) || "";

// Each verdict has an entry of its own, so that two tabs do not overwrite each other.
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    byId("warning").hidden = false;
  }
}

function loadVerdicts() {
  withStorage((storage) => finds.forEach((find) => verdicts.set(find.id, storage.getItem(STORE + find.id))));
}

function setVerdict(find, verdict) {
  verdicts.set(find.id, verdict);
  withStorage((storage) => (verdict ? storage.setItem(STORE + find.id, verdict) : storage.removeItem(STORE + find.id)));
}

function judge(chosen, verdict) {
  steps.push(chosen.map((find) => [find, verdictOf(find)]));
  chosen.forEach((find) => setVerdict(find, verdict));
  showVerdicts();
}

function undo() {
  const step = steps.pop() || [];
  step.forEach(([find, verdict]) => setVerdict(find, verdict));
  showVerdicts();
  if (step.length) focusCard(shown.indexOf(step[0][0]));
}

function showVerdicts() {
  [...cards].forEach((card, k) => {
    if (card.dataset.verdict !== verdictOf(shown[k])) card.dataset.verdict = verdictOf(shown[k]);
  });
  const count = (verdict) => shown.filter((find) => verdictOf(find) === verdict).length;
  byId("tally").textContent = `${count("yes")} yes, ${count("no")} no, ${count("")} to judge`;
}

function frame(element, [left, top, right, bottom]) {
  const shares = { left, top, width: right - left, height: bottom - top };
  for (const [name, share] of Object.entries(shares)) element.style[name] = `${100 * share}%`;
}

function cardOf(find) {
  const card = byId("card").content.firstElementChild.cloneNode(true);
  const title = titleOf(books[find.book]);
  card.title = `${find.label}\n${title}`;
  card.querySelector("img").src = find.crop;
  frame(card.querySelector(".crop i"), find.frame);
  frame(card.querySelector(".sheet i"), find.place);
  Object.assign(card.querySelector("a"), { href: find.link, textContent: find.label, tabIndex: -1 });
  card.querySelector("small").textContent = title;
  card.querySelector(".score").textContent = find.score.toFixed(2);
  for (const button of card.querySelectorAll("button")) {
    button.onclick = () => {
      judge([find], verdictOf(find) === button.value ? "" : button.value);
      card.focus();
    };
  }
  return card;
}

function addCards() {
  byId("cards").append(...shown.slice(cards.length, cards.length + BATCH).map(cardOf));
  byId("end").textContent = shown.length ? `${cards.length} of ${shown.length} shown` : "No such finds.";
  showVerdicts();
}

function focusCard(k) {
  while (k >= cards.length && cards.length < shown.length) addCards();
  cards[Math.min(k, cards.length - 1)]?.focus();
}

function applyFilters() {
  const [kind, book, verdict] = filters.map((filter) => filter.value);
  const isInBook = (find) => !book || books[find.book].book === book;
  shown = finds.filter((find) => find.kind === kind && isInBook(find) && ["any", verdictOf(find)].includes(verdict));
  location.replace(`#${new URLSearchParams(filters.map((filter) => [filter.id, filter.value]))}`);
  byId("cards").replaceChildren();
  addCards();
  scrollTo(0, 0);
}

function onKey(event) {
  const isElsewhere = event.target !== document.body && !event.target.closest("article");
  if (event.ctrlKey || event.metaKey || event.altKey || !cards.length) return;
  if (isElsewhere && event.key.length > 1) return;
  const k = [...cards].indexOf(event.target.closest("article"));
  const columns = getComputedStyle(byId("cards")).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  const key = event.key.toLowerCase();
  if (!step && !["y", "n", "a", "u", "enter"].includes(key)) return;
  event.preventDefault();
  if (event.repeat && !step) return; // a held key would judge what nobody has seen
  if (key === "u") undo();
  else if (k < 0) focusCard(0);
  else if (step) focusCard(k + step);
  else if (key === "enter") cards[k].querySelector("a").click();
  else {
    const chosen = key === "a" ? shown.slice(0, k + 1).filter((find) => !verdictOf(find)) : [shown[k]];
    judge(chosen, key === "n" ? "no" : "yes");
    focusCard(k + 1);
  }
}

function download(name, text) {
  const link = Object.assign(document.createElement("a"), { download: name });
  link.href = URL.createObjectURL(new Blob([text]));
  link.click();
}

// An apostrophe keeps a spreadsheet from taking a cell for a formula.
const cell = (value) =>
  `"${String(value)
    .replace(/^(?=[=+\-@\t\r])/, "'")
    .replaceAll('"', '""')}"`;

function saveVerdicts() {
  const row = (find) => [
    books[find.book].book,
    find.label,
    find.identifier,
    find.kind,
    find.score,
    verdictOf(find),
    find.crop,
  ];
  const rows = [
    ["book", "label", "identifier", "kind", "score", "verdict", "crop"],
    ...finds.filter(verdictOf).map(row),
  ];
  download("verdicts.csv", `\ufeff${rows.map((own) => `${own.map(cell).join(",")}\r\n`).join("")}`);
}

// The list is saved in another folder, so its paths have to be absolute.
function placeOf(book) {
  const url = new URL(book.link, location);
  return url.protocol === "file:" ? decodeURIComponent(url.pathname) : book.book;
}

function saveBooks() {
  const chosen = new Set(finds.filter((find) => verdictOf(find) === "yes").map((find) => placeOf(books[find.book])));
  download("books.txt", [...chosen].map((place) => `${place.replace(/[\r\n]/g, "")}\n`).join(""));
}

function showSummary() {
  const pages = books.reduce((sum, book) => sum + book.pages, 0);
  byId("summary").textContent = `${pages} pages in ${books.length} books.`;
  const faults = books
    .filter((book) => book.error || book.failed)
    .map(
      (book) => book.error || `${titleOf(book)}: ${book.failed} of ${book.pages} pages not seen; pages.csv says why`,
    );
  byId("failures").hidden = !faults.length;
  byId("failures").firstElementChild.textContent = `Not all could be surveyed in ${faults.length} of the books`;
  const item = (textContent) => Object.assign(document.createElement("li"), { textContent });
  byId("failures").lastElementChild.append(...faults.map(item));
}

function fillFilters() {
  for (const [kind, name] of Object.entries(KINDS)) {
    byId("kind").add(new Option(`${name} (${finds.filter((find) => find.kind === kind).length})`, kind));
  }
  const notes = books.map(() => 0);
  for (const find of finds) notes[find.book] += find.kind === "handwritten";
  byId("book").add(new Option("All books", ""));
  for (const k of [...new Set(finds.map((find) => find.book))].sort((a, b) => notes[b] - notes[a])) {
    byId("book").add(new Option(`${titleOf(books[k]).slice(0, 80)} (${notes[k]} notes)`, books[k].book));
  }
  const wanted = new URLSearchParams(location.hash.slice(1));
  for (const filter of filters) {
    if ([...filter.options].some((own) => own.value === wanted.get(filter.id))) filter.value = wanted.get(filter.id);
    filter.onchange = applyFilters;
  }
}

finds.sort((a, b) => b.score - a.score);
loadVerdicts();
showSummary();
fillFilters();
applyFilters();
cards[0]?.focus({ preventScroll: true });
new IntersectionObserver(([end]) => end.isIntersecting && addCards(), { rootMargin: "800px" }).observe(byId("end"));
addEventListener("keydown", onKey);
addEventListener("storage", () => {
  loadVerdicts();
  showVerdicts();
});
byId("save-verdicts").onclick = saveVerdicts;
byId("save-books").onclick = saveBooks;
