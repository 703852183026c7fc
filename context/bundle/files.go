package bundle

import (
	"bufio"
	"errors"
	"io"
	"os"

	"chatgpt-pro/internal/store"
)

const bufferBytes = 256 << 10

// writeFile streams a new owner-only file, which takes its name only once it is complete.
func writeFile(path string, fill func(io.Writer) error) error {
	partial := path + ".partial"
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(file, bufferBytes)
	if err := errors.Join(fill(w), w.Flush(), file.Close()); err != nil {
		return err
	}
	return store.Rename(partial, path)
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}
