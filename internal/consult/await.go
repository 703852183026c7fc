package consult

import (
	"context"
	"errors"
	"math"
	"os"
	"time"

	"chatgpt-pro/internal/clock"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/process"
	"chatgpt-pro/runs"
)

const (
	// collectorStartTime is how long a collector has to take up its run.
	collectorStartTime = 15 * time.Second
	mostCollectors     = 3
)

// How long Await leaves a run alone after a failed attempt. Each new attempt loads the site, which may be challenging or throttling us.
const (
	RetryNow   time.Duration = 0
	RetryLater               = time.Minute
	RetryNever time.Duration = math.MaxInt64
)

// Await watches a run until it ends, an attempt at it fails, or ctx is done. The work is done by
// a detached `chatgpt-pro wait`, so the caller's going stops nothing. A run that is still under
// way comes back with no error, and one that is still blocked with its recorded one. The run
// is nil only when its record cannot be read.
func (s *Service) Await(ctx context.Context, id string, retry time.Duration) (*runs.Run, error) {
	first, err := s.Runs.Load(id)
	if err != nil {
		return nil, err
	}
	w := &watch{Service: s, first: first, retry: retry}
	for began, told := time.Now(), ""; ; {
		run, over, err := w.look(ctx)
		if over {
			return run, err
		}
		if stage := Stage(run); stage != told {
			told = stage
			s.Progress(stage)
		}
		if clock.Sleep(ctx, min(25*time.Millisecond+time.Since(began)/50, 500*time.Millisecond)) != nil {
			if stillBlocked := Blocked(run) && w.unattended; !stillBlocked && !run.State.Final() {
				run.SetError(nil)
			}
			return run, run.Err()
		}
	}
}

// Blocked reports whether the last attempt at an open run failed, other than by somebody's Ctrl-C.
func Blocked(run *runs.Run) bool { return run.ErrorCode != "" && run.ErrorCode != "run.interrupted" }

// NeedsAttention is Blocked, apart from the failures that do not mean that the site is pushing back.
func NeedsAttention(run *runs.Run) bool {
	return Blocked(run) && run.ErrorCode != "chatgpt.response_timeout" && run.ErrorCode != "browser.disconnected"
}

// Stage says in a few words where a run stands.
func Stage(run *runs.Run) string {
	switch background := run.Work.Background; {
	case run.State == runs.Prepared && background != nil && background.Waiting != "":
		return "not yet sent; queued because " + background.Waiting
	case run.State == runs.Prepared:
		return "not yet sent"
	case run.State == runs.Sending:
		return "being sent"
	case run.State == runs.Sent:
		return "sent; the answer is not in yet"
	case run.State == runs.Unknown:
		return "it is not known whether it was sent"
	}
	return string(run.State)
}

// watch is one caller's wait for a run.
type watch struct {
	*Service
	first *runs.Run
	retry time.Duration

	// unattended means that some look found nobody driving the run. The last look alone may have met another watcher's.
	unattended bool
	collectors int
	// startedAt and attemptsThen are of the last collector's start.
	startedAt    time.Time
	attemptsThen int
}

// look reads the run, and starts a collector if nobody has it.
func (w *watch) look(ctx context.Context) (run *runs.Run, over bool, err error) {
	claim, err := w.Runs.TryClaim(w.first.RunID)
	if err != nil {
		return nil, true, err
	}
	if claim == nil {
		if run, err = w.Runs.Load(w.first.RunID); err != nil {
			return nil, true, err
		}
		return run, false, nil
	}
	run, w.unattended = claim.Run, true
	if w.needsNoCollector(run) {
		defer claim.Release()
		return run, true, w.drive(claim, Patience{}).resume(context.WithoutCancel(ctx))
	}
	claim.Release()
	if w.failedMeanwhile(run) {
		return run, true, run.Err()
	}
	if w.leavesAlone(run) {
		return run, false, nil
	}
	err = w.keepCollected(run)
	return run, err != nil, err
}

// leavesAlone reports whether it is too soon after a failed attempt for another.
func (w *watch) leavesAlone(run *runs.Run) bool {
	pause := w.retry
	if !NeedsAttention(run) {
		pause = min(pause, RetryLater)
	}
	lastSaved := run.StartedAt.Add(time.Duration(run.TotalMs) * time.Millisecond)
	return Blocked(run) && pause > 0 && time.Since(lastSaved) < pause
}

func (w *watch) needsNoCollector(run *runs.Run) bool {
	return run.State.Final() || run.Origin == runs.ByHand || run.State == runs.Prepared && !run.AwaitsSender() || w.Runs.CancelAsked(run.RunID)
}

// failedMeanwhile tells a new failure from one that was there before this wait.
func (w *watch) failedMeanwhile(run *runs.Run) bool {
	return Blocked(run) && (!Blocked(w.first) || run.Work.Attempts > w.first.Work.Attempts)
}

func (w *watch) keepCollected(run *runs.Run) error {
	if run.Work.Attempts == w.attemptsThen && time.Since(w.startedAt) < collectorStartTime {
		return nil
	}
	err := errors.New("it keeps ending without a result")
	if w.collectors < mostCollectors {
		w.collectors, w.startedAt, w.attemptsThen = w.collectors+1, time.Now(), run.Work.Attempts
		err = w.StartCollector(run.RunID)
	}
	if err != nil {
		return fault.Wrap(err, "run.collector_failed", "cannot run the background process for run "+run.RunID,
			"nothing is lost; in a terminal, run: chatgpt-pro wait "+run.RunID)
	}
	return nil
}

// StartCollector leaves a `wait` for the run, with those flags, going in the background.
func (s *Service) StartCollector(id string, flags ...string) error {
	// All that a collector has to say is in the run's record.
	nowhere, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { _ = nowhere.Close() }()
	return s.SpawnSelf(append([]string{"wait", id, "--directory=" + s.Root}, flags...), nowhere)
}

// SpawnSelf runs a command of this program that outlives the caller, on the same browser.
func (s *Service) SpawnSelf(args []string, log *os.File) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	// It begins in another folder, where a relative path would name another home.
	env := []string{"CHATGPT_PRO_HOME=" + s.Settings.Home}
	// An address may hold a token, and every user can read a command line.
	if s.Settings.CDPURL != "" {
		env = append(env, "CHATGPT_CDP_URL="+s.Settings.CDPURL)
	}
	_, err = process.Spawn(program, args, log, env...)
	return err
}
