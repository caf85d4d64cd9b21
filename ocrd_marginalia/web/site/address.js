// The address says all that is shown, as in #page/KEY/REGION/ROW?only=marks, so a reload or a link shows the same.
"use strict";

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function address() {
  const [path, options] = location.hash.slice(1).split("?"),
    only = new URLSearchParams(options).get("only");
  const [view, ...parts] = path.split("/").map(decoded);
  return { view: view || "pages", parts, only: Object.hasOwn(FILTERS, only) ? only : "" };
}

const addressOf = (parts, only = address().only) =>
  `#${parts.map(encodeURIComponent).join("/")}${only ? `?only=${only}` : ""}`;

const filter = () => FILTERS[address().only];

// What lasts as long as the tab, even across reloads. A browser may forbid that, which costs only a convenience.
function recall(name, otherwise) {
  try {
    return JSON.parse(sessionStorage.getItem(`${location.pathname} ${name}`)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

function remember(name, value) {
  try {
    sessionStorage.setItem(`${location.pathname} ${name}`, JSON.stringify(value));
  } catch {
    // see `recall`
  }
}
