// Package prosemirror holds the source of the stand-in's real editor, which standintest bundles.
package prosemirror

import _ "embed"

// Manifest is the package.json that pins the editor's dependencies.
//
//go:embed package.json
var Manifest []byte

// Entry is the script that defines window.standinEditor.
//
//go:embed editor.js
var Entry []byte
