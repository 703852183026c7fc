package consult

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"chatgpt-pro/internal/lazy"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/runs"
)

// Pruned is what a prune removed, or would remove.
type Pruned struct {
	DryRun  bool         `json:"dryRun"`
	Runs    []runs.Brief `json:"runs"`
	Bundles []string     `json:"bundles"`
	// Skipped says what could not be read or removed, and why.
	Skipped []string `json:"skipped"`
}

var bundleStamp = lazy.Regexp(`^\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z`)

// Prune removes the finished runs and the context bundles that are older than age, of this repository or of all.
func (s *Service) Prune(age time.Duration, all, dryRun bool) (Pruned, error) {
	pruned, before := Pruned{DryRun: dryRun, Runs: []runs.Brief{}, Bundles: []string{}}, time.Now().Add(-age)
	covered, err := s.scope(all)
	if err != nil {
		return pruned, err
	}
	open, err := s.Runs.OpenRuns()
	if err != nil {
		return pruned, err
	}
	var skipped []error
	if covered.hasRuns() {
		if pruned.Runs, skipped, err = s.Runs.Prune(runs.Filter{ProjectID: covered.projectID}, before, dryRun); err != nil {
			return pruned, err
		}
	}
	for _, root := range covered.roots {
		for _, dir := range oldBundles(root, before, open) {
			if !dryRun {
				if err := store.Remove(dir); err != nil {
					skipped = append(skipped, err)
					continue
				}
			}
			pruned.Bundles = append(pruned.Bundles, dir)
		}
	}
	pruned.Skipped = messagesOf(skipped)
	return pruned, nil
}

// oldBundles lists a repository's bundles from before a moment, but for those that an open run carries.
func oldBundles(root string, before time.Time, open []*runs.Run) (old []string) {
	parent, ok := store.Existing(root, ".devspace", "context-bundles")
	if !ok {
		return nil
	}
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		dir, stamp := filepath.Join(parent, entry.Name()), bundleStamp().FindString(entry.Name())
		carried := slices.ContainsFunc(open, func(run *runs.Run) bool {
			return slices.ContainsFunc(run.Upload.Files, func(file runs.File) bool { return filepath.Dir(file.Source) == dir })
		})
		if entry.IsDir() && stamp != "" && stamp < store.Stamp(before) && !carried {
			old = append(old, dir)
		}
	}
	return old
}
