package wire

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/combo-flows/combo/runner/internal/provider"
)

// ollamaDefaultWindow is the least that ollama gives a model unless it is told otherwise.
const ollamaDefaultWindow = 4096

// Window returns the size of the model's context in tokens, or 0 when it is
// unknown. A local server is asked, since it decides that when it starts. The error is as for [Client.Send].
func (c *Client) Window(ctx context.Context) (int, error) {
	x := &exchange{model: c.model, silence: c.silence}
	ask, fallback := x.llamaWindow, c.model.Window
	if c.model.Dialect.Server == provider.Ollama {
		ask = x.ollamaWindow
		fallback = cmp.Or(fallback, ollamaDefaultWindow)
	} else if c.model.Dialect.Server != provider.LlamaCPP {
		return fallback, nil
	}
	var window int
	err := x.watch(ctx, func(ctx context.Context) (err error) {
		window, err = ask(ctx)
		return err
	})
	if failure, ok := errors.AsType[*Error](err); ok {
		// A server that will not say may still answer, and a request gives the better message if it does not.
		failure.Message = x.explain(failure)
		if failure.Kind != Unreachable {
			err = nil
		}
	}
	if window <= 0 {
		return fallback, err
	}
	return min(window, cmp.Or(c.model.Window, window)), err
}

func (x *exchange) llamaWindow(ctx context.Context) (int, error) {
	var props struct {
		Settings struct {
			Context int `json:"n_ctx"`
		} `json:"default_generation_settings"`
	}
	err := x.ask(ctx, "/props", nil, &props)
	return props.Settings.Context, err
}

// ollamaWindow loads the model if need be, since only then is its context's size decided.
func (x *exchange) ollamaWindow(ctx context.Context) (int, error) {
	window, err := x.loadedWindow(ctx)
	if window > 0 || err != nil {
		return window, err
	}
	load, err := json.Marshal(map[string]string{"model": x.model.ID})
	if err != nil {
		return 0, err
	}
	if err := x.ask(ctx, "/api/generate", load, new(any)); err != nil {
		return 0, err
	}
	return x.loadedWindow(ctx)
}

func (x *exchange) loadedWindow(ctx context.Context) (int, error) {
	var loaded struct {
		Models []struct {
			Name    string `json:"name"`
			Context int    `json:"context_length"`
		} `json:"models"`
	}
	err := x.ask(ctx, "/api/ps", nil, &loaded)
	for _, model := range loaded.Models {
		if strings.EqualFold(model.Name, x.model.ID) || strings.EqualFold(model.Name, x.model.ID+":latest") {
			return model.Context, nil
		}
	}
	return 0, err
}

// ask calls a path of the server's own API, beside /v1. A body makes it a POST.
func (x *exchange) ask(ctx context.Context, path string, body []byte, into any) error {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, x.root()+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if x.model.Key != "" {
		request.Header.Set("Authorization", "Bearer "+x.model.Key)
	}
	response, err := x.send(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return json.NewDecoder(io.LimitReader(response.Body, maxReply)).Decode(into)
}

// root returns the base URL without its "/v1".
func (x *exchange) root() string {
	return strings.TrimSuffix(strings.TrimRight(x.model.BaseURL, "/"), "/v1")
}
