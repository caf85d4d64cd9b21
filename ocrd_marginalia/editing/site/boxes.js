// The tools that draw, resize, retype and delete regions and lines.
"use strict";

const REGION_KINDS = ["handwritten", "printed", "paragraph", "heading", "header", "page-number", "catch-word", "mark"];
const LINE_KINDS = {
  DefaultLine: "Ordinary line",
  HeadingLine: "Heading line",
  InterlinearLine: "Interlinear line",
  DropCapitalLine: "Initial",
};

const targetOf = (item) => ({
  id: item.own.id,
  outline: item.own.outline,
  isLine: Boolean(item.line),
  seen: (item.line ? [item.line] : (item.region?.lines ?? [])).map((line) => line.text),
});

// `request` is a function, since the lines that are still being saved have their final text only when its turn comes.
function editBoxes(view, request) {
  sendDrafts();
  tell();
  view.node.classList.add("working");
  inTurn(async () => {
    try {
      const answer = await change(view.page.key, request());
      noteChange(view.page.key, answer.change);
      if (pageView?.page.key === view.page.key) showAnswer(answer);
    } catch (error) {
      tell(error.message);
    }
    view.node.classList.remove("working");
  });
}

class BoxBar {
  constructor(view) {
    const onItem = (action, more) => {
      const item = view.selected;
      editBoxes(view, () => ({ action, target: targetOf(item), ...more }));
    };
    this.view = view;
    this.kinds = html("select", { "aria-label": "Type of the selection", "aria-keyshortcuts": "t", title: "Type (t)" });
    this.kinds.addEventListener("click", () => this.kinds.focus());
    this.kinds.addEventListener("change", () => onItem("retype", { kind: this.kinds.value }));
    this.forItem = [
      this.kinds,
      button("Resize", () => this.resize(), "r"),
      button("Read again", () => onItem("read"), "a", "Read again, and drop the line's correction"),
      button("Delete", () => onItem("delete"), "Delete"),
    ];
    this.idle = html(
      "div",
      { class: "tools" },
      button("+ Note", () => this.draw("handwritten"), "n", "Draw a note"),
      button("+ Line", () => this.draw("DefaultLine"), "l", "Draw a line"),
      button("+ Text", () => this.draw("paragraph"), "b", "Draw a block of main text"),
      this.forItem,
    );
    this.hint = html("span", { role: "status" });
    this.active = html(
      "div",
      { class: "tools", hidden: true, tabindex: -1 },
      button("Apply", () => view.scan.tool.finish()),
      button("Cancel", () => this.close()),
      this.hint,
    );
    view.tools.append(this.idle, this.active);
    this.showSelection();
  }

  showSelection() {
    const item = this.view.selected,
      own = item?.line ? item.line.type || "DefaultLine" : (item?.kind ?? "");
    const names = item?.line ? Object.entries(LINE_KINDS) : REGION_KINDS.map((kind) => [kind, kindName(kind)]);
    const options = names.map(([value, name]) => html("option", { value }, name));
    if (!names.some(([value]) => value === own))
      options.unshift(html("option", { value: own, disabled: true }, kindName(own) || "Type"));
    this.kinds.replaceChildren(...options);
    this.kinds.value = own;
    for (const tool of this.forItem) tool.disabled = !item;
  }

  draw(kind) {
    this.open(this.view.page.angle, null, "Drag a box on the scan.", (corners) => ({ action: "draw", kind, corners }));
  }

  // The box follows the slant of the writing, but its sides keep their places for the arrow keys.
  resize() {
    const item = this.view.selected,
      { angle } = this.view.page,
      off = (item.own.angle ?? angle) - angle;
    this.view.scan.zoomTo(item.own.outline);
    this.open(angle + off - 90 * Math.round(off / 90), item.own.outline, "Drag its handles, and apply.", (corners) => ({
      action: "resize",
      target: targetOf(item),
      corners,
    }));
  }

  open(angle, outline, hint, request) {
    this.view.scan.tool?.close();
    ask("POST", "models").catch(() => {
      /* the edit itself will say what is wrong */
    });
    new BoxTool(this.view.scan, angle, outline, (corners) => {
      this.close();
      editBoxes(this.view, () => request(corners));
    });
    this.hint.textContent = `${hint} Or move it with the arrows, size it with Shift and arrows, and press Enter.`;
    [this.idle.hidden, this.active.hidden] = [true, false];
    this.active.focus();
  }

  close() {
    this.view.scan.tool.close();
    [this.idle.hidden, this.active.hidden] = [false, true];
  }

  // True if the key was for the box that is being drawn.
  pressed(event) {
    const { tool } = this.view.scan,
      step = ARROWS[event.key];
    if (!tool || event.target.matches("textarea, input")) return false;
    if (step) tool.nudge(...step, event.shiftKey);
    else if (event.key === "Enter" && !event.target.matches("button")) tool.finish();
    else if (event.key === "Escape") this.close();
    else return event.key.length === 1 ? /[a-z]/.test(event.key) : event.key === "Delete";
    return true;
  }
}
