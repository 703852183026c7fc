package repo

import (
	"bufio"
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// crlfSuffix on a blob's id asks for its content with the CRLF line ends of the working tree.
const crlfSuffix = "+crlf"

// markConverted marks the old side of each CRLF file that git stores with LF; otherwise every line would differ.
func (r *Repo) markConverted(ctx context.Context, changes []Change) error {
	var paths []string
	candidates := map[string]*Change{}
	for i, change := range changes {
		if change.Path != "" && change.Blob != "" && firstLineEndsInCRLF(filepath.Join(r.Root, change.Path)) {
			paths = append(paths, change.Path)
			candidates[change.Path] = &changes[i]
		}
	}
	if len(paths) == 0 {
		return nil
	}
	autocrlf, err := r.lookUp(ctx, "config", "--type=bool-or-str", "--get", "core.autocrlf")
	if err != nil {
		return err
	}
	cmd := r.command(ctx, "check-attr", "-z", "--stdin", "text", "eol")
	cmd.Stdin = strings.NewReader(strings.Join(paths, "\x00") + "\x00")
	answers, _, err := r.output(ctx, cmd)
	for fields := range slices.Chunk(records(answers), 6) { // PATH text VALUE PATH eol VALUE
		path, text, eol := fields[0], fields[2], fields[5]
		asked := text != "unspecified" || eol == "crlf" || eol == "lf" || autocrlf != "" && autocrlf != "false"
		if asked && text != "unset" {
			candidates[path].Blob += crlfSuffix
		}
	}
	return err
}

func firstLineEndsInCRLF(path string) bool {
	// Opening a FIFO would block.
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	line, _ := bufio.NewReaderSize(file, 16<<10).ReadSlice('\n')
	return bytes.HasSuffix(line, []byte("\r\n"))
}

// withCRLF leaves alone what git would: a binary, and text that was committed with CRLF.
func withCRLF(content []byte) []byte {
	if bytes.Contains(content, []byte("\r\n")) || bytes.IndexByte(content, 0) >= 0 {
		return content
	}
	return bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))
}
