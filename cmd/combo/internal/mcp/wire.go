package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// transport answers a line that is no message with an error. The SDK would end
// the connection at such a line, or at a long one, and with it every call in flight.
// Each write to out must be whole, as those to a file or a pipe are.
func transport(in io.ReadCloser, out io.WriteCloser) sdk.Transport {
	return &sdk.IOTransport{Reader: &messages{Closer: in, lines: bufio.NewReader(in), out: out}, Writer: out, MaxLineLength: -1}
}

// messages reads those of a client's lines that are messages.
type messages struct {
	io.Closer
	lines *bufio.Reader
	out   io.Writer
	rest  []byte
}

func (m *messages) Read(p []byte) (int, error) {
	for len(m.rest) == 0 {
		line, err := m.lines.ReadBytes('\n')
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
		if len(line) == 0 {
			if err != nil {
				return 0, err
			}
		} else if code, why := misfit(line); code == 0 {
			m.rest = slices.Concat(line, []byte("\n"))
		} else if _, err := fmt.Fprintf(m.out, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, why); err != nil {
			return 0, err
		}
	}
	n := copy(p, m.rest)
	m.rest = m.rest[n:]
	return n, nil
}

// misfit returns the code of the error that a line gets, or 0. A batch, which one version of the protocol has, is left to the SDK.
func misfit(line []byte) (code int, why string) {
	if !json.Valid(line) {
		return jsonrpc.CodeParseError, "the line is not JSON"
	}
	if _, err := jsonrpc.DecodeMessage(line); err != nil && !bytes.HasPrefix(line, []byte("[{")) {
		return jsonrpc.CodeInvalidRequest, "the line is not a JSON-RPC 2.0 message"
	}
	return 0, ""
}

// withoutNulls leaves out each argument that is null, which is how many models pass over an optional one.
func withoutNulls(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		var arguments map[string]json.RawMessage
		call, ok := request.(*sdk.CallToolRequest)
		if ok && call.Params != nil && bytes.Contains(call.Params.Arguments, []byte("null")) &&
			json.Unmarshal(call.Params.Arguments, &arguments) == nil &&
			arguments != nil {
			maps.DeleteFunc(arguments, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
			call.Params.Arguments, _ = json.Marshal(arguments) // They came from JSON.
		}
		return next(ctx, method, request)
	}
}
