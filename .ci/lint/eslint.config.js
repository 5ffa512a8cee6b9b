// ESLint is run from the top of the repository, which is where these patterns begin.
import js from "@eslint/js";
import globals from "globals";

const views = "internal/pve/views/*.js";

export default [
  js.configs.recommended,
  {
    linterOptions: { noInlineConfig: true },
    rules: { eqeqeq: "error", "no-eval": "error", "no-implied-eval": "error", "no-new-func": "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" },
  },
  { ignores: [views], languageOptions: { globals: globals.nodeBuiltin } },
  // These hand functions to a browser.
  { files: ["internal/test/e2e/{oauth,views}.test.js", "internal/test/e2e/lib/{apps-host,views}.js"], languageOptions: { globals: globals.browser } },
  {
    files: [views],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "createContextualFragment", "srcdoc", "write"].map((property) => ({
          property,
          message: "Text from a cluster must stay text: build elements with el.",
        })),
      ],
    },
  },
  // The importer's samples imitate Proxmox's files, which are fragments of a larger script.
  { files: ["gen/importer/testdata/*.js"], languageOptions: { sourceType: "script" }, rules: { "no-undef": "off", "no-unused-vars": "off", "no-var": "off", "prefer-const": "off" } },
];
