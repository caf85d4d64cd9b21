// Finds words in the whole book despite reading errors: one in four letters may be wrong, missing, extra or swapped.
"use strict";

const LONGEST_TERM = 32; // letters, as many as the bits of a number
const STARTS_WORD = 0x8000; // a flag on a letter's code
const codes = new Map(),
  spelt = new Map();

function codeOf(letter) {
  if (!codes.has(letter)) codes.set(letter, codes.size % STARTS_WORD);
  return codes.get(letter);
}

// The codes of a word's letters, in each spelling.
function spellingsOf(word) {
  let own = spelt.get(word);
  if (!own) spelt.set(word, (own = SPELLINGS.map((spell) => [...spell(word)].map(codeOf))));
  return own;
}

// A page's lines as one run of letters for each spelling, so that a word is found across spaces and line ends too.
function indexOf(texts) {
  const lines = texts.flatMap((text) => text.lines.map((line, row) => ({ text, row, line })));
  const runs = SPELLINGS.map(() => ({ letters: [], starts: [] }));
  for (const { line } of lines) {
    for (const run of runs) run.starts.push(run.letters.length);
    for (const word of wordsOf(line)) {
      const spellings = spellingsOf(word);
      for (let way = 0; way < runs.length; way++) {
        const own = spellings[way],
          { letters } = runs[way];
        for (let k = 0; k < own.length; k++) letters.push(k ? own[k] : own[k] | STARTS_WORD);
      }
    }
  }
  return {
    lines,
    runs: runs.map((run) => ({ letters: new Uint16Array(run.letters), starts: [...run.starts, run.letters.length] })),
  };
}

// For each code, the places in the term that it fits, as bits.
function patternOf(letters) {
  const places = new Int32Array(STARTS_WORD),
    term = [...letters].slice(0, LONGEST_TERM);
  term.forEach((letter, place) => {
    const wider = Object.keys(EITHER).filter((name) => EITHER[name].includes(letter));
    for (const own of [letter, ...(EITHER[letter] ?? wider)]) places[codeOf(own)] |= 1 << place;
  });
  return { places, length: term.length };
}

// Calls `found` with the end and the errors of each match (Hyyrö 2003: Myers's bit vectors, with swapped letters).
function scanLetters({ places, length }, letters, found) {
  const last = 1 << (length - 1),
    allowed = length >> 2;
  let up = -1,
    down = 0,
    same = 0,
    before = 0,
    errors = length;
  for (let k = 0; k < letters.length; k++) {
    const fits = places[letters[k] & ~STARTS_WORD];
    same = (((~same & fits) << 1) & before) | ((((fits & up) + up) | 0) ^ up) | fits | down;
    const rise = down | ~(same | up),
      fall = same & up;
    if (rise & last) errors++;
    else if (fall & last) errors--;
    down = (rise << 1) & same;
    up = (fall << 1) | ~((rise << 1) | same);
    before = fits;
    if (errors <= allowed) found(k + 1, errors);
  }
}

// By the number of a line, the best match that starts in it. Its cost counts errors, then whether it is a whole word.
function matchesIn(index, patterns) {
  const best = new Map();
  index.runs.forEach(({ letters, starts }, way) => {
    const pattern = patterns[way],
      isEdge = (k) => k >= letters.length || letters[k] >= STARTS_WORD;
    let line = 0;
    if (!pattern.length) return;
    scanLetters(pattern, letters, (end, errors) => {
      let start = Math.max(0, end - pattern.length);
      for (let by = 1; by <= errors && !isEdge(start); by++) start = [start + by, start - by].find(isEdge) ?? start;
      while (line && starts[line] > start) line--;
      while (starts[line + 1] <= start) line++;
      const cost = 4 * errors + 2 * !isEdge(start) + !isEdge(end),
        known = best.get(line);
      if (known && known.cost <= cost) return;
      // A match ends in the region in which it starts.
      let lastLine = line;
      while (starts[lastLine + 1] < end) lastLine++;
      if (index.lines[line].text === index.lines[lastLine].text)
        best.set(line, { cost, errors, way, start, end, line, lastLine });
    });
  });
  return best;
}

const termsOf = (query) =>
  wordsOf(query)
    .map((word) => SPELLINGS.map((spell) => patternOf(spell(word))))
    .filter((term) => term.some((own) => own.length))
    .sort((one, other) => other[0].length - one[0].length);

// A hit is a note that has all terms; or a line of the main text, with the others in it or in the lines next to it.
function hitsIn(index, terms, isWanted) {
  const first = matchesIn(index, terms[0]),
    hits = new Map();
  const others = first.size ? terms.slice(1).map((term) => matchesIn(index, term)) : [];
  for (const [line, match] of first) {
    const { text, row } = index.lines[line];
    if (!isWanted(text, row)) continue;
    const reach = text.kind ? text.lines.length : 1,
      matches = [match];
    for (const found of others) {
      let best;
      for (
        let near = line - Math.min(row, reach);
        near <= line + Math.min(text.lines.length - 1 - row, reach);
        near++
      ) {
        if (found.has(near) && !(best?.cost <= found.get(near).cost)) best = found.get(near);
      }
      if (best) matches.push(best);
    }
    if (matches.length < terms.length) continue;
    const cost = matches.reduce((sum, own) => sum + own.cost + (own.line === line ? 0 : 0.1), 0),
      unit = text.kind ? text : line;
    if (!(hits.get(unit)?.cost <= cost)) hits.set(unit, { index, text, row, matches, cost });
  }
  return hits.values();
}

// The lines of a hit, each as its row and its words, with those marked that a match touches.
function markedLines({ index, matches }) {
  const numbers = matches.flatMap((match) => [match.line, match.lastLine]);
  const first = Math.min(...numbers);
  return index.lines.slice(first, Math.max(...numbers) + 1).map(({ row, line }, k) => {
    const ends = index.runs.map((run) => run.starts[first + k]);
    const words = wordsOf(line).map((text) => {
      const starts = [...ends];
      spellingsOf(text).forEach((own, way) => {
        ends[way] += own.length;
      });
      return { text, isHit: matches.some(({ way, start, end }) => start < ends[way] && end > starts[way]) };
    });
    return { row, words };
  });
}
