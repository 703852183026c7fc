package change

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strings"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/files"
)

// tempName is secret-like, so that no tool sees a half-written file.
const tempName = ".env.chatgpt-pro-write"

var errUnlike = errors.New("a copy would differ from the file in more than its bytes")

func tempBeside(name string) string { return path.Join(path.Dir(name), tempName) }

// replace gives a file its new bytes. A copy that takes its place is all or nothing, so that comes first.
func (s *writer) replace(file step) error {
	if err := s.Root.MkdirAll(path.Dir(file.Path), 0o777); err != nil {
		return err
	}
	if file.Before.Exists && startsInPlace(runtime.GOOS, file.Before.Mode) {
		return s.overwrite(file.Path, file.After.Data)
	}
	err := s.replaceByCopy(file)
	if file.Before.Exists && (errors.Is(err, errUnlike) || errors.Is(err, fs.ErrPermission)) {
		return s.overwrite(file.Path, file.After.Data)
	}
	return err
}

// startsInPlace is true on the systems where we cannot read a file's access list, and so cannot tell that a copy would lose it.
// On Windows a scanner may also keep us from removing a copy that we tried.
func startsInPlace(system string, mode fs.FileMode) bool {
	const ownerWrites = 0o200
	// On macOS only a copy can change a read-only file.
	return system == "windows" || system == "darwin" && mode&ownerWrites != 0
}

func (s *writer) replaceByCopy(file step) error {
	temp := tempBeside(file.Path)
	copied, err := s.Root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, file.After.creationMode())
	if err != nil {
		return err
	}
	_, err = copied.Write(file.After.Data)
	if err == nil {
		err = s.makeAlike(copied, file)
	}
	if err = errors.Join(err, copied.Sync(), copied.Close()); err == nil {
		err = s.Root.Rename(temp, file.Path)
	}
	if err != nil {
		_ = s.Root.Remove(temp)
	}
	return err
}

// makeAlike gives a copy all that its original has besides bytes.
func (s *writer) makeAlike(copied *os.File, file step) error {
	mode := file.After.Mode
	if original, err := s.Root.Open(cmp.Or(file.movedFrom, file.Path)); err == nil {
		defer func() { _ = original.Close() }()
		info, err := original.Stat()
		if err != nil {
			return err
		}
		mode = info.Mode()
		// A file that is moved has no place to be written in, and keeps what it can.
		if kept := copyAttributes(copied, original); file.Before.Exists && (!kept || countNames(original) > 1) {
			return errUnlike
		}
	}
	if mode == 0 {
		return nil
	}
	// Last, since a new owner clears the set-id bits.
	return copied.Chmod(mode)
}

// creationMode leaves a new file's mode to the umask.
func (f fileState) creationMode() fs.FileMode {
	if f.Mode == 0 {
		return 0o666
	}
	return 0o600
}

func (s *writer) overwrite(name string, data []byte) error {
	file, err := s.Root.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = file.Truncate(int64(len(data)))
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// isHalfWritten reports whether overwrite was interrupted in the step that this one takes back:
// the file then begins with the new bytes, and goes on with the old.
func (s *writer) isHalfWritten(back step) bool {
	now, err := s.read(back.Path)
	if err != nil || !now.Exists || !back.Before.Exists || !back.After.Exists || now.same(back.After) {
		return false
	}
	newer, older := back.Before.Data, back.After.Data
	written := 0
	for written < min(len(now.Data), len(newer)) && now.Data[written] == newer[written] {
		written++
	}
	return bytes.Equal(now.Data[written:], older[min(written, len(older)):]) && len(now.Data) >= len(older)
}

// checkOtherNames refuses to change a hard-linked file unless the client could have changed it under each of its names.
func (s *writer) checkOtherNames(ctx context.Context, file step) error {
	if !file.Before.Exists || !file.After.Exists {
		return nil
	}
	opened, err := s.Root.Open(file.Path)
	if err != nil {
		return conflict(file.Path, "cannot be opened")
	}
	defer func() { _ = opened.Close() }()
	others := countNames(opened) - 1
	info, err := opened.Stat()
	if others < 1 || err != nil {
		return err
	}
	listed, err := s.Repo.Files(ctx)
	if err != nil {
		return err
	}
	for _, candidate := range listed {
		name, inside := strings.CutPrefix(candidate.Path, s.Prefix)
		if !inside || name == file.Path || isIgnoreFile(name) || files.IsRuleFile(path.Base(name)) {
			continue
		}
		if other, err := s.Root.Lstat(name); err == nil && os.SameFile(info, other) {
			if _, err := s.Resolve(ctx, name); err == nil {
				others--
			}
		}
	}
	if others > 0 {
		return fault.New("workspace.hard_linked", fmt.Sprintf("%q is hard-linked to a file that is out of reach, which would change too", file.Path),
			"nothing was changed; the user changes it by hand, or replaces it with a copy of its own")
	}
	return nil
}
