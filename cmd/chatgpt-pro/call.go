package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"chatgpt-pro/internal/consult"
	"chatgpt-pro/internal/fault"
)

type callCmd struct {
	Question   string `arg:"" name:"prompt" optional:"" help:"The question, or - to read it from standard input."`
	Prompt     string `hidden:""`
	PromptFile string `aliases:"message-file" placeholder:"FILE" help:"Read the question from a file."`

	Level        string `aliases:"intelligence" help:"Effort level (default: Pro). Nothing is sent unless the picker confirms it."`
	Model        string `help:"Model, as the picker names it."`
	Tool         string `placeholder:"NAME" help:"web-search, deep-research or create-image."`
	NoDefaultPro bool   `help:"Leave the level as it is."`

	Alias           string `group:"thread" aliases:"session,room" env:"CHATGPT_SESSION" placeholder:"ROOM" help:"Room to ask in. Without one, a new chat that no room keeps."`
	New             bool   `group:"thread" aliases:"new-thread" help:"Move the room to a new conversation."`
	Fresh           bool   `group:"thread" help:"Ask in a new conversation, and leave the room where it is."`
	RebindAlias     bool   `group:"thread" help:"Move the room to --conversation-url, or to the conversation open in the browser."`
	ConversationURL string `group:"thread" name:"conversation-url" placeholder:"URL" help:"Address of an existing conversation."`
	Project         string `group:"thread" placeholder:"NAME|URL" help:"ChatGPT Project in which a new conversation begins."`
	CreateProject   bool   `group:"thread" help:"Create that project if there is none of its name."`

	RepoContext              string `group:"context" placeholder:"MODE" help:"auto, upload, inline or off (default: auto)."`
	NoRepoContext            bool   `group:"context" help:"The same as --repo-context=off."`
	ConfirmRepoContextUpload bool   `group:"context" help:"Consent to the generated context leaving this machine."`
	SelectionFlags
	FullContext  bool     `group:"context" help:"Send the whole context, even if this conversation has had it."`
	DryRun       bool     `group:"context" help:"Show what would leave, and send nothing."`
	UploadFile   []string `group:"context" sep:"none" placeholder:"FILE" help:"Attach a file. Repeatable."`
	ContextFile  string   `group:"context" env:"CHATGPT_CONTEXT_FILE" placeholder:"FILE" help:"Add a text file after the question."`
	ContextLabel string   `group:"context" env:"CHATGPT_CONTEXT_LABEL" placeholder:"TEXT" help:"Heading for --context-file."`
	ContextDir   string   `group:"context" env:"CHATGPT_CONTEXT_DIR" placeholder:"DIR" help:"Add the digest, history, diff and test output found in a folder."`

	Detach    bool   `group:"waiting" help:"Return once the question is sent; collect the answer with wait."`
	RequestID string `group:"waiting" name:"request-id" placeholder:"ID" help:"Repeating a call with the same id joins its run, and does not send again."`
	Manual    bool   `group:"waiting" xor:"manual" help:"Use no browser: print what to paste and attach, then finish with runs complete."`
	NotifyFlags
	AnswerFlags
	LockFlags
	ResponseMode string `hidden:"" env:"CHATGPT_RESPONSE_MODE"`
}

func (c *callCmd) Help() string {
	return `Examples:

  chatgpt-pro call --alias main "Is a queue the right tool here?"
  chatgpt-pro call --alias main --repo-context=upload --confirm-repo-context-upload "Name the biggest risk."
  chatgpt-pro call --alias debug --upload-file test.log --prompt-file question.md --detach`
}

func (c *callCmd) Run(a *app) error {
	a.prose = true
	request, err := c.request()
	if err != nil {
		return err
	}
	service, err := a.service(c.AnswerFlags, c.LockFlags, c.SelectionFlags)
	if err != nil {
		return err
	}
	if c.DryRun {
		return a.dryRun(service, request)
	}
	if service.Attended {
		service.Confirm = a.askConsent
	}
	if c.Manual {
		run, err := service.Manual(a.ctx, request)
		return a.printRun(service, run, err)
	}
	defer a.observe(service)()
	run, err := service.Call(a.ctx, request, consult.Patience{NoWait: c.NoWait, Detach: c.Detach})
	defer c.announce(a, service, run, err)
	return a.printRun(service, run, err)
}

func (c *callCmd) request() (request consult.Request, err error) {
	if c.ResponseMode != "" && c.ResponseMode != "blocking" {
		return request, fault.New("mode.unsupported", fmt.Sprintf("%q is not a response mode", c.ResponseMode), "drop it; --detach returns without waiting")
	}
	request = consult.Request{
		Alias: c.Alias, ConversationURL: c.ConversationURL, Level: c.Level, Model: c.Model, KeepLevel: c.NoDefaultPro,
		ContextFile: absolute(c.ContextFile), ContextLabel: c.ContextLabel, ContextDir: absolute(c.ContextDir),
		RepoContext: c.RepoContext, Confirmed: c.ConfirmRepoContextUpload, RequestID: c.RequestID,
		Selection: c.selection(), FullContext: c.FullContext, Project: c.Project, CreateProject: c.CreateProject, Tool: c.Tool,
	}
	if c.NoRepoContext {
		request.RepoContext = "off"
	}
	for _, path := range c.UploadFile {
		request.UploadFiles = append(request.UploadFiles, absolute(cmp.Or(path, ".")))
	}
	for path := range strings.SplitSeq(os.Getenv("CHATGPT_UPLOAD_FILES"), ",") {
		if path = strings.TrimSpace(path); path != "" {
			request.UploadFiles = append(request.UploadFiles, absolute(path))
		}
	}
	if request.Mode, err = consult.ThreadMode(c.Fresh, c.New, c.RebindAlias); err != nil {
		return request, err
	}
	request.Prompt, err = c.prompt()
	return request, err
}

// prompt prefers a file to text, and a flag to a variable.
func (c *callCmd) prompt() (string, error) {
	if c.Question != "" && (c.Prompt != "" || c.PromptFile != "") {
		return "", fault.New("cli.usage", "the question is given twice", "pass it as an argument or with a flag, not both")
	}
	text, file := cmp.Or(c.Question, c.Prompt), c.PromptFile
	if text == "" && file == "" {
		text, file = os.Getenv("CHATGPT_PROMPT"), os.Getenv("CHATGPT_PROMPT_FILE")
	}
	switch {
	case cmp.Or(file, text) == "-":
		return consult.ReadText(os.Stdin, "standard input")
	case file != "":
		return consult.ReadTextFile(file)
	}
	return text, nil
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil && path != "" {
		return full
	}
	return path
}
