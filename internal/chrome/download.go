package chrome

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

const (
	downloadStartTimeout = 10 * time.Second
	downloadTimeout      = 5 * time.Minute
	maxDownloadBytes     = 512 << 20
)

// Download returns the file that begin makes this tab download, or nothing if none comes whole.
// Chrome has one download folder for all tabs, so callers must take turns.
func (t *Tab) Download(ctx context.Context, dir string, begin func() error) ([]byte, error) {
	listening, stop := context.WithCancel(ctx)
	defer stop()
	events := t.browser.rod.Context(listening).Event()
	redirect := proto.BrowserSetDownloadBehavior{Behavior: proto.BrowserSetDownloadBehaviorBehaviorAllowAndName, DownloadPath: dir, EventsEnabled: true}
	if err := t.browser.do(ctx, callTimeout, redirect.Call); err != nil {
		return nil, err
	}
	defer func() {
		restore := proto.BrowserSetDownloadBehavior{Behavior: proto.BrowserSetDownloadBehaviorBehaviorDefault}
		_ = t.browser.do(context.WithoutCancel(ctx), callTimeout, restore.Call)
	}()
	if err := begin(); err != nil {
		return nil, err
	}
	giveUp := time.AfterFunc(downloadStartTimeout, stop)
	defer giveUp.Stop()
	var id string
	for event := range events {
		var began proto.BrowserDownloadWillBegin
		var progress proto.BrowserDownloadProgress
		switch {
		case id == "" && event.Load(&began) && string(began.FrameID) == t.ID:
			id = began.GUID
			giveUp.Reset(downloadTimeout)
		case !event.Load(&progress) || progress.GUID != id:
		case progress.ReceivedBytes > maxDownloadBytes || progress.State == proto.BrowserDownloadProgressStateCanceled:
			stop()
		case progress.State == proto.BrowserDownloadProgressStateCompleted:
			// A browser on another machine saved it there.
			data, _ := os.ReadFile(filepath.Join(dir, id))
			return data, nil
		}
	}
	if id != "" {
		_ = t.browser.do(ctx, callTimeout, proto.BrowserCancelDownload{GUID: id}.Call)
	}
	return nil, ctx.Err()
}
