// What to correct next, and the button that adapts the model.
"use strict";

let adapting = {}; // how far the server is

const percent = (share) => `${(100 * share).toFixed(1)}%`;

function adaptingReport() {
  const { isRunning, stage, done, total, error, before, after, test, unaided, isDone } = adapting;
  const said = (text) => html("p", {}, text);
  if (isRunning) {
    const bar = html("progress", { "aria-label": "Progress", ...(total ? { value: done, max: total } : {}) });
    return [
      html("p", {}, bar, ` ${stage}${total ? `: ${done} of ${total}` : "…"}`),
      said("You can go on working meanwhile."),
    ];
  }
  return [
    error ? html("p", { class: "bad" }, error) : [],
    isDone ? said("The unchecked lines have been read with the adapted model.") : [],
    isDone && unaided ? said(`Too few lines are checked, so the model had only its own readings: ${unaided}.`) : [],
    isDone && before !== null && after !== null
      ? said(`Estimated CER: ${percent(before)} before, ${percent(after)} after.`)
      : [],
    test
      ? said(`CER on ${test.lines} checked lines that were held back: ${test.before}% before, ${test.after}% after.`)
      : [],
  ].flat();
}

function showAdapting(status) {
  const hasEnded = adapting.isRunning && !status.isRunning,
    isSame = JSON.stringify(status) === JSON.stringify(adapting);
  adapting = status;
  byId("next").textContent = status.isRunning
    ? `Adapting${status.total ? ` ${status.done}/${status.total}` : "…"}`
    : "Correct next";
  if (byId("adapt")) {
    byId("adapt").textContent = status.isRunning ? "Stop" : "Adapt the model and read again";
    if (!isSame || !byId("adapting").firstChild) byId("adapting").replaceChildren(...adaptingReport());
    if (hasEnded && !drafts.size && !document.activeElement.matches("textarea")) route();
  } else if (hasEnded) {
    tell(
      adaptingReport()
        .map((part) => part.textContent)
        .join(" "),
    );
  }
}

function toggleAdapting() {
  const method = adapting.isRunning ? "DELETE" : "POST";
  sendDrafts();
  inTurn(() => ask(method, "adapting")).then(hearNews, (error) => tell(error.message));
}

// One after the other, so that the first can be corrected at once.
async function addSuggestions(lines, list) {
  const pages = new Map();
  for (const { key, region, row } of lines) {
    if (!pages.has(key)) pages.set(key, await book.page(key));
    if (!list.isConnected) return;
    const page = pages.get(key),
      line = page.regions.find((own) => own.id === region)?.lines[row];
    if (!line || line.isChecked) continue;
    const label = `${book.entry(key)?.label ?? "New page"}, line ${row + 1}`;
    list.append(
      html(
        "div",
        { class: "line" },
        html("a", { class: "quiet", href: addressOf(["page", key, region, row]) }, label),
        lineCrop(page, line),
        new Field(key, line, label).node,
      ),
    );
  }
}

async function openNext(place) {
  const title = "What to correct next",
    list = html("div", { class: "with-line-images suggestions" });
  place(html("p", { class: "summary waiting", role: "status" }, "Choosing lines…"), title);
  try {
    await changes.last;
    const { checked, open, estimate, lines } = await ask("GET", "advice");
    const figures =
      `${counted(checked, "line")} checked, ${numeral(open)} not.` +
      (estimate === null ? "" : ` Estimated character error rate (CER) of those: ${percent(estimate)}.`);
    const content = html(
      "section",
      { class: "next" },
      html("h1", {}, title),
      html("p", { class: "totals" }, figures),
      html("button", { id: "adapt", type: "button", onclick: toggleAdapting }),
      html("div", { id: "adapting", role: "status" }),
      html(
        "p",
        {},
        lines.length ? "These lines teach the model most. Correct each, and press Enter." : "No line is left.",
      ),
      list,
    );
    if (!place(content, title)) return;
    showAdapting(adapting);
    await addSuggestions(lines, list);
  } catch (error) {
    place(failure(error, route), title);
  }
}
