package consult

import (
	"context"

	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/lock"
	"chatgpt-pro/rooms"
)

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
