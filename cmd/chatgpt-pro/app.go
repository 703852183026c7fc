package main

import (
	"cmp"
	"context"
	"os"
	"time"

	"golang.org/x/term"

	"chatgpt-pro/internal/consult"
	"chatgpt-pro/internal/fault"
)

// Globals are the flags that every command takes.
type Globals struct {
	Dir    string `short:"C" name:"directory" placeholder:"DIR" help:"Run as if started in DIR."`
	JSON   bool   `help:"Print one JSON object."`
	CDPURL string `name:"cdp-url" placeholder:"URL" help:"Use a browser that is already running, instead of starting the dedicated one."`
}

// app is what a command needs from its surroundings.
type app struct {
	ctx     context.Context
	globals *Globals
	command string
	// prose means that the command prints text even when piped, unless --json is given.
	prose bool
	// printed means that stdout already carries the outcome.
	printed bool
}

func newApp(ctx context.Context, globals *Globals) *app { return &app{ctx: ctx, globals: globals} }

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// dir is the folder whose repository the command is about.
func (a *app) dir() string {
	if a.globals.Dir != "" {
		return "."
	}
	return cmp.Or(os.Getenv("CHATGPT_REPO_ROOT"), ".")
}

// service opens the repository, and lets each set of flags override its settings.
func (a *app) service(flags ...overrides) (*consult.Service, error) {
	service, err := consult.Open(a.dir())
	if err != nil {
		return nil, err
	}
	service.Settings.CDPURL = cmp.Or(a.globals.CDPURL, service.Settings.CDPURL)
	service.Progress, service.Attended = a.progress, isTerminal(os.Stdin) && isTerminal(os.Stderr)
	for _, set := range flags {
		if err := set.override(service); err != nil {
			return nil, err
		}
	}
	return service, nil
}

type overrides interface{ override(*consult.Service) error }

// LockFlags are taken by the commands that use the browser.
type LockFlags struct {
	NoWait         bool   `group:"waiting" help:"Fail with lock.busy instead of queueing."`
	LockTimeoutMs  *int64 `group:"waiting" placeholder:"MS" help:"How long to queue (default: as --timeout)."`
	RedisRequired  bool   `group:"waiting" help:"Fail if Redis cannot be reached, instead of going on without it."`
	StaleLockTTLMs int64  `name:"stale-lock-ttl-ms" hidden:""`
}

func (f LockFlags) override(service *consult.Service) error {
	service.Settings.RedisRequired = service.Settings.RedisRequired || f.RedisRequired
	if f.LockTimeoutMs == nil {
		return nil
	}
	if *f.LockTimeoutMs < 0 {
		return fault.New("cli.usage", "--lock-timeout-ms cannot be negative", "give a number of milliseconds")
	}
	service.Settings.LockTimeout = max(time.Nanosecond, time.Duration(*f.LockTimeoutMs)*time.Millisecond)
	return nil
}

func (f LockFlags) patience() consult.Patience { return consult.Patience{NoWait: f.NoWait} }

// AnswerFlags are taken by the commands that wait for an answer.
type AnswerFlags struct {
	Timeout *time.Duration `group:"waiting" placeholder:"60m" help:"How long to queue, and then to wait for the answer."`
}

func (f AnswerFlags) override(service *consult.Service) error {
	if f.Timeout == nil {
		return nil
	}
	if *f.Timeout <= 0 {
		return fault.New("cli.usage", "--timeout must be more than zero", "write it like --timeout 90s; call --detach returns without waiting")
	}
	service.Settings.Timeout = *f.Timeout
	return nil
}
