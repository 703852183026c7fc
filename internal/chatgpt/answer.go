package chatgpt

import (
	"context"
	"time"

	"chatgpt-pro/internal/chatgpt/markdown"
)

// Answer is an answer's Markdown and how it was obtained.
type Answer struct {
	markdown.Result
	// Evidence is the sign by which the turn was known to have ended.
	Evidence string
	// Model is empty where the page does not say who answered.
	Model string

	digest  string
	hadCopy bool
}

func (p *Page) read(ctx context.Context, anchor Anchor, pressCopy bool) (*Answer, error) {
	var content *struct {
		Digest string
		Shown  markdown.Snapshot
		Copied string
	}
	if err := p.callFor(ctx, time.Minute, &content, "readAnswer", anchor, pressCopy); err != nil || content == nil {
		return nil, err
	}
	result, err := markdown.Recover(content.Shown, content.Copied)
	return &Answer{Result: result, digest: content.Digest}, err
}

// Partial returns the text that an unfinished answer has so far.
func (p *Page) Partial(ctx context.Context, anchor Anchor) (string, error) {
	answer, err := p.read(ctx, anchor, false)
	if err != nil || answer == nil {
		return "", err
	}
	return answer.Markdown, nil
}
