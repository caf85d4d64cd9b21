// All pages, with the number of notes and pen marks on each.
"use strict";

const tracesOn = (page) =>
  [
    [page.notes, "note"],
    [page.marks, "mark"],
  ]
    .filter(([count]) => count)
    .map((pair) => counted(...pair))
    .join(", ");

function pageCards(pages) {
  const { only } = address();
  return html(
    "div",
    { class: "cards" },
    pages.map((page) =>
      html(
        "a",
        { href: addressOf(["page", page.key], only), class: tracesOn(page) ? "card annotated" : "card" },
        html("img", { loading: "lazy", src: `pages/${page.key}-small.jpg`, alt: "" }),
        pageName(page.label),
        tracesOn(page) ? html("b", {}, tracesOn(page)) : [],
        page.checked ? html("i", {}, `${page.checked} checked`) : [],
      ),
    ),
  );
}

function totals() {
  const sum = (name) => book.pages.reduce((total, page) => total + page[name], 0);
  const pagesWith = (name) => book.pages.filter((page) => page[name]).length;
  return (
    `${counted(sum("notes"), "note")} (${numeral(sum("handwritten"))} handwritten) ` +
    `on ${numeral(pagesWith("notes"))} of ${counted(book.pages.length, "page")}` +
    (book.unread.length ? ` read, ${numeral(book.unread.length)} not read` : "") +
    (sum("marks") ? `; ${counted(sum("marks"), "pen mark")} on ${counted(pagesWith("marks"), "page")}` : "") +
    (sum("checked") ? `; ${counted(sum("checked"), "line")} checked` : "")
  );
}

function omissions(title, entries, isOpen) {
  if (!entries.length) return [];
  return html(
    "details",
    { class: "summary", open: isOpen && entries.length < 20 },
    html("summary", {}, title),
    html(
      "ul",
      {},
      entries.map((entry) => html("li", {}, entry)),
    ),
  );
}

function overview() {
  const pages = book.pages.filter(filter().page);
  return html(
    "section",
    {},
    html("h1", { class: "summary" }, book.title),
    html("p", { class: "summary totals" }, totals()),
    omissions(
      `${counted(book.unread.length, "page")} could not be read`,
      book.unread.map(([name, cause]) => `${name}: ${cause}`),
      true,
    ),
    omissions(`${counted(book.skipped.length, "file")} skipped`, book.skipped, false),
    address().only ? html("p", { class: "summary" }, `${filter().name}: ${counted(pages.length, "page")}`) : [],
    pageCards(pages),
  );
}
