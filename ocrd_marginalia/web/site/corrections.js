// Corrections live in localStorage, one entry for each line, so that two open tabs do not overwrite each other.
"use strict";

const correctionKey = (page, line) => `marginalia ${collection.key} ${page.key} ${line.id} ${line.outline}`;

const correctionOf = (page, line) => localStorage.getItem(correctionKey(page, line));

const textOf = (page, line) => correctionOf(page, line) ?? line.text;

function noteLines() {
  return collection.pages.flatMap((page) =>
    page.notes.flatMap((note, number) => note.lines.map((line) => ({ page, note, number, line }))));
}

function allCorrections() {
  return noteLines()
    .map(({ page, line }) => ({ page: page.id, line: line.id, outline: line.outline, text: correctionOf(page, line) }))
    .filter((entry) => entry.text !== null);
}

function showCorrectionCount() {
  const count = Object.keys(localStorage).filter((key) => key.startsWith(`marginalia ${collection.key} `)).length;
  Object.assign(document.getElementById("save"), { textContent: `Save ${counted(count, "correction")}`, disabled: !count });
}

function saveCorrections() {
  const content = JSON.stringify({ group: collection.group, corrections: allCorrections() }, null, 1);
  const address = URL.createObjectURL(new Blob([content], { type: "application/json" }));
  html("a", { href: address, download: "corrections.json" }).click();
}

function lineCrop({ page, note, number, line }) {
  const box = boxOf(line.outline, new DOMMatrix(note.matrix));
  return svg("svg", { class: "line-crop", viewBox: widened(box, 0.6 * box[3]).join(" ") },
    svg("image", { href: cropAddress(page, number), width: note.size[0], height: note.size[1] }),
    svg("polygon", { class: "line", points: line.outline, transform: `matrix(${note.matrix})` }));
}

function correctionView(pageKey, lineId) {
  const queue = noteLines().sort((a, b) => (a.line.confidence ?? 1) - (b.line.confidence ?? 1));
  if (!queue.length) return html("p", { class: "summary" }, "There are no notes with lines to correct.");
  const isWanted = ({ page, line }) =>
    pageKey ? page.key === pageKey && line.id === lineId : correctionOf(page, line) === null;
  let place = Math.max(0, queue.findIndex(isWanted));
  const input = html("input", { id: "correction", "aria-label": "Corrected text", spellcheck: "false", autofocus: "" });
  const [above, below] = [html("div"), html("p", { class: "quiet" })];

  function show() {
    const { page, note, number, line } = queue[place];
    const state = correctionOf(page, line) === null ? percent(line.confidence) : "checked";
    above.replaceChildren(
      html("p", { class: "quiet" }, `Line ${place + 1} of ${queue.length} · `,
        html("a", { href: `#page/${page.key}/${number}` }, page.label), ` · ${note.kind} · ${state}`),
      lineCrop(queue[place]),
      html("p", { class: "reading" }, withDoubts(line)));
    input.value = textOf(page, line);
    below.textContent = "Enter: the text is right now · ↓ ↑: next, previous · Esc: back to the machine's reading";
  }

  function keep() {
    const { page, line } = queue[place];
    try {
      localStorage.setItem(correctionKey(page, line), input.value);
      return true;
    } catch {
      below.textContent = "The browser's storage is full, so this line was not kept. Save your corrections now.";
      return false;
    }
  }

  input.onkeydown = (event) => {
    const { page, line } = queue[place];
    const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1, Escape: 0 }[event.key];
    if (step === undefined || event.isComposing) return;
    event.preventDefault();
    if (event.key === "Escape") localStorage.removeItem(correctionKey(page, line));
    else if ((event.key === "Enter" || input.value !== textOf(page, line)) && !keep()) return;
    place = Math.min(Math.max(place + step, 0), queue.length - 1);
    showCorrectionCount();
    show();
  };
  input.onchange = () => {
    if (input.value !== textOf(queue[place].page, queue[place].line) && keep()) showCorrectionCount();
  };
  show();
  return html("section", { class: "correcting" }, above, input, below);
}
