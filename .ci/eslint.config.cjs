const { configs } = require("../.cache/linters/node_modules/@eslint/js");

module.exports = [
  configs.recommended,
  // The scripts of one folder share a global scope, which only tsc sees whole.
  { rules: { "no-undef": "off", "no-unused-vars": "off" } },
];
