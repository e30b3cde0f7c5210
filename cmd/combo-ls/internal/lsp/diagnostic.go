package lsp

import (
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/styled"
)

// diagnosticParts says which of a diagnostic's optional parts the client takes.
type diagnosticParts struct{ related, page bool }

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
	if m.parts.page {
		d.CodeDescription.Href = m.page(fault.Code)
	}
	if m.parts.related {
		d.RelatedInformation = m.related(fault)
	}
	return d
}

// page returns the URI of the page that explains a code, or nothing.
func (m mapper) page(code faults.Code) uri.URI {
	path := m.snapshot.Generated.Page(code)
	if path == "" {
		return ""
	}
	return uri.File(path)
}

func (m mapper) related(fault faults.Fault) (shown []protocol.DiagnosticRelatedInformation) {
	for _, related := range fault.Related {
		if at := m.location(related.Location); at.URI != "" {
			shown = append(shown, protocol.DiagnosticRelatedInformation{Location: at, Message: styled.EscapeLine(related.Message)})
		}
	}
	return shown
}
