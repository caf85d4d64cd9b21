// A line's text, to be typed in. A copy behind the field shows the doubtful characters, and gives it its height.
"use strict";

const fields = new Map(); // by `placeOf`
let lastField = null; // where the palette types

const tidied = (text) => wordsOf(text.normalize("NFC")).join(" ");

// The doubts that are left after an edit of the text, at their new places.
function movedDoubts(doubtful, before, after) {
  const [old, fresh] = [[...before], [...after]],
    most = Math.min(old.length, fresh.length);
  let head = 0,
    tail = 0;
  while (head < most && old[head] === fresh[head]) head++;
  while (tail < most - head && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  return doubtful
    .filter((k) => k < head || k >= old.length - tail)
    .map((k) => (k < head ? k : k + fresh.length - old.length));
}

class Field {
  constructor(key, line, label, onFocus = () => {}) {
    Object.assign(this, { key, line, place: placeOf(key, line), change: null });
    this.input = html("textarea", {
      class: "reading",
      rows: 1,
      dir: "auto",
      maxlength: 2000,
      "aria-label": label,
      enterkeyhint: "next",
      spellcheck: "false",
      autocapitalize: "off",
      autocomplete: "off",
      autocorrect: "off",
      oninput: (event) => this.typed(event),
      onkeydown: (event) => this.pressed(event),
      onblur: () => this.left(),
      onfocus: () => {
        lastField = this;
        onFocus();
      },
    });
    this.mirror = html("div", { class: "reading", dir: "auto", "aria-hidden": "true" });
    this.trouble = html("div");
    this.node = html("div", {}, html("div", { class: "field" }, this.mirror, this.input), this.trouble);
    fields.set(this.place, this);
    this.paint();
  }

  paint() {
    const draft = drafts.get(this.place),
      { input, line } = this;
    // What is being typed keeps its last space, which the workspace drops.
    if (draft ? input.value !== draft.text : tidied(input.value) !== tidied(line.text)) {
      input.value = draft?.text ?? line.text;
      this.doubtful = null;
    }
    const isTyping = this.doubtful && document.activeElement === input;
    this.mirror.replaceChildren(
      ...withDoubts(input.value, isTyping ? this.doubtful : draft ? [] : line.doubtful),
      "\u200b",
    );
    this.trouble.replaceChildren(...(draft && isStuck(draft) ? [troubleOf(draft)] : []));
    this.node.parentNode?.classList.toggle("checked", line.isChecked && !draft);
    this.shown = input.value;
  }

  // The marks of doubt stay until the line is left, since there may be more to mend.
  typed(event) {
    // A phone's keyboard may send a line break without its key.
    const isEnter = event?.inputType === "insertLineBreak";
    if (/[\n\t]/.test(this.input.value))
      this.input.value = isEnter ? this.shown : this.input.value.replace(/\s*[\n\t]\s*/g, " ");
    if (isEnter) return this.confirm();
    this.doubtful = movedDoubts(this.doubtful ?? this.line.doubtful, this.shown, this.input.value);
    writeDraft(this.key, this.line, this.input.value);
    this.paint();
  }

  insert(sign) {
    this.input.focus();
    this.input.setRangeText(sign, this.input.selectionStart, this.input.selectionEnd, "end");
    this.typed();
  }

  saved({ line, change }) {
    Object.assign(this.line, line, { outline: this.line.outline });
    this.change = change ?? this.change;
    this.paint();
  }

  left() {
    if (drafts.has(this.place)) sendDraft(drafts.get(this.place));
    else this.change = null;
    this.doubtful = null;
    // Not the trouble box: this may be the first half of a click on one of its buttons.
    if (!this.trouble.firstChild) this.paint();
  }

  confirm() {
    writeDraft(this.key, this.line, this.input.value, true);
    this.move(1);
  }

  move(by) {
    const all = [...document.querySelectorAll(".field textarea")],
      next = all[all.indexOf(this.input) + by];
    next?.focus({ preventScroll: true });
    next?.closest(".line").scrollIntoView({ block: "center" });
  }

  pressed(event) {
    const actions = {
      // A key that is held down would confirm lines that nobody has seen.
      Enter: () => event.repeat || this.confirm(),
      ArrowDown: () => this.move(1),
      ArrowUp: () => this.move(-1),
      PageDown: () => pageView && turnPage(1),
      PageUp: () => pageView && turnPage(-1),
      Escape: () => Object.assign(this.node.parentNode, { tabIndex: -1 }).focus(),
    };
    if (event.isComposing || !Object.hasOwn(actions, event.key) || (event.shiftKey && event.key !== "Enter")) return;
    event.preventDefault();
    actions[event.key]();
  }
}
