// The front end is plain scripts, since a browser loads no modules from disk. They share their top-level names.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(new URL("build/eslint/", import.meta.url)); // where `make lint` installs the linter
const REPORT = "ocrd_marginalia/web/site",
  EDITOR = "ocrd_marginalia/editing/site",
  GALLERY = "ocrd_marginalia/survey/site";

function namesIn(folder) {
  const { parse } = require("espree"),
    place = new URL(`${folder}/`, import.meta.url);
  const statements = readdirSync(place)
    .filter((name) => name.endsWith(".js"))
    .flatMap((name) => parse(readFileSync(new URL(name, place), "utf8"), { ecmaVersion: 2022 }).body);
  return statements.flatMap((statement) =>
    (statement.declarations ?? [statement])
      .filter((own) => own.id)
      .map((own) => [own.id.name, statement.kind === "let" ? "writable" : "readonly"]),
  );
}

function scriptsIn(folder, names) {
  const twice = names.find(([name], k) => names.findIndex(([other]) => other === name) < k);
  if (twice) throw new Error(`${folder}: ${twice[0]} is declared twice`);
  const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write"];
  return {
    files: [`${folder}/*.js`],
    languageOptions: {
      ecmaVersion: 2022,
      sourceType: "script",
      globals: { ...require("globals").browser, ...Object.fromEntries(names) },
    },
    rules: {
      ...require("@eslint/js").configs.recommended.rules,
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-unused-vars": ["error", { vars: "local" }],
      "no-restricted-properties": [
        "error",
        ...markup.map((property) => ({ property, message: "Text must stay text." })),
      ],
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      eqeqeq: "error",
      strict: ["error", "global"],
      "max-len": ["error", 120],
    },
  };
}

// The report must work without the editor.
export default [
  scriptsIn(REPORT, namesIn(REPORT)),
  scriptsIn(EDITOR, [...namesIn(REPORT), ...namesIn(EDITOR)]),
  scriptsIn(GALLERY, namesIn(GALLERY)),
];
