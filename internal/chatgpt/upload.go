package chatgpt

import (
	"context"
	"fmt"
	"time"

	"chatgpt-pro/internal/chrome"
	"chatgpt-pro/internal/fault"
)

const (
	// MaxFiles is how many attachments the site takes on one message.
	MaxFiles = 10
	// busyMayStartAfter is how long a chip can look settled before its upload has begun.
	busyMayStartAfter = 3500 * time.Millisecond
	uploadTimeout     = 5 * time.Minute
)

// Attach adds one file to the message and returns when it has settled.
// Files go one at a time, so that each sign of progress or refusal has one meaning.
func (p *Page) Attach(ctx context.Context, path string) error {
	before, ok, err := p.awaitComposer(ctx, landmarkTimeout, func(c composer) bool { return c.FileInput })
	if err != nil {
		return err
	}
	if !ok {
		return p.explain(ctx, fault.New("input.attachment_input_missing", "the composer has no input for documents, so nothing was sent",
			"run chatgpt-pro doctor --live; --repo-context=inline and --context-file need no upload").With("landmark", "file_input"))
	}
	if err := p.script.SetFiles(ctx, []string{path}, "fileInput", []any{}); err != nil {
		return err
	}
	err = p.awaitSettled(ctx, len(before.Chips)+1)
	if fault.Is(err, "input.attachment_duplicate") {
		if err := p.dismissDialog(ctx); err != nil {
			return err
		}
	}
	return p.explain(ctx, err)
}

func (p *Page) awaitSettled(ctx context.Context, chips int) error {
	refused := func(c composer) *notice {
		if c.UploadError != "" {
			return &notice{"upload_failed", c.UploadError}
		}
		return c.Notices.first("duplicate_file", "upload_failed", "throttled", "logged_out")
	}
	failed := func(why string) error {
		failure := notice{Kind: "upload_failed"}.err()
		failure.Msg = why + ", so nothing was sent"
		return failure
	}
	looking := watch[composer](p, "composerState")
	state, appeared, err := looking.until(ctx, landmarkTimeout, func(c composer) bool { return len(c.Chips) >= chips || refused(c) != nil })
	if err == nil && !appeared {
		return fault.From(failed("the file never appeared in the composer")).With("landmark", "attachments")
	}
	disturbed := func(c composer) bool { return c.Uploading || len(c.Chips) != chips || refused(c) != nil }
	deadline := time.Now().Add(uploadTimeout)
	for calm := busyMayStartAfter; err == nil; {
		switch {
		case refused(state) != nil:
			return refused(state).err()
		case len(state.Chips) != chips:
			return failed(fmt.Sprintf("the composer shows %d attachments instead of %d", len(state.Chips), chips))
		case time.Now().After(deadline):
			return failed(fmt.Sprintf("the file was still uploading after %s", uploadTimeout))
		case state.Uploading:
			calm = 500 * time.Millisecond
			state, err = looking.next(ctx, heartbeat)
		default:
			var changed bool
			if state, changed, err = looking.until(ctx, calm, disturbed); err == nil && !changed {
				return nil
			}
		}
	}
	return err
}

func (p *Page) dismissDialog(ctx context.Context) error {
	if err := p.Tab.Press(ctx, chrome.Escape); err != nil {
		return err
	}
	_, closed, err := p.awaitComposer(ctx, reactionTime, func(c composer) bool { return c.Notices.first("duplicate_file") == nil })
	if err == nil && !closed {
		return notice{Kind: "modal"}.err()
	}
	return err
}

// ShowsFiles reports whether the sent message carries the named attachments.
func (p *Page) ShowsFiles(ctx context.Context, anchor Anchor, names []string) (bool, error) {
	var count int
	err := p.call(ctx, &count, "sentFiles", anchor, names)
	return count >= len(names), err
}
