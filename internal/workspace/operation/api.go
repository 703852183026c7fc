package operation

import (
	"errors"
	"net/http"
	"path"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/version"
)

// Failure is an error as a JSON route gives it.
type Failure struct {
	OK         bool   `json:"ok"`
	Message    string `json:"error"`
	Code       string `json:"errorCode"`
	NextAction string `json:"nextAction"`

	status int
}

func (f *Failure) Error() string { return f.Message }

// GetStatus is for huma.
func (f *Failure) GetStatus() int { return f.status }

// Refusal words a failure for a JSON route.
func Refusal(err error) *Failure {
	coded := fault.From(err)
	failure := &Failure{Message: coded.Msg, Code: coded.Code, NextAction: coded.Next, status: http.StatusBadRequest}
	switch {
	case strings.HasSuffix(coded.Code, "not_found"), coded.Code == "workspace.unknown":
		failure.status = http.StatusNotFound
	case coded.Code == "workspace.not_granted":
		failure.status = http.StatusForbidden
	}
	return failure
}

// huma has one error constructor for the whole program.
var useOurErrors = sync.OnceFunc(func() {
	huma.NewError = func(status int, message string, problems ...error) huma.StatusError {
		for _, problem := range problems {
			// A detail's own text would repeat the value, which may be a whole file.
			if detail, ok := errors.AsType[*huma.ErrorDetail](problem); ok {
				message += "; " + detail.Location + ": " + detail.Message
			}
		}
		failure := Refusal(fault.New("tool.arguments_invalid", message, "correct the request; /openapi.json describes it"))
		if status != http.StatusUnprocessableEntity {
			failure.status = status
		}
		return failure
	}
})

// NewAPI returns an API on mux that serves no page of its own and wants a bearer token.
func NewAPI(mux *http.ServeMux, title, serverURL string) huma.API {
	useOurErrors()
	config := huma.DefaultConfig(title, version.Number)
	config.DocsPath, config.SchemasPath, config.OpenAPIPath, config.CreateHooks = "", "", "", nil
	config.Servers = []*huma.Server{{URL: serverURL}}
	config.Security = []map[string][]string{{"bearer": {}}}
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"bearer": {Type: "http", Scheme: "bearer"}}
	// Packages may give their types the same name.
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", func(t reflect.Type, hint string) string {
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		return path.Base("_"+t.PkgPath()) + "_" + huma.DefaultSchemaNamer(t, hint)
	})
	return humago.New(mux, config)
}
