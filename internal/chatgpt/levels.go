package chatgpt

import (
	"slices"
	"strings"

	"chatgpt-pro/internal/lazy"
)

// Cheapest stands for the lowest level that the picker offers, whatever it is called.
const Cheapest = "cheapest"

var (
	separators    = strings.NewReplacer("-", " ", "_", " ")
	versionPrefix = lazy.Regexp(`(?i)^(chatgpt\s*)?(gpt[- ]?)?\d[\d.]*\s*`)
	modelPrefix   = lazy.Regexp(`(?i)^(chatgpt|gpt)[- ]?`)
)

func fold(label string) string {
	return strings.Join(strings.Fields(strings.ToLower(separators.Replace(label))), " ")
}

// rank returns a label's place among the known levels, or -1. Whole labels
// are compared, because High is part of Extra High.
func (s *Site) rank(label string) int {
	label = fold(versionPrefix().ReplaceAllString(label, ""))
	return slices.IndexFunc(s.Levels, func(level struct{ Labels []string }) bool {
		return slices.ContainsFunc(level.Labels, func(known string) bool { return fold(known) == label })
	})
}

// rankWithin finds the level that a longer text names, such as "GPT-5.6 Sol Extra High".
func (s *Site) rankWithin(text string) int {
	words := strings.Fields(text)
	for length := len(words); length > 0; length-- {
		for start := len(words) - length; start >= 0; start-- {
			if rank := s.rank(strings.Join(words[start:start+length], " ")); rank >= 0 {
				return rank
			}
		}
	}
	return -1
}

// isLevel reports whether the label at a place in the picker is the wanted level.
// In a language that has no labels here, a complete scale is read by position.
// The top level never is: the last step is not always Pro, and Pro is not translated.
func (s *Site) isLevel(wanted, label string, place, places int) bool {
	if wanted == Cheapest {
		return place == 0
	}
	rank := s.rank(wanted)
	switch {
	case fold(label) == fold(wanted):
		return true
	case rank < 0:
		return false
	case s.rank(label) >= 0:
		// A variant such as Pro Extended is only ever met by its own name.
		return s.rank(label) == rank && (rank < len(s.Levels)-1 || fold(wanted) == fold(s.Levels[rank].Labels[0]))
	}
	return label != "" && places == len(s.Levels) && place == rank && rank < len(s.Levels)-1
}

func isModel(wanted, label string) bool {
	return fold(modelPrefix().ReplaceAllString(wanted, "")) == fold(modelPrefix().ReplaceAllString(label, ""))
}
