package consult

import (
	"context"
	"encoding/json"
	"fmt"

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
