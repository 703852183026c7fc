package monitor

import (
	"context"
	"slices"

	"chatgpt-pro/internal/consult"
	"chatgpt-pro/internal/version"
	"chatgpt-pro/runs"
)

type serverStatus struct {
	OK         bool               `json:"ok"`
	Version    string             `json:"version"`
	Lock       consult.LockStatus `json:"lock"`
	Live       []runLine          `json:"live"`
	Unreadable []string           `json:"unreadable,omitempty" doc:"Why records were left out."`
}

func (s *Server) status(ctx context.Context, _ *nothing) (status serverStatus, err error) {
	status = serverStatus{OK: true, Version: version.Number, Live: []runLine{}}
	open, damaged, err := s.own.Runs.Survey(runs.Filter{OnlyOpen: true})
	var lockErr error
	status.Lock, lockErr = s.own.LockStatus(ctx)
	status.Unreadable = messages(append(damaged, lockErr)...)
	for _, run := range slices.Backward(open) {
		status.Live = append(status.Live, s.line(run, false))
	}
	return status, err
}
