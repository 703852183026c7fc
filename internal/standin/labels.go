package standin

import (
	"cmp"
	_ "embed"
	"strings"
	"sync"
)

//go:embed labels.tsv
var labelTable string

// labels maps English text to one language's. Anything missing stays English.
type labels map[string]string

func (l labels) of(english string) string { return cmp.Or(l[english], english) }

// translations holds each language of labels.tsv, whose first row names the columns.
var translations = sync.OnceValue(func() map[string]labels {
	rows := strings.Split(strings.TrimSpace(strings.ReplaceAll(labelTable, "\r", "")), "\n")
	languages := map[string]labels{}
	for column, language := range strings.Split(rows[0], "\t") {
		languages[language] = labels{}
		for _, row := range rows {
			cells := strings.Split(row, "\t")
			languages[language][cells[0]] = cells[column]
		}
	}
	return languages
})
