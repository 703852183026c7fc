package repo

import (
	"path/filepath"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/lazy"
	"chatgpt-pro/internal/store"
)

var missingObject = lazy.Regexp(`promisor|lazy fetch|unable to read|bad (tree )?object|missing object`)

// partialPacks names the packs that a partial clone has fetched.
func (r *Repo) partialPacks() []string {
	packs, _ := store.Names(filepath.Join(r.CommonDir, "objects", "pack"), ".promisor") // a folder that cannot be read shows none
	return packs
}

func (r *Repo) isPartial() bool { return len(r.partialPacks()) > 0 }

// explainMissing turns git's failure to read what a partial clone has yet to fetch into the command that fetches it.
func (r *Repo) explainMissing(err error, comparison string) error {
	if !fault.Is(err, "repo.git_failed") || !missingObject().MatchString(fault.From(err).Msg) || !r.isPartial() {
		return err
	}
	return notFetched(comparison)
}

func notFetched(comparison string) error {
	return fault.New("repo.not_fetched", "this partial clone lacks contents that the diff needs, and nothing is fetched here",
		"to have git fetch them, run: git diff --stat "+comparison)
}
