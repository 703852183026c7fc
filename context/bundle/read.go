package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"chatgpt-pro/internal/text"
)

// read returns a file's bytes, which last until e is released, or the reason why not.
func (j *job) read(e *entry) ([]byte, Reason) {
	e.buffer = borrowBuffer(e.info.Size() + bytes.MinRead)
	if err := readRegular(e.buffer, filepath.Join(j.root, e.source), e.info, e.limit+1); err != nil {
		return nil, unreadable
	}
	raw := e.buffer.Bytes()
	if e.Bytes = int64(len(raw)); e.Bytes > e.limit {
		return nil, overFileLimit
	}
	if len(j.secretContents) > 0 && j.secretContents[sha256.Sum256(raw)] {
		return nil, secretPath
	}
	return raw, included
}

func (j *job) decode(raw []byte) ([]byte, Reason) {
	decoded, err := text.Decode(raw)
	// UTF-16 without a byte order mark looks binary; in the other encodings, a NUL is binary.
	if err != nil && j.encoding != nil && errors.Is(err, text.ErrBinary) == j.wide {
		// A decoder puts U+FFFD for what it cannot read, and reports no error.
		if recoded, failure := j.encoding.NewDecoder().Bytes(raw); failure == nil && !bytes.ContainsAny(recoded, "\x00\uFFFD") {
			return recoded, included
		}
	}
	switch {
	case errors.Is(err, text.ErrBinary):
		return nil, binary
	case err != nil:
		return nil, notUTF8
	}
	return decoded, included
}

// loadFile gives e the section of its whole text, decoded and redacted.
func (j *job) loadFile(e *entry) Reason {
	raw, reason := j.read(e)
	if reason != included {
		return reason
	}
	body, sum := raw, sha256.Sum256(raw)
	key := j.cache.key(cleanFile, e.Path, sum)
	count, known := j.cache.get(key)
	if !known || len(e.traces) > 0 {
		decoded, reason := j.decode(raw)
		if reason != included {
			return reason
		}
		gate := j.gateFor(e)
		if body, e.findingsInBody = gate.Redact(e.Path, decoded); j.Remember && len(e.findingsInBody) > 0 {
			e.traces = gate.Traces(e.Path, decoded)
		}
		// What is remembered is the redacted text, so a file with a secret is scanned every time.
		if !bytes.Equal(body, raw) {
			bodySum := sha256.Sum256(body)
			if len(e.findingsInBody) > 0 {
				sum = bodySum
			}
			key = j.cache.key(alteredFile, e.Path, bodySum)
			count, known = j.cache.get(key)
		}
	}
	e.section = newSection("File: "+printable(e.Path), language(e.Path), body)
	if !known {
		count = e.count()
		j.cache.put(key, count)
	}
	e.Lines, e.Tokens, e.SHA256, e.cost = countLines(body), count, hex.EncodeToString(sum[:]), e.Bytes
	return included
}

// readRegular reads the file that was inspected, not a link or a pipe that has taken its place since.
func readRegular(into *bytes.Buffer, path string, inspected fs.FileInfo, limit int64) error {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if opened, err := file.Stat(); err != nil || !opened.Mode().IsRegular() || !os.SameFile(inspected, opened) {
		return errors.New("the file was replaced")
	}
	_, err = into.ReadFrom(io.LimitReader(file, limit))
	return err
}

func countLines(content []byte) int {
	lines := bytes.Count(content, []byte("\n"))
	if lacksFinalNewline(content) {
		lines++
	}
	return lines
}

func lacksFinalNewline(content []byte) bool {
	return len(content) > 0 && content[len(content)-1] != '\n'
}
