package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// builder turns yaml.v3's tree, which has only starts, into values with spans.
// It adds the rules that yaml.v3 lacks: no tag, no repeated key, and a budget for aliases.
type builder struct {
	file *source.File
	// text is the file up to the end of its YAML, which starts on firstLine.
	text      string
	firstLine int
	mask      mask

	// line, column and offset are the last position converted. Nodes come in
	// order, so a long line is walked once.
	line, column, offset int

	anchors map[*yaml.Node]anchor
	// values, bytes and deepest measure the tree so far, with aliases expanded.
	values, bytes, deepest int
	// spare holds a value for each node still to come.
	spare []Value
	fault *faults.Fault
}

type anchor struct {
	value                 *Value
	values, bytes, height int
}

func countNodes(node *yaml.Node) int {
	count := 1
	for _, child := range node.Content {
		count += countNodes(child)
	}
	return count
}

func (b *builder) fail(fault *faults.Fault) {
	if b.fault == nil {
		b.fault = fault
	}
}

func (b *builder) value(node *yaml.Node, depth int) *Value {
	v := &b.spare[0]
	b.spare = b.spare[1:]
	v.Span.Start = b.start(node)
	v.Span.End = v.Span.Start

	valuesBefore, bytesBefore, deepestBefore := b.values, b.bytes, b.deepest
	b.values++
	b.deepest = depth
	switch {
	case b.fault != nil || depth > maxDepth:
	case node.Kind == yaml.AliasNode:
		b.alias(v, node, depth)
	case node.Kind == yaml.ScalarNode:
		b.scalar(v, node)
		b.bytes += len(v.Text)
	default:
		b.collection(v, node, depth)
	}
	if node.Anchor != "" {
		if b.anchors == nil {
			b.anchors = map[*yaml.Node]anchor{}
		}
		b.anchors[node] = anchor{v, b.values - valuesBefore, b.bytes - bytesBefore, b.deepest - depth}
	}
	b.deepest = max(b.deepest, deepestBefore)
	b.measure(b.file.At(v.Span))
	return v
}

// measure refuses the tree once it is past a limit, at the value that takes it there.
func (b *builder) measure(at source.Location) {
	switch {
	case b.fault != nil:
	case b.values > maxValues:
		b.fail(TooBig(at, "the YAML holds more than 1,000,000 values once its aliases are expanded"))
	case b.bytes > MaxYAMLBytes:
		b.fail(TooBig(at, "the YAML holds more than %d MiB of text once its aliases are expanded", MaxYAMLBytes>>20))
	case b.deepest > maxDepth:
		b.fail(tooDeep(at))
	}
}

func tooDeep(at source.Location) *faults.Fault {
	return TooBig(at, "the YAML is nested too deep: nodes and schemas may nest %d levels", MaxNesting)
}

// start returns the offset of a node's own text, past its anchor. It refuses a tag.
func (b *builder) start(node *yaml.Node) int {
	if node.Line != b.line || node.Column < b.column {
		b.line = node.Line
		b.column = 1
		b.offset = min(b.file.Line(b.firstLine-1+node.Line).Start, len(b.text))
	}
	for ; b.column < node.Column && b.offset < len(b.text); b.column++ {
		_, size := utf8.DecodeRuneInString(b.text[b.offset:])
		b.offset += size
	}
	at := b.offset
	if node.Anchor != "" && strings.HasPrefix(b.text[at:], "&"+node.Anchor) {
		at += len("&" + node.Anchor)
		if node.Kind != yaml.ScalarNode || node.Value != "" || node.Style != 0 {
			at = b.skipBlanks(at)
		}
	}
	if strings.HasPrefix(b.text[at:], "!") {
		b.fail(tagFault(b.file, at))
	}
	return at
}

// skipBlanks returns the next offset that is neither blank nor in a comment.
func (b *builder) skipBlanks(at int) int {
	for at < len(b.text) {
		switch {
		case b.text[at] == '#':
			at = b.file.Line(b.file.LineOf(at)).End
		case isBlank(rune(b.text[at])):
			at++
		default:
			return at
		}
	}
	return len(b.text)
}

func (b *builder) alias(v *Value, node *yaml.Node, depth int) {
	span := source.Span{Start: v.Span.Start, End: v.Span.Start + len("*"+node.Value)}
	target, ended := b.anchors[node.Alias]
	if !ended {
		b.fail(TooBig(b.file.At(span), "the alias *%s is inside its own anchor, so it expands for ever", node.Value))
		return
	}
	*v = *target.value
	v.Span = span
	b.values += target.values - 1
	b.bytes += target.bytes
	b.deepest = depth + target.height
}

