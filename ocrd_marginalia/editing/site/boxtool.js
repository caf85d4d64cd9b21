// A box on the scan that is being drawn or resized, with a pointer or with the arrow keys.
"use strict";

const HANDLES = [
  [0, 0],
  [0.5, 0],
  [1, 0],
  [1, 0.5],
  [1, 1],
  [0.5, 1],
  [0, 1],
  [0, 0.5],
]; // shares of width and height
const KEY_STEP = 6; // px on the screen
const LEAST_DRAG = 8;

class BoxTool {
  // The box is upright after a turn by `angle`. Without `outline` it is a new one. `done` gets its corners on the page.
  constructor(scan, angle, outline, done) {
    Object.assign(this, { scan, done, turn: turnBy(angle), isNew: !outline });
    this.frame = svg("rect", { class: "frame" });
    this.handles = outline ? HANDLES.map(() => svg("path", { class: "handle" })) : [];
    this.node = svg("g", { class: "box", transform: this.turn.inverse() }, this.frame, this.handles);
    scan.paper.append(this.node);
    scan.tool = this;
    scan.node.classList.toggle("drawing", this.isNew);
    if (outline) {
      const [left, top, width, height] = boxOf(outline, this.turn);
      this.show([left, top, left + width, top + height]);
    }
  }

  close() {
    this.node.remove();
    this.scan.tool = null;
    this.scan.node.classList.remove("drawing");
  }

  // Left, top, right and bottom, which may have crossed over.
  show(edges) {
    const [left, top, right, bottom] = (this.edges = edges ?? [0, 0, 0, 0]);
    fill(
      this.frame,
      {
        x: Math.min(left, right),
        y: Math.min(top, bottom),
        width: Math.abs(right - left),
        height: Math.abs(bottom - top),
      },
      [],
    );
    this.handles.forEach((handle, k) =>
      handle.setAttribute("d", `M${left + HANDLES[k][0] * (right - left)},${top + HANDLES[k][1] * (bottom - top)}h0`),
    );
    this.edges = edges;
  }

  pointOf({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.node.getScreenCTM().inverse());
    return [x, y];
  }

  // Of the page, for one on the screen.
  pixel() {
    return 1 / this.scan.node.getScreenCTM().a;
  }

  start(event) {
    const [x, y] = (this.from = this.pointOf(event)),
      handle = HANDLES[this.handles.indexOf(event.target)];
    this.former = this.edges;
    this.base = this.isNew ? [x, y, x, y] : this.edges;
    if (this.isNew) this.held = [false, false, true, true];
    else if (handle) this.held = [handle[0] === 0, handle[1] === 0, handle[0] === 1, handle[1] === 1];
    else this.held = [true, true, true, true];
    return this.isNew || Boolean(handle) || event.target === this.frame;
  }

  move(event) {
    const by = this.pointOf(event).map((own, axis) => own - this.from[axis]);
    this.show(this.base.map((edge, k) => edge + (this.held[k] ? by[k % 2] : 0)));
  }

  end() {
    if (!this.isNew) return;
    const isBox = [0, 1].every(
      (k) => this.edges && Math.abs(this.edges[k + 2] - this.edges[k]) > (LEAST_DRAG * this.pixel()) / 2,
    );
    if (isBox && this.edges !== this.former) this.finish();
    else this.cancel();
  }

  cancel() {
    this.show(this.former);
  }

  // An arrow moves it; with Shift, its right or lower edge only. The first puts a new box in the view's middle.
  nudge(x, y, resizes) {
    const step = KEY_STEP * this.pixel(),
      middle = this.scan.middle();
    if (this.edges) this.show(this.edges.map((edge, k) => edge + (k >= 2 || !resizes ? [x, y][k % 2] * step : 0)));
    else this.show([middle.x - 12 * step, middle.y - 4 * step, middle.x + 12 * step, middle.y + 4 * step]);
    this.scan.reveal(this.corners().join(" "));
  }

  corners() {
    const [left, top, right, bottom] = this.edges,
      back = this.turn.inverse();
    return [
      [left, top],
      [right, top],
      [right, bottom],
      [left, bottom],
    ].map((corner) => {
      const { x, y } = back.transformPoint(new DOMPoint(...corner));
      return [Math.round(x), Math.round(y)];
    });
  }

  finish() {
    if (this.edges) this.done(this.corners());
  }
}
