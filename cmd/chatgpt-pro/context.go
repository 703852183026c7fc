package main

import (
	"strings"

	"chatgpt-pro/context/bundle"
)

type contextCmd struct {
	Bundle bundleCmd `cmd:"" default:"withargs" help:"Write repo-context.md, its manifest and a zip. Nothing is sent."`
}

type bundleCmd struct {
	Name  string `default:"repo-context" help:"Last part of the bundle's folder name."`
	NoZip bool   `help:"Do not write the zip."`
}

func (c *bundleCmd) Run(a *app) error {
	service, err := a.service()
	if err != nil {
		return err
	}
	options := service.BundleOptions()
	options.Name, options.NoZip = c.Name, c.NoZip
	built, err := bundle.Build(a.ctx, options)
	if err != nil {
		return err
	}
	summary := built.Summary()
	return a.print(result(summary), func(v *view) { showBundle(v, summary) })
}

func showBundle(v *view, summary bundle.Summary) {
	v.line("Context\t%s", summary.Context)
	v.line("Included\t%d of %d files, %d bytes", summary.Included, summary.LOC.Files, summary.ContextBytes)
	for _, omission := range summary.LeftOut {
		v.line("Left out\t%d, %s: %s", omission.Count, omission.Explanation, strings.Join(omission.Files[:min(3, len(omission.Files))], ", "))
	}
	for _, finding := range summary.Redacted {
		v.line("Redacted\t%s:%d (%s, fingerprint %s)", finding.File, finding.Line, finding.Rule, finding.Fingerprint)
	}
}
