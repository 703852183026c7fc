// Package consult is the one use case: prepare a question, send it once, and
// collect its answer. The CLI and the servers all call it.
package consult

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/chrome"
	"chatgpt-pro/internal/config"
	"chatgpt-pro/internal/repo"
	"chatgpt-pro/lock"
	"chatgpt-pro/rooms"
	"chatgpt-pro/runs"
)

// Service consults ChatGPT on behalf of one repository.
type Service struct {
	Settings *config.Settings
	// Root is the repository's top folder.
	Root string
	Runs *runs.Store
	Gate *secrets.Gate
	// Progress receives one line for each thing that a waiting person should know.
	Progress func(line string)
	// Attended means that a person is there to log in when asked.
	Attended bool
	// OnRun, if set, is told the id of a run that this service begins to send.
	OnRun func(id string)
	// Confirm asks that person whether generated context may leave.
	Confirm func(*Preview) Consent
	// Rooms returns the repository's rooms, giving it an identity if it has none.
	Rooms func() (*rooms.Store, error)
	// ChromeFlags are added when the browser is started.
	ChromeFlags []string

	// onWait, if set, is told each reason for which a send has to wait.
	onWait func(reason string)
	lock   *lock.Profile
	site   func() (*chatgpt.Site, error)
}

// Open returns the service for the repository that holds dir. It writes nothing.
func Open(dir string) (*Service, error) {
	repository, err := repo.Open(dir)
	if err != nil {
		return nil, err
	}
	settings, err := config.Load(repository.Root)
	if err != nil {
		return nil, err
	}
	return New(settings, repository.Root), nil
}

// New returns the service for the repository at root.
func New(settings *config.Settings, root string) *Service {
	return &Service{
		Settings: settings, Root: root, Runs: runs.NewStore(settings.Home),
		Gate: secrets.NewGate(settings.AllowSecrets...), Progress: func(string) {},
		Rooms: func() (*rooms.Store, error) { return rooms.Open(settings.Home, root) },
		lock:  lock.NewProfile(settings.Home, settings.RedisURL),
		site:  sync.OnceValues(func() (*chatgpt.Site, error) { return chatgpt.LoadSite(settings.Home) }),
	}
}

// PeekRooms returns the repository's rooms without writing anything.
func (s *Service) PeekRooms() (*rooms.Store, error) { return rooms.Peek(s.Settings.Home, s.Root) }

func (s *Service) roomsOf(run *runs.Run) *rooms.Store {
	return rooms.OpenProject(s.Settings.Home, rooms.Project{ID: run.Project.ID, Root: run.Project.Root, DisplayName: run.Project.DisplayName})
}

// ChromeOptions says which browser the settings mean.
func (s *Service) ChromeOptions() chrome.Options {
	profile, _ := filepath.Abs(s.Settings.ProfileDir)
	return chrome.Options{
		Home: s.Settings.Home, ProfileDir: profile, Path: s.Settings.ChromePath, Port: int(s.Settings.Port),
		Headless: s.Settings.Headless || s.Settings.Posture == "headless",
		CDPURL:   s.Settings.CDPURL, AllowExisting: s.Settings.AllowExistingCDP, ExtraFlags: s.ChromeFlags,
	}
}

const headlessWarning = "Chrome is headless, which ChatGPT usually answers with a challenge; unset BROWSER_POSTURE if it does"

func (s *Service) headless() bool {
	options := s.ChromeOptions()
	return options.Headless && options.CDPURL == ""
}

func (s *Service) openBrowser(ctx context.Context) (*chrome.Browser, error) {
	browser, err := chrome.Open(ctx, s.ChromeOptions())
	if err == nil && browser.Launched {
		s.say("started Chrome on port %d", browser.Port)
	}
	return browser, err
}

func (s *Service) say(format string, args ...any) { s.Progress(fmt.Sprintf(format, args...)) }

func (s *Service) sayWaiting(reason string) {
	if s.onWait != nil {
		s.onWait(reason)
	}
	s.say("waiting: %s", reason)
}

// redact is for what we record of the page and the browser, which can repeat anything.
func (s *Service) redact(text string) string { return s.Gate.RedactString(text) }
