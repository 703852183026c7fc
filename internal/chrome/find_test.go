package chrome

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCandidatesOnEverySystem(t *testing.T) {
	getenv := func(name string) string {
		return map[string]string{"HOME": "/Users/u", "LocalAppData": `C:\Users\u\AppData\Local`}[name]
	}
	assert.Contains(t, candidates("darwin", getenv), "/Users/u/Applications/Brave Browser.app/Contents/MacOS/Brave Browser")
	assert.Equal(t, `C:\Users\u\AppData\Local\Google\Chrome\Application\chrome.exe`, candidates("windows", getenv)[0])
	assert.Subset(t, candidates("linux", getenv), []string{"google-chrome", "chromium", "microsoft-edge", "brave-browser"})
}

func TestOnlyRootDropsTheSandbox(t *testing.T) {
	assert.Equal(t, os.Geteuid() == 0, slices.Contains(Options{}.flags(), "--no-sandbox"))
}

func TestLogsKeepNoQueryString(t *testing.T) {
	assert.Equal(t, "GET https://example.com/a/b and /api/c failed? yes", scrub("GET https://example.com/a/b?sig=1#x and /api/c?t=2 failed? yes"))
}
