package main

import (
	"context"
	"fmt"
	"os"

	"chatgpt-pro/internal/config"
	"chatgpt-pro/internal/consult"
	"chatgpt-pro/internal/monitor"
)

const servingUntilStopped = "serving until Ctrl-C"

type serveCmd struct {
	Addr string `default:"127.0.0.1:5000" placeholder:"HOST:PORT" help:"Loopback address to listen on (default: 127.0.0.1:5000)."`
}

func (c *serveCmd) Run(a *app) error {
	a.prose = true
	service, err := a.service()
	if err != nil {
		return err
	}
	server, err := monitor.Listen(a.ctx, service, c.Addr)
	if err != nil {
		return err
	}
	return server.Advertise(func() error {
		err := a.print(result(server.Address), func(v *view) {
			v.line("Page\t%s\nAPI\t%s/openapi.json, with that token as a bearer token", server.Page, server.URL)
		})
		if err != nil {
			return err
		}
		a.progress(servingUntilStopped)
		go server.CollectOrphans(a.ctx)
		return server.Serve(a.ctx)
	})
}

// observe has a call print its run's page, and serves that page itself if no monitor is running.
func (a *app) observe(service *consult.Service) (finish func()) {
	finish = func() {}
	if !config.IsOn("BROWSER_OBSERVER") {
		return finish
	}
	address, running := monitor.Running(a.ctx, service.Settings.Home)
	if !running {
		server, err := monitor.Listen(a.ctx, service, "127.0.0.1:0")
		if err != nil {
			a.progress("warning: " + err.Error())
			return finish
		}
		serving, stop := context.WithCancel(a.ctx)
		go func() { _ = server.Serve(serving) }()
		address, finish = server.Address, func() {
			defer stop()
			if config.IsOn("KEEP_OBSERVER") {
				a.progress("the page stays up until Ctrl-C")
				<-a.ctx.Done()
			}
		}
	}
	service.OnRun = func(id string) { fmt.Fprintln(os.Stderr, "Run Inspector:", address.RunPage(id)) }
	return finish
}
