package consult

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/runs"
)

// question identifies what a request asks and where. The repository may change between repeats, so its content is no part of it.
func (r Request) question() string {
	encoded, _ := json.Marshal([]any{unixLines.Replace(r.Prompt), r.Alias, r.UploadFiles, r.ContextFile, r.ContextDir, r.Tool, r.Project})
	return store.Hash(encoded)
}

// begin returns a new run, or the id of the one that this request already has.
func (s *Service) begin(ctx context.Context, request Request) (claim *runs.Claim, earlier string, err error) {
	if request.RequestID == "" {
		claim, err = s.prepare(ctx, request)
		return claim, "", err
	}
	if err := secrets.Blocked(s.Gate.Scan("the request id", []byte(request.RequestID))); err != nil {
		return nil, "", err
	}
	return s.beginOnce(ctx, request, request.RequestID, func(run *runs.Run) (bool, error) {
		if run.Work.RequestHash != request.question() {
			return false, fault.New("run.request_id_conflict", fmt.Sprintf("the request id %q belongs to run %s, which asks something else", request.RequestID, run.RunID),
				"give each question its own --request-id")
		}
		return !run.SentNothing(), nil
	})
}

// beginOnce prepares a run under a key, unless the key's last run still stands for the request.
func (s *Service) beginOnce(ctx context.Context, request Request, key string, stands func(*runs.Run) (bool, error)) (claim *runs.Claim, earlier string, err error) {
	registry, err := s.Rooms()
	if err != nil {
		return nil, "", err
	}
	held, err := s.Runs.HoldRequest(ctx, registry.Project().ID, key)
	if err != nil {
		return nil, "", err
	}
	defer held.Release()
	if held.Run != nil {
		if join, err := stands(held.Run); err != nil {
			return nil, "", err
		} else if join {
			return nil, held.Run.RunID, nil
		}
	}
	if claim, err = s.prepare(ctx, request); err != nil {
		return nil, "", err
	}
	if err := held.Assign(claim.RunID); err != nil {
		claim.Release()
		return nil, "", err
	}
	return claim, "", nil
}

// Call asks one question. The run is nil only when the request was refused before
// anything was recorded; otherwise its receipt holds the error too.
func (s *Service) Call(ctx context.Context, request Request, patience Patience) (*runs.Run, error) {
	for {
		claim, earlier, err := s.begin(ctx, request)
		if err != nil {
			return nil, err
		}
		if claim != nil {
			defer claim.Release()
			return claim.Run, s.drive(claim, patience).sendAndCollect(ctx)
		}
		s.say("this request is already run %s; joining it", earlier)
		run, err := s.join(ctx, earlier, patience, time.Now().Add(s.Settings.Timeout))
		if run == nil || !run.SentNothing() || fault.Is(err, "run.cancelled") || ctx.Err() != nil {
			return run, err
		}
	}
}
