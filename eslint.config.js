// The rules for all JavaScript and TypeScript.
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
    { ignores: ["build", ".deps", "web/dist"] },
    js.configs.recommended,
    { files: ["**/*.{js,mjs}"], languageOptions: { globals: globals.browser } },
    { files: ["tests/**/*.{js,mjs}"], languageOptions: { globals: globals.node } },
    { files: ["app/**/*.ts"], extends: [typescript.configs.strict] },
    {
        files: ["web/**/*.ts"],
        extends: [typescript.configs.strictTypeChecked],
        languageOptions: { parserOptions: { projectService: true } },
        rules: {
            "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
            "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
        },
    },
);
