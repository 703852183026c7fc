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
			status := string(landmark.Status)
			byStatus[status] = append(byStatus[status], landmark.Name+map[bool]string{true: " (a call needs it)"}[landmark.Blocking])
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

type loginCmd struct {
	Plain bool `help:"Sign in in a Chrome with no debug port, for providers such as Google that refuse a debugged browser."`
}

func (c *loginCmd) Run(a *app) error {
	service, err := a.service()
	if err != nil {
		return err
	}
	if err := service.Login(a.ctx, c.Plain); err != nil {
		return err
	}
	return a.print(map[string]bool{"loggedIn": true}, func(v *view) { v.line("Logged in. The dedicated Chrome keeps the login.") })
}

type modelsCmd struct {
	Action string `arg:"" optional:"" enum:"list,set" default:"list" hidden:""`
	Level  string `aliases:"intelligence" help:"Set the effort level."`
	Model  string `help:"Set the model."`
	LockFlags
}

func (c *modelsCmd) Run(a *app) error {
	service, err := a.service(c.LockFlags)
	if err != nil {
		return err
	}
	models, err := service.ReadModels(a.ctx, chatgpt.Choice{Level: c.Level, Model: c.Model}, c.patience())
	if err != nil {
		return err
	}
	return a.print(result(models), func(v *view) {
		v.line("Levels\t%s\t(now %s)", strings.Join(models.Levels, ", "), models.Current.Level)
		if len(models.Models) > 0 {
			v.line("Models\t%s\t(now %s)", strings.Join(models.Models, ", "), models.Current.Model)
		}
		if len(models.Locked) > 0 {
			v.line("Locked\t%s", strings.Join(models.Locked, ", "))
		}
	})
}
