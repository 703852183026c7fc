package chrome

import (
	"context"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

// TabInfo describes an open tab without attaching to it.
type TabInfo struct {
	ID    string `json:"id"`
	URL   string `json:"url"`
	Title string `json:"title"`
}

// Tabs lists the open tabs.
func (b *Browser) Tabs(ctx context.Context) (tabs []TabInfo, err error) {
	err = b.do(ctx, callTimeout, func(client proto.Client) error {
		reply, err := proto.TargetGetTargets{}.Call(client)
		if err != nil {
			return err
		}
		for _, target := range reply.TargetInfos {
			if target.Type == proto.TargetTargetInfoTypePage {
				tabs = append(tabs, TabInfo{string(target.TargetID), target.URL, target.Title})
			}
		}
		return nil
	})
	return tabs, err
}

// BlankURL is the address of a new tab until it navigates. The label lets a
// later process find a tab whose opener died before it could record the id.
func BlankURL(label string) string { return idleURL + "#chatgpt-pro-" + label }

// NewTab opens a blank tab in the background.
func (b *Browser) NewTab(ctx context.Context, label string) (*Tab, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	// Chrome makes the tab even if the caller gives up meanwhile, and only its reply says which to close.
	regardless := context.WithoutCancel(ctx)
	id, err := b.create(regardless, BlankURL(label))
	if err != nil {
		return nil, err
	}
	tab, err := b.AttachTab(ctx, id)
	if err != nil {
		_ = b.CloseTab(regardless, id)
		return nil, err
	}
	return tab, nil
}

func (b *Browser) create(ctx context.Context, url string) (id string, err error) {
	err = b.do(ctx, callTimeout, func(client proto.Client) error {
		reply, err := proto.TargetCreateTarget{URL: url, Background: true}.Call(client)
		if err == nil {
			id = string(reply.TargetID)
		}
		return err
	})
	return id, err
}

// CloseTab closes a tab. Closing the last one would end the browser, so a blank one takes its place.
func (b *Browser) CloseTab(ctx context.Context, id string) error {
	tabs, err := b.Tabs(ctx)
	if err != nil {
		return err
	}
	if len(tabs) == 1 && tabs[0].ID == id {
		if _, err := b.create(ctx, idleURL); err != nil {
			return err
		}
	}
	return b.do(ctx, callTimeout, func(client proto.Client) error {
		_, err := proto.TargetCloseTarget{TargetID: proto.TargetTargetID(id)}.Call(client)
		return err
	})
}

func (b *Browser) attach(ctx context.Context, id string) (*Tab, error) {
	// rod ties a page to the context that attached it, so the wait is bounded by hanging up instead.
	defer time.AfterFunc(callTimeout, b.Disconnect).Stop()
	page, err := b.rod.PageFromTarget(proto.TargetTargetID(id))
	if err != nil {
		return nil, classify(ctx, err)
	}
	return &Tab{ID: id, browser: b, page: page}, nil
}

// AttachTab takes control of an open tab.
func (b *Browser) AttachTab(ctx context.Context, id string) (*Tab, error) {
	tab, err := b.attach(ctx, id)
	if err != nil {
		return nil, err
	}
	go tab.listen(tab.page.Event())
	// A background tab otherwise counts as hidden, loads no older turns and drops input.
	err = tab.do(ctx, callTimeout, proto.EmulationSetFocusEmulationEnabled{Enabled: true}.Call)
	if err != nil {
		return nil, err
	}
	return tab, tab.SetPainting(ctx, true)
}
