package sign

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"
)

// parse reads one JSON object. It refuses a repeated name, since readers disagree on which value counts.
func parse(data []byte) (map[string]any, error) {
	// Valid also bounds the nesting.
	if !utf8.Valid(data) || !json.Valid(data) {
		return nil, errors.New("not valid JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return nil, errors.New("not a JSON object")
	}
	return parseObject(decoder)
}

func parseValue(decoder *json.Decoder) (any, error) {
	token, err := decoder.Token()
	switch token {
	case json.Delim('{'):
		return parseObject(decoder)
	case json.Delim('['):
		return parseArray(decoder)
	}
	return token, err
}

func parseObject(decoder *json.Decoder) (map[string]any, error) {
	object := map[string]any{}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		name, _ := token.(string)
		if _, repeated := object[name]; repeated {
			return nil, fmt.Errorf("the field %q is given twice", name)
		}
		if object[name], err = parseValue(decoder); err != nil {
			return nil, err
		}
	}
	_, err := decoder.Token()
	return object, err
}

func parseArray(decoder *json.Decoder) ([]any, error) {
	var array []any
	for decoder.More() {
		item, err := parseValue(decoder)
		if err != nil {
			return nil, err
		}
		array = append(array, item)
	}
	_, err := decoder.Token()
	return array, err
}

// appendCanonical writes the form that is signed, which must never change. Strings go by
// length and not by escaping, so that it does not depend on any JSON encoder's habits.
func appendCanonical(out []byte, value any) []byte {
	switch value := value.(type) {
	case map[string]any:
		out = append(out, '{')
		for _, name := range slices.Sorted(maps.Keys(value)) {
			out = appendCanonical(appendCanonical(out, name), value[name])
		}
		return append(out, '}')
	case []any:
		out = append(out, '[')
		for _, item := range value {
			out = appendCanonical(out, item)
		}
		return append(out, ']')
	case string:
		return fmt.Appendf(out, "s%d:%s", len(value), value)
	case nil:
		return append(out, "=null;"...)
	}
	return fmt.Appendf(out, "=%v;", value)
}
