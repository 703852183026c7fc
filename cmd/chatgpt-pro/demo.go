package main

import (
	"errors"

	"chatgpt-pro/internal/demo"
)

type demoCmd struct {
	Question string `arg:"" name:"prompt" optional:"" default:"Name the biggest risk in this architecture." help:"The question."`
	Show     bool   `help:"Show the browser's window."`
}

func (c *demoCmd) Run(a *app) error {
	a.prose = true
	service, err := a.service()
	if err != nil {
		return err
	}
	stage, err := demo.Start(service, c.Show)
	if err != nil {
		return err
	}
	run, err := stage.Ask(a.ctx, c.Question)
	return errors.Join(a.printRun(stage.Service, run, err), stage.Close(a.ctx))
}
