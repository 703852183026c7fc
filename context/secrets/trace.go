package secrets

import (
	"bytes"
	"math"
	"slices"
)

// Trace recognises a secret in another version of its text, where the name or
// header that gave it away may be gone. It does not hold the value.
type Trace struct {
	Rule        string `json:"rule"`
	Fingerprint string `json:"fingerprint"`
	Length      int    `json:"length"`
	// Sum, of the value's bytes, spares taking the fingerprint at most places.
	Sum byte `json:"sum"`
}

// Knowing returns a gate that also withholds the values of traces.
func (g *Gate) Knowing(traces ...[]Trace) *Gate {
	return &Gate{allowed: g.allowed, known: Union(g.known, slices.Concat(traces...))}
}

// Traces returns those of the secrets in text, and those that g knew already.
func (g *Gate) Traces(name string, text []byte) []Trace {
	var traces []Trace
	prints := fingerprints{}
	for spans := g.locate(name, text, &prints); len(spans) > 0; spans = g.locate(name, text, &prints) {
		for _, s := range spans {
			for _, piece := range s.pieces(text) {
				sums := runningSums(piece)
				traces = append(traces, Trace{s.rule.ID, prints.of(s.rule.ID, piece), len(piece), sums[len(piece)]})
			}
		}
		text = replace(text, spans)
	}
	return Union(g.known, traces)
}

// Union returns each trace of a and b once.
func Union(a, b []Trace) []Trace {
	seen := map[Trace]bool{}
	return slices.DeleteFunc(slices.Concat(a, b), func(t Trace) bool {
		repeated := seen[t]
		seen[t] = true
		return repeated
	})
}

// pieces are the value or, since an edit may keep only some of a key, its lines.
func (s span) pieces(text []byte) [][]byte {
	pieces, shortest := [][]byte{s.in(text)}, shortestRepeat
	if s.rule.ID == privateKeyRule || bytes.ContainsRune(s.in(text), '\n') {
		pieces = bytes.FieldsFunc(s.in(text), func(r rune) bool { return r > '~' || !base64Chars[r] })
		shortest = shortestKeyLine
	}
	return slices.DeleteFunc(pieces, func(piece []byte) bool { return len(piece) < shortest || len(piece) > longestRepeat })
}

// runningSums holds at i the sum of the first i bytes.
func runningSums(text []byte) []byte {
	sums := make([]byte, len(text)+1)
	for i, c := range text {
		sums[i+1] = sums[i] + c
	}
	return sums
}

// recognise finds the values that g knows by their traces.
func (g *Gate) recognise(text []byte, prints *fingerprints) (found []span) {
	if len(g.known) == 0 {
		return nil
	}
	byLength := map[int]*[256][]Trace{}
	var lengths []int
	for _, t := range g.known {
		if byLength[t.Length] == nil {
			byLength[t.Length], lengths = new([256][]Trace), append(lengths, t.Length)
		}
		byLength[t.Length][t.Sum] = append(byLength[t.Length][t.Sum], t)
	}
	sums := runningSums(text)
	midWord := func(at int) bool { return alnums.at(text, at-1) && alnums.at(text, at) }
	for _, length := range lengths {
		bySum := byLength[length]
		for start, end := 0, length; start < end && end <= len(text); start, end = start+1, end+1 {
			for _, t := range bySum[sums[end]-sums[start]] {
				if length < guessableLength && (midWord(start) || midWord(end)) {
					break
				}
				// Where a fingerprint is no longer taken, length and sum decide.
				if taken := prints.of(t.Rule, text[start:end]); taken == t.Fingerprint || taken == "" || t.Fingerprint == "" {
					found = append(found, span{start: start, end: end, rule: &rule{ID: t.Rule, vagueness: math.MaxInt}})
					break
				}
			}
		}
	}
	return found
}
