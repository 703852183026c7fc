package server

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"chatgpt-pro/context/bundle"
	"chatgpt-pro/internal/consult"
	"chatgpt-pro/internal/mcptool"
)

const (
	// shortWait is inside the minute that the least patient hosts allow a call.
	shortWait = 45 * time.Second
	longWait  = 20 * time.Minute
	// mostWaitSeconds is inside the limit that our manifests set.
	mostWaitSeconds = 3600
)

// contents is what goes with a question, and where to.
type contents struct {
	Room         string   `json:"room,omitempty" jsonschema:"Lasting conversation to ask in, such as main, debug, critic or scratch; made on first use. Without one, a new chat that no room keeps."`
	NewSession   bool     `json:"new_session,omitempty" jsonschema:"Move the room to a new conversation, which knows nothing of the old one. Default false."`
	Files        []string `json:"files,omitempty" jsonschema:"Files to attach as they are: logs, images, PDFs. Paths from the repository's root, and inside it."`
	ContextFile  string   `json:"context_file,omitempty" jsonschema:"A text file in the repository, added to the message after the question."`
	RepoContext  string   `json:"repo_context,omitempty" jsonschema:"How the repository's code goes along. The default, auto, uploads it if you choose files or ask about the whole repository."`
	Include      []string `json:"include,omitempty" jsonschema:"Limit the repository context to these paths or globs."`
	Exclude      []string `json:"exclude,omitempty" jsonschema:"Leave these paths or globs out of the repository context."`
	ContextFiles []string `json:"context_files,omitempty" jsonschema:"Files that always go into the repository context, whole."`
	Diff         string   `json:"diff,omitempty" jsonschema:"For a review: a git revision. The context is the diff since it, and the changed files."`
	Budget       *int     `json:"budget,omitempty" jsonschema:"Most tokens of repository context. Default 100000; 0 for no limit."`
	FullContext  bool     `json:"full_context,omitempty" jsonschema:"Send the whole context, not only what changed since this conversation had it."`
	place
}

type askArgs struct {
	Prompt string `json:"prompt" jsonschema:"The question, complete in itself: the goal, what was tried, and what you want back."`
	contents
	Confirmed      bool   `json:"confirm_repo_context_upload,omitempty" jsonschema:"True only if the user has agreed to the repository context going to ChatGPT."`
	Level          string `json:"level,omitempty" jsonschema:"Effort level, as ChatGPT's picker names it. Default Pro."`
	Model          string `json:"model,omitempty" jsonschema:"Model, as ChatGPT's picker names it."`
	Project        string `json:"project,omitempty" jsonschema:"Address or exact name of the ChatGPT Project in which a new chat begins."`
	CreateProject  bool   `json:"create_project,omitempty" jsonschema:"Create that Project if there is none of the name."`
	Tool           string `json:"tool,omitempty" jsonschema:"A ChatGPT tool to turn on for this question."`
	RequestID      string `json:"request_id,omitempty" jsonschema:"Your own name for this question. A repeat with the same id returns the same run, and never sends again."`
	TimeoutSeconds *int   `json:"timeout_seconds,omitempty" jsonschema:"How long this call waits before it returns a run_id. Default 45. The question goes on regardless."`
}

type previewArgs struct {
	Prompt string `json:"prompt,omitempty" jsonschema:"The question that you mean to ask. Without one, the repository context is previewed."`
	contents
}

type waitArgs struct {
	runChoice
	TimeoutSeconds *int `json:"timeout_seconds,omitempty" jsonschema:"How long this call waits. The default suits this host."`
	paging
}

func (t *tools) addAsking() {
	modes := []any{"auto", "upload", "inline", "off"}
	add(t, mcptool.Tool{
		Name: "ask_chatgpt", Title: "Ask ChatGPT Pro", OpenWorld: true,
		Description: "Send one question to the user's logged-in ChatGPT Pro, optionally with files or the repository as context. " +
			"Returns the answer or, if it takes longer than timeout_seconds, a run_id: then call wait_for_answer, and do not ask again. " +
			"Repeating a call whose question is still open joins it. Secrets are blocked or redacted before anything leaves.",
		Choices: map[string][]any{"repo_context": modes, "tool": {"web-search", "deep-research", "create-image"}},
	}, ask)
	add(t, mcptool.Tool{
		Name: "wait_for_answer", Title: "Wait for ChatGPT's answer", ReadOnly: true, OpenWorld: true,
		Description: "Wait for the answer to a question that ask_chatgpt took, even in an earlier session. " +
			"It asks nothing new, and a lapsed wait cancels nothing: call it again until the state is answered. Pro can take an hour.",
	}, t.wait)
	add(t, mcptool.Tool{
		Name: "preview_context", Title: "Preview what would be sent", Idempotent: true,
		Description: "Show what ask_chatgpt would send with the same arguments: files, tokens, what is left out and what is redacted. " +
			"Nothing leaves the machine; the context is saved under .devspace for the user to read. Use it before asking for their consent.",
		Choices: map[string][]any{"repo_context": modes},
	}, preview)
}

