package runs

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARoomIsListedAgainWithoutReadingOtherRooms(t *testing.T) {
	s, root := NewStore(t.TempDir()), t.TempDir()
	finish := func(alias string) string {
		receipt := Receipt{State: Answered, Project: Project{ID: "p", Root: root}, Room: Room{Alias: alias}, Details: map[string]any{"alias": "main"}}
		claim, err := s.Create(&Run{Receipt: receipt}, "q")
		require.NoError(t, err)
		defer claim.Release()
		require.NoError(t, claim.Publish())
		return claim.RunID
	}
	listed := func(alias string) (ids []string) {
		found, err := s.List(Filter{ProjectID: "p", Alias: alias})
		require.NoError(t, err)
		for _, run := range found {
			ids = append(ids, run.RunID)
		}
		return ids
	}
	first, other := finish("main"), finish("other")
	assert.Equal(t, []string{first}, listed("main"))
	assert.Equal(t, []string{other}, listed("other"))

	require.NoError(t, os.WriteFile(s.donePath(other), []byte("{"), 0o600))
	second := finish("main")
	assert.Equal(t, []string{second, first}, listed("main"))
	found, damaged, err := s.Survey(Filter{})
	require.NoError(t, err)
	assert.Len(t, found, 2)
	assert.Len(t, damaged, 1)
}
