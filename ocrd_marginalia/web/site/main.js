// Which view an address shows, the header and the keys.
"use strict";

// Each is called with a function that shows its content, and with the parts of the address.
const views = { pages: (place) => place(overview()), page: openPage, search: openSearch };

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

let visit = 0,
  shownAddress = null;

function rememberScroll() {
  if (shownAddress !== null) remember(`scroll ${shownAddress}`, scrollY);
}

function route() {
  const own = ++visit,
    { view, parts, only } = address(),
    main = document.querySelector("main");
  rememberScroll();
  tell();
  shownAddress = pageView = null;
  byId("filter").value = only;
  byId("home").href = addressOf(["pages"]);
  // False if the reader has gone elsewhere meanwhile.
  function place(content, title) {
    if (own !== visit) return false;
    const key = main.contains(document.activeElement) && document.activeElement.getAttribute("aria-keyshortcuts");
    main.replaceChildren(content);
    if (key) keyed(key)?.focus();
    document.title = title ? `${title} · ${book.title}` : book.title;
    document.body.dataset.view = view;
    shownAddress = addressOf([view, ...parts]);
    scrollTo(0, recall(`scroll ${shownAddress}`, 0));
    return true;
  }
  (Object.hasOwn(views, view) ? views[view] : views.pages)(place, ...parts);
}

const keyed = (key) =>
  [...document.querySelectorAll("[aria-keyshortcuts]")].find((own) => own.getAttribute("aria-keyshortcuts") === key);

function pressKey(event) {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (isTyping || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = ARROWS[event.key];
  if (event.key === "/") byId("query").select();
  else if (pageView && step && event.shiftKey)
    pageView.scan.moveBy(...step.map((by, k) => (by * pageView.scan.box[2 + k]) / 5));
  else if (pageView && step?.[1]) pageView.step(step[1]);
  else if (keyed(event.key)) keyed(event.key).click();
  else return;
  event.preventDefault();
}

function wireHeader() {
  const query = byId("query"),
    chooser = byId("filter");
  function searchFor() {
    const target = addressOf(query.value.trim() ? ["search", query.value] : ["pages"]);
    if (address().view === "search") location.replace(target);
    else location.assign(target);
  }
  byId("title").textContent = byId("home").title = book.title;
  byId("home").setAttribute("aria-label", `All pages of ${book.title}`);
  query.addEventListener("input", searchFor);
  query.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    if (address().view === "search") document.querySelector(".named[open] .card, .hit")?.focus();
    else searchFor();
    event.preventDefault();
  });
  chooser.append(...Object.entries(FILTERS).map(([value, own]) => html("option", { value }, own.name)));
  chooser.addEventListener("change", () =>
    location.replace(addressOf([address().view, ...address().parts], chooser.value)),
  );
}

async function start() {
  try {
    Object.assign(book, await load("collection.js"));
  } catch (error) {
    document.querySelector("main").replaceChildren(failure(error, start));
    return;
  }
  Object.assign(layers, recall("layers", {}));
  history.scrollRestoration = "manual";
  wireHeader();
  addEventListener("keydown", pressKey);
  addEventListener("hashchange", route);
  addEventListener("pagehide", rememberScroll);
  dispatchEvent(new Event("bookopened"));
  route();
  // A search that finds the text missing will say so.
  setTimeout(() => prepareSearch().catch(() => {}), 200);
}

addEventListener("DOMContentLoaded", start);
