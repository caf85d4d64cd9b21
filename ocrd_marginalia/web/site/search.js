// Search that tolerates reading errors. Spaces, case, marks and the spelling of u and i are ignored.
"use strict";

const MOST_HITS = 100;

const LETTERS = { "ſ": "s", "ß": "ss", "ꝛ": "r", v: "u", j: "i" };

const folded = (text) =>
  text.toLowerCase().normalize("NFKD").replace(/[^\p{L}\p{N}]/gu, "").replace(/[ſßꝛvj]/g, (letter) => LETTERS[letter]);

const wordsOf = (text) => text.split(/\s+/).filter(Boolean);

const searchable = new Map(); // by a note's text, which a correction changes

function lettersOf(text) {
  if (!searchable.has(text)) searchable.set(text, folded(text));
  return searchable.get(text);
}

// The fewest edits that turn `term` into some stretch of `text`, and that stretch (Sellers 1980).
function bestMatch(term, text) {
  const costs = Array.from({ length: term.length + 1 }, (_, row) => row);
  const starts = new Array(term.length + 1).fill(0);
  let best = { errors: term.length, start: 0, end: 0 };
  for (let column = 0; column < text.length && best.errors; column++) {
    let diagonal = 0, diagonalStart = column;
    starts[0] = column + 1;
    for (let row = 1; row <= term.length; row++) {
      let cost = diagonal + (term.charCodeAt(row - 1) === text.charCodeAt(column) ? 0 : 1), start = diagonalStart;
      diagonal = costs[row];
      diagonalStart = starts[row];
      if (diagonal + 1 < cost) { cost = diagonal + 1; start = diagonalStart; }
      if (costs[row - 1] + 1 < cost) { cost = costs[row - 1] + 1; start = starts[row - 1]; }
      costs[row] = cost;
      starts[row] = start;
    }
    if (costs[term.length] < best.errors) best = { errors: costs[term.length], start: starts[term.length], end: column + 1 };
  }
  return best;
}

const linesOf = (page, note) =>
  note.lines.some((line) => textOf(page, line)) ? note.lines.map((line) => textOf(page, line)) : [note.text];

// A note is a hit if it has every word of the query, each with at most one error in four letters.
function search(query) {
  const terms = wordsOf(query).map(folded).filter(Boolean), hits = [];
  for (const page of terms.length ? collection.pages : []) {
    page.notes.forEach((note, number) => {
      const letters = lettersOf(linesOf(page, note).join(" "));
      const matches = terms.map((term) => bestMatch(term, letters));
      if (matches.every((match, k) => match.errors <= terms[k].length / 4)) {
        hits.push({ page, note, number, matches, errors: matches.reduce((sum, match) => sum + match.errors, 0) });
      }
    });
  }
  return hits.sort((a, b) => a.errors - b.errors);
}

// Each word of the note, with its place as "line.word" and whether a match touches it.
function markedWords({ page, note, matches }) {
  let end = 0;
  return linesOf(page, note).flatMap((line, row) => wordsOf(line).map((text, column) => {
    const start = end;
    end += folded(text).length;
    return { text, place: `${row}.${column}`, isHit: matches.some((match) => match.start < end && match.end > start) };
  }));
}

function searchView(query) {
  const hits = search(query);
  const rows = hits.slice(0, MOST_HITS).map((hit) => {
    const words = markedWords(hit), places = words.filter((word) => word.isHit).map((word) => word.place);
    return html("a", { class: "hit", href: `#page/${hit.page.key}/${hit.number}/${places}` },
      html("img", { src: cropAddress(hit.page, hit.number), loading: "lazy", alt: "" }),
      html("div", {},
        html("p", { class: "quiet" }, hit.page.label, hit.errors ? ` · differs by ${counted(hit.errors, "letter")}` : ""),
        html("p", { class: "reading" }, words.map((word) => [word.isHit ? html("mark", {}, word.text) : word.text, " "]))));
  });
  const more = hits.length > MOST_HITS ? `; these are the best ${MOST_HITS}` : "";
  return html("section", { class: "hits" }, html("p", { class: "summary" }, `${counted(hits.length, "note")} found${more}`), rows);
}
