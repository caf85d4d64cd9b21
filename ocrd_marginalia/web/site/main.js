// The overview, and which view an address shows.
"use strict";

let collection, onlyWithNotes = false;

const isListed = (page) => page.notes.length || page.marks || !onlyWithNotes;

const tracesOn = (page) =>
  [[page.notes.length, "note"], [page.marks, "mark"]].filter(([count]) => count).map((pair) => counted(...pair)).join(", ");

function overview() {
  const annotated = collection.pages.filter((page) => page.notes.length);
  const notes = annotated.flatMap((page) => page.notes);
  const handwritten = notes.filter((note) => note.kind === "handwritten").length;
  const filter = html("input", { type: "checkbox", onchange: () => { onlyWithNotes = filter.checked; route(); } });
  filter.checked = onlyWithNotes;
  const cards = collection.pages.filter(isListed).map((page) =>
    html("a", { href: `#page/${page.key}`, class: tracesOn(page) ? "card annotated" : "card" },
      html("img", { loading: "lazy", src: `pages/${page.key}-small.jpg`, alt: "" }),
      html("span", {}, page.label),
      tracesOn(page) ? html("b", {}, tracesOn(page)) : []));
  const marked = collection.pages.filter((page) => page.marks);
  const marks = marked.reduce((sum, page) => sum + page.marks, 0);
  const summary = `${counted(notes.length, "note")} (${handwritten.toLocaleString("en")} handwritten) ` +
    `on ${annotated.length.toLocaleString("en")} of ${counted(collection.pages.length, "page")}` +
    (collection.unread.length ? ` read, ${collection.unread.length.toLocaleString("en")} not read` : "") +
    (marks ? `; ${counted(marks, "pen mark")} on ${counted(marked.length, "page")}` : "");
  return html("section", {},
    html("p", { class: "summary" }, summary, html("label", {}, filter, "only pages with notes or marks")),
    omissions(`${counted(collection.unread.length, "page")} could not be read`,
      collection.unread.map(([name, cause]) => `${name}: ${cause}`), true),
    omissions(`${counted(collection.skipped.length, "file")} skipped`, collection.skipped, false),
    html("div", { class: "cards" }, cards));
}

function omissions(title, entries, isOpen) {
  if (!entries.length) return [];
  return html("details", { class: "summary omissions", ...(isOpen && entries.length < 20 ? { open: "" } : {}) },
    html("summary", {}, title), html("ul", {}, entries.map((entry) => html("li", {}, entry))));
}

async function route() {
  const address = location.hash, [name, ...details] = address.slice(1).split("/").map(decodeURIComponent);
  const view = await ({ page: pageView, search: searchView, correct: correctionView }[name] ?? overview)(...details);
  if (address !== location.hash) return;
  if (name === "search" && document.activeElement.id !== "query") document.getElementById("query").value = details[0];
  document.querySelector("main").replaceChildren(view);
  view.querySelector("[autofocus]")?.focus();
  showCorrectionCount();
}

function receiveCollection(data) {
  collection = data;
  const query = document.getElementById("query");
  document.title = document.getElementById("title").textContent = collection.title;
  document.getElementById("save").onclick = saveCorrections;
  query.oninput = query.onsearch = () => {
    const address = query.value.trim() ? `#search/${encodeURIComponent(query.value)}` : "#";
    if (location.hash.startsWith("#search")) location.replace(address);
    else location.assign(address);
  };
  document.onkeydown = (event) => {
    if (event.target.matches("input:not([type=checkbox])") || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "/") { event.preventDefault(); query.select(); }
    [...document.querySelectorAll("[data-key]")].find((button) => button.dataset.key === event.key)?.click();
  };
  window.onhashchange = route;
  route();
}
