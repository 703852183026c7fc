package secrets

import (
	"maps"
	"slices"
	"strings"
)

// Version is the same for gates that judge every text alike, traces apart. It is for cache keys.
func (g *Gate) Version() string {
	return rulesVersion() + " " + strings.Join(slices.Sorted(maps.Keys(g.allowed)), " ")
}
