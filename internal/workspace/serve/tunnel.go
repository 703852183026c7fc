package serve

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os/exec"
	"time"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/lazy"
)

const tunnelTimeout = time.Minute

// A quick tunnel's name is several words. Its errors name api.trycloudflare.com, which is not one.
var quickTunnel = lazy.Regexp(`https://[a-z0-9]+(-[a-z0-9]+)+\.trycloudflare\.com`)

// Tunnel runs cloudflared in front of a local origin until ctx ends, and tells opened the public one.
func Tunnel(ctx context.Context, local string, opened func(origin string) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(running, "cloudflared", "tunnel", "--no-autoupdate", "--url", local)
	log, writer := io.Pipe()
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = writer, writer, time.Second
	if err := cmd.Start(); err != nil {
		return fault.Wrap(err, "tunnel.not_installed", "cannot start cloudflared", "install it, or run a tunnel of your own and pass --public-url to workspace serve")
	}
	go func() { writer.CloseWithError(cmd.Wait()) }()
	giveUp := time.AfterFunc(tunnelTimeout, stop)
	var origin, last string
	var err error
	// Nothing is shown once the tunnel is up, because cloudflared's errors quote addresses that hold the token.
	for lines := bufio.NewScanner(log); origin == "" && lines.Scan(); {
		last = lines.Text()
		if origin = quickTunnel().FindString(last); origin != "" {
			giveUp.Stop()
			if last, err = "", opened(origin); err != nil {
				stop()
			}
		}
	}
	_, _ = io.Copy(io.Discard, log)
	if err != nil || errors.Is(ctx.Err(), context.Canceled) {
		return err
	}
	return fault.New("tunnel.failed", "cloudflared ended "+last, "check the network, and run the command again")
}
