package gitcopy

import (
	"context"
	"maps"
	"slices"

	"chatgpt-pro/internal/files"
	"chatgpt-pro/internal/repo"
)

const surveyVersion = 1

// In a repository of more than maxObjects, only the files of the newest recentCommits are judged and copied. Tests lower both.
var (
	maxObjects    = 3_000_000
	recentCommits = 1000
)

// survey is what is known of a repository's objects, as far as Tips.
type survey struct {
	SchemaVersion int      `json:"schemaVersion"`
	Tips          []string `json:"tips"`
	Fetched       string   `json:"fetched"`
	RecentOnly    bool     `json:"recentOnly"`
	// Private has every name that was seen, so that a change of policy is noticed.
	Private map[string]bool `json:"private"`
	// Named are the blobs that have had a private name, and Withheld those of them that no visible file of HEAD has. Both are sorted.
	Named    []string `json:"named"`
	Withheld []string `json:"withheld"`
	// Copied says that a copy was wanted, and PackFiles how many files it has, since a cleaner of caches may take some.
	Copied    bool `json:"copied"`
	PackFiles int  `json:"packFiles"`
}

// continues reports whether all that was decided in an earlier survey still holds.
func (s survey) continues(last survey) bool {
	for name, private := range last.Private {
		if s.Private[name] != private {
			return false
		}
	}
	return last.SchemaVersion == s.SchemaVersion && last.Fetched == s.Fetched && last.RecentOnly == s.RecentOnly && slices.Equal(last.Withheld, s.Withheld)
}

// survey adds to an earlier one, and also returns the objects that it went through.
func (s Source) survey(ctx context.Context, last survey) (now survey, objects []repo.Object, err error) {
	// These come before the listing, so that a commit made meanwhile is listed twice and not missed.
	now = survey{SchemaVersion: surveyVersion, Fetched: s.Repo.Fetched()}
	if now.Tips, err = s.Repo.Tips(ctx); err != nil {
		return now, nil, err
	}
	var listed repo.Listing
	if listed, now.RecentOnly, err = s.list(ctx, last.Tips); err != nil {
		return now, nil, err
	}
	staged, err := s.Repo.StagedFiles(ctx)
	if err != nil {
		return now, nil, err
	}
	committed, err := s.Repo.CommittedFiles(ctx)
	if err != nil {
		return now, nil, err
	}
	if now.Private, err = s.judge(ctx, last.Private, listed.Objects, listed.Files, staged, committed); err != nil {
		return now, nil, err
	}
	// Trees stay, since git status needs them.
	blobs, err := s.Repo.OnlyBlobs(ctx, now.privateAmong(listed.Objects))
	now.Named = withIDs(last.Named, slices.Concat(blobs, now.privateAmong(listed.Files), now.privateAmong(staged)))
	now.Withheld = now.notVisible(committed)
	return now, listed.Objects, err
}

func (s Source) list(ctx context.Context, known []string) (listed repo.Listing, recentOnly bool, err error) {
	count, err := s.Repo.CountObjects(ctx)
	if err != nil {
		return listed, false, err
	}
	if count > maxObjects {
		listed, err = s.Repo.RecentObjects(ctx, known, recentCommits)
		return listed, true, err
	}
	listed, err = s.Repo.Objects(ctx, known)
	return listed, false, err
}

// judge says of each name, earlier or new, whether it is private today.
func (s Source) judge(ctx context.Context, earlier map[string]bool, lists ...[]repo.Object) (map[string]bool, error) {
	verdicts := map[string]bool{}
	maps.Copy(verdicts, earlier)
	for _, objects := range lists {
		for _, object := range objects {
			verdicts[object.Name] = false
		}
	}
	delete(verdicts, "")
	private, err := s.Policy.Private(ctx, slices.Collect(maps.Keys(verdicts)))
	for name := range verdicts {
		verdicts[name] = private[name] || files.Hidden(name)
	}
	return verdicts, err
}

func (s survey) privateAmong(objects []repo.Object) (private []repo.Object) {
	for _, object := range objects {
		if s.Private[object.Name] && !object.IsEmptyFile() {
			private = append(private, object)
		}
	}
	return private
}

func withIDs(earlier []string, blobs []repo.Object) []string {
	ids := slices.Clone(earlier)
	for _, blob := range blobs {
		ids = append(ids, blob.ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// notVisible spares a blob that a visible file shares with a private one, such as a licence. Its diffs would otherwise be false.
func (s survey) notVisible(committed []repo.Object) []string {
	visible := map[string]bool{}
	for _, blob := range committed {
		if !s.Private[blob.Name] {
			visible[blob.ID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Named), func(id string) bool { return visible[id] })
}
