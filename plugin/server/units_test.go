package server

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
)

func TestALongListIsShortenedToWholeItems(t *testing.T) {
	text, err := fitPage(slices.Repeat([]string{strings.Repeat("x", 990)}, 100), func(kept []string) any { return kept })
	require.NoError(t, err)
	var kept []string
	require.NoError(t, json.Unmarshal([]byte(text), &kept))
	assert.Len(t, kept, 8)
}

func TestAHostsDirectoryIsAPathOrAFileURL(t *testing.T) {
	for address, want := range map[string]string{
		"/src/app": "/src/app", "file:///src/my%20app": "/src/my app", "file://localhost/src": "/src", "file://server/share/app": "//server/share/app",
	} {
		assert.Equal(t, want, filepath.ToSlash(pathOf(address)))
	}
}

func TestAToolsFailurePassesTheGate(t *testing.T) {
	token := "ghp_" + store.Hash([]byte("a token"))[:36]
	failure := inToolTerms(fault.New("run.not_found", "there is no run "+token, "chatgpt-pro runs list --all"))
	assert.NotContains(t, failure.Error(), token)
	assert.Contains(t, failure.Error(), "there is no run [REDACTED:")
	assert.Equal(t, "list_runs with all", fault.From(failure).Next)
}
