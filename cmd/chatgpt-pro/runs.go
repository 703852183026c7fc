package main

import (
	"chatgpt-pro/runs"
)

type runsCmd struct {
	List     runsListCmd     `cmd:"" default:"withargs" help:"List this repository's runs, newest first."`
	Show     runsShowCmd     `cmd:"" help:"Show a run's receipt and echo, without the browser."`
	Search   runsSearchCmd   `cmd:"" help:"Find words in past questions, answers and exported history."`
	Cancel   runsCancelCmd   `cmd:"" help:"Give up on an open run. ChatGPT itself is not stopped."`
	Complete runsCompleteCmd `cmd:"" help:"Finish a run with an answer that you pasted."`
	Prune    runsPruneCmd    `cmd:"" help:"Remove old runs, but never an uncollected one."`
}

type runsListCmd struct {
	All   bool   `help:"Those of every repository."`
	Alias string `aliases:"session,room" placeholder:"ROOM" help:"Only this room's."`
	Limit uint   `default:"50" help:"How many at most; 0 for all."`
}

func (c *runsListCmd) Run(a *app) error {
	service, err := a.service()
	if err != nil {
		return err
	}
	briefs, err := service.ListRuns(c.Alias, c.All, int(c.Limit))
	if err != nil {
		return err
	}
	return a.print(result(map[string][]runs.Brief{"runs": briefs}), func(v *view) { showRuns(v, briefs) })
}

// RunArgument names the run that a command is about.
type RunArgument struct {
	RunID string `arg:"" name:"run" help:"A run's id, or a beginning that only one id has."`
}

type runsShowCmd struct{ RunArgument }

func (c *runsShowCmd) Run(a *app) error {
	service, err := a.service()
	if err != nil {
		return err
	}
	run, err := service.Runs.Find(c.RunID)
	if err != nil {
		return err
	}
	if a.wantsJSON() {
		return a.print(result(run.Receipt), nil)
	}
	echo, err := threadEcho(service, run)
	if err != nil {
		return err
	}
	return a.write(run.Summary() + echo)
}

type runsCancelCmd struct{ RunArgument }

func (c *runsCancelCmd) Run(a *app) error {
	service, err := a.service()
	if err != nil {
		return err
	}
	run, err := service.Cancel(a.ctx, c.RunID)
	if err != nil {
		return err
	}
	return a.print(result(run.Receipt), func(v *view) { v.line("Run %s is cancelled (sent: %s).", run.RunID, run.Sent) })
}
