// Builds the DOM. Strings only ever become text nodes or attribute values, never markup.
"use strict";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const byId = (id) => document.getElementById(id);

const numeral = new Intl.NumberFormat("en").format;

const counted = (count, noun) => `${numeral(count)} ${noun}${count === 1 ? "" : "s"}`;

// `key` presses it from anywhere outside a text field. `label` names one whose text is only a sign.
const button = (text, onclick, key = "", label = text) =>
  html(
    "button",
    {
      type: "button",
      onclick,
      title: key ? `${label} (${key})` : label,
      "aria-label": label !== text && label,
      "aria-keyshortcuts": key || false,
    },
    text,
  );

// A long name loses its middle, since the folio is at its end.
function pageName(name) {
  const letters = [...name];
  return html(
    "span",
    { class: "name", title: name },
    html("span", {}, letters.slice(0, -10).join("")),
    html("span", {}, letters.slice(-10).join("")),
  );
}

function withDoubts(text, doubtful) {
  const runs = [];
  [...text].forEach((character, place) => {
    const last = runs.at(-1),
      isDoubtful = doubtful.includes(place);
    // An abbreviation mark is drawn only together with its letter.
    if (last && (last.isDoubtful === isDoubtful || /\p{M}/u.test(character))) last.text += character;
    else runs.push({ text: character, isDoubtful });
  });
  return runs.map((run) => (run.isDoubtful ? html("span", { class: "doubtful" }, run.text) : run.text));
}

// Without a message, it takes the last one away.
function tell(message) {
  byId("notice").replaceChildren(
    ...(message ? [html("p", {}, message), button("×", () => tell(), "", "Dismiss")] : []),
  );
}

const failure = (error, retry) =>
  html("p", { class: "summary failure", role: "alert" }, error.message, button("Try again", retry));
