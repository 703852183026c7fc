//go:build !windows

package supervise

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEndingAJudgeEndsWhatItsLauncherStarted(t *testing.T) {
	launcher := program{"/bin/sh", t.TempDir()}
	pipe := filepath.Join(launcher.dir, "held")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := launcher.run(ctx, "", "-c", `(trap '' INT; exec sleep 300 >held 2>&1) & wait`)
		ended <- err
	}()
	// The pipe opens when the child has it, and ends when the child is gone.
	held, err := os.Open(pipe)
	require.NoError(t, err)
	defer func() { _ = held.Close() }()
	cancel()
	require.Error(t, <-ended)
	giveUp := time.AfterFunc(time.Minute, func() { _ = held.Close() })
	defer giveUp.Stop()
	_, err = io.ReadAll(held)
	assert.NoError(t, err)
}
