package main

import (
	"errors"
	"fmt"
	"os"

	"chatgpt-pro/internal/consult"
	"chatgpt-pro/runs"
)

// printRun shows a run, and returns the failure that it ended with.
func (a *app) printRun(service *consult.Service, run *runs.Run, failure error) error {
	switch {
	case run == nil || failure != nil && run.ErrorCode == "":
		return failure
	case a.globals.JSON:
		return errors.Join(failure, a.writeReceipt(service, run))
	case run.Manual != nil && failure == nil:
		return a.write(directions(run))
	case failure != nil && run.Kind == runs.KindCall && run.Sent == runs.SentNo && isTerminal(os.Stdout):
		// Scripts look for all three paths; a person would take the other two for an answer.
		return errors.Join(failure, a.write("ChatGPT call receipt: "+run.ReceiptPath()+"\n"))
	}
	text := fmt.Sprintf("ChatGPT call receipt: %s\nChatGPT answer: %s\nChatGPT transcript: %s\n", run.ReceiptPath(), run.AnswerPath(), run.TranscriptPath())
	if failure == nil && run.State != runs.Answered {
		return a.write(fmt.Sprintf("ChatGPT run: %s\nChatGPT call receipt: %s\nNext: %s\n", run.RunID, run.ReceiptPath(), run.NextAction))
	}
	echo, err := threadEcho(service, run)
	return errors.Join(failure, err, a.write(text+echo))
}

func (a *app) writeReceipt(service *consult.Service, run *runs.Run) error {
	service.Runs.ReadyToShow(&run.Receipt)
	return a.writeJSON(run.Receipt)
}

// threadEcho is empty for a question that did not go out, which an echo would misreport.
func threadEcho(service *consult.Service, run *runs.Run) (string, error) {
	if !service.Settings.ThreadEcho || run.Kind == runs.KindCall && run.Sent != runs.SentYes {
		return "", nil
	}
	prompt, err := service.Runs.Prompt(run.RunID)
	return "\n" + runs.Transcript(run.Kind, prompt, run.ShownAnswer()), err
}
