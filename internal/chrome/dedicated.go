package chrome

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/lazy"
	"chatgpt-pro/internal/store"
)

// frozenAfter is how long our own browser may ignore its port before it is restarted.
const frozenAfter = 12 * time.Second

// session remembers the browser that we started. Its socket address holds a
// random id, so another browser on the same port never matches it.
type session struct {
	SchemaVersion int    `json:"schemaVersion"`
	Port          int    `json:"port"`
	Socket        string `json:"socket"`
	Profile       string `json:"profile"`
}

func (o Options) sessionPath() string { return filepath.Join(o.Home, "state", "browser.json") }

func (o Options) session() (session, error) {
	var saved session
	err := store.LoadJSON(o.sessionPath(), 1, &saved)
	// The file is only a shortcut: the profile's owner gives the same answer.
	if errors.Is(err, fs.ErrNotExist) || fault.Is(err, "store.damaged") || err == nil && saved.Profile != o.ProfileDir {
		return session{}, nil
	}
	return saved, err
}

// Attach connects to the browser if it is running, and returns nil if it is not.
func Attach(ctx context.Context, o Options) (*Browser, error) {
	if o.CDPURL != "" {
		return attachNamed(ctx, o.CDPURL)
	}
	saved, err := o.session()
	if err != nil || saved.Socket == "" {
		return nil, err
	}
	browser, err := dial(ctx, saved.Socket)
	if err != nil {
		return nil, ctx.Err()
	}
	browser.Port = saved.Port
	return browser, nil
}

// Open connects to the browser, starting the dedicated one if need be.
func Open(ctx context.Context, o Options) (browser *Browser, err error) {
	if browser, err = Attach(ctx, o); browser != nil || err != nil {
		return browser, err
	}
	err = store.Locked(ctx, o.sessionPath(), func() (err error) {
		if browser, err = Attach(ctx, o); browser != nil || err != nil {
			return err
		}
		if browser, err = o.adoptOrLaunch(ctx); err != nil {
			return err
		}
		return store.SaveJSON(o.sessionPath(), session{1, browser.Port, browser.socket, o.ProfileDir})
	})
	return browser, err
}

func (o Options) adoptOrLaunch(ctx context.Context) (*Browser, error) {
	if o.AllowExisting {
		if browser, err := attachNamed(ctx, "http://"+loopback(o.Port)); err == nil {
			browser.Port = o.Port
			return browser, nil
		}
	}
	if owner := o.owner(); owner.pid != 0 {
		if owner.port == 0 {
			return nil, fault.New("chrome.profile_in_use", fmt.Sprintf("the dedicated profile is open in a Chrome with no debug port (process %d)", owner.pid),
				"quit that Chrome and run the command again; the login is kept")
		}
		var browser *Browser
		poll(ctx, frozenAfter, func() bool {
			browser = o.attachOwner(ctx, owner.port)
			return browser != nil || !alive(owner.pid)
		})
		if browser != nil || ctx.Err() != nil {
			return browser, ctx.Err()
		}
		o.kill(ctx)
	}
	saved, err := o.session()
	if err != nil {
		return nil, err
	}
	return o.launch(ctx, saved.Port)
}

// attachOwner connects to port if the process behind it holds our profile.
func (o Options) attachOwner(ctx context.Context, port int) *Browser {
	browser, err := attachNamed(ctx, "http://"+loopback(port))
	if err != nil {
		return nil
	}
	if pid := lockedBy(o.ProfileDir); pid != 0 && pid != browser.pid(ctx) {
		browser.Disconnect()
		return nil
	}
	browser.Port = port
	return browser
}

type owner struct{ pid, port int }

var debugPortFlag = lazy.Regexp(`--remote-debugging-port=(\d+)`)

// owner returns the live process that was started on exactly our profile. A stale
// lock can name any process, so its command line has to agree.
func (o Options) owner() owner {
	pid := lockedBy(o.ProfileDir)
	if pid == 0 {
		return owner{}
	}
	command := commandLine(pid) + " "
	if !strings.Contains(command, "--user-data-dir="+o.ProfileDir+" ") {
		return owner{}
	}
	found := owner{pid: pid}
	if match := debugPortFlag().FindStringSubmatch(command); match != nil {
		found.port, _ = strconv.Atoi(match[1])
	}
	return found
}

func (o Options) kill(ctx context.Context) {
	pid := o.owner().pid
	if pid == 0 {
		return
	}
	if process, err := os.FindProcess(pid); err == nil && process.Kill() == nil {
		poll(ctx, 5*time.Second, func() bool { return !alive(pid) })
	}
}

// Quit ends the dedicated browser, letting it save the profile first.
func Quit(ctx context.Context, o Options) error {
	browser, err := Attach(ctx, o)
	if err != nil || browser == nil {
		return err
	}
	defer browser.Disconnect()
	pid := browser.pid(ctx)
	// The browser may hang up before it replies.
	_ = browser.do(ctx, callTimeout, proto.BrowserClose{}.Call)
	if !poll(ctx, 10*time.Second, func() bool { return !alive(pid) }) {
		o.kill(ctx)
	}
	return nil
}

// Owner returns the id of the process that holds the dedicated profile, or 0.
func Owner(o Options) int { return o.owner().pid }
