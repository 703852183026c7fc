package main

import (
	"strings"

	"chatgpt-pro/internal/chatgpt"
)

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
