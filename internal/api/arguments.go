package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// checkArguments returns a call's arguments in the types that the schema names. Hosts and models fill unused
// arguments with blanks and quote what is not text, so a value is taken wherever it can mean only one thing.
func checkArguments(raw json.RawMessage, schema *jsonschema.Resolved) (json.RawMessage, error) {
	var value any
	if len(raw) > 0 {
		if err := json.Unmarshal(raw, &value); err != nil {
			return nil, err
		}
	}
	if isBlank(value) {
		value = map[string]any{}
	}
	given, ok := unquote[map[string]any](value)
	if !ok {
		return nil, errors.New("the arguments are not an object")
	}
	takePatternForQuery(given, schema.Schema())
	if err := correctNames(given, schema.Schema()); err != nil {
		return nil, err
	}
	joinCommand(given)
	convertFields(given, schema.Schema())
	if err := schema.Validate(given); err != nil {
		return nil, err
	}
	return json.Marshal(given)
}

// otherNames are what the hosts' own tools call our arguments.
var otherNames = map[string][]string{
	"path":     {"file_path"},
	"old_text": {"old_string", "old_str"},
	"new_text": {"new_string", "new_str"},
	"command":  {"cmd"},
	"cwd":      {"workdir"},
}

// bare drops what tells snake_case, camelCase and kebab-case apart.
func bare(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
}

func correctNames(given map[string]any, schema *jsonschema.Schema) error {
	known := map[string]string{}
	for name := range schema.Properties {
		known[bare(name)] = name
		for _, other := range otherNames[name] {
			known[bare(other)] = name
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if schema.Properties[name] != nil {
			continue
		}
		value := given[name]
		delete(given, name)
		meant := known[bare(name)]
		_, alsoGiven := given[meant]
		switch {
		case meant != "" && !alsoGiven:
			given[meant] = value
		case isBlank(value):
			// It says nothing, whatever was meant.
		case meant == "":
			return fmt.Errorf("there is no argument %q", name)
		default:
			return fmt.Errorf("%q and %q are the same argument", name, meant)
		}
	}
	return nil
}

func convertFields(object map[string]any, schema *jsonschema.Schema) {
	for name, value := range object {
		property := schema.Properties[name]
		if property == nil {
			continue
		}
		// Free text is never touched: an empty file and a replacement of one space are both meant.
		freeText := property.Type == "string" && property.Enum == nil
		optional := !slices.Contains(schema.Required, name)
		if value == nil || optional && !freeText && isBlank(value) {
			delete(object, name)
			continue
		}
		object[name] = convert(value, property)
	}
}

// convert returns a value that it cannot read as it came, for validation to refuse.
func convert(value any, schema *jsonschema.Schema) any {
	switch schema.Type {
	case "integer", "number":
		if number, ok := unquote[float64](value); ok {
			return number
		}
	case "boolean":
		if truth, known := truths[strings.ToLower(strings.TrimSpace(fmt.Sprint(value)))]; known {
			return truth
		}
	case "string":
		return choose(convertText(value), schema.Enum)
	case "array":
		return convertList(value, schema.Items)
	case "object":
		return convertObject(value, schema)
	}
	return value
}

var truths = map[string]bool{"true": true, "yes": true, "1": true, "false": false, "no": false, "0": false}

// convertText takes a list of one text for that text. A number stays one, since it may have lost zeros.
func convertText(value any) any {
	if list, ok := value.([]any); ok && len(list) == 1 {
		return list[0]
	}
	return value
}

// choose returns the choice that a text spells, in any letter case.
func choose(value any, choices []any) any {
	text, _ := value.(string)
	for _, choice := range choices {
		if strings.EqualFold(strings.TrimSpace(text), fmt.Sprint(choice)) {
			return choice
		}
	}
	return value
}

// convertList takes one item for a list of one. It splits nothing, since a path or a glob may hold a comma.
func convertList(value any, item *jsonschema.Schema) []any {
	items, ok := unquote[[]any](value)
	if !ok {
		items = []any{value}
	}
	converted := []any{}
	for _, each := range items {
		if text, isText := each.(string); each == nil || isText && strings.TrimSpace(text) == "" {
			continue
		}
		converted = append(converted, convert(each, item))
	}
	return converted
}

// convertObject takes a text for the one field that an object requires, such as a file's path.
func convertObject(value any, schema *jsonschema.Schema) any {
	if object, ok := unquote[map[string]any](value); ok {
		convertFields(object, schema)
		return object
	}
	if text, ok := value.(string); ok && len(schema.Required) == 1 {
		return map[string]any{schema.Required[0]: text}
	}
	return value
}

// unquote returns a value of that type, or the one whose JSON a text holds.
func unquote[T any](value any) (T, bool) {
	if text, ok := value.(string); ok {
		var decoded any
		if json.Unmarshal([]byte(text), &decoded) == nil {
			value = decoded
		}
	}
	typed, ok := value.(T)
	return typed, ok
}

func isBlank(value any) bool {
	text, isText := value.(string)
	text = strings.TrimSpace(text)
	return value == nil || isText && (text == "" || text == "null")
}
