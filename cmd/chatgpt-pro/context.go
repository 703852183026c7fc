package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"chatgpt-pro/context/bundle"
	"chatgpt-pro/internal/consult"
	"chatgpt-pro/internal/fault"
)

type contextCmd struct {
	Bundle bundleCmd `cmd:"" default:"withargs" help:"Write repo-context.md, its manifest and a zip. Nothing is sent."`
	Forget forgetCmd `cmd:"" help:"Withdraw a remembered consent, so that the next upload asks again."`
}

// SelectionFlags choose and bound the repo context.
type SelectionFlags struct {
	Include  []string `group:"context" sep:"none" placeholder:"PATH|GLOB" help:"Only these files. Repeatable."`
	Exclude  []string `group:"context" sep:"none" placeholder:"PATH|GLOB" help:"Not these files. Repeatable."`
	File     []string `group:"context" sep:"none" placeholder:"PATH" help:"A file that always goes, whole. Repeatable."`
	Diff     string   `group:"context" placeholder:"REV" help:"For a review: the diff since REV, and the changed files."`
	Budget   *int     `group:"context" placeholder:"TOKENS" help:"Most tokens of context (default: 100000; 0 for no limit)."`
	Encoding string   `group:"context" placeholder:"NAME" help:"Encoding of files that are not UTF-8, such as shift_jis."`
	Secrets  *string  `group:"context" enum:"redact,block" placeholder:"redact|block" help:"What a secret in the repository leads to (default: redact)."`
}

func (f SelectionFlags) override(service *consult.Service) error {
	if f.Budget != nil && *f.Budget < 0 {
		return fault.New("context.limit_invalid", "--budget cannot be negative", "give a number of tokens, or 0 for no limit")
	}
	if f.Secrets != nil {
		service.Settings.Secrets = *f.Secrets
	}
	return nil
}

func (f SelectionFlags) selection() bundle.Selection {
	selection := bundle.Selection{Include: fromHere(f.Include), Exclude: fromHere(f.Exclude), Files: fromHere(f.File), Diff: f.Diff, Encoding: f.Encoding}
	if f.Budget != nil {
		selection.Budget = cmp.Or(*f.Budget, -1)
	}
	return selection
}

// fromHere anchors the names that exist in the current folder. The rest are from the repository's root, or globs.
func fromHere(names []string) (anchored []string) {
	for _, name := range names {
		if _, err := os.Lstat(name); err == nil {
			name = absolute(name)
		}
		anchored = append(anchored, name)
	}
	return anchored
}

type bundleCmd struct {
	SelectionFlags
	Prompt string `placeholder:"TEXT" help:"A question, so that the files it mentions come first."`
	Name   string `default:"repo-context" help:"Last part of the bundle's folder name."`
	NoZip  bool   `help:"Do not write the zip."`
}

func (c *bundleCmd) Run(a *app) error {
	service, err := a.service(c.SelectionFlags)
	if err != nil {
		return err
	}
	options := service.BundleOptions(c.selection())
	options.Name, options.NoZip, options.Prompt = c.Name, c.NoZip, c.Prompt
	built, err := bundle.Build(a.ctx, options)
	if err != nil {
		return err
	}
	summary := built.Summary()
	return a.print(result(summary), func(v *view) { showBundle(v, summary) })
}

func showBundle(v *view, summary bundle.Summary) {
	const mostShown = 10
	v.line("Context\t%s", summary.Context)
	if summary.FollowUp {
		v.line("Changes\t%d changed, %d new, %d deleted; %d tokens", summary.Changed, summary.Added, summary.Deleted, summary.Tokens)
	} else {
		v.line("Included\t%d of %d files, %d tokens", summary.Included, summary.LOC.Files, summary.Tokens)
	}
	for _, item := range summary.Largest[:min(5, len(summary.Largest))] {
		v.line("Largest\t%s, %d tokens", item.File, item.Tokens)
	}
	for _, omission := range summary.LeftOut {
		named := omission.Files[:min(2, len(omission.Files))]
		rest := map[bool]string{true: fmt.Sprintf(" and %d more", omission.Count-len(named))}[omission.Count > len(named)]
		v.line("Left out\t%d, %s: %s%s", omission.Count, omission.Explanation, strings.Join(named, ", "), rest)
	}
	for _, warning := range summary.Warnings {
		v.line("Warning\t%s", warning)
	}
	for _, finding := range summary.Redacted[:min(mostShown, len(summary.Redacted))] {
		v.line("Redacted\t%s:%d (%s, fingerprint %s)", finding.File, finding.Line, finding.Rule, finding.Fingerprint)
	}
	if more := len(summary.Redacted) - mostShown; more > 0 {
		v.line("Redacted\t%d more, listed in %s", more, summary.Manifest)
	}
}

type forgetCmd struct{}

func (c *forgetCmd) Run(a *app) error {
	service, err := a.service()
	if err == nil {
		err = service.ForgetConsent()
	}
	if err != nil {
		return err
	}
	return a.print(struct{}{}, func(v *view) { v.line("The next upload of this repository asks again.") })
}
