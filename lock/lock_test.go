package lock

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOneHolderEvenWithinAProcess(t *testing.T) {
	profile := NewProfile(t.TempDir(), "")
	first, _, err := profile.TryAcquire(t.Context(), Owner{RunID: "first"})
	require.NoError(t, err)
	second, holder, err := profile.TryAcquire(t.Context(), Owner{RunID: "second"})
	require.NoError(t, err)
	assert.Nil(t, second)
	assert.Equal(t, "first", holder.RunID)

	first.Release()
	assert.FileExists(t, profile.lockPath(), "removing the file would let two holders lock two files")
	second, _, err = profile.TryAcquire(t.Context(), Owner{RunID: "second"})
	require.NoError(t, err)
	first.Release()
	named, err := profile.Holder()
	require.NoError(t, err)
	assert.Equal(t, "second", named.RunID)
	second.Release()
}
