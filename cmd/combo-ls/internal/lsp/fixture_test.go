package lsp

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/combo-flows/combo/faults/source"
)

var update = flag.Bool("update", false, "rewrite the answers in testdata")

const (
	cursor = "‸"
	slot   = "§\n"
	arrow  = "=>\n"
)

// TestFixtures runs the archives in testdata. An archive is a project, and then
// queries, each a section named "? verb [argument] [@file]" that holds some text, a
// line "=>", and the answer. The file is the archive's first unless it is named.
// The text, in which ‸ is the cursor, takes the place of the file's line "§". If
// the file has no such line, the text is found in it.
func TestFixtures(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			runFixture(t, archive)
			if *update {
				if err := os.WriteFile(path, txtar.Format(archive), 0o666); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func runFixture(t *testing.T, archive *txtar.Archive) {
	files, saved := map[string]string{}, map[string]string{}
	for _, file := range archive.Files {
		if !strings.HasPrefix(file.Name, "? ") {
			files[file.Name] = string(file.Data)
			saved[file.Name] = strings.Replace(string(file.Data), slot, "", 1)
		}
	}
	e := start(t, fullClient, saved)
	for i, section := range archive.Files {
		heading, isQuery := strings.CutPrefix(section.Name, "? ")
		if !isQuery {
			continue
		}
		heading, name, _ := strings.Cut(heading, " @")
		q := query{editor: e, name: cmp.Or(name, archive.Files[0].Name)}
		verb, argument, _ := strings.Cut(heading, " ")
		typed, want, _ := strings.Cut(string(section.Data), arrow)
		text := strings.Replace(files[q.name], slot, typed, 1)
		if snippet := strings.TrimSuffix(typed, "\n"); text == files[q.name] {
			text = strings.Replace(text, strings.Replace(snippet, cursor, "", 1), snippet, 1)
		}
		q.offset = strings.Index(text, cursor)
		if strings.Contains(typed, cursor) && q.offset < 0 {
			t.Fatalf("%s does not hold %q", q.name, typed)
		}
		e.set(q.name, strings.Replace(text, cursor, "", 1))
		got := strings.ReplaceAll(strings.Join(append(q.answer(verb, argument), ""), "\n"), e.dir+string(filepath.Separator), "")
		got = strings.NewReplacer(`.pi\flows\`, ".pi/flows/", `.pi\agents\`, ".pi/agents/", `.pi\checks\`, ".pi/checks/").Replace(got)
		e.close(q.name)
		archive.Files[i].Data = []byte(typed + arrow + got)
		if diff := gocmp.Diff(want, got); diff != "" && !*update {
			t.Errorf("%s\n%s(-want +got)\n%s", section.Name, typed, diff)
		}
	}
}

// query is one request about an open file.
type query struct {
	*editor
	name   string
	offset int
}

func (q query) here() object { return q.at(q.name, q.offset) }

func (q query) answer(verb, argument string) []string {
	verbs := map[string]func(argument string) []string{
		"complete": q.complete, "accept": q.accept, "hover": q.hover, "definition": q.definition, "references": q.references,
		"highlights": q.highlights, "rename": q.rename, "diagnostics": q.faults, "fixes": q.fixes, "outline": q.outline,
		"folds": q.folds, "tokens": q.colours, "hints": q.hints, "lenses": q.lenses, "run": q.run,
	}
	if verbs[verb] == nil {
		q.Fatalf("there is no verb %q", verb)
	}
	return verbs[verb](argument)
}

// complete lists the labels: with their details when the argument is "typed", and else only those that it names, if any.
func (q query) complete(argument string) []string {
	var labels []string
	for _, item := range call[protocol.CompletionList](q.editor, "textDocument/completion", q.here()).Items {
		if detail, _ := item.Detail.Get(); argument == "typed" {
			item.Label = strings.TrimSuffix(item.Label+": "+detail, ": ")
		} else if argument != "" && !slices.Contains(strings.Fields(argument), item.Label) {
			continue
		}
		labels = append(labels, item.Label)
	}
	if argument == "typed" || labels == nil {
		return labels
	}
	return []string{strings.Join(labels, ", ")}
}

// accept shows the cursor's line after the item with a label is picked.
func (q query) accept(label string) []string {
	for _, item := range call[protocol.CompletionList](q.editor, "textDocument/completion", q.here()).Items {
		if edit := item.TextEdit.(*protocol.TextEdit); item.Label == label {
			file := q.file(q.name)
			span, line := q.span(file, edit.Range), file.Line(file.LineOf(q.offset))
			before := file.Text[line.Start:span.Start]
			indent := before[:len(before)-len(strings.TrimLeft(before, " "))]
			return []string{before + strings.ReplaceAll(edit.NewText, "\n", "\n"+indent) + file.Text[span.End:line.End] + "¶"}
		}
	}
	return []string{"not offered"}
}

func (q query) hover(string) []string {
	hover := call[*protocol.Hover](q.editor, "textDocument/hover", q.here())
	if hover == nil {
		return nil
	}
	file := q.file(q.name)
	return []string{"«" + file.At(q.span(file, *hover.Range)).Text() + "»", hover.Contents.(*protocol.MarkupContent).Value}
}

// excerpt writes a place as its file and its line, with the range marked.
func (q query) excerpt(u uri.URI, r protocol.Range) string {
	file := q.file(q.editor.name(u))
	span := q.span(file, r)
	line := file.Line(file.LineOf(span.Start)).To(file.Line(file.LineOf(span.End)))
	return fmt.Sprintf("%s:%d: %s", file.Path, r.Start.Line+1,
		strings.TrimSpace(file.Text[line.Start:span.Start]+"«"+file.At(span).Text()+"»"+file.Text[span.End:line.End]))
}

func (q query) locations(method string, params object) (lines []string) {
	for _, at := range call[[]protocol.Location](q.editor, method, params) {
		lines = append(lines, q.excerpt(at.URI, at.Range))
	}
	return lines
}

func (q query) definition(string) []string { return q.locations("textDocument/definition", q.here()) }

func (q query) references(argument string) []string {
	return q.locations("textDocument/references", with(q.here(), "context", object{"includeDeclaration": argument != "only"}))
}

func (q query) highlights(string) (lines []string) {
	for _, h := range call[[]protocol.DocumentHighlight](q.editor, "textDocument/documentHighlight", q.here()) {
		line := q.excerpt(uri.URI(q.uri(q.name)), h.Range)
		if h.Kind == protocol.DocumentHighlightKindWrite {
			line += " (declares)"
		}
		lines = append(lines, line)
	}
	return lines
}

// changes lists the lines that an edit writes.
func (q query) changes(edit *protocol.WorkspaceEdit) (lines []string) {
	var moves []string
	edit.DocumentChanges = slices.DeleteFunc(edit.DocumentChanges, func(change protocol.DocumentChange) bool {
		move, isMove := change.(*protocol.RenameFile)
		if isMove {
			moves = append(moves, "move "+q.editor.name(move.OldURI)+" to "+q.editor.name(move.NewURI))
		}
		return isMove
	})
	texts := q.edited(edit)
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		old := map[string]int{}
		if _, err := os.Stat(q.path(name)); err == nil {
			for line := range strings.Lines(q.file(name).Text) {
				old[line]++
			}
		}
		for line := range strings.Lines(texts[name]) {
			old[line]--
			if old[line] < 0 && line != "\n" {
				lines = append(lines, name+": "+strings.TrimSpace(line))
			}
		}
	}
	return append(lines, moves...)
}

func (q query) rename(name string) []string {
	_, unprepared := try[any](q.editor, "textDocument/prepareRename", q.here())
	edit, err := try[*protocol.WorkspaceEdit](q.editor, "textDocument/rename", with(q.here(), "newName", name))
	if err != nil {
		return []string{"refused: " + err.Error()}
	}
	q.must(unprepared)
	return q.changes(edit)
}

func (q query) faults(string) (lines []string) {
	for _, d := range q.diagnosticsOf(q.name) {
		lines = append(
			lines,
			q.excerpt(uri.URI(q.uri(q.name)), d.Range),
			fmt.Sprintf("  %v: %v", d.Code, strings.ReplaceAll(fmt.Sprint(d.Message), "\n", "; ")),
		)
		for _, related := range d.RelatedInformation {
			lines = append(lines, "  "+related.Message+": "+q.excerpt(related.Location.URI, related.Location.Range))
		}
	}
	return lines
}

// actions asks as a user does. A client that takes only commands is given those as actions with nothing else.
func (e *editor) actions(name string, only ...string) (actions []protocol.CodeAction) {
	params := with(e.whole(name), "context", object{"diagnostics": []any{}, "only": only})
	if e.server.can.actionLiterals {
		return call[[]protocol.CodeAction](e, "textDocument/codeAction", params)
	}
	for _, offered := range call[[]protocol.Command](e, "textDocument/codeAction", params) {
		actions = append(actions, protocol.CodeAction{Title: offered.Title, Command: offered})
	}
	return actions
}

func (q query) fixes(only string) (lines []string) {
	for _, action := range q.actions(q.name, strings.Fields(only)...) {
		lines = append(lines, action.Title)
		for _, line := range q.changes(action.Edit) {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}

func (q query) outline(string) (lines []string) {
	var list func(indent string, symbols []protocol.DocumentSymbol)
	list = func(indent string, symbols []protocol.DocumentSymbol) {
		for _, s := range symbols {
			lines = append(
				lines,
				strings.TrimRight(fmt.Sprintf("%s%s %d-%d %s", indent, s.Name, s.Range.Start.Line+1, s.Range.End.Line+1, *s.Detail), " "),
			)
			list(indent+"  ", s.Children)
		}
	}
	list("", call[[]protocol.DocumentSymbol](q.editor, "textDocument/documentSymbol", q.about(q.name)))
	return lines
}

func (q query) folds(string) []string {
	var folds []string
	for _, fold := range call[[]protocol.FoldingRange](q.editor, "textDocument/foldingRange", q.about(q.name)) {
		folds = append(folds, fmt.Sprintf("%d-%d", fold.StartLine+1, fold.EndLine+1))
	}
	return []string{strings.Join(folds, " ")}
}

// marked returns the lines of the file that some edits change.
func (q query) marked(edits []protocol.TextEdit) (lines []string) {
	file := q.file(q.name)
	after := source.NewFile("", q.spliced(file, edits))
	for line := 1; line <= file.Lines(); line++ {
		if text := after.At(after.Line(line)).Text(); text != file.At(file.Line(line)).Text() {
			lines = append(lines, text)
		}
	}
	return lines
}

func (q query) colours(string) []string {
	var edits []protocol.TextEdit
	var at protocol.Position
	for token := range slices.Chunk(call[protocol.SemanticTokens](q.editor, "textDocument/semanticTokens/full", q.about(q.name)).Data, 5) {
		if token[0] > 0 {
			at = protocol.Position{Line: at.Line + token[0]}
		}
		at.Character += token[1]
		end := protocol.Position{Line: at.Line, Character: at.Character + token[2]}
		edits = append(
			edits,
			protocol.TextEdit{Range: protocol.Range{Start: at, End: at}, NewText: "«"},
			protocol.TextEdit{
				Range:   protocol.Range{Start: end, End: end},
				NewText: "|" + legend().TokenTypes[token[3]] + modifierMarks[token[4]] + "»",
			},
		)
	}
	return q.marked(edits)
}

// hints shows the inlay hints, after the command that the argument names, if any.
func (q query) hints(command string) []string {
	if command != "" {
		q.run(command)
	}
	var edits []protocol.TextEdit
	for _, hint := range call[[]protocol.InlayHint](q.editor, "textDocument/inlayHint", q.whole(q.name)) {
		edits = append(
			edits,
			protocol.TextEdit{Range: protocol.Range{Start: hint.Position, End: hint.Position}, NewText: fmt.Sprintf(" «%v»", hint.Label)},
		)
	}
	return q.marked(edits)
}

func (q query) lenses(string) (lines []string) {
	for _, lens := range call[[]protocol.CodeLens](q.editor, "textDocument/codeLens", q.about(q.name)) {
		var arg argument
		q.must(protocol.Unmarshal(lens.Command.Arguments[0], &arg))
		lines = append(
			lines,
			strings.TrimSpace(fmt.Sprintf("%d: %s → %s %s", lens.Range.Start.Line+1, lens.Command.Title, lens.Command.Command, arg.Test)),
		)
	}
	return lines
}

func execute(command string, arg object) object {
	return object{"command": command, "arguments": []any{arg}}
}

// run takes a command, and then a test's name if it is for one. It shows the ends of the text, whose drawing has its own tests.
func (q query) run(argument string) []string {
	command, test, _ := strings.Cut(argument, " ")
	result, err := try[outcome](
		q.editor,
		"workspace/executeCommand",
		execute(command, object{"uri": q.uri(q.name), "show": false, "test": test}),
	)
	if err != nil {
		return []string{"refused: " + err.Error()}
	}
	lines := strings.Split(strings.TrimSpace(result.Text), "\n")
	return []string{fmt.Sprintf("%s, ok: %t", result.Title, result.OK), lines[0], "…", lines[len(lines)-1]}
}

// modifierMarks is how a fixture writes each set of a token's modifiers.
var modifierMarks = []string{"", "!", "*"}
