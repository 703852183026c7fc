package main

import "errors"

type readCmd struct {
	Alias string `aliases:"session,room" env:"CHATGPT_SESSION" placeholder:"ROOM" help:"Room, or a conversation's address (default: the one open in the browser)."`
	AnswerFlags
	LockFlags `hidden:""`
}

func (c *readCmd) Run(a *app) error {
	service, err := a.service(c.AnswerFlags)
	if err != nil {
		return err
	}
	run, failure := service.Read(a.ctx, c.Alias)
	if run == nil || failure != nil && run.ErrorCode == "" || a.globals.JSON || !a.wantsJSON() {
		return a.printRun(service, run, failure)
	}
	echo, err := threadEcho(service, run)
	return errors.Join(failure, err, a.writeReceipt(service, run), a.write(echo))
}
