package server

import (
	"cmp"
	"context"

	"chatgpt-pro/internal/consult"
	"chatgpt-pro/internal/mcptool"
	"chatgpt-pro/runs"
)

const (
	defaultListed = 10
	mostInAList   = 100
)

type runChoice struct {
	RunID string `json:"run_id,omitempty" jsonschema:"The run, as ask_chatgpt or list_runs gave it. Default: the only open one, else the latest."`
	Room  string `json:"room,omitempty" jsonschema:"Without run_id: take this room's run."`
	place
}

func (c runChoice) namesRun() bool { return c.RunID != "" }

type listing struct {
	All   bool `json:"all,omitempty" jsonschema:"Cover every repository, not only this one."`
	Limit int  `json:"limit,omitempty" jsonschema:"Most results. Default 10, at most 100."`
	place
}

func (l listing) limit() int { return min(cmp.Or(l.Limit, defaultListed), mostInAList) }

type listRunsArgs struct {
	Room string `json:"room,omitempty" jsonschema:"Only this room's runs."`
	listing
}

type searchArgs struct {
	Query string `json:"query" jsonschema:"Words that must all appear in the question or its answer."`
	listing
}

type getRunArgs struct {
	runChoice
	paging
}

type cancelArgs struct {
	RunID string `json:"run_id" jsonschema:"The run to give up."`
	place
}

func (cancelArgs) namesRun() bool { return true }

func (t *tools) addRuns() {
	add(t, mcptool.Tool{
		Name: "list_runs", Title: "List past questions", ReadOnly: true,
		Description: "List the questions put to ChatGPT from this repository, newest first, with their run ids and states.",
	}, listRuns)
	add(t, mcptool.Tool{
		Name: "get_run", Title: "Read a past answer", ReadOnly: true,
		Description: "Return a run's saved question and answer at once, a page at a time. For a run that is still open, use wait_for_answer.",
	}, getRun)
	add(t, mcptool.Tool{
		Name: "search_runs", Title: "Search past answers", ReadOnly: true,
		Description: "Search the saved questions, answers and exported conversations. Try it before asking: ChatGPT may have answered already.",
	}, searchRuns)
	add(t, mcptool.Tool{
		Name: "cancel_run", Title: "Give up a question", Destructive: true, Idempotent: true,
		Description: "Give up an open run and free its room. A queued question is never sent; the answer to a sent one is not collected. Slowness alone is no reason to cancel.",
	}, cancelRun)
}

func listRuns(_ context.Context, service *consult.Service, args listRunsArgs) (string, error) {
	briefs, err := service.ListRuns(args.Room, args.All, args.limit())
	if err != nil {
		return "", err
	}
	return fitPage(briefs, func(kept []runs.Brief) any { return map[string]any{"runs": kept, "more": len(kept) < len(briefs)} })
}

// fitPage shortens a list until its JSON is one that no host cuts in the middle.
func fitPage[Item any](items []Item, result func(kept []Item) any) (string, error) {
	for {
		text, err := mcptool.JSON(result(items))
		if err != nil || len(text) <= pageBytes || len(items) <= 1 {
			return text, err
		}
		items = items[:len(items)-1]
	}
}

func getRun(ctx context.Context, service *consult.Service, args getRunArgs) (string, error) {
	id, err := service.Pick(args.RunID, args.Room)
	if err != nil {
		return "", err
	}
	run, err := service.Runs.Load(id)
	if err != nil {
		return "", err
	}
	if !run.State.Final() {
		return describe(ctx, service, run, false, args.Page)
	}
	text, err := describe(ctx, service, run, run.Err() != nil, args.Page)
	return text, cmp.Or(err, run.Err())
}

func searchRuns(_ context.Context, service *consult.Service, args searchArgs) (string, error) {
	found, err := service.Search(args.Query, args.All, args.limit())
	if err != nil {
		return "", err
	}
	return fitPage(found.Hits, func(kept []consult.Hit) any {
		found.More, found.Hits = found.More || len(kept) < len(found.Hits), kept
		return found
	})
}

func cancelRun(ctx context.Context, service *consult.Service, args cancelArgs) (string, error) {
	run, err := service.Cancel(ctx, args.RunID)
	if err != nil {
		return "", err
	}
	var out fields
	out.addRun(run)
	out.add("status", "cancelled")
	return out.String(), nil
}
