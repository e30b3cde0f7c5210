package lsp

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/combo-flows/combo/cmd/combo-ls/internal/ide"
	"github.com/combo-flows/combo/faults/styled"
)

func (m *message) CodeLens(_ context.Context, params *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	d, err := m.document(params.TextDocument.URI)
	if d == nil {
		return nil, err
	}
	names := lensCommands(m.server.can)
	var lenses []protocol.CodeLens
	for _, lens := range d.Lenses() {
		if names[lens.Command] == "" {
			continue
		}
		at := m.position(d.File, lens.Offset)
		lenses = append(lenses, protocol.CodeLens{
			Range:   protocol.Range{Start: at, End: at},
			Command: command(styled.EscapeLine(lens.Title), names[lens.Command], argument{URI: d.Buffer.Name, Test: lens.Test, Node: lens.Node}),
		})
	}
	return lenses, nil
}

// lensCommands names the command behind each lens that a client can follow. What costs money is always the client's own.
func lensCommands(can abilities) map[ide.Command]string {
	names := map[ide.Command]string{ide.ShowPlan: planCommand, ide.RunDry: dryRunCommand, ide.ShowPaths: pathsCommand, ide.RunTests: testCommand}
	if can.previewCommand != "" {
		names[ide.ShowPreview] = can.previewCommand
	}
	if can.previewCommand != "" && can.actsOnRuns {
		names[ide.RunDry] = "combo.showDryRun"
	}
	if can.actsOnRuns {
		names[ide.OpenVisit] = "combo.openVisit"
		names[ide.TryPrompt] = "combo.tryPrompt"
		names[ide.Rerun] = "combo.rerun"
	}
	return names
}
