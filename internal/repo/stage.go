package repo

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"chatgpt-pro/internal/fault"
)

// Stage makes the index match the working tree at exactly these paths, or leaves it as it was.
// It runs no hook or filter, and so refuses a path that needs a filter.
func (r *Repo) Stage(ctx context.Context, paths []string) error {
	if !r.InGit() {
		return fault.New("repo.not_stageable", "the folder is not a git repository", "the files are written already; run git init to stage them")
	}
	drivers, err := r.filterDrivers(ctx)
	if err != nil {
		return err
	}
	list := strings.Join(paths, "\x00") + "\x00"
	if err := r.refuseFiltered(ctx, list, drivers); err != nil {
		return err
	}
	cmd := r.command(ctx, "update-index", "--add", "--remove", "-z", "--stdin")
	cmd.Stdin = strings.NewReader(list)
	// Writing the index also re-reads other recently changed files through their filters.
	cmd.Env = append(cmd.Env, "CHATGPT_PRO_GIT_EMPTY=")
	for _, driver := range drivers {
		for _, key := range []string{"clean", "process", "required"} {
			cmd.Args = slices.Insert(cmd.Args, 1, "--config-env=filter."+driver+"."+key+"=CHATGPT_PRO_GIT_EMPTY")
		}
	}
	_, _, err = r.output(ctx, cmd)
	return err
}

func (r *Repo) filterDrivers(ctx context.Context) (drivers []string, err error) {
	out, err := r.lookUp(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|process)$`)
	for _, key := range records(out) {
		drivers = append(drivers, key[len("filter."):strings.LastIndex(key, ".")])
	}
	return drivers, err
}

func (r *Repo) refuseFiltered(ctx context.Context, list string, drivers []string) error {
	cmd := r.command(ctx, "check-attr", "-z", "--stdin", "filter")
	cmd.Stdin = strings.NewReader(list)
	out, _, err := r.output(ctx, cmd)
	for answer := range slices.Chunk(records(out), 3) {
		if slices.Contains(drivers, answer[len(answer)-1]) {
			return fault.New("repo.not_stageable", fmt.Sprintf("%q goes through a git filter, which is not run here", answer[0]), "the user stages it with git add")
		}
	}
	return err
}
