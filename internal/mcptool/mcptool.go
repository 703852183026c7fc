// Package mcptool defines MCP tools whose failures are results that a model can read.
package mcptool

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
)

// Tool describes a tool. Its arguments are its handler's struct, each described by a jsonschema tag.
type Tool struct {
	Name, Title, Description string
	// Choices lists the values of the arguments that have only a few.
	Choices map[string][]any
	// Extra describes optional text arguments that the handler reads from the request itself.
	Extra map[string]string

	ReadOnly, Destructive, Idempotent, OpenWorld bool
}

// Handler returns a result's text. With a failure, that text follows the code and the next step.
// Results are text alone, since hosts hide the text of one that also has structured content.
type Handler[Args any] func(ctx context.Context, request *mcp.CallToolRequest, args Args) (string, error)

// Add gives a server a tool.
func Add[Args any](server *mcp.Server, tool Tool, handle Handler[Args]) {
	schema := schemaOf[Args](tool.Choices)
	for name, description := range tool.Extra {
		if schema.Properties == nil {
			schema.Properties = map[string]*jsonschema.Schema{}
		}
		schema.Properties[name] = &jsonschema.Schema{Type: "string", Description: description}
	}
	resolve := sync.OnceValues(func() (*jsonschema.Resolved, error) { return schema.Resolve(nil) })
	server.AddTool(&mcp.Tool{
		Name: tool.Name, Description: tool.Description, InputSchema: schema,
		Annotations: &mcp.ToolAnnotations{
			Title: tool.Title, ReadOnlyHint: tool.ReadOnly, IdempotentHint: tool.Idempotent || tool.ReadOnly,
			DestructiveHint: &tool.Destructive, OpenWorldHint: &tool.OpenWorld,
		},
	}, func(ctx context.Context, request *mcp.CallToolRequest) (outcome *mcp.CallToolResult, _ error) {
		defer func() {
			if problem := recover(); problem != nil {
				outcome = result("", fmt.Errorf("%s: %v", tool.Name, problem))
			}
		}()
		var args Args
		resolved, err := resolve()
		if err == nil {
			err = decode(request.Params.Arguments, resolved, &args)
		}
		if err != nil {
			names := strings.Join(slices.Sorted(maps.Keys(schema.Properties)), ", ")
			return result("", fault.New("tool.arguments_invalid", fmt.Sprintf("%.500s", err), "correct the call; "+tool.Name+" takes: "+names)), nil
		}
		return result(handle(ctx, request, args)), nil
	})
}

func schemaOf[Args any](choices map[string][]any) *jsonschema.Schema {
	schema, err := jsonschema.For[Args](nil)
	if err != nil {
		panic(err)
	}
	for name, property := range schema.Properties {
		// Several hosts refuse a list of types, and null is taken as absent anyway.
		if len(property.Types) == 2 && property.Types[0] == "null" {
			property.Type, property.Types = property.Types[1], nil
		}
		if property.Enum = choices[name]; property.Type == "integer" {
			property.Minimum = new(0.0)
		}
	}
	return schema
}

func decode(raw json.RawMessage, schema *jsonschema.Resolved, into any) error {
	if len(raw) == 0 || string(raw) == "null" {
		raw = json.RawMessage("{}")
	}
	var given map[string]any
	if err := json.Unmarshal(raw, &given); err != nil {
		return fmt.Errorf("the arguments are not an object: %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if schema.Schema().Properties[name] == nil {
			return fmt.Errorf("there is no argument %q", name)
		}
		if given[name] == nil {
			delete(given, name)
		}
	}
	return cmp.Or(schema.Validate(given), json.Unmarshal(raw, into))
}

func result(text string, err error) *mcp.CallToolResult {
	if err != nil {
		failure := fault.From(err)
		text = fmt.Sprintf("error_code: %s\nerror: %s\nnext: %s\n%s", failure.Code, failure.Msg, failure.Next, text)
	}
	return &mcp.CallToolResult{IsError: err != nil, Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

// JSON renders a value as a result's text.
func JSON(value any) (string, error) {
	data, err := store.Marshal(value)
	return string(data), err
}
