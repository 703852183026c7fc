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
	Private  map[string]bool `json:"private"`
	Withheld []string        `json:"withheld"` // sorted ids
	Copied   bool            `json:"copied"`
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
func (s Source) survey(ctx context.Context, last survey) (now survey, listed []repo.Object, err error) {
	// These come before the listing, so that a commit made meanwhile is listed twice and not missed.
	now = survey{SchemaVersion: surveyVersion, Fetched: s.Repo.Fetched()}
	if now.Tips, err = s.Repo.Tips(ctx); err != nil {
		return now, nil, err
	}
	if listed, now.RecentOnly, err = s.list(ctx, last.Tips); err != nil {
		return now, nil, err
	}
	staged, err := s.Repo.StagedFiles(ctx)
	if err != nil {
		return now, nil, err
	}
	if now.Private, err = s.judge(ctx, last.Private, listed, staged); err != nil {
		return now, nil, err
	}
	now.Withheld, err = s.withheld(ctx, last.Withheld, now.Private, listed, staged)
	return now, listed, err
}

func (s Source) list(ctx context.Context, known []string) (listed []repo.Object, recentOnly bool, err error) {
	count, err := s.Repo.CountObjects(ctx)
	if err != nil {
		return nil, false, err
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

// withheld returns the blobs that have a private name, except those that a visible file has too. Trees stay, since git status needs them.
func (s Source) withheld(ctx context.Context, earlier []string, private map[string]bool, listed, staged []repo.Object) ([]string, error) {
	var named []repo.Object
	for _, object := range listed {
		if private[object.Name] {
			named = append(named, object)
		}
	}
	blobs, err := s.Repo.OnlyBlobs(ctx, named)
	if err != nil {
		return nil, err
	}
	ids, visible := slices.Clone(earlier), map[string]bool{}
	for _, blob := range staged {
		if private[blob.Name] {
			blobs = append(blobs, blob)
		} else {
			visible[blob.ID] = true
		}
	}
	for _, blob := range blobs {
		if !blob.IsEmptyFile() {
			ids = append(ids, blob.ID)
		}
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return visible[id] }), nil
}
