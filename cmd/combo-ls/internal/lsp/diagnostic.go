package lsp

import (
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/styled"
)

func (m mapper) diagnostics(list []faults.Fault) []protocol.Diagnostic {
	diagnostics := make([]protocol.Diagnostic, len(list))
	for i, fault := range list {
		diagnostics[i] = m.diagnostic(fault)
	}
	return diagnostics
}

func (m mapper) diagnostic(fault faults.Fault) protocol.Diagnostic {
	message := styled.EscapeLine(fault.Message)
	if fault.Hint != "" {
		message += "\n" + styled.EscapeLine(fault.Hint)
	}
	d := protocol.Diagnostic{
		Range: m.rangeOf(fault.File, fault.Span), Severity: protocol.DiagnosticSeverityError,
		Source: protocol.NewOptional("combo"), Message: protocol.String(message),
	}
	if fault.Code.IsWarning() {
		d.Severity = protocol.DiagnosticSeverityWarning
	}
	if fault.Code != "" {
		d.Code = protocol.String(fault.Code)
	}
	if page := m.snapshot.Generated.Page(fault.Code); page != "" {
		d.CodeDescription.Href = uri.File(page)
	}
	for _, related := range fault.Related {
		if at := m.location(related.Location); at.URI != "" {
			shown := protocol.DiagnosticRelatedInformation{Location: at, Message: styled.EscapeLine(related.Message)}
			d.RelatedInformation = append(d.RelatedInformation, shown)
		}
	}
	return d
}
