package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/alecthomas/kong"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
)

func (a *app) wantsJSON() bool { return a.globals.JSON || !a.prose && !isTerminal(os.Stdout) }

func (a *app) progress(line string) { fmt.Fprintln(os.Stderr, printable("chatgpt-pro: "+line)) }

// printable keeps an answer or a file's name from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

func (a *app) write(text string) error {
	if a.printed = true; isTerminal(os.Stdout) {
		text = printable(text)
	}
	_, err := os.Stdout.WriteString(text)
	return err
}

func (a *app) writeJSON(value any) error {
	data, err := store.Marshal(value)
	if err != nil {
		return err
	}
	return a.write(string(data))
}

// view is the readable form of a result. Tabs in its lines make columns.
type view struct{ strings.Builder }

func (v *view) line(format string, args ...any) { fmt.Fprintf(&v.Builder, format+"\n", args...) }

func (v *view) aligned() string {
	var out strings.Builder
	columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	_, _ = columns.Write([]byte(v.String()))
	_ = columns.Flush()
	return out.String()
}

// print shows a result: for people through readable, for programs as its fields beside ok and command.
func (a *app) print(result any, readable func(*view)) error { return a.report(result, nil, readable) }

// report is print for a result that may stand beside a failure, which it returns.
func (a *app) report(result any, failure error, readable func(*view)) error {
	if !a.wantsJSON() {
		var shown view
		readable(&shown)
		return errors.Join(failure, a.write(shown.aligned()))
	}
	fields := map[string]any{}
	var raw map[string]json.RawMessage
	encoded, err := store.Marshal(result)
	if err == nil {
		err = json.Unmarshal(encoded, &raw)
	}
	if err != nil {
		return err
	}
	for name, value := range raw {
		fields[name] = value
	}
	if fields["ok"], fields["command"] = failure == nil, a.command; failure != nil {
		coded := shownFailure(failure)
		fields["errorCode"], fields["error"], fields["nextAction"] = coded.Code, coded.Msg, coded.Next
		if len(coded.Details) > 0 {
			fields["details"] = coded.Details
		}
	}
	return errors.Join(failure, a.writeJSON(fields))
}

// result wraps a value for the commands whose JSON has it under "result".
func result(value any) any { return map[string]any{"result": value} }

func shownFailure(err error) *fault.Error {
	return secrets.NewGate().RedactError(explainSandbox(fault.From(err)))
}

// fail is the one place that reports an error and picks the exit code.
func (a *app) fail(err error) int {
	if err == nil {
		return 0
	}
	coded := shownFailure(err)
	if a.wantsJSON() && !a.printed {
		_ = a.report(struct{}{}, coded, nil)
	}
	if !a.wantsJSON() || isTerminal(os.Stderr) || a.prose {
		fmt.Fprint(os.Stderr, printable(fmt.Sprintf("error: %s [%s]\nnext:  %s\n", coded.Msg, coded.Code, coded.Next)))
	}
	return exitCode(err)
}

// usageError words a command line that did not parse, in which case no flag has been set.
func (a *app) usageError(args []string, err error) error {
	a.globals.JSON, a.prose = slices.Contains(args, "--json"), true
	if parse, ok := errors.AsType[*kong.ParseError](err); ok && parse.Context != nil {
		a.command = commandName(parse.Context.Selected())
	}
	topic := strings.TrimPrefix(a.command, "help")
	if first, _, _ := strings.Cut(topic, " "); !slices.Contains([]string{"", "call", "wait", "demo"}, first) {
		a.globals.JSON = a.globals.JSON || !isTerminal(os.Stdout)
	}
	code := "cli.usage"
	if strings.HasPrefix(topic, "rooms") && strings.HasPrefix(err.Error(), "unexpected argument") {
		code = "rooms.command_unsupported"
	}
	next := "see " + strings.Join(strings.Fields("chatgpt-pro "+topic+" --help"), " ")
	if topic == "call" && strings.HasPrefix(err.Error(), "unexpected argument") {
		next = "put the whole question in quotes, or " + next
	}
	return fault.New(code, err.Error(), next)
}
