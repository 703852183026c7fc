package main

import (
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"
)

// postponeFirstCollection lets the heap reach 16 MB in place of 4, which most commands never do.
func postponeFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// onlyCommand spares kong from building the other commands, when args begin with the name of one.
func onlyCommand(args []string) []kong.Option {
	var others []string
	named := false
	for field := range reflect.TypeFor[cli]().Fields() {
		if _, listed := field.Tag.Lookup("group"); listed && len(args) > 0 && args[0] == strings.ToLower(field.Name) {
			named = true
		} else if listed {
			others = append(others, field.Name)
		}
	}
	if !named {
		return nil
	}
	return []kong.Option{kong.IgnoreFields(`^cli\.(` + strings.Join(others, "|") + `)$`)}
}
