package consult

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"chatgpt-pro/internal/clock"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/rooms"
	"chatgpt-pro/runs"
)

// Manual prepares a question for the user to carry over. The run is left unknown,
// in which state it holds no place and nobody ends it.
func (s *Service) Manual(ctx context.Context, request Request) (*runs.Run, error) {
	request.Origin = runs.ByHand
	claim, earlier, err := s.begin(ctx, request)
	if err != nil {
		return nil, err
	}
	if claim == nil {
		return s.repeatManual(ctx, earlier)
	}
	// The claim keeps other callers from reaping the run while it is still prepared.
	defer claim.Release()
	claim.SetQueued(false)
	d := s.drive(claim, Patience{})
	d.dropPending()
	d.doubtGiven()
	if claim.Manual, err = s.directions(claim.Run); err != nil {
		return nil, err
	}
	claim.State, claim.Sent = runs.Unknown, runs.SentUnknown
	claim.NextAction = "send it by hand, then give the answer to: chatgpt-pro runs complete " + claim.RunID
	if claim.Work.ConversationID == "" {
		claim.NextAction += " --conversation-url URL"
	}
	for _, warning := range claim.Warnings {
		s.say("warning: %s", warning)
	}
	return claim.Run, claim.Publish()
}

func (s *Service) directions(run *runs.Run) (*runs.Directions, error) {
	prompt, err := s.Runs.Prompt(run.RunID)
	directions := &runs.Directions{
		URL: cmp.Or(run.Room.ConversationURL, run.Work.StartURL), NewChat: run.Work.ConversationID == "",
		Paste: cmp.Or(run.Input.TypedText, prompt), Attach: []string{},
	}
	for _, file := range run.Upload.Files {
		directions.Attach = append(directions.Attach, run.Artifacts["uploads/"+file.Name])
	}
	return directions, err
}

// repeatManual answers a repeated request id, and never tells the user to send what may already have gone.
func (s *Service) repeatManual(ctx context.Context, id string) (*runs.Run, error) {
	s.say("this request is already run %s; do not send it twice", id)
	run, err := s.Runs.Load(id)
	switch {
	case err != nil:
		return nil, err
	case run.State.Final():
		return s.Wait(ctx, id)
	case run.Manual == nil:
		return nil, fault.New("run.request_id_conflict", "the request id belongs to run "+id+", which is not waiting to be carried by hand",
			collectLater(id)+", or end it with: chatgpt-pro runs cancel "+id)
	}
	return run, nil
}

// Completable returns the id of the run that is meant, if it can take a pasted answer.
func (s *Service) Completable(name string) (string, error) {
	run, err := s.Runs.Find(name)
	if err != nil {
		return "", err
	}
	return run.RunID, checkCompletable(run)
}

func checkCompletable(run *runs.Run) error {
	switch {
	case run.State.Final():
		return fault.New("run.already_final", fmt.Sprintf("run %s has already ended as %s", run.RunID, run.State), "chatgpt-pro runs show "+run.RunID)
	case run.State == runs.Prepared:
		return fault.New("run.not_sent", "run "+run.RunID+" has sent nothing, so it has no answer", "to carry a question by hand, use chatgpt-pro call --manual")
	}
	return nil
}

// Complete finishes an open run with an answer that the user pasted. address may be empty.
func (s *Service) Complete(ctx context.Context, id, answer, address string) (*runs.Run, error) {
	if err := s.checkPasted(id, answer, address); err != nil {
		return nil, err
	}
	claim, err := s.claimSoon(ctx, id)
	if err != nil {
		return nil, err
	}
	defer claim.Release()
	if err := checkCompletable(claim.Run); err != nil {
		return nil, err
	}
	d, usedBrowser := s.drive(claim, Patience{}), claim.Origin != runs.ByHand
	d.dropPending() // a pasted answer does not show what was attached
	// A run that drove the browser has already bound the conversation that it knows.
	if address = cmp.Or(address, claim.Room.ConversationURL); address != "" && (!usedBrowser || address != claim.Room.ConversationURL) {
		if err := d.bind(ctx, address); err != nil {
			return nil, err
		}
	}
	d.doubtGiven()
	if address == "" && claim.Room.Alias != "" && claim.Room.ThreadMode != Fresh {
		d.warn("no --conversation-url was given, so the room does not lead to this conversation; chatgpt-pro rooms rebind moves it there")
	}
	acceptPasted(claim.Run, answer)
	if usedBrowser {
		return claim.Run, d.conclude(ctx, nil)
	}
	return claim.Run, claim.Publish()
}

func (s *Service) checkPasted(id, answer, address string) error {
	prompt, err := s.Runs.Prompt(id)
	switch answer = strings.TrimSpace(answer); {
	case err != nil:
	case answer == "":
		err = fault.New("input.answer_required", "the answer is empty", "pipe it in, or name a file with --answer-file")
	case answer == strings.TrimSpace(prompt):
		err = fault.New("input.answer_required", "this text is the question, not its answer", "press Copy under ChatGPT's answer, and try again")
	case address != "":
		_, err = rooms.ParseConversation(address)
	}
	return err
}

// claimSoon outwaits a process that is only glancing at the run.
func (s *Service) claimSoon(ctx context.Context, id string) (*runs.Claim, error) {
	for range 10 {
		if claim, err := s.Runs.TryClaim(id); claim != nil || err != nil {
			return claim, err
		}
		if err := clock.Sleep(ctx, 50*time.Millisecond); err != nil {
			return nil, err
		}
	}
	return nil, fault.New("run.busy", "another process is following run "+id, "let it finish or stop it with Ctrl-C, then try again")
}

func acceptPasted(run *runs.Run, answer string) {
	run.Response = runs.Response{Method: runs.ByHand}
	run.SetAnswer(answer, false)
	run.SetError(nil)
	run.State, run.Origin, run.Manual = runs.Answered, cmp.Or(run.Origin, runs.ByHand), nil
	run.MessageAnchor.ResponseBoundToSentPrompt = false
	if run.Kind == runs.KindCall {
		run.Sent = runs.SentYes
	}
	run.Warn("the answer was pasted by hand; nothing confirms which question, level or model it came from")
	run.AddStep("complete", time.Now(), true)
}
