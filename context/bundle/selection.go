package bundle

// Selection says which of the repository's files are wanted.
type Selection struct {
	// Include and Exclude hold paths that exist, absolute or relative to the
	// root, and otherwise globs. A glob with no slash matches at any depth.
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	// Files always go whole: past filters, budget, byte caps and git's ignore rules.
	Files []string `json:"files,omitempty"`
	// Diff is a revision. The bundle gains its diff against the working tree.
	Diff string `json:"diff,omitempty"`
	// Budget bounds the tokens of repo-context.md. Negative means no bound. Zero
	// means 100,000, or no bound when either byte cap is above its default.
	Budget int `json:"budget,omitempty"`
	// Encoding is that of files which are not UTF-8, as the web names it.
	Encoding string `json:"encoding,omitempty"`
	// BlockSecrets refuses a bundle that would need redacting.
	BlockSecrets bool `json:"blockSecrets,omitempty"`
}
