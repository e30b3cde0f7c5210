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
	acting := func(name string) string {
		if can.actsOnRuns {
			return name
		}
		return ""
	}
	dryRun := dryRunCommand
	if can.previewCommand != "" && can.actsOnRuns {
		dryRun = "combo.showDryRun"
	}
	return map[ide.Command]string{
		ide.ShowPlan: planCommand, ide.RunDry: dryRun, ide.ShowPaths: pathsCommand, ide.RunTests: testCommand,
		ide.ShowPreview: can.previewCommand,
		ide.OpenVisit:   acting("combo.openVisit"), ide.TryPrompt: acting("combo.tryPrompt"), ide.Rerun: acting("combo.rerun"),
	}
}
