package render

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/explain"
	"github.com/combo-flows/combo/faults/source"
)

type object = map[string]any

// SARIF returns a SARIF 2.1.0 log of the faults, ready for encoding/json.
// Each code that occurs is a rule, with its page as the help. Paths are as in [GitHub].
func SARIF(list []faults.Fault, version string) any {
	repo := enclosingRepository()
	var codes []faults.Code
	rules, results := []object{}, []object{}
	for _, fault := range list {
		if !slices.Contains(codes, fault.Code) {
			codes = append(codes, fault.Code)
			rules = append(rules, sarifRule(fault.Code))
		}
		results = append(results, repo.sarifResult(fault, slices.Index(codes, fault.Code)))
	}
	return object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":       object{"driver": object{"name": "combo", "version": version, "rules": rules}},
			"columnKind": "unicodeCodePoints",
			"results":    results,
		}},
	}
}

func sarifRule(code faults.Code) object {
	page, _ := explain.Lookup(code)
	return object{
		"id":               code,
		"shortDescription": object{"text": page.Summary()},
		"fullDescription":  object{"text": page.Rule},
		"help":             object{"text": page.Rule, "markdown": page.Markdown},
	}
}

func (r repository) sarifResult(fault faults.Fault, rule int) object {
	result := object{"ruleId": fault.Code, "ruleIndex": rule, "level": fault.Code.Severity(), "message": sarifMessage(sentence(fault))}
	if fault.File == nil {
		return result
	}
	result["locations"] = []object{{"physicalLocation": r.sarifLocation(fault.Location)}}
	var related []object
	for i, at := range fault.Related {
		if at.File != nil {
			related = append(related, object{"id": i + 1, "physicalLocation": r.sarifLocation(at.Location), "message": sarifMessage(at.Message)})
		}
	}
	if related != nil {
		result["relatedLocations"] = related
	}
	if fault.Fix != nil && len(fault.Fix.Edits) > 0 {
		result["fixes"] = []object{r.sarifFix(fault.File, fault.Fix)}
	}
	return result
}

func (r repository) sarifFix(file *source.File, fix *faults.Fix) object {
	var replacements []object
	for _, edit := range fix.Edits {
		replacement := object{"deletedRegion": sarifRegion(file.At(edit.Span)), "insertedContent": object{"text": edit.Text}}
		replacements = append(replacements, replacement)
	}
	return object{
		"description":     sarifMessage(fix.Title),
		"artifactChanges": []object{{"artifactLocation": r.sarifArtifact(file), "replacements": replacements}},
	}
}

// sarifMessage keeps a user's text from being read as an embedded link.
func sarifMessage(text string) object {
	return object{"text": strings.ReplaceAll(text, "](", "] (")}
}

func (r repository) sarifLocation(l source.Location) object {
	return object{"artifactLocation": r.sarifArtifact(l.File), "region": sarifRegion(l)}
}

func (r repository) sarifArtifact(file *source.File) object {
	uri := url.URL{Path: r.pathOf(file)}
	if filepath.IsAbs(uri.Path) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return object{"uri": uri.String()}
}

func sarifRegion(l source.Location) object {
	start, end := l.File.Position(l.Span.Start), l.File.Position(l.Span.End)
	return object{"startLine": start.Line, "startColumn": start.Column, "endLine": end.Line, "endColumn": end.Column}
}
