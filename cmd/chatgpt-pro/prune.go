package main

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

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
