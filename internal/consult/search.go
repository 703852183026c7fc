package consult

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/history"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/internal/words"
	"chatgpt-pro/rooms"
	"chatgpt-pro/runs"
)

// Hit is a run, or an exchange in an export, that has all the words.
type Hit struct {
	Kind            string    `json:"kind"` // run or history
	At              time.Time `json:"at"`
	Alias           string    `json:"alias"`
	RepoRoot        string    `json:"repoRoot"`
	ConversationURL string    `json:"conversationUrl,omitempty"`
	RunID           string    `json:"runId,omitempty"`
	// Path is the run's folder or the export's history.json, in which Ordinal is the exchange's first message.
	Path     string         `json:"path"`
	Ordinal  *int           `json:"ordinal,omitempty"`
	Excerpts []runs.Excerpt `json:"excerpts"`
}

// Found is the outcome of a search.
type Found struct {
	Hits []Hit `json:"hits"`
	// More means that the limit left older hits out.
	More bool `json:"more"`
	// Skipped says which files could not be searched, and why.
	Skipped []string `json:"skipped"`
}

// scope is the repositories that a search or a prune covers.
type scope struct {
	all bool
	// projectID is empty for all, and for a repository that has no records yet.
	projectID string
	roots     []string
}

func (c scope) hasRuns() bool { return c.all || c.projectID != "" }

func (s *Service) scope(all bool) (scope, error) {
	covered := scope{all: all, roots: []string{s.Root}}
	if !all {
		registry, err := s.PeekRooms()
		if err != nil {
			return covered, err
		}
		covered.projectID = registry.Project().ID
		return covered, nil
	}
	projects := filepath.Join(s.Settings.Home, "projects")
	entries, _ := os.ReadDir(projects)
	for _, entry := range entries {
		var project rooms.Project
		if store.LoadJSON(filepath.Join(projects, entry.Name(), "project.json"), 1, &project) == nil && filepath.IsAbs(project.Root) && !slices.Contains(covered.roots, project.Root) {
			covered.roots = append(covered.roots, project.Root)
		}
	}
	return covered, nil
}

// Search finds the runs and exported exchanges that hold every word of text, in this repository or in all, newest first.
func (s *Service) Search(text string, all bool, limit int) (Found, error) {
	found := Found{Hits: []Hit{}}
	query := words.Parse(text)
	if len(query) == 0 {
		return found, fault.New("cli.usage", "there are no words to search for", "name some: chatgpt-pro runs search WORDS")
	}
	covered, err := s.scope(all)
	if err != nil {
		return found, err
	}
	hits, skipped := s.searchExports(query, covered)
	if covered.hasRuns() {
		filter := runs.Filter{ProjectID: covered.projectID}
		if limit > 0 {
			filter.Limit = limit + 1
		}
		matches, damaged, err := s.Runs.Search(text, filter)
		if err != nil {
			return found, err
		}
		for _, run := range matches {
			found.Hits = append(found.Hits, Hit{"run", run.StartedAt, run.Alias, run.RepoRoot, run.ConversationURL, run.RunID, run.RunDir, nil, run.Excerpts})
		}
		skipped = append(skipped, damaged...)
	}
	found.Hits, found.Skipped = append(found.Hits, hits...), messagesOf(skipped)
	slices.SortStableFunc(found.Hits, func(a, b Hit) int { return b.At.Compare(a.At) })
	if found.More = limit > 0 && len(found.Hits) > limit; found.More {
		found.Hits = found.Hits[:limit]
	}
	return found, nil
}

func messagesOf(failures []error) []string {
	messages := []string{}
	for _, failure := range failures {
		messages = append(messages, failure.Error())
	}
	return messages
}

// searchExports gives an exchange that was exported several times once, from the newest export.
func (s *Service) searchExports(query words.Query, covered scope) (hits []Hit, skipped []error) {
	paths, skipped := history.Known(s.Settings.Home, func(id string) bool { return covered.all || id == covered.projectID }, covered.roots)
	newest := map[string]int{}
	for _, path := range paths {
		reading, err := history.Read(path)
		if err != nil {
			skipped = append(skipped, err)
			continue
		}
		for _, exchange := range slices.Backward(exchangesOf(reading.Messages)) {
			excerpts := query.Find(exchange.answer, exchange.prompt)
			if excerpts == nil {
				continue
			}
			hit := Hit{"history", reading.ExportedAt, reading.Alias, reading.Export.Project.Root, reading.ConversationURL, "", path, &exchange.ordinal, excerpts}
			key := store.Hash([]byte(hit.ConversationURL + "\x00" + exchange.prompt.Text + "\x00" + exchange.answer.Text))
			if index, seen := newest[key]; !seen {
				newest[key], hits = len(hits), append(hits, hit)
			} else if hit.At.After(hits[index].At) {
				hits[index] = hit
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(*b.Ordinal, *a.Ordinal) })
	return hits, skipped
}

type exportedExchange struct {
	ordinal        int
	prompt, answer words.Text
}

func exchangesOf(messages []history.Message) (exchanges []exportedExchange) {
	for i, message := range messages {
		if i == 0 || message.Role == history.User {
			exchanges = append(exchanges, exportedExchange{message.Ordinal, words.Text{In: "prompt"}, words.Text{In: "answer"}})
		}
		if last := &exchanges[len(exchanges)-1]; message.Role == history.User {
			last.prompt.Text = message.Text
		} else {
			last.answer.Text += message.Text + "\n"
		}
	}
	return exchanges
}
