// Package version holds the product's one version, which the plugin manifests repeat.
package version

// Number is the release's version.
const Number = "0.1.0"
