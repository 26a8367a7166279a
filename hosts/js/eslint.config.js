import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["native", "types"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "no-eval": "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["tests/*.js", "bench/*.js", "*.js"], languageOptions: { globals: globals.node } },
];
