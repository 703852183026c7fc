package consult

import (
	"context"
	"time"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/runs"
)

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