func (b *builder) scalar(v *Value, node *yaml.Node) {
	start := v.Span.Start
	v.Kind = String
	switch {
	case node.Style&yaml.DoubleQuotedStyle != 0:
		v.Style = DoubleQuoted
	case node.Style&yaml.SingleQuotedStyle != 0:
		v.Style = SingleQuoted
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		v.Style, start = Block, b.file.Line(b.file.LineOf(start)).End
	default:
		v.Kind = plainKind(node.Value)
	}
	v.Text = b.mask.restore(node.Value, v.Style)
	switch {
	case v.Style == SingleQuoted || v.Style == DoubleQuoted:
		v.content = source.Span{Start: start + 1, End: b.closingQuote(start+1, v.Style)}
		v.Span.End = min(v.content.End+1, len(b.text))
		return
	case strings.HasPrefix(b.text[start:], v.Text):
		v.Span.End = start + len(v.Text)
	default:
		v.Span.End = align(b.text, start, v.Text, v.Style, func(source.Span, int) {})
	}
	v.content = source.Span{Start: start, End: v.Span.End}
}

func (b *builder) closingQuote(at int, style Style) int {
	quote := byte('"')
	if style == SingleQuoted {
		quote = '\''
	}
	for at < len(b.text) {
		width, _ := writtenChar(b.text[at:], style)
		if width == 1 && b.text[at] == quote {
			break
		}
		at += width
	}
	return at
}

func (b *builder) collection(v *Value, node *yaml.Node, depth int) {
	var last *Value
	if node.Kind == yaml.SequenceNode {
		v.Kind, v.Items = List, make([]*Value, len(node.Content))
		for i, item := range node.Content {
			last = b.value(item, depth+1)
			v.Items[i] = last
		}
	} else {
		v.Kind, v.Pairs = Map, make([]Pair, len(node.Content)/2)
		for i := range v.Pairs {
			v.Pairs[i] = b.pair(node.Content[2*i], node.Content[2*i+1], depth+1)
			last = v.Pairs[i].Value
		}
		b.refuseRepeats(v.Pairs)
	}
	v.Style, v.Span.End = Block, min(v.Span.Start+1, len(b.text))
	if last != nil {
		v.Span.End = max(last.Span.End, v.Span.Start)
	}
	if node.Style&yaml.FlowStyle != 0 {
		v.Style = Inline
		b.closeBracket(v)
	}
}

func (b *builder) pair(keyNode, valueNode *yaml.Node, depth int) Pair {
	key := b.value(keyNode, depth)
	if key.Kind >= List {
		key.Text, key.content = b.text[key.Span.Start:key.Span.End], key.Span
	}
	value := b.value(valueNode, depth)
	if value.Span.Start == value.Span.End {
		// yaml.v3 may place a missing value at the next token, lines below.
		end := key.Span.End
		if strings.HasPrefix(b.text[end:], ":") {
			end++
		}
		value.Span = source.Span{Start: end, End: end}
		value.content = value.Span
	}
	return Pair{key, value}
}

// closeBracket extends an inline collection to its closing bracket. The pair in [a: b] has none.
func (b *builder) closeBracket(v *Value) {
	opening := "["
	if v.Kind == Map {
		opening = "{"
	}
	if !strings.HasPrefix(b.text[v.Span.Start:], opening) {
		return
	}
	at := b.skipBlanks(v.Span.End)
	for at < len(b.text) && b.text[at] != ']' && b.text[at] != '}' {
		at = b.skipBlanks(at + 1)
	}
	v.Span.End = min(at+1, len(b.text))
}

func (b *builder) refuseRepeats(pairs []Pair) {
	seen := make(map[string]*Value, len(pairs))
	for _, pair := range pairs {
		if first, repeated := seen[pair.Key.Text]; repeated && b.fault == nil {
			b.fail(&faults.Fault{
				Code: faults.YAMLSyntax, Location: b.file.At(pair.Key.Span),
				Message: fmt.Sprintf("the key `%s` is written twice in one mapping", Clip(pair.Key.Text)),
				Hint:    "remove one, or start a new list item with `- `",
				Related: []faults.Related{{Message: "first written here", Location: b.file.At(first.Span)}},
			})
		}
		seen[pair.Key.Text] = pair.Key
	}
}
