package testbed

import (
	"context"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/chrome"
	"chatgpt-pro/internal/standin"
	"chatgpt-pro/internal/text"
)

// Rig is one user: a home folder, a git repository and an environment.
type Rig struct {
	T    testing.TB
	Site *standin.Site
	Home string
	Repo string
	// Env is the binary's whole environment.
	Env map[string]string

	chrome chrome.Options
}

// Offline returns a user who has no browser, so that any use of one fails.
func Offline(t testing.TB) *Rig {
	t.Helper()
	dir, err := os.MkdirTemp(shared.dir, "rig-")
	require.NoError(t, err)
	dir, err = filepath.EvalSymlinks(dir)
	require.NoError(t, err)
	rig := &Rig{T: t, Home: filepath.Join(dir, "state")}
	rig.Env = map[string]string{
		"PATH": os.Getenv("PATH"), "HOME": dir, "CHATGPT_PRO_HOME": rig.Home, "GIT_CONFIG_NOSYSTEM": "1",
		"CHROME_PATH":                  filepath.Join(dir, "no-browser"),
		"CHATGPT_MIN_SEND_INTERVAL_MS": "0", "CHATGPT_RESPONSE_STABLE_MS": "300", "CHATGPT_RESPONSE_TIMEOUT_MS": "90000",
	}
	rig.Repo = rig.newRepo()
	return rig
}

// New returns a user whose calls go through a shared browser, named by its debug address.
func New(t testing.TB, options standin.Options) *Rig {
	t.Helper()
	browser := Borrow(t, options)
	rig := Offline(t)
	rig.Site, rig.chrome = browser.Site, browser.options
	rig.Env["CHATGPT_CDP_URL"] = browser.URL
	return rig
}

// Dedicated returns a user for whom the product starts its own browser, through a
// CHROME_PATH that confines it to the stand-in.
func Dedicated(t testing.TB, options standin.Options) *Rig {
	t.Helper()
	NeedsBrowser(t)
	rig := Offline(t)
	program, err := chrome.Find(os.Getenv("CHROME_PATH"))
	require.NoError(t, err, "these tests need Chromium; make test installs it")
	rig.Site, err = standin.Start(options)
	require.NoError(t, err)
	script := "#!/bin/sh\nexec"
	for _, word := range append([]string{program}, rig.Site.ChromeFlags()...) {
		script += " " + text.ShellQuote(word)
	}
	wrapper := filepath.Join(rig.Env["HOME"], "chrome")
	require.NoError(t, os.WriteFile(wrapper, []byte(script+` "$@"`+"\n"), 0o755))
	rig.Env["CHROME_PATH"], rig.Env["BROWSER_POSTURE"] = wrapper, "headless"
	rig.Env["CHROME_REMOTE_DEBUGGING_PORT"] = strconv.Itoa(FreePort(t))
	rig.chrome = chrome.Options{Home: rig.Home, ProfileDir: filepath.Join(rig.Home, "chrome-profile")}
	t.Cleanup(func() {
		_ = chrome.Quit(context.Background(), rig.chrome)
		if process, err := os.FindProcess(rig.ChromePID()); err == nil && rig.ChromePID() != 0 {
			_ = process.Kill()
		}
		rig.Site.Close()
	})
	return rig
}

// ChromePID returns the process that holds the rig's profile, or 0.
func (r *Rig) ChromePID() int { return chrome.Owner(r.chrome) }

// FreePort returns a loopback port that nobody holds.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}

func (r *Rig) newRepo() string {
	dir, err := os.MkdirTemp(r.Env["HOME"], "repo-")
	require.NoError(r.T, err)
	inside := r.In(dir)
	inside.Write("README.md", "# Ledger\n\nKeeps accounts.\n")
	inside.Write("main.go", "package main\n\nfunc main() {}\n")
	inside.Git("init", "-q", "-b", "main")
	inside.Git("add", ".")
	inside.Git("commit", "-qm", "Begin")
	return dir
}

// In returns the same user in another folder, with their own copy of the environment.
func (r *Rig) In(dir string) *Rig {
	other := *r
	other.Repo, other.Env = dir, maps.Clone(r.Env)
	return &other
}

// OtherRepo returns the same user in a new repository.
func (r *Rig) OtherRepo() *Rig { return r.In(r.newRepo()) }

// With returns the same user with one variable changed.
func (r *Rig) With(name, value string) *Rig {
	other := r.In(r.Repo)
	other.Env[name] = value
	return other
}

// Environ is Env as a process takes it.
func (r *Rig) Environ() (pairs []string) {
	for name, value := range r.Env {
		pairs = append(pairs, name+"="+value)
	}
	return pairs
}

// Write saves a file, under the repository unless its path is absolute, and returns its path.
func (r *Rig) Write(name, content string) string {
	r.T.Helper()
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(r.Repo, name)
	}
	require.NoError(r.T, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(r.T, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Read returns a file's text.
func (r *Rig) Read(path ...string) string {
	r.T.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(r.T, err)
	return string(data)
}

// Git runs git in the repository.
func (r *Rig) Git(args ...string) string {
	r.T.Helper()
	git := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...)
	git.Dir, git.Env = r.Repo, r.Environ()
	out, err := git.CombinedOutput()
	require.NoError(r.T, err, string(out))
	return strings.TrimSpace(string(out))
}

// Browser connects the test to the browser that the product uses, to play the user.
func (r *Rig) Browser() *chrome.Browser {
	r.T.Helper()
	connection, err := chrome.Attach(context.Background(), r.chrome)
	require.NoError(r.T, err)
	require.NotNil(r.T, connection, "the browser is not running")
	r.T.Cleanup(connection.Disconnect)
	return connection
}

// Tabs lists the browser's tabs, but for the blank one that keeps it alive.
func (r *Rig) Tabs() []chrome.TabInfo {
	r.T.Helper()
	connection := r.Browser()
	defer connection.Disconnect()
	return siteTabs(r.T, connection)
}

// Until waits for a condition, and fails the test if it never holds.
func (r *Rig) Until(what string, holds func() bool) {
	r.T.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		require.True(r.T, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}

// UntilReceived waits until the site has had that many prompts.
func (r *Rig) UntilReceived(count int) {
	r.T.Helper()
	r.Until("the site has the prompt", func() bool { return len(r.Site.Received()) >= count })
}

// UntilTabs waits until that many tabs are open; a closed one takes a moment to go.
func (r *Rig) UntilTabs(count int) {
	r.T.Helper()
	r.Until(strconv.Itoa(count)+" tabs are open", func() bool { return len(r.Tabs()) == count })
}
