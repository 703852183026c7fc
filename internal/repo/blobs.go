package repo

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"chatgpt-pro/internal/lazy"
)

var (
	objectIDPattern = lazy.Regexp(`^[0-9a-f]{40,64}$`)
	batchHeader     = lazy.Regexp(`^\S+ (\w+) (\d+)\n$`)
)

// Blobs returns the contents that the ids from Changes name. One that is over
// maxBytes, or that the repository does not hold, is absent.
func (r *Repo) Blobs(ctx context.Context, ids []string, maxBytes int64) (map[string][]byte, error) {
	var asked []string
	var request strings.Builder
	for _, id := range ids {
		if object := strings.TrimSuffix(id, crlfSuffix); objectIDPattern().MatchString(object) {
			asked = append(asked, id)
			request.WriteString(object + "\n")
		}
	}
	if len(asked) == 0 {
		return map[string][]byte{}, nil
	}
	var diagnostics strings.Builder
	cmd := r.command(ctx, "cat-file", "--batch", "--buffer")
	cmd.Stdin, cmd.Stderr = strings.NewReader(request.String()), &diagnostics
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, r.failure(err, "")
	}
	blobs, err := readBatch(bufio.NewReader(out), asked, maxBytes)
	err = errors.Join(err, cmd.Wait())
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, r.failure(err, strings.TrimSpace(diagnostics.String()))
	}
	return blobs, nil
}

// readBatch reads, for each id, "ID missing\n" or "ID TYPE SIZE\nCONTENT\n".
func readBatch(out *bufio.Reader, ids []string, maxBytes int64) (map[string][]byte, error) {
	blobs := map[string][]byte{}
	for _, id := range ids {
		line, err := out.ReadString('\n')
		if err != nil {
			return nil, err
		}
		header := batchHeader().FindStringSubmatch(line)
		if header == nil {
			continue
		}
		size, _ := strconv.ParseInt(header[2], 10, 64)
		if header[1] != "blob" || size > maxBytes {
			if _, err := io.CopyN(io.Discard, out, size+1); err != nil {
				return nil, err
			}
			continue
		}
		content := make([]byte, size+1)
		if _, err := io.ReadFull(out, content); err != nil {
			return nil, err
		}
		blobs[id] = content[:size]
		if strings.HasSuffix(id, crlfSuffix) {
			blobs[id] = withCRLF(blobs[id])
		}
	}
	return blobs, nil
}
