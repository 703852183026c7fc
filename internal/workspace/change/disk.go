package change

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
)

const (
	maxFileBytes = 4 << 20
	// tempName is secret-like, so that no tool sees a half-written file.
	tempName = ".env.chatgpt-pro-write"
)

// state is a file's real bytes, or its absence. A file that is yet to be created has no Mode.
type state struct {
	Exists bool        `json:"exists"`
	Mode   fs.FileMode `json:"mode,omitempty"`
	Data   []byte      `json:"data,omitempty"`
}

func (f state) same(other state) bool {
	return f.Exists == other.Exists && bytes.Equal(f.Data, other.Data)
}

func (f state) holding(text string) state { return state{true, f.Mode, []byte(text)} }

func conflict(name, why string) error {
	return fault.New("workspace.conflict", fmt.Sprintf("%q %s", name, why), "nothing was changed; look at the file as it is now, and make a new change")
}

func tooLarge(what string, limit int) error {
	return fault.New("workspace.change_too_large", fmt.Sprintf("%s is over %d MiB", what, limit>>20), "change fewer or smaller files")
}

// read takes a resolved path, on which a link can only have appeared since.
func (s *writer) read(name string) (state, error) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := s.Root.Lstat(dir); err == nil && !info.IsDir() {
			return state{}, conflict(dir, "is not a folder")
		}
	}
	info, err := s.Root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return state{}, nil
	case err != nil:
		return state{}, unreadable(name, err)
	case !info.Mode().IsRegular():
		return state{}, conflict(name, "is not a regular file")
	case info.Size() > maxFileBytes:
		return state{}, tooLarge(fmt.Sprintf("%q", name), maxFileBytes)
	}
	data, err := s.Root.ReadFile(name)
	if err != nil {
		return state{}, unreadable(name, err)
	}
	return state{true, info.Mode(), data}, nil
}

func unreadable(name string, err error) error {
	return fault.Wrap(err, "store.unreadable", fmt.Sprintf("cannot read %q", name), "check the file's permissions")
}

func (s *writer) expect(name string, want state, otherwise string) error {
	now, err := s.read(name)
	if err == nil && !now.same(want) {
		return conflict(name, otherwise)
	}
	return err
}

func (s *writer) expectApplied(steps []step) error {
	for _, file := range steps {
		if err := s.expect(file.Path, file.After, "has changed since the change was applied"); err != nil {
			return err
		}
	}
	return nil
}

func (s *writer) missingDirs(name string) (dirs []string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if _, err := s.Root.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// take carries out one step.
func (s *writer) take(file step) (err error) {
	if file.After.Exists {
		err = s.replace(file.Path, file.After)
	} else if err = s.Root.Remove(file.Path); err == nil {
		s.prune(file.NewDirs)
	}
	if err != nil {
		return store.WriteFailed(file.Path, err)
	}
	return nil
}

// prune removes those of the folders that are empty.
func (s *writer) prune(dirs []string) {
	for _, dir := range dirs {
		if info, err := s.Root.Lstat(dir); err == nil && info.IsDir() {
			_ = s.Root.Remove(dir)
		}
	}
}

func tempBeside(name string) string { return path.Join(path.Dir(name), tempName) }

func (s *writer) replace(name string, next state) error {
	if info, err := s.Root.Lstat(name); err == nil {
		next.Mode = info.Mode()
	}
	if err := s.Root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	temp := tempBeside(name)
	file, err := s.Root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, next.creationMode())
	if err != nil {
		return err
	}
	_, err = file.Write(next.Data)
	if err == nil && next.Mode != 0 {
		err = file.Chmod(next.Mode)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = s.Root.Rename(temp, name)
	}
	if err != nil {
		_ = s.Root.Remove(temp)
	}
	return err
}

// creationMode leaves a new file's mode to the umask.
func (f state) creationMode() fs.FileMode {
	if f.Mode == 0 {
		return 0o666
	}
	return 0o600
}
