// Package operation defines a thing that a client can do once, to be served as an MCP tool and as a JSON route.
package operation

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/mcptool"
	"chatgpt-pro/internal/workspace"
)

// Operation is one thing that a client can do in a workspace. Its route is POST /<name>.
type Operation struct {
	Tool mcptool.Tool
	// Needs is the grant without which it is neither offered nor run.
	Needs string
	// ID is its OpenAPI operationId, where that is not its name in camel case.
	ID string

	addTool  func(Operation, *mcp.Server, OpenForTool)
	addRoute func(Operation, huma.API, Open)
}

// Open returns the workspace that a request is about.
type Open func() (*workspace.Workspace, error)

// OpenForTool is Open for a tool call, which may name a directory.
type OpenForTool func(request *mcp.CallToolRequest, directory string) (*workspace.Workspace, error)

// Define returns the operation that run carries out.
func Define[Args, Result any](tool mcptool.Tool, run func(context.Context, *workspace.Workspace, Args) (Result, error)) Operation {
	perform := func(ctx context.Context, o Operation, open Open, args Args) (result Result, err error) {
		w, err := open()
		if err != nil {
			return result, err
		}
		defer w.Close()
		if !w.Allows(o.Needs) {
			return result, fault.New("workspace.not_granted", "the workspace "+w.Name+" does not allow "+o.Needs, "only the user can grant it, with chatgpt-pro workspace add")
		}
		if result, err = run(ctx, w, args); err != nil {
			failure := w.Gate.RedactError(err)
			err = fault.New(failure.Code, failure.Msg, failure.Next)
		}
		return result, err
	}
	return Operation{
		Tool: tool,
		addTool: func(o Operation, server *mcp.Server, open OpenForTool) {
			mcptool.Add(server, o.Tool, func(ctx context.Context, request *mcp.CallToolRequest, args Args) (string, error) {
				var extra struct{ Directory string }
				// The arguments have been validated, and may be absent.
				_ = json.Unmarshal(request.Params.Arguments, &extra)
				result, err := perform(ctx, o, func() (*workspace.Workspace, error) { return open(request, extra.Directory) }, args)
				if err != nil {
					return "", err
				}
				return mcptool.JSON(result)
			})
		},
		addRoute: func(o Operation, api huma.API, open Open) {
			huma.Register(api, o.route(), func(ctx context.Context, request *struct{ Body *Args }) (*struct{ Body Result }, error) {
				result, err := perform(ctx, o, open, *cmp.Or(request.Body, new(Args)))
				if err != nil {
					return nil, Refusal(err)
				}
				return &struct{ Body Result }{result}, nil
			})
			describe(api, reflect.TypeFor[Args]())
		},
	}
}

// AddTo offers the operation as an MCP tool.
func (o Operation) AddTo(server *mcp.Server, open OpenForTool, withDirectory bool) {
	if withDirectory {
		o.Tool.Extra = map[string]string{"directory": "Absolute path of the repository, or of a folder in it."}
	}
	o.addTool(o, server, open)
}

// Register offers the operation as a JSON route.
func (o Operation) Register(api huma.API, open Open) { o.addRoute(o, api, open) }

func (o Operation) route() huma.Operation {
	words := strings.Split(o.Tool.Name, "_")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	// GPT Actions take descriptions of 300 characters, so a longer one ends at a sentence.
	description := o.Tool.Description
	for len(description) > 300 {
		description = description[:strings.LastIndex(description[:len(description)-1], ". ")+1]
	}
	return huma.Operation{
		Method: http.MethodPost, Path: "/" + o.Tool.Name, OperationID: cmp.Or(o.ID, strings.Join(words, "")),
		Summary: o.Tool.Title, Description: description, MaxBodyBytes: mcptool.MaxMessageBytes, BodyReadTimeout: time.Minute,
		Extensions: map[string]any{"x-openai-isConsequential": !o.Tool.ReadOnly},
	}
}

// describe copies the arguments' descriptions, which are written once, for MCP, into the OpenAPI document.
func describe(api huma.API, args reflect.Type) {
	schema := api.OpenAPI().Components.Schemas.Schema(args, false, "")
	for _, field := range reflect.VisibleFields(args) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if property := schema.Properties[name]; property != nil {
			property.Description = field.Tag.Get("jsonschema")
		}
	}
}
