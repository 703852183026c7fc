package consult

import (
	"context"
	"time"

	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/chrome"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/lock"
	"chatgpt-pro/rooms"
)

const loginTimeout = 15 * time.Minute

// visit opens a conversation, or the start page if it has no address, in a tab that lasts as long as work.
// work also gets the failure to load, if any, for those that can report on a broken page.
func (s *Service) visit(ctx context.Context, target rooms.Conversation, work func(*chatgpt.Page, chatgpt.View, error) error) (err error) {
	if err := s.checkBrowserSettings(); err != nil {
		return err
	}
	if target.URL == "" {
		if target.URL, err = s.startURL(""); err != nil {
			return err
		}
	}
	if s.headless() {
		s.say("warning: %s", headlessWarning)
	}
	browser, err := s.openBrowser(ctx)
	if err != nil {
		return err
	}
	defer browser.Disconnect()
	tab, err := browser.NewTab(ctx, "visit")
	if err != nil {
		return err
	}
	defer func() {
		if ctx := context.WithoutCancel(ctx); !needsPerson(err) || !isOnlySiteTab(ctx, browser, tab.ID) {
			tab.AwaitSaves(ctx)
			_ = tab.Close(ctx)
		}
	}()
	if err := tab.StartLogs(ctx); err != nil {
		return err
	}
	site, _ := s.site()
	page := chatgpt.NewPage(tab, site)
	s.say("opening %s", target.URL)
	view, err := page.Open(ctx, target.URL, target.ID)
	if s.canAskToLogIn(err) {
		if err = s.awaitLogin(ctx, page, err); err == nil {
			view, err = page.Open(ctx, target.URL, target.ID)
		}
	}
	err = work(page, view, err)
	s.keepVisitSkeleton(ctx, page, err)
	return s.noteThrottle(ctx, err)
}

// withLock runs work while no send can be under way.
func (s *Service) withLock(ctx context.Context, operation string, patience Patience, work func() error) error {
	held, err := s.queue(ctx, patience, func(ctx context.Context) (*lock.Held, *obstacle, error) {
		return s.tryLock(ctx, lock.Owner{Operation: operation})
	})
	if err != nil {
		return err
	}
	defer held.Release()
	return work()
}

func (s *Service) canAskToLogIn(err error) bool {
	return needsPerson(err) && s.Attended && !s.headless()
}

// awaitLogin shows the tab to the person at the terminal and waits for them. wall is the error if they never come.
func (s *Service) awaitLogin(ctx context.Context, page *chatgpt.Page, wall error) error {
	s.say("%v. Sign in, or pass the check, in the Chrome window; this waits for you.", wall)
	s.say("If your provider refuses this browser, press Ctrl-C and run: chatgpt-pro login --plain")
	if err := page.Tab.Show(ctx); err != nil {
		return err
	}
	in, err := page.AwaitLogin(ctx, loginTimeout)
	if chrome.Lost(err) || err == nil && !in {
		return wall
	}
	return err
}

// Login waits for the user to sign in. With plain, that happens in a Chrome that has no debug port.
func (s *Service) Login(ctx context.Context, plain bool) error {
	if s.headless() {
		return fault.New("auth.login_required", "a headless Chrome has no window to sign in in", "unset BROWSER_POSTURE and CHROME_HEADLESS, and run chatgpt-pro login again")
	}
	if plain {
		start, err := s.startURL("")
		if err != nil {
			return err
		}
		err = s.withLock(ctx, "login", Patience{}, func() error {
			s.say("Chrome opens without a debug port. Sign in, then quit Chrome; this waits for you.")
			return chrome.RunPlain(ctx, s.ChromeOptions(), start)
		})
		if err != nil {
			return err
		}
	}
	attended := *s
	attended.Attended = true
	return attended.visit(ctx, rooms.Conversation{}, func(page *chatgpt.Page, _ chatgpt.View, err error) error {
		if err != nil {
			return err
		}
		return page.ConfirmLogin(ctx)
	})
}
