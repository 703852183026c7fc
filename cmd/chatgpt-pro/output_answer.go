package main

import (
	"slices"

	"chatgpt-pro/internal/answer"
	"chatgpt-pro/internal/lazy"
	"chatgpt-pro/internal/text"
	"chatgpt-pro/runs"
)

const (
	mostBadCitationsShown = 10
	mostFindingsShown     = 30
	findingLetters        = 160
)

// answerSummary follows the echo, and says what the answer holds and what to do next. It is empty for plain prose.
func answerSummary(run *runs.Run) string {
	response := run.Response
	var v view
	v.list("Citations", answer.CountCitations(response.Citations), answer.BadCitations(response.Citations), mostBadCitationsShown)
	v.list("Findings", answer.CountFindings(response.Findings), answer.DescribeFindings(response.Findings, findingLetters), mostFindingsShown)
	for _, patch := range response.Patches {
		v.line("Patch: %s", answer.DescribePatch(patch))
	}
	if len(response.Requested) > 0 {
		v.line("Asks for: %s", answer.NameSome(response.Requested))
	}
	if runs.ImitatesEcho(response.Text) {
		v.line("Note: the answer holds a heading like the echo's own. There was one exchange, and %s is its answer.", run.AnswerPath())
	}
	if slices.ContainsFunc(response.Patches, func(patch runs.Patch) bool { return patch.Applies }) {
		v.line("Next: chatgpt-pro apply %s applies the patch; with --check it only shows it", run.RunID)
	} else if len(response.Patches) > 0 {
		v.line("Next: ask for the patch again, or make the change by hand")
	}
	if len(response.Requested) > 0 {
		v.line("Next: with the user's consent, chatgpt-pro call --send-requested -y%s sends what it asks for", destinationFlag(run.Room))
	}
	if v.Len() == 0 {
		return ""
	}
	return "\n## Checked By chatgpt-pro When The Answer Came\n\n" + v.String()
}

// list writes a count, if there is one, and the first few items under it.
func (v *view) list(name, count string, items []string, most int) {
	if count == "" {
		return
	}
	v.line("%s: %s", name, count)
	for _, item := range items[:min(len(items), most)] {
		v.line("  %s", item)
	}
	if more := len(items) - most; more > 0 {
		v.line("  and %d more, in the receipt", more)
	}
}

// destinationFlag leads a follow-up to a run's conversation.
func destinationFlag(room runs.Room) string {
	switch {
	case room.AliasBound:
		return " --alias=" + shellWord(room.Alias)
	case room.ConversationURL != "":
		return " --conversation-url=" + shellWord(room.ConversationURL)
	}
	return ""
}

var needsNoQuotes = lazy.Regexp(`^[\w./:-]+$`)

func shellWord(word string) string {
	if needsNoQuotes().MatchString(word) {
		return word
	}
	return text.ShellQuote(word)
}
