package consult

import (
	"context"
	"errors"
	"time"

	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/chrome"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/rooms"
	"chatgpt-pro/runs"
)

// driver takes one claimed run as far as it will go.
type driver struct {
	*Service
	run      *runs.Claim
	patience Patience
	// deadline is set when the caller has already spent part of its timeout.
	deadline time.Time
	// adopted means that the run is another caller's.
	adopted bool

	browser *chrome.Browser
	page    *chatgpt.Page
	// distrustTab means that the tab may be dead or stale, and is to be replaced.
	distrustTab bool
	// typed means that the composer may hold our text.
	typed bool
	// photographed means that final.png already shows how the run ended.
	photographed bool
	// remedy is the last failure's own next step, without the part about this run.
	remedy string
}

func (s *Service) drive(claim *runs.Claim, patience Patience) *driver {
	return &driver{Service: s, run: claim, patience: patience}
}

func (d *driver) sendAndCollect(ctx context.Context) error {
	ctx, stop := d.cancellable(ctx)
	defer stop()
	d.say("run %s", d.run.RunID)
	if d.OnRun != nil {
		d.OnRun(d.run.RunID)
	}
	for _, warning := range d.run.Warnings {
		d.say("warning: %s", warning)
	}
	err := d.send(ctx)
	// Once Send may have been pressed, a lost browser is only a reason to look again.
	if err == nil || chrome.Lost(err) && d.run.State != runs.Prepared {
		err = d.collect(ctx)
	}
	return d.conclude(ctx, err)
}

// resume carries on with a run that another process began.
func (d *driver) resume(ctx context.Context) error {
	switch {
	case d.run.State.Final():
		if err := d.run.Publish(); err != nil {
			return err
		}
		return d.run.Err()
	case d.Runs.CancelAsked(d.run.RunID):
		return d.conclude(ctx, cancelled())
	case d.run.State == runs.Prepared && !d.run.AwaitsSender():
		return d.conclude(ctx, notSent("the process that began this run ended before it sent anything"))
	case d.run.Origin == runs.ByHand:
		d.run.SetError(fault.New("run.manual_pending", "this run is being carried by hand", "paste its answer into: chatgpt-pro runs complete "+d.run.RunID))
		return d.run.Err()
	}
	if err := d.beginAttempt(); err != nil {
		return err
	}
	if d.run.State == runs.Prepared {
		return d.sendSubmitted(ctx)
	}
	ctx, stop := d.cancellable(ctx)
	defer stop()
	d.say("collecting run %s", d.run.RunID)
	return d.conclude(ctx, d.collect(ctx))
}

// beginAttempt drops the last attempt's failure, so that a watcher cannot take it for this one's.
func (d *driver) beginAttempt() error {
	if d.adopted {
		return nil
	}
	d.run.Work.Attempts++
	d.run.SetError(nil)
	return d.run.Save()
}

func (d *driver) anchor() chatgpt.Anchor {
	return chatgpt.Anchor{Token: d.run.MessageAnchor.Token, TurnID: d.run.MessageAnchor.TurnID, AfterTurnID: d.run.MessageAnchor.AfterTurnID}
}

func (d *driver) step(name string, work func() error) error {
	began := time.Now()
	err := work()
	d.run.AddStep(name, began, err == nil || errors.Is(err, errDetached))
	return err
}

func (d *driver) warn(warning string) {
	d.run.Warn(warning)
	d.say("warning: %s", warning)
}

func (d *driver) connect(ctx context.Context) (err error) {
	if d.browser == nil {
		d.browser, err = d.openBrowser(ctx)
	}
	return err
}

func (d *driver) disconnect() {
	if d.browser != nil {
		d.browser.Disconnect()
	}
	d.browser, d.page = nil, nil
}

func (d *driver) use(ctx context.Context, tab *chrome.Tab) error {
	site, err := d.site()
	if err != nil {
		return err
	}
	d.page = chatgpt.NewPage(tab, site)
	return tab.StartLogs(ctx)
}

// newTab gives the run a blank tab, and records it before it goes anywhere.
func (d *driver) newTab(ctx context.Context) error {
	if err := d.closeTab(ctx); err != nil {
		return err
	}
	tab, err := d.browser.NewTab(ctx, d.run.RunID)
	if err != nil {
		return err
	}
	d.run.Work.TabID = tab.ID
	if err := d.run.Save(); err != nil {
		return err
	}
	return d.use(ctx, tab)
}

// ownTabs returns the run's tabs, less one that a person has since taken somewhere else.
func (d *driver) ownTabs(ctx context.Context) (own []chrome.TabInfo, err error) {
	tabs, err := d.browser.Tabs(ctx)
	for _, tab := range tabs {
		if tab.URL == chrome.BlankURL(d.run.RunID) || tab.ID == d.run.Work.TabID && !d.takenElsewhere(tab.URL) {
			own = append(own, tab)
		}
	}
	return own, err
}

func (d *driver) takenElsewhere(address string) bool {
	conversation, err := rooms.ParseConversation(address)
	if err != nil {
		return !chatgpt.OnSite(address)
	}
	if d.run.Work.ConversationID == "" {
		return d.run.State == runs.Prepared && d.page == nil
	}
	return conversation.ID != d.run.Work.ConversationID
}

func (d *driver) closeTab(ctx context.Context) error {
	own, err := d.ownTabs(ctx)
	for _, tab := range own {
		if err == nil {
			err = d.browser.CloseTab(ctx, tab.ID)
		}
	}
	if err == nil {
		d.forgetTab()
	}
	return err
}

func (d *driver) forgetTab() { d.run.Work.TabID, d.run.Work.TabShowsRun, d.page = "", false, nil }
