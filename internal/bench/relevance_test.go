package bench

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"chatgpt-pro/context/bundle"
	"chatgpt-pro/context/tokens"
	"chatgpt-pro/internal/testbed"
)

const (
	relevanceBudget  = 100_000
	relevanceCommits = 30
)

// recall counts the files that commits modified, and how many of them each way of choosing included.
type recall struct{ commits, modified, ranked, unprompted, inPathOrder int }

// BenchmarkRelevance asks each recent commit's subject of its parent's tree.
func BenchmarkRelevance(b *testing.B) {
	source, err := filepath.Abs(cmp.Or(os.Getenv("CHATGPT_PRO_EVAL_REPO"), "../.."))
	require.NoError(b, err)
	rig := testbed.Offline(b).In(b.TempDir())
	rig.Git("clone", "-q", source, ".")
	head := rig.Git("rev-parse", "--short", "HEAD")
	history := rig.Git("log", "--min-parents=1", "--max-parents=1", "--max-count=300", "--format=%H %s")

	var total recall
	for line := range strings.Lines(history) {
		commit, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		if total.ask(b, rig, commit, subject); total.commits == relevanceCommits {
			break
		}
	}
	if total.commits == 0 {
		b.Skip("no commit modifies a tree that exceeds the budget; name another repository in CHATGPT_PRO_EVAL_REPO")
	}
	for b.Loop() { // the result is not a time, so once is enough; looping keeps the function from being run again
	}
	percent := func(count int) float64 { return 100 * float64(count) / float64(total.modified) }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(percent(total.ranked), "ranked-%")
	b.ReportMetric(percent(total.unprompted), "no-prompt-%")
	b.ReportMetric(percent(total.inPathOrder), "path-order-%")
	b.Logf("up to %s: %+v", head, total)
}

// ask passes over a commit that modifies no file, and one whose parent fits whole.
func (r *recall) ask(b *testing.B, rig *testbed.Rig, commit, subject string) {
	listing := rig.Git("diff", "--name-only", "-z", "--diff-filter=M", commit+"^", commit)
	modified := strings.FieldsFunc(listing, func(c rune) bool { return c == 0 })
	if len(modified) == 0 {
		return
	}
	rig.Git("checkout", "-q", "--detach", commit+"^")
	ranked := budgeted(b, rig, subject)
	candidates := append(pathsWhere(ranked, overBudget), pathsWhere(ranked, included)...)
	if len(pathsWhere(ranked, overBudget)) == 0 {
		return
	}
	among := func(chosen []string) (count int) {
		for _, path := range modified {
			if slices.Contains(chosen, path) {
				count++
			}
		}
		return count
	}
	r.commits++
	r.modified += len(modified)
	r.ranked += among(pathsWhere(ranked, included))
	r.unprompted += among(pathsWhere(budgeted(b, rig, ""), included))
	r.inPathOrder += among(fillInPathOrder(rig, candidates))
}

func budgeted(b *testing.B, rig *testbed.Rig, prompt string) bundle.Manifest {
	built, err := bundle.Build(b.Context(), bundle.Options{
		Dir: rig.Repo, NoZip: true, CacheDir: filepath.Join(rig.Home, "cache"),
		Prompt: prompt, Selection: bundle.Selection{Budget: relevanceBudget},
	})
	require.NoError(b, err)
	require.NoError(b, os.RemoveAll(built.Dir))
	return built.Manifest
}

func included(place bundle.Placement) bool   { return place.Included }
func overBudget(place bundle.Placement) bool { return place.Reason == "budget" }

func pathsWhere(manifest bundle.Manifest, holds func(bundle.Placement) bool) (paths []string) {
	for _, file := range manifest.Files {
		if holds(file.Context) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// fillInPathOrder takes each file that still fits, and pays nothing for headings or the tree.
func fillInPathOrder(rig *testbed.Rig, candidates []string) (chosen []string) {
	left := relevanceBudget
	for _, path := range slices.Sorted(slices.Values(candidates)) {
		if cost := tokens.Count([]byte(rig.Read(rig.Repo, path))); cost <= left {
			chosen, left = append(chosen, path), left-cost
		}
	}
	return chosen
}
