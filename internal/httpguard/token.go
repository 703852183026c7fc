package httpguard

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"

	"chatgpt-pro/internal/store"
)

// SavedToken returns the token kept at path, making it once, so that a client's set-up outlasts a restart.
func SavedToken(ctx context.Context, path string) (string, error) {
	var saved struct {
		SchemaVersion int    `json:"schemaVersion"`
		Token         string `json:"token"`
	}
	err := store.Locked(ctx, path, func() error {
		if err := store.LoadJSON(path, 1, &saved); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		saved.SchemaVersion, saved.Token = 1, rand.Text()
		return store.SaveJSON(path, saved)
	})
	return saved.Token, err
}
