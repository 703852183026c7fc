package consult

import (
	"context"

	"chatgpt-pro/context/bundle"
	"chatgpt-pro/context/tokens"
	"chatgpt-pro/runs"
)

// Preview is what a call would send.
type Preview struct {
	Room          runs.Room       `json:"room"`
	Desired       runs.Selection  `json:"desiredChatGpt"`
	Message       string          `json:"message"`
	MessageTokens int             `json:"messageTokens"`
	Delivery      string          `json:"delivery"`
	Files         []runs.File     `json:"files"`
	Bundle        *bundle.Summary `json:"bundle"`
	Warnings      []string        `json:"warnings,omitempty"`

	projectID string
}

// Preview does all that a call does before it records a run. It needs no consent, since nothing leaves.
func (s *Service) Preview(ctx context.Context, request Request) (*Preview, error) {
	run, p, err := s.compose(ctx, request)
	if err != nil {
		return nil, err
	}
	return p.preview(run).counted(), nil
}

func (p *parcel) preview(run *runs.Run) *Preview {
	preview := &Preview{
		Room: run.Room, Desired: run.Desired, Message: p.message(), Delivery: "typed", Files: []runs.File{},
		Bundle: p.bundle, Warnings: run.Warnings, projectID: run.Project.ID,
	}
	if p.tooLongToPaste() {
		preview.Delivery = "file"
	}
	for _, file := range p.files {
		preview.Files = append(preview.Files, file.File)
	}
	return preview
}

// counted is apart because loading the vocabulary would slow every plain call.
func (p *Preview) counted() *Preview {
	p.MessageTokens = tokens.Count([]byte(p.Message))
	return p
}
