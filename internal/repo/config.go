package repo

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

const (
	configAttempts   = 20
	configRetryDelay = 50 * time.Millisecond
)

// Config returns the repository's own value of a key such as "remote.origin.url",
// or "". Global settings and included files do not count.
func (r *Repo) Config(ctx context.Context, key string) (string, error) {
	if !r.InGit() {
		return "", nil
	}
	settings := config.New()
	raw, err := os.ReadFile(filepath.Join(r.CommonDir, "config"))
	if err != nil || config.NewDecoder(bytes.NewReader(raw)).Decode(settings) != nil {
		return r.lookUp(ctx, "config", "--local", "--get", key)
	}
	section, rest, _ := strings.Cut(key, ".")
	if dot := strings.LastIndex(rest, "."); dot >= 0 {
		return settings.Section(section).Subsection(rest[:dot]).Option(rest[dot+1:]), nil
	}
	return settings.Section(section).Option(rest), nil
}

// SetConfig sets a key for the repository and all its worktrees. git does the
// writing, because go-git's rewrite drops comments and ignores config.lock.
func (r *Repo) SetConfig(ctx context.Context, key, value string) error {
	// Unlike git config, this says why a repository is refused, such as for its owner.
	if _, err := r.line(ctx, "rev-parse", "--git-dir"); err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		_, err := r.line(ctx, "config", "--local", "--replace-all", "--", key, value)
		if err == nil || attempt == configAttempts || !strings.Contains(err.Error(), "File exists") {
			return err
		}
		time.Sleep(configRetryDelay) // another git holds config.lock
	}
}
