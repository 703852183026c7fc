package main

type waitCmd struct {
	RunID string `arg:"" name:"run" optional:"" help:"Run to collect (default: the only open one, else the latest)."`
	Alias string `aliases:"session,room" env:"CHATGPT_SESSION" placeholder:"ROOM" help:"Collect this room's run."`
	NotifyFlags
	AnswerFlags
}

func (c *waitCmd) Run(a *app) error {
	a.prose = true
	service, err := a.service(c.AnswerFlags)
	if err != nil {
		return err
	}
	id, err := service.Pick(c.RunID, c.Alias)
	if err != nil {
		return err
	}
	run, err := service.Wait(a.ctx, id)
	defer c.announce(a, service, run, err)
	return a.printRun(service, run, err)
}
