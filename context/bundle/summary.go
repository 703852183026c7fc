package bundle

import (
	"cmp"
	"maps"
	"slices"

	"chatgpt-pro/context/secrets"
)

const namedPerReason = 10

// Summary is a bundle in brief.
type Summary struct {
	ID           string            `json:"id"`
	Dir          string            `json:"dir"`
	Manifest     string            `json:"manifest"`
	Context      string            `json:"context"`
	Zip          string            `json:"zip,omitempty"`
	ContextBytes int64             `json:"contextBytes"`
	LOC          LOC               `json:"loc"` // without ByFile
	Included     int               `json:"included"`
	LeftOut      []Omission        `json:"leftOut"`
	Redacted     []secrets.Finding `json:"redacted"`
	Tokens       int               `json:"tokens"`
	Budget       int               `json:"budget"` // 0 for none
	Largest      []Item            `json:"largest"`
	FollowUp     bool              `json:"followUp"`
	// Changed, Added and Deleted count what a follow-up reports, or else what the diff does.
	Changed int `json:"changed"`
	Added   int `json:"added"`
	Deleted int `json:"deleted"`
}

// Item is one file's share of the tokens.
type Item struct {
	File   string `json:"file"`
	Tokens int    `json:"tokens"`
}

// Omission is the files that were left out for one reason.
type Omission struct {
	Reason      Reason   `json:"reason"`
	Explanation string   `json:"explanation"`
	Count       int      `json:"count"`
	Files       []string `json:"files"` // the ten largest; the manifest has them all
}

// Summary says where the bundle is, what it holds, and what was left out or redacted.
func (b *Bundle) Summary() Summary {
	m := &b.Manifest
	return Summary{
		ID: b.ID, Dir: b.Dir, Manifest: b.ManifestPath, Context: b.ContextPath, Zip: b.ZipPath,
		ContextBytes: m.ContextBytes, LOC: LOC{Files: m.LOC.Files, Bytes: m.LOC.Bytes, Lines: m.LOC.Lines},
		Included: m.includedCount(), LeftOut: m.omissions(), Redacted: m.SecurityScan.Findings,
	}
}

func (m *Manifest) omissions() []Omission {
	byReason := map[Reason][]File{}
	for _, file := range m.Files {
		if !file.Context.Included {
			byReason[file.Context.Reason] = append(byReason[file.Context.Reason], file)
		}
	}
	omissions := []Omission{}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		files := byReason[reason]
		slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(b.Bytes, a.Bytes) })
		omission := Omission{Reason: reason, Explanation: explanations[reason], Count: len(files)}
		for _, file := range files[:min(len(files), namedPerReason)] {
			omission.Files = append(omission.Files, printable(file.Path))
		}
		omissions = append(omissions, omission)
	}
	return omissions
}
