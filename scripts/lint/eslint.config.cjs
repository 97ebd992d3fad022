const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "script", globals: { ...globals.browser, lectern: "writable" } },
  },
  { files: ["src/api/playground/*.js"], languageOptions: { sourceType: "module" } },
];
