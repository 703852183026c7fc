package consult

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/runs"
)

// forgetsAfterBytes is about 60,000 tokens. A thread that has grown by so much may have silently dropped its start.
const forgetsAfterBytes = 240_000

// mostRunsWeighed bounds the look back. A full context that is older counts as forgotten.
const mostRunsWeighed = 300

// given is what one conversation has been told of the repository.
type given struct {
	SchemaVersion int `json:"schemaVersion"`
	// Token is that of the run that brought it up to date.
	Token string `json:"token"`
	// FullToken and FullAt are of the run that last carried everything.
	FullToken string    `json:"fullToken"`
	FullAt    time.Time `json:"fullAt"`
	// Files holds the redacted texts, by path.
	Files map[string]string `json:"files"`
}

func (s *Service) givenPath(run *runs.Run) string {
	return filepath.Join(s.Settings.Home, "projects", run.Project.ID, "given", run.Work.ConversationID+".json")
}

// pendingPath is where a run's context waits until its send is confirmed.
func (s *Service) pendingPath(run *runs.Run) string {
	return filepath.Join(s.Settings.Home, "runs", "given", run.MessageAnchor.Token+".json")
}

// recall returns what the run's conversation can be trusted to have, which may be nothing.
func (s *Service) recall(run *runs.Run) (given, error) {
	if run.Work.ConversationID == "" || run.Work.Context.Full || run.RepoContext.Mode != "upload" {
		return given{}, nil
	}
	var known given
	// Not knowing only costs a full upload.
	if err := store.LoadJSON(s.givenPath(run), 1, &known); errors.Is(err, fs.ErrNotExist) || fault.Is(err, "store.damaged") {
		return given{}, nil
	} else if err != nil {
		return given{}, err
	}
	earlier, damaged, err := s.Runs.Survey(runs.Filter{ProjectID: run.Project.ID, Limit: mostRunsWeighed})
	if len(damaged) > 0 {
		// That run may have been this conversation's, and of any size.
		return given{}, err
	}
	grown := 0
	for _, other := range earlier {
		if other.StartedAt.Before(known.FullAt) || other.Work.ConversationID != run.Work.ConversationID || other.Sent == runs.SentNo && other.Kind == runs.KindCall {
			continue
		}
		grown += len(other.Response.Text)
		if other.MessageAnchor.Token != known.FullToken {
			grown += other.Input.PromptCharCount
			for _, file := range other.Upload.Files {
				grown += file.Bytes
			}
		}
	}
	if grown > forgetsAfterBytes || len(earlier) == mostRunsWeighed && earlier[len(earlier)-1].StartedAt.After(known.FullAt) {
		return given{}, err
	}
	return known, err
}

// recordGiven makes the run's context the conversation's, now that it is known to have arrived.
func (d *driver) recordGiven() {
	pending, final := d.pendingPath(d.run.Run), d.givenPath(d.run.Run)
	if _, err := os.Stat(pending); err != nil {
		return
	}
	if err := errors.Join(store.MkdirAll(filepath.Dir(final)), store.Rename(pending, final)); err != nil {
		d.forgetGiven()
	}
}

func (d *driver) forgetGiven() { _ = os.Remove(d.givenPath(d.run.Run)) }

// dropPending keeps the run's context from becoming the conversation's.
func (d *driver) dropPending() { _ = os.Remove(d.pendingPath(d.run.Run)) }

// doubtGiven is for context that may or may not have arrived, after which no diff has a sure base.
func (d *driver) doubtGiven() {
	if d.run.Work.Context != nil && d.run.RepoContext.Sent != "nothing" && !d.run.Upload.OK {
		d.forgetGiven()
	}
}

// closeGiven tidies after a final run. If there is any doubt that ChatGPT had the context, the next call sends everything.
func (d *driver) closeGiven() {
	run := d.run
	if !run.State.Final() || run.Work.Context == nil {
		return
	}
	d.dropPending()
	unseen := len(d.attachedNames()) > 0 && !run.Upload.OK
	if run.Sent != runs.SentNo && (run.State == runs.Failed || unseen) {
		d.forgetGiven()
	}
}
