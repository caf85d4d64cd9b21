// Switches editing on in the report's front end, and keeps it in step with the workspace.
"use strict";

const NEWS_PAUSE = 1000; // ms
const KEYS = [
  ["Enter", "Confirm the line and go to the next; outside the text, type in the selected line"],
  ["↓ ↑", "Next or previous line"],
  ["Page Down, Page Up", "Next or previous page"],
  ["F2 or Ctrl+.", "To the signs; there ← → and Enter, or 1 to 9"],
  ["Ctrl+Z, Ctrl+Shift+Z", "Undo, redo"],
  ["Esc", "Leave the text, for the keys below"],
  ["n, l, b", "Draw a note, a line, a block of main text"],
  ["r, t, a, Delete", "Resize, retype, read again or delete the selection"],
  ["← →", "Previous or next page"],
  ["+ − 0, Shift+arrows", "Zoom and move the scan"],
  ["/, c, ?", "Search, what to correct next, this list"],
];

let boxBar = null,
  isHearing = false,
  caughtUp = { count: 0, done: Promise.resolve() };

const layoutOf = (page) => JSON.stringify(itemsOf(page).map(({ own, kind }) => [own.id, own.outline, own.type, kind]));

// The page as it is now. Whoever is typing keeps their place.
function refreshView(view, page) {
  if (layoutOf(page) === layoutOf(view.page)) {
    itemsOf(page).forEach((item, k) => item.line && Object.assign(view.items[k].line, item.line));
    view.page.state = page.state;
    for (const item of view.items.filter((own) => own.line)) fields.get(placeOf(page.key, item.line)).paint();
    return;
  }
  const typing = document.activeElement === lastField?.input && lastField,
    outline = view.selected?.own.outline;
  view.show(page);
  view.select(view.items.find((item) => item.own.outline === outline) ?? null);
  const input = typing && fields.get(typing.place).input;
  if (input?.isConnected) {
    input.focus();
    input.setSelectionRange(typing.input.selectionStart, typing.input.selectionEnd);
  }
  showStrayDrafts();
}

// After an edit of the boxes, or an undo.
function showAnswer({ page, state, selected }) {
  const wanted = itemsOf(page).find((item) => item.own.id === selected);
  const field = wanted?.line && fields.get(placeOf(page.key, wanted.line));
  if (pageView?.page.key === page.key) {
    const wasTyping = document.activeElement === lastField?.input;
    refreshView(pageView, { ...page, state });
    const item = pageView.items.find((own) => own.own.id === selected);
    if (item) pageView.select(item);
    if (wasTyping && item?.line) item.node.querySelector("textarea").focus();
  } else if (field?.node.isConnected) {
    field.saved({ line: wanted.line });
    field.input.focus();
  } else {
    location.hash = addressOf(["page", page.key, ...(wanted?.parts ?? [])]);
  }
}

async function hearNews() {
  if (isHearing) return;
  isHearing = true;
  try {
    const view = pageView,
      { count } = changes;
    const isCalm = () => view === pageView && count === changes.count && !changes.pending && !view.scan.tool;
    const news = await ask("GET", `news?since=${book.revision}&page=${view?.page.key ?? ""}`);
    if (saveFault) sendDrafts();
    if (!drafts.size) saveFault = "";
    await takeNews(news);
    if (view && isCalm() && news.state !== view.page.state) {
      const page = await book.page(view.page.key);
      if (isCalm()) refreshView(view, page);
    }
  } catch (error) {
    if (error.isPassing) saveFault = error.message;
  } finally {
    isHearing = false;
    showSaveState();
  }
}

function catchUp() {
  if (caughtUp.count !== changes.count) {
    const news = changes.last.then(() => ask("GET", `news?since=${book.revision}`));
    caughtUp = {
      count: changes.count,
      done: news.then(takeNews).catch(() => {
        /* `hearNews` says so */
      }),
    };
  }
  return caughtUp.done;
}

