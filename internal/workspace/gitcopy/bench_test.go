//go:build unix

package gitcopy

import (
	"cmp"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/files"
	"chatgpt-pro/internal/repo"
)

// BenchmarkHistoryCopy withholds the doc folders of the repository in HISTORY_REPO, or else of this one.
func BenchmarkHistoryCopy(b *testing.B) {
	r, err := repo.Open(cmp.Or(os.Getenv("HISTORY_REPO"), "."))
	require.NoError(b, err)
	if !r.InGit() {
		b.Skip("this is no git repository")
	}
	policy, err := files.NewPolicy(r, []string{"doc", "docs"})
	require.NoError(b, err)
	var first, later, clone time.Duration
	for b.Loop() {
		cache := b.TempDir()
		for _, spent := range []*time.Duration{&first, &later} {
			start := time.Now()
			objects, err := Source{r, policy}.Copy(b.Context(), cache)
			*spent += time.Since(start)
			require.NoError(b, err)
			require.NotEmpty(b, objects)
		}
		start := time.Now()
		require.NoError(b, exec.Command("git", "clone", "-q", "--mirror", "--no-local", r.Root, b.TempDir()).Run())
		clone += time.Since(start)
	}
	b.ReportMetric(first.Seconds()/float64(b.N), "s-first")
	b.ReportMetric(later.Seconds()/float64(b.N), "s-later")
	b.ReportMetric(float64(first)/float64(clone), "x-clone")
}