func (c contents) request(root, prompt string) (request consult.Request, err error) {
	request = consult.Request{
		Prompt: prompt, Alias: c.Room, RepoContext: c.RepoContext, FullContext: c.FullContext,
		Selection: bundle.Selection{Include: c.Include, Exclude: c.Exclude, Diff: c.Diff},
	}
	if c.NewSession && c.Room != "" {
		request.Mode = consult.NewBound
	} else if c.NewSession {
		request.Mode = consult.Fresh
	}
	if c.Budget != nil {
		request.Selection.Budget = cmp.Or(*c.Budget, -1)
	}
	if c.ContextFile != "" {
		paths, err := confine(root, c.ContextFile)
		if err != nil {
			return request, err
		}
		request.ContextFile = paths[0]
	}
	if request.UploadFiles, err = confine(root, c.Files...); err == nil {
		request.Selection.Files, err = confine(root, c.ContextFiles...)
	}
	return request, err
}

func waitLength(seconds *int, fallback time.Duration) time.Duration {
	if seconds == nil {
		return fallback
	}
	return time.Duration(min(*seconds, mostWaitSeconds)) * time.Second
}

func ask(ctx context.Context, service *consult.Service, args askArgs) (string, error) {
	deadline := time.Now().Add(waitLength(args.TimeoutSeconds, shortWait))
	request, err := args.request(service.Root, args.Prompt)
	if err != nil {
		return "", err
	}
	request.Confirmed, request.RequestID, request.Level, request.Model = args.Confirmed, args.RequestID, args.Level, args.Model
	request.Project, request.CreateProject, request.Tool = args.Project, args.CreateProject, args.Tool
	id, joined, err := service.Submit(ctx, request, consult.JoinUndelivered)
	if err != nil {
		return "sent: no\n", err
	}
	text, err := await(ctx, service, id, deadline, 1)
	if joined {
		text = "joined: this repeats an earlier call, so it was not sent again; a new request_id would ask anew\n" + text
	}
	return text, err
}

func (t *tools) wait(ctx context.Context, service *consult.Service, args waitArgs) (string, error) {
	length := shortWait
	if t.LongWaits {
		length = longWait
	}
	id, err := service.Pick(args.RunID, args.Room)
	if err != nil {
		return "", err
	}
	return await(ctx, service, id, time.Now().Add(waitLength(args.TimeoutSeconds, length)), args.Page)
}

func await(ctx context.Context, service *consult.Service, id string, deadline time.Time, page int) (string, error) {
	bounded, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	retry := consult.RetryNow
	// A wait too short to see how a new attempt ends would hide the blocker from every call.
	if time.Until(deadline) < shortWait/2 {
		retry = consult.RetryLater
	}
	run, failure := service.Await(bounded, id, retry)
	if run == nil {
		return fmt.Sprintf("run_id: %s\n", id), failure
	}
	text, err := describe(ctx, service, run, failure != nil, page)
	return text, cmp.Or(failure, err)
}

func preview(ctx context.Context, service *consult.Service, args previewArgs) (string, error) {
	if args.Prompt == "" {
		args.Prompt, args.RepoContext = "(no question yet)", cmp.Or(args.RepoContext, "upload")
	}
	request, err := args.request(service.Root, args.Prompt)
	if err != nil {
		return "", err
	}
	shown, err := service.Preview(ctx, request)
	if err != nil {
		return "", err
	}
	var out fields
	out.add("sent", "no; this is a preview")
	out.add("to", cmp.Or(shown.Room.ConversationURL, "a new chat"))
	out.add("message", fmt.Sprintf("%d tokens", shown.MessageTokens))
	for _, file := range shown.Files {
		out.add("attachment", fmt.Sprintf("%s, %d bytes, scan: %s", file.Name, file.Bytes, file.Scan))
	}
	out.addSome("warning", shown.Warnings)
	if shown.Bundle != nil {
		out.addBundle(shown.Bundle)
		out.add("next", "tell the user what would leave; if they agree, call ask_chatgpt with confirm_repo_context_upload: true")
	}
	return out.String(), nil
}
