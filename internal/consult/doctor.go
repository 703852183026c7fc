package consult

import (
	"context"
	"os/exec"

	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/chrome"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/rooms"
)

// Depth is how far doctor goes.
type Depth string

// Each depth includes the one before.
const (
	// Warm starts Chrome.
	Warm Depth = "warm"
	// Live opens the site, looks for each landmark and reads the picker, and sends nothing.
	Live Depth = "live"
	// Smoke sends one tiny prompt.
	Smoke Depth = "smoke"
)

// Checkup is doctor's report.
type Checkup struct {
	Mode    Depth   `json:"mode"`
	Checks  []Check `json:"checks"`
	Browser struct {
		Running bool   `json:"running"`
		Port    int    `json:"port,omitempty"`
		Product string `json:"product,omitempty"`
		Profile string `json:"profile,omitempty"`
		PID     int    `json:"pid,omitempty"`
	} `json:"browser"`
	Generation string             `json:"pageGeneration,omitempty"`
	Landmarks  []chatgpt.Landmark `json:"landmarks,omitempty"`
	Choices    *Models            `json:"choices,omitempty"`
	SmokeRun   string             `json:"smokeRunDir,omitempty"`
	NextAction string             `json:"nextAction"`
}

// Check is one thing that doctor looked at.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

func (c *Checkup) note(name, detail string, err error) error {
	if err != nil {
		detail = err.Error()
	}
	c.Checks = append(c.Checks, Check{name, err == nil, detail})
	return err
}

// Doctor checks the set-up, stopping at the first fault. The report is there either way.
// The landmarks of a conversation are looked for in the room named by alias, else in the most recent chat.
func (s *Service) Doctor(ctx context.Context, depth Depth, alias string, patience Patience) (*Checkup, error) {
	report := &Checkup{Mode: depth, NextAction: "check the login and the page: chatgpt-pro doctor --live"}
	if err := s.checkLocal(report); err != nil {
		return report, err
	}
	sample, err := s.sampleConversation(alias)
	if err != nil {
		return report, report.note("room", "", err)
	}
	if err := s.checkBrowser(ctx, report); err != nil || depth == Warm {
		return report, err
	}
	report.NextAction = `ask a question: chatgpt-pro call --alias main "..."`
	err = s.withLock(ctx, "doctor", patience, func() error {
		return s.visit(ctx, rooms.Conversation{}, func(page *chatgpt.Page, view chatgpt.View, err error) error {
			return s.checkPage(ctx, report, page, view, sample, err)
		})
	})
	if err != nil || depth == Live {
		return report, err
	}
	run, err := s.Call(ctx, Request{Prompt: "Reply with exactly: OK", Mode: Fresh, Level: chatgpt.Cheapest, RepoContext: "off", Origin: "smoke"}, patience)
	if run == nil {
		return report, report.note("smoke", "", err)
	}
	report.SmokeRun = run.RunDir
	return report, report.note("smoke", "answered at level "+run.Actual.Level, err)
}

func (s *Service) checkLocal(report *Checkup) error {
	git, err := exec.LookPath("git")
	if err != nil {
		err = fault.New("repo.git_missing", "git is not installed", "install git")
	}
	if err := report.note("git", git, err); err != nil {
		return err
	}
	store, err := s.PeekRooms()
	if err == nil {
		_, err = store.List()
	}
	if err := report.note("rooms", s.Root, err); err != nil {
		return err
	}
	return report.note("settings", s.Settings.Home, s.checkBrowserSettings())
}

func (s *Service) checkBrowser(ctx context.Context, report *Checkup) error {
	options := s.ChromeOptions()
	if options.CDPURL == "" {
		report.Browser.Profile = options.ProfileDir
	}
	browser, err := s.openBrowser(ctx)
	if err != nil {
		return report.note("browser", "", err)
	}
	defer browser.Disconnect()
	if s.headless() && report.Mode == Warm {
		s.say("warning: %s", headlessWarning)
	}
	report.Browser.Running, report.Browser.Port, report.Browser.PID = true, browser.Port, chrome.Owner(options)
	report.Browser.Product, err = browser.Version(ctx)
	return report.note("browser", report.Browser.Product+", running", err)
}

func (s *Service) sampleConversation(alias string) (chatgpt.Chat, error) {
	if alias == "" {
		return chatgpt.Chat{}, nil
	}
	store, err := s.PeekRooms()
	if err != nil {
		return chatgpt.Chat{}, err
	}
	conversation, err := boundConversation(store, alias)
	return chatgpt.Chat{ID: conversation.ID, URL: conversation.URL}, err
}

func (s *Service) checkPage(ctx context.Context, report *Checkup, page *chatgpt.Page, view chatgpt.View, sample chatgpt.Chat, err error) error {
	survey := page.Survey()
	defer func() { report.Generation, report.Landmarks = survey.Generation, survey.Landmarks() }()
	if err == nil {
		err = page.Unblock(ctx, view)
	}
	if err == nil {
		err = page.ConfirmLogin(ctx)
	}
	// Unknown markup is what the survey is there to describe.
	if err == nil || fault.Is(err, "page.unrecognized") {
		err = survey.NewChat(ctx)
	}
	if err != nil {
		return report.note("page", "", err)
	}
	if survey.Failure() == nil {
		_ = report.note("page", "logged in, "+survey.Generation+" generation", nil)
		if report.Choices, err = s.readPicker(ctx, page); err != nil {
			return report.note("picker", "", err)
		}
		_ = report.note("picker", "set to "+report.Choices.Current.Level, nil)
	}
	if err := survey.Conversation(ctx, sample); err != nil {
		return report.note("conversation", "", err)
	}
	if failure := survey.Failure(); failure != nil {
		s.saveSkeleton(failure, survey.Skeleton)
		return report.note("landmarks", "", failure)
	}
	return report.note("landmarks", "none that a call needs is missing", nil)
}
