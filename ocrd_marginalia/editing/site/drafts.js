// Text that is typed but not yet in the workspace. The browser stores it, in case the tab or the server goes.
"use strict";

const TYPING_PAUSE = 400; // ms, after which a draft is sent
const MOST_SEEN = 100;
const drafts = new Map(); // by `placeOf`
let saveFault = "";

const placeOf = (key, line) => `${key} ${line.outline}`;

const storagePrefix = () => `marginalia draft ${book.key} `;

function storeDraft(draft) {
  const { key, line, text, seen } = draft;
  try {
    if (drafts.get(placeOf(key, line)) === draft)
      localStorage.setItem(draft.name, JSON.stringify({ key, line, text, seen }));
    else localStorage.removeItem(draft.name);
  } catch {
    // Without storage, the warning on leaving is all that protects it.
  }
  showSaveState();
}

// `seen` has the texts that it may replace: the one that was shown, and its own earlier states, which may have arrived.
function writeDraft(key, { id, outline, text: shown }, text, isConfirmed = false) {
  const name = storagePrefix() + crypto.randomUUID(),
    line = { id, outline };
  const draft = drafts.get(placeOf(key, line)) ?? { name, key, line, seen: [shown], sent: [] };
  if (draft.text !== undefined)
    draft.seen = [...new Set([draft.seen[0], ...draft.sent, ...draft.seen.slice(-MOST_SEEN), draft.text])];
  draft.text = text;
  drafts.set(placeOf(key, line), draft);
  clearTimeout(draft.timer);
  if (text === shown && !isConfirmed && !draft.sent.length) {
    dropDraft(draft);
    return;
  }
  storeDraft(draft);
  draft.isRefused = false;
  if (isConfirmed) sendDraft(draft);
  else draft.timer = setTimeout(() => sendDraft(draft), TYPING_PAUSE);
}

function dropDraft(draft) {
  clearTimeout(draft.timer);
  drafts.delete(placeOf(draft.key, draft.line));
  storeDraft(draft);
  showDraft(draft);
}

function sendDraft(draft) {
  clearTimeout(draft.timer);
  if (draft.isQueued || draft.conflict || draft.isRefused) return;
  draft.isQueued = true;
  inTurn(async () => {
    const { key, line, text } = draft,
      place = placeOf(key, line);
    draft.isQueued = false;
    if (drafts.get(place) !== draft || draft.conflict) return;
    draft.sent = [...draft.sent.slice(-MOST_SEEN), text];
    try {
      const target = { ...line, isLine: true, seen: draft.seen },
        continues = fields.get(place)?.change;
      const answer = await change(key, { action: "check", target, text, continues });
      saveFault = "";
      noteChange(key, answer.change);
      fields.get(place)?.saved(answer);
      if (draft.text === text) dropDraft(draft);
    } catch (error) {
      saveFault = error.isPassing ? error.message : "";
      draft.isRefused = !error.isPassing && !error.conflict && draft.text === text && error.message;
      draft.conflict = error.conflict;
      showDraft(draft);
    }
  });
}

function sendDrafts() {
  for (const draft of drafts.values()) sendDraft(draft);
}

// Those of a tab that was reloaded or closed, or that lost its server. Sending one twice does no harm.
function adoptDrafts() {
  try {
    for (const name of Object.keys(localStorage).filter((own) => own.startsWith(storagePrefix()))) {
      const stored = JSON.parse(localStorage.getItem(name)),
        place = placeOf(stored.key, stored.line);
      if (!drafts.has(place)) drafts.set(place, { ...stored, name, sent: [stored.text] });
    }
  } catch {
    // see `storeDraft`
  }
  sendDrafts();
}

// Why a draft is stuck, and the ways out.
function troubleOf(draft) {
  const quote = (label, text) =>
    html("p", {}, label, html("span", { class: "reading", dir: "auto" }, text || "(empty)"));
  const theirs = draft.conflict?.theirs,
    field = () => fields.get(placeOf(draft.key, draft.line));
  function keepMine() {
    Object.assign(draft, { conflict: null, seen: [theirs] });
    storeDraft(draft);
    showDraft(draft);
    sendDraft(draft);
    field()?.input.focus();
  }
  function giveUp() {
    if (typeof theirs === "string") field()?.saved({ line: { text: theirs, isChecked: true, doubtful: [] } });
    dropDraft(draft);
    field()?.input.focus();
  }
  return html(
    "div",
    { class: "trouble", role: "alert" },
    html("p", {}, draft.conflict?.message ?? `This text was refused: ${draft.isRefused}`),
    quote("Yours: ", draft.text),
    typeof theirs === "string"
      ? [quote("Theirs: ", theirs), button("Keep mine", keepMine), button("Take theirs", giveUp)]
      : button("Discard mine", giveUp),
  );
}

const isStuck = (draft) => Boolean(draft.conflict || draft.isRefused);

function showDraft(draft) {
  fields.get(placeOf(draft.key, draft.line))?.paint();
  showStrayDrafts();
  showSaveState();
}

// Those that are stuck, and whose line is not on the screen.
function showStrayDrafts() {
  const strays = [...drafts].filter(([place, draft]) => isStuck(draft) && !fields.get(place)?.node.isConnected);
  byId("strays").replaceChildren(
    ...strays.map(([, draft]) =>
      html(
        "div",
        {},
        html("a", { href: addressOf(["page", draft.key]) }, book.entry(draft.key)?.label ?? "Its page"),
        troubleOf(draft),
      ),
    ),
  );
}

function showSaveState() {
  const stuck = [...drafts.values()].filter(isStuck).length,
    state = byId("saving");
  const isTrouble = stuck || (drafts.size && saveFault);
  const text = isTrouble
    ? `${counted(stuck || drafts.size, "line")} not saved`
    : drafts.size || changes.pending
      ? "Saving…"
      : "Saved";
  if (state.textContent !== text) state.textContent = text;
  state.className = isTrouble ? "bad" : "";
  byId("fault").textContent =
    saveFault && `${saveFault} What you type is kept in this browser, and sent when it answers.`;
}
