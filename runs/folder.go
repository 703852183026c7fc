package runs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"chatgpt-pro/internal/store"
)

const (
	receiptFile    = "receipt.json"
	summaryFile    = "receipt.md"
	promptFile     = "prompt.md"
	answerFile     = "assistant.md"
	transcriptFile = "transcript.md"
)

// ReceiptPath returns where the run's receipt is written.
func (r *Receipt) ReceiptPath() string { return filepath.Join(r.RunDir, receiptFile) }

// TranscriptPath returns where the run's transcript is written.
func (r *Receipt) TranscriptPath() string { return filepath.Join(r.RunDir, transcriptFile) }

// AnswerPath returns where the run's answer is written.
func (r *Receipt) AnswerPath() string { return filepath.Join(r.RunDir, answerFile) }

// ensureFolder brings back a folder that git clean took, or moves the run to
// the home folder when its worktree is gone or cannot be written.
func (c *Claim) ensureFolder() error {
	dir, err := store.Devspace(c.Project.Root, "runs", c.RunID)
	if err != nil {
		dir = c.store.path("folders", c.RunID)
		if err := store.MkdirAll(dir); err != nil {
			return err
		}
	}
	c.RunDir = dir
	return nil
}

func (c *Claim) note(artifact, name string, data []byte) {
	if c.Artifacts == nil {
		c.Artifacts, c.ArtifactHashes = map[string]string{}, map[string]string{}
	}
	c.Artifacts[artifact], c.ArtifactHashes[artifact] = filepath.Join(c.RunDir, name), store.Hash(data)
}

// Keep saves a file in the run's folder and lists it in the receipt under the artifact's name.
func (c *Claim) Keep(artifact, name string, data []byte) error {
	if err := c.ensureFolder(); err != nil {
		return err
	}
	if err := store.Save(filepath.Join(c.RunDir, name), data); err != nil {
		return err
	}
	c.note(artifact, name, data)
	return nil
}

// render returns the folder's texts by file name, and lists them in the receipt.
func (c *Claim) render() (map[string]string, error) {
	prompt, err := c.store.Prompt(c.RunID)
	if err == nil {
		err = c.ensureFolder()
	}
	if err != nil {
		return nil, err
	}
	for artifact, path := range c.Artifacts {
		if _, err := os.Stat(path); err != nil {
			delete(c.Artifacts, artifact)
			delete(c.ArtifactHashes, artifact)
		}
	}
	answer := c.ShownAnswer()
	files := map[string]string{answerFile: answer, transcriptFile: Transcript(c.Kind, prompt, answer)}
	c.note("assistant", answerFile, []byte(answer))
	c.note("transcript", transcriptFile, []byte(files[transcriptFile]))
	c.Artifacts["receipt"] = c.ReceiptPath()
	c.ThreadEcho = ThreadEcho{Mode: "verbatim", TranscriptSHA256: c.ArtifactHashes["transcript"], ReceivedSHA256: c.ArtifactHashes["assistant"]}
	if c.Kind != KindRead {
		files[promptFile] = prompt
		c.note("prompt", promptFile, []byte(prompt))
		c.ThreadEcho.SentSHA256 = c.ArtifactHashes["prompt"]
	}
	files[summaryFile] = c.Summary()
	c.note("summary", summaryFile, []byte(files[summaryFile]))
	return files, nil
}

// writeFolder writes the receipt last, so that one that exists describes files that do.
func (c *Claim) writeFolder(files map[string]string) error {
	var saves errgroup.Group
	for name, content := range files {
		saves.Go(func() error { return store.Save(filepath.Join(c.RunDir, name), []byte(content)) })
	}
	if err := saves.Wait(); err != nil {
		return err
	}
	return store.SaveJSON(c.ReceiptPath(), c.Receipt)
}

// ShownAnswer is the answer as assistant.md and the echo give it: a part of one says so.
func (r *Receipt) ShownAnswer() string {
	if r.Response.Partial {
		return "_Partial answer: ChatGPT had not finished._\n\n" + r.Response.Text
	}
	return r.Response.Text
}

// Summary is the receipt for people.
func (r *Receipt) Summary() string {
	var out strings.Builder
	line := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&out, "- %s: %s\n", name, value)
		}
	}
	fmt.Fprintf(&out, "# Run %s\n\n", r.RunID)
	line("State", fmt.Sprintf("%s (sent: %s)", r.State, r.Sent))
	line("Origin", r.Origin)
	line("Room", r.Room.Alias)
	line("Conversation", r.Room.ConversationURL)
	line("Level", r.Actual.Level)
	line("Model", r.Actual.Model)
	for _, file := range r.Upload.Files {
		line("Attachment", fmt.Sprintf("%s, %d bytes, scan: %s", file.Name, file.Bytes, file.Scan))
	}
	line("Answer read by", r.Response.Method)
	for _, lost := range r.Response.Lost {
		line("Not in the answer", lost)
	}
	for _, warning := range r.Warnings {
		line("Warning", warning)
	}
	if r.ErrorCode != "" {
		line("Error", r.ErrorCode+": "+r.Error)
	}
	line("Next", r.NextAction)
	line("Folder", r.RunDir)
	return out.String()
}
