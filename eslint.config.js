import js from '@eslint/js';
import globals from 'globals';

// Names and source text come from the user's files, so nothing may be parsed as markup.
const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property, message: 'Use dom.js.' }));

export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-shadow': 'error', 'no-restricted-properties': ['error', ...markup] } },
  { files: ['sim/*/web/*.js'], languageOptions: { globals: globals.browser } },
  { ignores: ['sim/*/web/*.js'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
