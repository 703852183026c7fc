package consult

import (
	"context"
	"time"

	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/chrome"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/rooms"
)

const loginTimeout = 15 * time.Minute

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
