package store

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyABusyFileIsTriedAgain(t *testing.T) {
	inUse := errors.New("in use")
	outcomes := []error{inUse, inUse, fs.ErrNotExist, nil}
	err := patiently(func(err error) bool { return errors.Is(err, inUse) }, func() (err error) {
		err, outcomes = outcomes[0], outcomes[1:]
		return err
	})
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.Len(t, outcomes, 1)
}

func TestWithin(t *testing.T) {
	for path, want := range map[string]bool{"/a/b": true, "/a/b/c": true, "/a/b/..c": true, "/a/bc": false, "/a": false, "/a/b/../c": false, "c": false, "": false} {
		assert.Equal(t, want, Within("/a/b", path), path)
	}
}
