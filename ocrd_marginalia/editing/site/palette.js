// The signs that no keyboard has. F2 goes there, the arrows choose, and Enter types one.
"use strict";

const PALETTE = [
  ["\u0303", "tilde or macron"],
  ["⁊", "et"],
  ["ꝯ", "con"],
  ["ꝰ", "us"],
  ["ꝑ", "per"],
  ["ꝓ", "pro"],
  ["\u033e", "er"],
  ["\u1dd1", "ur"],
  ["ꝵ", "rum"],
  ["\uf1ac", "semicolon sign"],
  ["ꝗ", "qui"],
  ["ꝙ", "quod"],
  ["ꝭ", "is"],
  ["ẜ", "ser"],
  ["đ", "d with stroke"],
  ["ħ", "h with stroke"],
  ["ł", "l with stroke"],
  ["ƀ", "b with stroke"],
  ["÷", "est"],
  ["ſ", "long s"],
  ["ꝛ", "round r"],
  ["æ", "ae"],
  ["œ", "oe"],
  ["ę", "e caudata"],
  ["\u0304", "macron"],
  ["\u0363", "a above"],
  ["\u0364", "e above"],
  ["\u0365", "i above"],
  ["\u0366", "o above"],
  ["\u0367", "u above"],
  ["\u0368", "c above"],
  ["\u036b", "m above"],
  ["\u036c", "r above"],
  ["\u036d", "t above"],
  ["¶", "paragraph sign"],
  ["·", "middle dot"],
  ["⸗", "double hyphen"],
  ["‸", "caret"],
];

function makePalette() {
  const keys = PALETTE.map(([sign, name], k) =>
    html(
      "button",
      {
        type: "button",
        tabindex: k ? -1 : 0,
        "aria-label": name,
        title: k < 9 ? `${name} (F2, ${k + 1})` : name,
        onmousedown: (event) => event.preventDefault(), // the line keeps the focus, and a phone its keyboard
        onclick: () =>
          lastField?.node.isConnected ? lastField.insert(sign) : tell("Put the cursor into a line first."),
        onfocus: () =>
          keys.forEach((own, other) => {
            own.tabIndex = other === k ? 0 : -1;
          }),
      },
      /\p{M}/u.test(sign) ? `o${sign}` : sign,
    ),
  );

  function pressed(event) {
    const place = keys.indexOf(event.target);
    const next = { ArrowRight: place + 1, ArrowLeft: place - 1, Home: 0, End: -1 }[event.key];
    if (next !== undefined) keys.at(next % keys.length).focus();
    else if (/^[1-9]$/.test(event.key)) keys[event.key - 1].click();
    else if (event.key === "Escape") lastField?.input.focus();
    else return;
    event.preventDefault();
  }
  return html(
    "div",
    { id: "palette", role: "toolbar", "aria-label": "Abbreviation signs (F2)", onkeydown: pressed },
    keys,
  );
}

const focusPalette = () => byId("palette").querySelector("[tabindex='0']").focus();