async function takeNews(news) {
  const keys = Object.keys(news.pages);
  showAdapting(news.adapting);
  if (keys.some((key) => !book.entry(key))) {
    Object.assign(book, await load("collection.js"), { revision: book.revision });
    if (address().view === "pages") route();
  }
  if (keys.length) await loadTexts();
  if (news.revision < book.revision) return; // later news have overtaken it
  for (const key of keys) {
    Object.assign(book.entry(key) ?? {}, news.pages[key].counts);
    texts[key] = news.pages[key].texts;
    indexes.delete(key);
  }
  book.revision = news.revision;
}

function pressEditorKey(event) {
  const withControl = (event.ctrlKey || event.metaKey) && !event.altKey,
    key = event.key.toLowerCase();
  if (event.target === byId("query") || byId("keys").open) return;
  if (withControl && (key === "z" || key === "y")) takeStep(key === "z" && !event.shiftKey ? "undo" : "redo");
  else if (key === "f2" || (withControl && key === ".")) focusPalette();
  else if (withControl || event.altKey) return;
  else if (pageView && boxBar.pressed(event)) event.stopPropagation();
  else if (key === "escape" && event.target.matches("select")) event.target.blur();
  else if (key === "enter" && event.target.matches("body, div.line")) {
    (event.target.matches("body") ? (pageView?.selected?.node ?? document) : event.target)
      .querySelector("textarea")
      ?.focus();
  } else return;
  event.preventDefault();
}

// The report's picture is there at once. The scan itself takes its place if it shows more.
function sharpen(view) {
  const shown = new Image(),
    sharp = new Image();
  shown.addEventListener("load", () => {
    if (view === pageView && shown.naturalWidth < 0.9 * view.page.size[0])
      sharp.src = `pages/${view.page.key}-sharp.jpg`;
  });
  sharp.addEventListener("load", () => view.scan.picture.setAttribute("href", sharp.src));
  shown.src = view.scan.picture.getAttribute("href");
}

function addEditorParts() {
  const help = html(
    "dialog",
    { id: "keys", "aria-label": "Keys" },
    html(
      "dl",
      {},
      KEYS.map(([key, effect]) => [html("dt", {}, key), html("dd", {}, effect)]),
    ),
    button("Close", () => help.close()),
  );
  document.querySelector("header").append(
    html(
      "div",
      { class: "tools" },
      html(
        "a",
        { id: "next", href: "#next", "aria-keyshortcuts": "c", title: "What to correct next (c)" },
        "Correct next",
      ),
      html("span", { id: "saving", role: "status" }),
      undoButtons(),
      button("?", () => help.showModal(), "?", "Keys"),
    ),
  );
  byId("notice").after(html("p", { id: "fault", role: "alert" }), html("div", { id: "strays" }));
  document.body.append(makePalette(), help);
}

layers["line images"] = true;
views.next = openNext;
book.page = (key) => changes.last.then(() => ask("GET", `pages/${key}`));

// What was typed a moment ago counts in the overview and is found by the search.
for (const name of ["pages", "search"]) {
  const show = views[name];
  views[name] = (...parts) => catchUp().then(() => show(...parts));
}

Object.assign(hooks, {
  lineText: (page, item) =>
    new Field(page.key, item.line, `${kindName(item.region.kind)}, line ${item.row + 1}`, () => pageView.select(item))
      .node,
  selected: () => boxBar.showSelection(),
  opened(view) {
    boxBar = new BoxBar(view);
    showStrayDrafts();
    // Not for a page that is only leafed past.
    setTimeout(() => {
      if (view === pageView)
        ask("POST", `pages/${view.page.key}/open`).then(
          () => sharpen(view),
          () => {},
        );
    }, 250);
  },
});

addEventListener("bookopened", () => {
  addEditorParts();
  showSteps();
  adoptDrafts();
  showSaveState();
  setInterval(() => (document.hidden && !drafts.size) || hearNews(), NEWS_PAUSE);
  addEventListener("keydown", pressEditorKey, true);
  addEventListener(
    "hashchange",
    () => {
      sendDrafts();
      fields.clear();
      showStrayDrafts();
    },
    true,
  );
  addEventListener("beforeunload", (event) => {
    sendDrafts();
    if (drafts.size) event.preventDefault();
  });
});
