package syntax

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// The limits of what is read.
const (
	// MaxDocumentBytes bounds a flow, an agent or a skill.
	MaxDocumentBytes = 2 << 20
	// MaxYAMLBytes bounds a file that is all YAML, such as a script of answers,
	// and the text that any file's aliases expand to.
	MaxYAMLBytes = 8 << 20
	// MaxNesting bounds the depth of nodes, schemas, conditions and calls.
	MaxNesting = 64

	maxValues = 1_000_000
	// maxDepth leaves room for the deepest schema in the deepest node.
	maxDepth = 8 * MaxNesting
)

// ParseYAML reads a file that is all YAML or JSON. An empty file is a Null value.
func ParseYAML(file *source.File) (*Value, *faults.Fault) {
	if fault := readable(file, MaxYAMLBytes); fault != nil {
		return nil, fault
	}
	root, _, fault := parseYAML(file, source.Span{End: len(file.Text)}, file.Text)
	return root, fault
}

// TooBig returns the one fault of a file that is past a limit.
func TooBig(at source.Location, format string, args ...any) *faults.Fault {
	return &faults.Fault{Code: faults.LimitExceeded, Location: at, Message: fmt.Sprintf(format, args...)}
}

func readable(file *source.File, limit int) *faults.Fault {
	if len(file.Text) > limit {
		return TooBig(file.At(source.Span{}), "the file is larger than %d MiB", limit>>20)
	}
	if span, found := file.FirstInvalid(); found {
		return &faults.Fault{
			Code: faults.Encoding, Location: file.At(span), Hint: "save the file as UTF-8",
			Message: fmt.Sprintf("the byte 0x%02X is not UTF-8 text", file.Text[span.Start]),
		}
	}
	return nil
}

// parseYAML reads the part of file that starts at the start of a line. text is that
// part, in which whole lines may be emptied.
func parseYAML(file *source.File, part source.Span, text string) (value *Value, anchored bool, fault *faults.Fault) {
	if tooDense(text) {
		return nil, false, TooBig(file.At(source.Span{}), "the YAML holds more than 1,000,000 values, to judge by its punctuation")
	}
	mask := newMask(text)
	masked := withReadableTabs(mask.hide(text))
	firstLine := file.LineOf(part.Start)
	root, linesRead, err := decode(masked, -1)
	if err != nil {
		return nil, false, explain(file, part, firstLine-1+firstFailingLine(masked, linesRead, err), err)
	}
	if root == nil {
		return &Value{Span: source.Span{Start: part.Start, End: part.Start}}, false, nil
	}
	nodes := countNodes(root)
	if nodes > maxValues {
		return nil, false, TooBig(file.At(source.Span{}), "the YAML holds more than 1,000,000 values")
	}
	b := builder{file: file, text: file.Text[:part.End], mask: mask, firstLine: firstLine, spare: make([]Value, nodes)}
	value = b.value(root, 0)
	if b.fault != nil {
		return nil, false, b.fault
	}
	return value, b.anchors != nil, nil
}

// tooDense reports whether text has the punctuation of far too many values.
// yaml.v3 builds them all, at some hundred bytes each, before they can be counted.
func tooDense(text string) bool {
	const most = maxValues * 3 / 2
	if len(text) <= most {
		return false
	}
	marks := 0
	for _, mark := range ",:-?[{" {
		marks += strings.Count(text, string(mark))
	}
	return marks > most
}

var errSecondDocument = errors.New("a second YAML document starts here")

// decode parses the first lines of text, or all of it when lines is negative. It
// also says how many lines the parser asked for.
func decode(text string, lines int) (root *yaml.Node, linesRead int, err error) {
	reader := &lineReader{rest: text, limit: lines}
	decoder := yaml.NewDecoder(reader)
	var first, second yaml.Node
	if err = decoder.Decode(&first); err == nil {
		root = first.Content[0]
		if err = decoder.Decode(&second); err == nil {
			err = errSecondDocument
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return root, reader.lines, err
}

// firstFailingLine returns the length of the shortest prefix of lines that fails
// as the whole text does, because the line in yaml.v3's message is often that of
// the enclosing block. The parser stops close to the mistake, so the search goes back from there.
func firstFailingLine(text string, linesRead int, want error) int {
	if short := withoutEarlyItems(text, linesRead); short != text {
		if _, read, err := decode(short, -1); err != nil && read == linesRead && problemOf(err) == problemOf(want) {
			text, want = short, err
		}
	}
	fails := func(lines int) bool {
		_, _, err := decode(text, lines)
		return err != nil && err.Error() == want.Error()
	}
	failing, step := linesRead, 1
	for ; failing > step && fails(failing-step); step *= 2 {
		failing -= step
	}
	for step /= 2; step > 0; step /= 2 {
		if failing > step && fails(failing-step) {
			failing -= step
		}
	}
	return max(failing, 1)
}

// withoutEarlyItems empties the lines of the outermost list's items that end well
// before a line, so that looking for a mistake there does not parse them again.
func withoutEarlyItems(text string, line int) string {
	const margin = 40
	var dash string
	var from, to, at int
	for written := range strings.Lines(text) {
		line--
		if line < margin {
			break
		}
		switch rest := strings.TrimLeft(written, " "); {
		case dash == "" && strings.HasPrefix(rest, "- "):
			dash, from, to = written[:len(written)-len(rest)]+"- ", at, at
		case dash != "" && strings.HasPrefix(written, dash):
			to = at
		case IsNameByte(written[0]):
			dash = ""
		}
		at += len(written)
	}
	return text[:from] + strings.Repeat("\n", strings.Count(text[from:to], "\n")) + text[to:]
}

// problemOf returns yaml.v3's message without its line.
func problemOf(err error) string {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasPrefix(problem, "line ") {
		_, problem, _ = strings.Cut(problem, ": ")
	}
	return problem
}

// lineReader hands out a line at a time, and counts the lines that it has started.
type lineReader struct {
	rest, line   string
	lines, limit int
}

func (r *lineReader) Read(buffer []byte) (int, error) {
	if r.line == "" {
		if r.rest == "" || r.lines == r.limit {
			return 0, io.EOF
		}
		end := len(r.rest)
		if i := strings.IndexAny(r.rest, "\r\n"); i >= 0 {
			end = i + 1
			if strings.HasPrefix(r.rest[i:], "\r\n") {
				end++
			}
		}
		r.line, r.rest = r.rest[:end], r.rest[end:]
		r.lines++
	}
	n := copy(buffer, r.line)
	r.line = r.line[n:]
	return n, nil
}
