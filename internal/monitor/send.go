package monitor

import (
	"cmp"
	"context"
	"time"

	"chatgpt-pro/internal/consult"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/supervise"
	"chatgpt-pro/runs"
)

type question struct {
	Place
	Message        string `json:"message"`
	Level          string `json:"level,omitempty"`
	RequestID      string `json:"request_id,omitempty" doc:"A repeat with the same id joins its run. Without one, an identical request is joined only while its run is open."`
	TimeoutSeconds int    `json:"timeout_seconds,omitempty" minimum:"0" doc:"How long /send waits. A lapsed wait cancels nothing."`
}

type outcome struct {
	// OK is false when the run has met an error.
	OK     bool       `json:"ok"`
	RunID  string     `json:"run_id"`
	State  runs.State `json:"state"`
	Joined bool       `json:"joined,omitempty" doc:"The request repeated an earlier one, and sent nothing."`
	// Reply is only ever a whole answer.
	Reply      string `json:"reply,omitempty"`
	ErrorCode  string `json:"errorCode,omitempty"`
	Error      string `json:"error,omitempty"`
	NextAction string `json:"nextAction,omitempty"`
	Receipt    any    `json:"receipt"`
}

func (s *Server) send(ctx context.Context, in *body[question]) (outcome, error) {
	return s.ask(ctx, in.Body, cmp.Or(time.Duration(in.Body.TimeoutSeconds)*time.Second, s.own.Settings.Timeout))
}

func (s *Server) sendAsync(ctx context.Context, in *body[question]) (outcome, error) {
	return s.ask(ctx, in.Body, 0)
}

func (s *Server) ask(ctx context.Context, asked question, limit time.Duration) (outcome, error) {
	service, alias, err := s.open(ctx, asked.Place, false)
	if err != nil {
		return outcome{}, err
	}
	request := consult.Request{Prompt: asked.Message, Alias: alias, Level: asked.Level, RequestID: asked.RequestID, RepoContext: "off"}
	id, joined, err := service.Submit(ctx, request, consult.JoinOpen)
	if err != nil {
		return outcome{}, err
	}
	result, err := await(ctx, service, id, limit, retryWithin(limit))
	result.Joined = joined
	return result, err
}

// retryWithin keeps a script that polls from sending the browser back to a blocked site each time.
func retryWithin(limit time.Duration) time.Duration {
	if limit == 0 {
		return consult.RetryNever
	}
	return consult.RetryLater
}

// await also sets a collector going for a run that has none.
func await(ctx context.Context, service *consult.Service, id string, limit, retry time.Duration) (outcome, error) {
	bounded, cancel := context.WithTimeout(ctx, max(limit, 100*time.Millisecond))
	defer cancel()
	run, failure := service.Await(bounded, id, retry)
	if run == nil {
		return outcome{}, failure
	}
	service.Runs.Sign(&run.Receipt)
	result := outcome{OK: failure == nil, RunID: id, State: run.State, Receipt: run.Receipt}
	if failure != nil {
		coded := fault.From(failure)
		result.ErrorCode, result.Error, result.NextAction = coded.Code, coded.Msg, coded.Next
	}
	if run.State == runs.Answered {
		result.Reply = run.Response.Text
	}
	return result, nil
}

func (s *Server) fetchRun(ctx context.Context, in *struct {
	ID          string `path:"id"`
	WaitSeconds int    `query:"wait_seconds" minimum:"0" doc:"How long to wait for its end. Only a wait has a blocked run tried again, a minute after the last attempt."`
}) (outcome, error) {
	limit := time.Duration(in.WaitSeconds) * time.Second
	return await(ctx, s.own, in.ID, limit, retryWithin(limit))
}

type roomReply struct {
	OK   bool   `json:"ok"`
	Room string `json:"room"`
}

func (s *Server) newChat(ctx context.Context, in *body[Place]) (roomReply, error) {
	service, alias, err := s.open(ctx, in.Body, true)
	if err != nil {
		return roomReply{}, err
	}
	store, err := service.Rooms()
	if err != nil {
		return roomReply{}, err
	}
	room, err := store.Reset(ctx, alias, "")
	return roomReply{true, room.Alias}, err
}

type supervision struct {
	Place
	Goal       string `json:"goal"`
	MaxReplies int    `json:"max_replies,omitempty" minimum:"0" maximum:"20" doc:"Default 3."`
}

func (s *Server) startSupervisor(ctx context.Context, in *body[supervision]) (supervise.State, error) {
	service, alias, err := s.open(ctx, in.Body.Place, true)
	if err != nil {
		return supervise.State{}, err
	}
	return supervise.Start(ctx, service, supervise.Job{Alias: alias, Goal: in.Body.Goal, MaxReplies: in.Body.MaxReplies})
}

// stopSupervisor needs no folder where it has the project's id.
func (s *Server) stopSupervisor(ctx context.Context, in *body[Place]) (supervise.State, error) {
	place, err := s.resolve(ctx, in.Body, true)
	if err == nil && place.ProjectID == "" {
		place.ProjectID, err = s.projectAt(ctx, place)
	}
	if err != nil {
		return supervise.State{}, err
	}
	return supervise.Stop(ctx, s.own.Settings.Home, place.ProjectID, place.Room)
}

func (s *Server) projectAt(ctx context.Context, place Place) (string, error) {
	service, _, err := s.open(ctx, place, true)
	if err != nil {
		return "", err
	}
	store, err := service.PeekRooms()
	if err != nil {
		return "", err
	}
	return store.Project().ID, nil
}

type judgePrompt struct {
	Prompt string `json:"prompt" doc:"{convo} stands for the recent turns."`
}

func (s *Server) judgePrompt(context.Context, *nothing) (judgePrompt, error) {
	prompt, err := supervise.Prompt(s.own.Settings.Home)
	return judgePrompt{prompt}, err
}

func (s *Server) saveJudgePrompt(ctx context.Context, in *body[judgePrompt]) (judgePrompt, error) {
	if err := supervise.SavePrompt(s.own.Settings.Home, in.Body.Prompt); err != nil {
		return judgePrompt{}, err
	}
	return s.judgePrompt(ctx, nil)
}
