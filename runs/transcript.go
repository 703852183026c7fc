package runs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
)

const (
	sentHeading     = "## Message Sent To ChatGPT Pro"
	receivedHeading = "## Message Received From ChatGPT Pro"
)

// Transcript renders the thread echo. A read has only the received half.
func Transcript(kind, prompt, answer string) string {
	if answer = strings.TrimSpace(answer); answer == "" {
		answer = "_No assistant message captured._"
	}
	received := receivedHeading + "\n\n" + answer + "\n"
	if kind == "read" {
		return received
	}
	return sentHeading + "\n\n" + strings.TrimSpace(prompt) + "\n\n" + received
}

// Verification is what Verify found to be intact.
type Verification struct {
	ReceiptPath    string     `json:"receiptPath"`
	TranscriptPath string     `json:"transcriptPath"`
	Kind           string     `json:"kind"`
	ThreadEcho     ThreadEcho `json:"threadEcho"`
}

// Verify checks a run folder against its receipt. path is the folder or any file in it.
func (s *Store) Verify(path string) (*Verification, error) {
	dir := path
	if info, err := os.Stat(path); err != nil {
		return nil, missing(path)
	} else if !info.IsDir() {
		dir = filepath.Dir(path)
	}
	result := &Verification{ReceiptPath: filepath.Join(dir, receiptFile), TranscriptPath: filepath.Join(dir, transcriptFile)}
	// Only these fields, so that the Node tool's receipts verify too.
	var receipt struct {
		ThreadEcho ThreadEcho
	}
	if err := store.LoadJSON(result.ReceiptPath, formatVersion, &receipt); errors.Is(err, fs.ErrNotExist) {
		return nil, missing(result.ReceiptPath)
	} else if err != nil {
		return nil, fault.Wrap(err, "transcript.verify_failed", "cannot read the receipt", "do not rely on this record")
	}
	result.ThreadEcho, result.Kind = receipt.ThreadEcho, "call"
	if receipt.ThreadEcho.SentSHA256 == "" {
		result.Kind = "read"
	}
	return result, verifyEcho(dir, result.Kind, receipt.ThreadEcho)
}

func verifyEcho(dir, kind string, echo ThreadEcho) error {
	recorded := map[string]string{transcriptFile: echo.TranscriptSHA256, answerFile: echo.ReceivedSHA256, promptFile: echo.SentSHA256}
	names := []string{transcriptFile, answerFile, promptFile}
	if kind == "read" {
		names = names[:2]
	}
	texts := map[string]string{}
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(dir, name))
		// The Node tool writes no answer file when there was no answer.
		if err != nil && (name != answerFile || recorded[name] != Hash(nil)) {
			return missing(filepath.Join(dir, name))
		}
		texts[name] = string(data)
	}
	transcript := texts[transcriptFile]
	if !strings.Contains(transcript, receivedHeading) || kind != "read" && !strings.Contains(transcript, sentHeading) {
		return changed("transcript.heading_missing", "transcript.md lacks one of its headings")
	}
	if transcript != Transcript(kind, texts[promptFile], texts[answerFile]) {
		return changed("transcript.renderer_mismatch", "transcript.md is not what prompt.md and assistant.md give")
	}
	for _, name := range names {
		if Hash([]byte(texts[name])) != recorded[name] {
			return changed("transcript.hash_mismatch", name+" does not have the hash that the receipt records")
		}
	}
	return nil
}

func missing(path string) error {
	return fault.New("transcript.missing", path+" does not exist", "give a run's id, its folder or its receipt.json")
}

func changed(code, what string) error {
	return fault.New(code, what, "the record was changed after the run; read the conversation itself")
}
