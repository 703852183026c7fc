package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/pelletier/go-toml/v2"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/text"
)

const maxTOMLBytes = 1 << 20

// LoadTOML reads a file that a person wrote into value, unless its version is
// above newest. A missing file matches fs.ErrNotExist.
func LoadTOML(path string, newest int, value any) error {
	invalid := func(err error) error {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			err = fmt.Errorf("line %d: %w", line, err)
		}
		return fault.New("config.invalid", fmt.Sprintf("cannot read %s: %v", path, err), "correct the file, which is TOML, or remove it")
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxTOMLBytes) {
		return invalid(errors.New("it is not a regular file of at most 1 MiB"))
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return invalid(err)
	}
	data, err := text.Decode(raw)
	if err != nil {
		return invalid(err)
	}
	var header struct{ Version int }
	if err := toml.Unmarshal(data, &header); err != nil {
		return invalid(err)
	}
	if header.Version > newest {
		return Newer(path, header.Version, newest)
	}
	if err := toml.Unmarshal(data, value); err != nil {
		return invalid(err)
	}
	return nil
}
