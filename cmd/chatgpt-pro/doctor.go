package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/consult"
)

type doctorCmd struct {
	Warm        bool   `xor:"profile" help:"Also start Chrome."`
	Live        bool   `xor:"depth" help:"Also open ChatGPT, and check the login and each landmark of the page. Sends nothing."`
	Smoke       bool   `xor:"depth" help:"Also send one tiny prompt at the cheapest level."`
	SiteProfile bool   `xor:"depth,profile" help:"Print the built-in site.toml instead."`
	Alias       string `help:"Look at this room's conversation instead of the most recent chat."`
	Port        uint16 `hidden:""`
	Target      string `hidden:""`
	LockFlags
}

func (c *doctorCmd) Run(a *app) error {
	if c.SiteProfile {
		return a.write(string(chatgpt.BuiltInProfile))
	}
	service, err := a.service(c.LockFlags)
	if err != nil {
		return err
	}
	settings := service.Settings
	settings.Port, settings.StartURL = cmp.Or(int64(c.Port), settings.Port), cmp.Or(c.Target, settings.StartURL)
	depth := consult.Live
	switch {
	case c.Smoke:
		depth = consult.Smoke
	case c.Warm && !c.Live:
		depth = consult.Warm
	}
	report, err := service.Doctor(a.ctx, depth, c.Alias, c.patience())
	return a.report(report, err, func(v *view) {
		for _, check := range report.Checks {
			v.line("%s\t%s\t%s", map[bool]string{true: "ok", false: "FAILED"}[check.OK], check.Name, check.Detail)
		}
		if len(report.Landmarks) > 0 {
			v.line("\nLandmarks (page generation: %s)", cmp.Or(report.Generation, "unknown"))
		}
		byStatus := map[string][]string{}
		for _, landmark := range report.Landmarks {
			byStatus[landmark.Status] = append(byStatus[landmark.Status], landmark.Name+map[bool]string{true: " (a call needs it)"}[landmark.Blocking])
		}
		for _, status := range slices.Sorted(maps.Keys(byStatus)) {
			for names := range slices.Chunk(byStatus[status], 5) {
				v.line("%s\t%s", status, strings.Join(names, ", "))
			}
		}
		if err == nil {
			v.line("\nNext: %s", report.NextAction)
		}
	})
}
