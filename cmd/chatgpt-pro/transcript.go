package main

import (
	"cmp"
	"os"

	"chatgpt-pro/internal/fault"
)

type transcriptCmd struct {
	Verify verifyCmd `cmd:"" default:"withargs" help:"Check that a run's files are as its receipt recorded them."`
}

type verifyCmd struct {
	Path    string `arg:"" name:"run" optional:"" help:"A run's id, its folder or its receipt.json."`
	Receipt string `placeholder:"FILE" help:"The same, as a flag."`
}

func (c *verifyCmd) Run(a *app) error {
	path := cmp.Or(c.Receipt, c.Path)
	if path == "" {
		return fault.New("transcript.missing", "no run is named", "give a run's id, its folder or its receipt.json")
	}
	service, err := a.service()
	if err != nil {
		return err
	}
	if _, err := os.Stat(path); err != nil {
		if run, err := service.Runs.Find(path); err == nil {
			path = run.RunDir
		}
	}
	verified, err := service.Runs.Verify(absolute(path))
	if err != nil {
		return err
	}
	return a.print(verified, func(v *view) { v.line("%s agrees with its receipt.", verified.TranscriptPath) })
}
