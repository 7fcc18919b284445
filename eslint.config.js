import js from '@eslint/js';
import globals from 'globals';

const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'];

export default [
  { ignores: ['**/*', '!internal/', '!internal/ui/', '!internal/ui/web/', '!internal/ui/web/static/**', '!internal/ui/scaffold/', '!internal/ui/scaffold/web/**', '!sdk/', '!sdk/js/**', '!examples/', '!examples/hockey/**', '!examples/boulders/**'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: 'error',
      'prefer-const': 'error',
      'no-restricted-properties': ['error', ...markup.map((property) => ({ property, message: "Users' text must stay text." }))],
    },
  },
];
