package consult

import (
	"context"
	"maps"
	"path/filepath"

	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
)

const skeletonFile = "skeleton.html"

func wantsSkeleton(failure *fault.Error) bool {
	return failure.Details["landmark"] != nil && failure.Details["skeleton"] == nil
}

func pointToSkeleton(failure *fault.Error, path string) {
	failure.Details = maps.Clone(failure.Details)
	failure.With("skeleton", path).Next += "; the page's structure, without its text, is in " + path
}

// keepSkeleton saves the page's structure in the folder of a run that missed a landmark.
func (d *driver) keepSkeleton(ctx context.Context) {
	failure := &fault.Error{Next: d.run.NextAction, Details: d.run.Details}
	if d.page == nil || !wantsSkeleton(failure) {
		return
	}
	skeleton, err := d.page.Skeleton(ctx)
	if err != nil || skeleton == "" || d.run.Keep("skeleton", skeletonFile, []byte(skeleton)) != nil {
		d.run.Warn("the page's skeleton could not be saved")
		return
	}
	pointToSkeleton(failure, filepath.Join(d.run.RunDir, skeletonFile))
	d.run.NextAction, d.run.Details = failure.Next, failure.Details
}

// keepVisitSkeleton is keepSkeleton for a command that has no run.
func (s *Service) keepVisitSkeleton(ctx context.Context, page *chatgpt.Page, outcome error) {
	if outcome == nil || !wantsSkeleton(fault.From(outcome)) {
		return
	}
	if skeleton, err := page.Skeleton(ctx); err == nil {
		s.saveSkeleton(fault.From(outcome), skeleton)
	}
}

func (s *Service) saveSkeleton(failure *fault.Error, skeleton string) {
	path := filepath.Join(s.Settings.Home, skeletonFile)
	if skeleton == "" || store.Save(path, []byte(skeleton)) != nil {
		s.say("warning: the page's skeleton could not be saved")
		return
	}
	pointToSkeleton(failure, path)
}
