// What the search sees: no case, accents or punctuation, u for v and i for j; and abbreviations written out.
"use strict";

const SAME_LETTERS = {
  ſ: "s",
  ß: "ss",
  ꝛ: "r",
  v: "u",
  j: "i",
  æ: "ae",
  œ: "oe",
  ı: "i",
  ꝺ: "d",
  ꝼ: "f",
  ø: "o",
};

// A capital stands for either of several letters.
const EITHER = { N: "mn", V: "aeo", W: "aeiou" };

const SIGNS = {
  ꝯ: "coN",
  ↄ: "coN",
  ꝑ: "pVr",
  ꝓ: "pro",
  ꝗ: "quW",
  ꝙ: "quod",
  ꝰ: "us",
  ꝭ: "is",
  ꝵ: "rum",
  ꝝ: "rum",
  "⁊": "et",
  "&": "et",
  ꝫ: "et",
  ẜ: "ser",
  đ: "de",
  ħ: "h",
  ł: "l",
  ꝟ: "uer",
  "÷": "est",
  "\uf1ac": "us",
  "\u1dd1": "ur",
  "\u033e": "er",
  "\u035b": "er",
  "\u1de3": "ur",
  "\u1dd2": "us",
  "\u1dd3": "ra",
  "\u0363": "a",
  "\u0365": "i",
  "\u0366": "o",
  "\u0367": "u",
  "\u0368": "c",
  "\u036b": "m",
  "\u036c": "r",
  "\u036d": "t",
};

// A sign after that letter. The tilde stands for the macron too.
const AFTER_LETTER = {
  "a\u0303": "N",
  "e\u0303": "N",
  "i\u0303": "N",
  "o\u0303": "N",
  "u\u0303": "N",
  "p\u0303": "re",
  "q\u0303": "ue",
  "q\uf1ac": "ue",
  qꝫ: "ue",
  "q;": "ue",
  bꝫ: "us",
  "b;": "us",
  "q\u0363": "ua",
  "q\u0365": "ui",
  "q\u0366": "uo",
  "p\u0365": "ri",
  "g\u0363": "ra",
  "t\u0363": "ra",
  "c\u0365": "ri",
};

// Whole words that leave out more than their mark says. They count only if they have one.
const CONTRACTIONS = new Map(
  Object.entries({
    e: "est",
    ee: "esse",
    st: "sunt",
    ds: "deus",
    di: "dei",
    dns: "dominus",
    dni: "domini",
    dno: "domino",
    dnm: "dominum",
    sps: "spiritus",
    scs: "sanctus",
    sci: "sancti",
    sca: "sancta",
    xps: "christus",
    xpi: "christi",
    xpo: "christo",
    ihs: "iesus",
    gra: "gratia",
    oia: "omnia",
    ois: "omnis",
    oes: "omnes",
    aia: "anima",
    nr: "noster",
    nri: "nostri",
    nra: "nostra",
    eps: "episcopus",
    epi: "episcopi",
    qd: "quod",
    qm: "quoniam",
    tn: "tamen",
    tm: "tantum",
    n: "non",
  }),
);

const wordsOf = (text) => text.split(/\s+/).filter(Boolean);

const plainLetters = (word) =>
  word
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "")
    .replace(/[^a-ik-uw-z]/gu, (own) => SAME_LETTERS[own] ?? own);

function writtenOut(word) {
  const characters = [...word.toLowerCase().normalize("NFD").replaceAll("\u0304", "\u0303")];
  if (characters.includes("\u0303") && CONTRACTIONS.has(plainLetters(word)))
    return CONTRACTIONS.get(plainLetters(word));
  let letters = "";
  for (const own of characters) letters += AFTER_LETTER[letters.slice(-1) + own] ?? SIGNS[own] ?? plainLetter(own);
  return letters;
}

const knownLetters = new Map();

function plainLetter(character) {
  if (!knownLetters.has(character)) knownLetters.set(character, plainLetters(character));
  return knownLetters.get(character);
}

// Both are searched, so that "nõ" is found as "no" and as "non".
const SPELLINGS = [plainLetters, writtenOut];
