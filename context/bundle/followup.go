package bundle

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/diff"
	"chatgpt-pro/internal/repo"
)

// Given keeps its notes under names that no bundled file can have.
const (
	ledgerKey  = ".devspace/left-out"
	diffPrefix = ".devspace/diff/"
)

// ledger tells a file that was left out before from one that is new.
type ledger struct {
	Include  []string `json:"include,omitempty"`
	Diff     string   `json:"diff,omitempty"`
	Budget   int      `json:"budget"`
	Total    int64    `json:"total"`
	PerFile  int64    `json:"perFile"`
	Encoding string   `json:"encoding,omitempty"`
	// Sizes stand in for hashes, from which an unscanned file's secret could be guessed.
	Sizes map[string]int64 `json:"sizes"`
	// Traces are of the values that were redacted, by path.
	Traces map[string][]secrets.Trace `json:"traces,omitempty"`
}

func readLedger(given map[string]string) (l ledger) {
	if json.Unmarshal([]byte(given[ledgerKey]), &l) != nil {
		return ledger{}
	}
	return l
}

func (j *job) followUp() bool { return j.Given != nil }

// key is the entry's name in Given.
func (e *entry) key() string {
	if e.change != nil {
		return diffPrefix + e.Path
	}
	return e.Path
}

func (j *job) leftOutBefore(e *entry) bool {
	size, listed := j.earlier.Sizes[e.key()]
	return listed && size == e.Bytes
}

// holdBack keeps what did not fit before from trickling in, unless this call asks for more.
func (j *job) holdBack() {
	was := j.earlier
	if len(j.Include) > 0 && !slices.Equal(j.Include, was.Include) ||
		was.Budget > 0 && (j.Budget == 0 || j.Budget > was.Budget) || j.MaxTotalBytes > was.Total {
		return
	}
	for _, e := range slices.Concat(j.files, j.diffs) {
		asked := e.tier == named || e.pointedAt || e.tier == reviewed && j.revision() != was.Diff ||
			e.change == nil && e.Bytes > was.PerFile || e.recoded && j.Encoding != was.Encoding
		if e.in() && !asked && j.leftOutBefore(e) {
			e.Context.Reason = passedOver
		}
	}
}

// shorten cuts a loaded file down to what the conversation lacks.
func (j *job) shorten(e *entry) {
	given, known := j.Given[e.Path]
	switch {
	case !known:
		e.Change = added
		return
	case given == string(e.body) && e.tier != named:
		e.Context.Reason = alreadyGiven
		return
	case given == string(e.body):
		return
	}
	if e.Change = modified; e.tier == named {
		return
	}
	// The given text may hold a value that is only now known to be a secret.
	before, _ := j.gateFor(e).Redact(e.Path, []byte(given))
	if changes := diff.Unified(e.Path, e.Path, before, e.body); len(changes) > 0 && len(changes) < len(e.body) && string(before) == given {
		if e.setDiff("Changed", changes); !secrets.HasMarker(changes) {
			e.findingsInBody = nil
		}
	}
}

// findDeleted notes what the conversation knows of and the disk no longer has.
func (j *job) findDeleted() {
	if !j.followUp() {
		return
	}
	present := map[string]bool{}
	for _, e := range j.files {
		present[e.Path] = e.Context.Reason != deleted
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(j.Given)), slices.Collect(maps.Keys(j.earlier.Sizes))) {
		if present[name] || !j.filter.wants(name) {
			continue
		}
		if _, reason := j.inspect(repo.File{Path: name}); reason == deleted {
			j.gone = append(j.gone, name)
		}
	}
	slices.Sort(j.gone)
	j.gone = slices.Compact(j.gone)
}

// missed marks and returns the files of a follow-up that are news and yet left out.
func (j *job) missed() (entries []*entry) {
	for _, e := range j.files {
		if !e.withheld() || j.leftOutBefore(e) {
			continue
		}
		_, given := j.Given[e.Path]
		if _, seen := j.earlier.Sizes[e.Path]; given || seen {
			e.Change = modified
		} else {
			e.Change = added
		}
		entries = append(entries, e)
	}
	return entries
}

// withheld reports whether an entry is there and wanted, and the conversation will not have its text.
func (e *entry) withheld() bool {
	return !slices.Contains([]Reason{included, alreadyGiven, filtered, deleted, notCheckedOut}, e.Context.Reason)
}

// remember returns what the conversation has once this bundle is sent.
func (j *job) remember() map[string]string {
	given := map[string]string{}
	next := ledger{j.Include, j.revision(), j.Budget, j.MaxTotalBytes, j.MaxFileBytes, j.Encoding, map[string]int64{}, map[string][]secrets.Trace{}}
	maps.Copy(given, j.Given)
	maps.Copy(next.Sizes, j.earlier.Sizes)
	maps.Copy(next.Traces, j.earlier.Traces)
	for _, name := range j.gone {
		delete(given, name)
		delete(next.Sizes, name)
		delete(next.Traces, name)
	}
	for _, e := range slices.Concat(j.files, j.diffs) {
		if e.change == nil && len(e.traces) > 0 {
			next.Traces[e.Path] = secrets.Stored(e.traces)
		}
		_, had := given[e.key()]
		waitsForRoom := had && (e.Context.Reason == overBudget || e.Context.Reason == overTotal)
		if e.in() {
			given[e.key()] = e.text
			delete(next.Sizes, e.key())
		} else if e.withheld() && !waitsForRoom {
			delete(given, e.key())
			next.Sizes[e.key()] = e.Bytes
		}
	}
	delete(given, ledgerKey)
	if len(next.Sizes)+len(next.Traces) > 0 {
		var notes strings.Builder
		_ = json.NewEncoder(&notes).Encode(next) // plain data always encodes
		given[ledgerKey] = notes.String()
	}
	return given
}
