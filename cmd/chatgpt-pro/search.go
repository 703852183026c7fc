package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"chatgpt-pro/internal/consult"
)

type runsSearchCmd struct {
	Words []string `arg:"" help:"Words that must all occur, in any case."`
	All   bool     `help:"In every repository."`
	Limit uint16   `default:"20" help:"How many hits at most; 0 for all."`
}

func (c *runsSearchCmd) Run(a *app) error {
	service, err := a.service()
	if err != nil {
		return err
	}
	found, err := service.Search(strings.Join(c.Words, " "), c.All, int(c.Limit))
	if err != nil {
		return err
	}
	a.warnSkipped(found.Skipped)
	return a.print(result(found), func(v *view) { c.show(v, found) })
}

func (c *runsSearchCmd) show(v *view, found consult.Found) {
	for _, hit := range found.Hits {
		name := hit.RunID
		if hit.Ordinal != nil {
			name = fmt.Sprintf("%s, message %d", hit.Path, *hit.Ordinal)
		}
		v.line("%s (room %s, in %s)", name, cmp.Or(hit.Alias, "-"), hit.RepoRoot)
		for _, excerpt := range hit.Excerpts {
			v.line("  %s: %s", excerpt.In, excerpt.Text)
		}
	}
	switch {
	case found.More:
		v.line("There are older hits; --limit 0 shows them all.")
	case len(found.Hits) == 0 && !c.All:
		v.line("Nothing here has all those words. --all searches every repository.")
	case len(found.Hits) == 0:
		v.line("Nothing has all those words.")
	}
}

func (a *app) warnSkipped(reasons []string) {
	for _, reason := range reasons {
		a.progress("skipped: " + reason)
	}
}

// age is a duration that may be given in days.
type age time.Duration

func (g *age) UnmarshalText(text []byte) error {
	const day = 24 * time.Hour
	parsed, err := time.ParseDuration(string(text))
	if count, inDays := strings.CutSuffix(string(text), "d"); inDays {
		var days uint64
		if days, err = strconv.ParseUint(count, 10, 64); days > uint64(math.MaxInt64/day) {
			err = strconv.ErrRange
		}
		parsed = time.Duration(days) * day
	}
	if err != nil || parsed < 0 {
		return errors.New("write an age like 30d or 12h")
	}
	*g = age(parsed)
	return nil
}

type runsPruneCmd struct {
	OlderThan age  `default:"30d" help:"Remove what ended longer ago than this."`
	All       bool `help:"In every repository."`
	DryRun    bool `help:"Only list what would go."`
}

func (c *runsPruneCmd) Run(a *app) error {
	service, err := a.service()
	if err != nil {
		return err
	}
	pruned, err := service.Prune(time.Duration(c.OlderThan), c.All, c.DryRun)
	if err != nil {
		return err
	}
	a.warnSkipped(pruned.Skipped)
	return a.print(result(pruned), func(v *view) {
		verb := "Removed"
		if c.DryRun {
			verb = "Would remove"
			for _, run := range pruned.Runs {
				v.line("%s", run.RunDir)
			}
			for _, dir := range pruned.Bundles {
				v.line("%s", dir)
			}
		}
		v.line("%s %d runs and %d context bundles.", verb, len(pruned.Runs), len(pruned.Bundles))
	})
}
