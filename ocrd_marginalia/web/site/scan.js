// The upright scan, to zoom and move with mouse, trackpad or fingers.
"use strict";

const TAP_REACH = 6; // px that a pointer may move and still count as a tap

class ScanView {
  // `onTap` gets the element that was tapped.
  constructor(page, onTap) {
    const [width, height] = page.size;
    this.turn = turnBy(page.angle);
    this.whole = boxOf(`0,0 ${width},0 ${width},${height} 0,${height}`, this.turn);
    this.picture = pictureOf(page);
    this.shapes = svg("g");
    this.paper = svg("g", { transform: this.turn }, this.picture, this.shapes);
    this.pointers = new Map();
    this.onTap = onTap;
    this.tool = null; // with `start`, `move`, `end` and `cancel`, it takes the drags that `start` says yes to
    this.node = svg(
      "svg",
      {
        class: "scan",
        role: "img",
        "aria-label": "The scan",
        onwheel: (event) => this.wheel(event),
        ontouchmove: (event) => event.preventDefault(), // else a swipe flings on unseen, and swallows the next tap
        onpointerdown: (event) => this.press(event),
        onpointermove: (event) => this.drag(event),
        onpointerup: (event) => this.release(event),
        onpointercancel: (event) => this.release(event),
      },
      this.paper,
    );
    this.show(this.whole);
  }

  // The middle of the view always stays on the page.
  show([left, top, width, height]) {
    const [x, y, across, down] = this.whole;
    this.box = [
      clamp(left + width / 2, x, x + across) - width / 2,
      clamp(top + height / 2, y, y + down) - height / 2,
      width,
      height,
    ];
    const view = this.box.join(" ");
    if (view !== this.node.getAttribute("viewBox")) this.node.setAttribute("viewBox", view);
  }

  zoom(factor, { x, y } = this.middle()) {
    const [left, top, width, height] = this.box,
      share = Math.max(width / this.whole[2], height / this.whole[3]);
    const scale = clamp(share / factor, 1 / 50, 1.5) / share;
    this.show([x + (left - x) * scale, y + (top - y) * scale, width * scale, height * scale]);
  }

  middle() {
    return new DOMPoint(this.box[0] + this.box[2] / 2, this.box[1] + this.box[3] / 2);
  }

  moveBy(x, y) {
    this.show([this.box[0] + x, this.box[1] + y, this.box[2], this.box[3]]);
  }

  zoomTo(outline) {
    this.show(widened(boxOf(outline, this.turn), 0.1 * this.whole[3]));
  }

  // Moves only if the outline is out of view, and keeps the zoom.
  reveal(outline) {
    const [left, top, width, height] = boxOf(outline, this.turn),
      frame = this.node.getBoundingClientRect();
    const from = this.pointAt(frame.left, frame.top),
      to = this.pointAt(frame.right, frame.bottom),
      middle = this.middle();
    this.moveBy(
      left < from.x || left + width > to.x ? left + width / 2 - middle.x : 0,
      top < from.y || top + height > to.y ? top + height / 2 - middle.y : 0,
    );
  }

  pointAt(x, y) {
    return new DOMPoint(x, y).matrixTransform(this.node.getScreenCTM().inverse());
  }

  // A trackpad sends many small steps and a wheel a few large ones, so the zoom goes by their size.
  wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
    this.zoom(Math.exp(clamp(-pixels / 450, -0.25, 0.25)), this.pointAt(event.clientX, event.clientY));
  }

  press(event) {
    if (event.button) return;
    this.node.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, [event.clientX, event.clientY]);
    const isFirst = this.pointers.size === 1;
    if (this.isToolDrag) this.tool?.cancel();
    this.isToolDrag = isFirst && this.tool?.start(event);
    this.tap = isFirst && !this.tool ? { target: event.target, x: event.clientX, y: event.clientY } : null;
  }

  drag(event) {
    if (!this.pointers.has(event.pointerId)) return;
    if (this.tap && Math.hypot(event.clientX - this.tap.x, event.clientY - this.tap.y) < TAP_REACH) return;
    this.tap = null;
    const before = this.grip();
    this.pointers.set(event.pointerId, [event.clientX, event.clientY]);
    if (this.isToolDrag) {
      this.tool?.move(event);
      return;
    }
    const after = this.grip(),
      held = this.pointAt(before.x, before.y);
    if (before.span && after.span) this.zoom(after.span / before.span, held);
    const now = this.pointAt(after.x, after.y);
    this.moveBy(held.x - now.x, held.y - now.y);
  }

  // The middle between the fingers, and their distance.
  grip() {
    const [[x, y], [otherX, otherY] = [x, y]] = this.pointers.values();
    return { x: (x + otherX) / 2, y: (y + otherY) / 2, span: Math.hypot(x - otherX, y - otherY) };
  }

  release(event) {
    if (!this.pointers.delete(event.pointerId)) return;
    if (this.isToolDrag) this.tool?.[event.type === "pointerup" ? "end" : "cancel"]();
    else if (this.tap && event.type === "pointerup") this.onTap(this.tap.target);
    this.isToolDrag = this.tap = null;
  }
}
