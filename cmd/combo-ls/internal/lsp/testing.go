package lsp

import (
	"context"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// testingCommands serve an editor's own view of tests.
func testingCommands() []string { return nil }

func (m *message) testing(context.Context, *protocol.ExecuteCommandParams, string) (protocol.LSPAny, error) {
	return nil, jsonrpc2.ErrMethodNotFound
}
